package disk

import (
	"os"
	"time"
)

// LastRing returns when the bell was last rung and heard, or the zero time.
func (b Bell) LastRing() time.Time {
	info, err := os.Stat(b.file())
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}
