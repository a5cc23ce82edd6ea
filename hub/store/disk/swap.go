package disk

import (
	"os"
	"path/filepath"
)

// Swap is [Replace] for a file that means nothing after a reboot, when it may be
// empty. ext4 starts to write a file out as it is renamed over another, which
// costs more than all the rest of a hook; exchanging the two names does not.
func Swap(path string, data []byte) error {
	staged, err := Stage(filepath.Dir(path), data, false)
	if err != nil {
		return err
	}
	if exchange(staged, path) != nil { // there is no such file yet, or no such call
		if err = os.Rename(staged, path); err == nil {
			return nil
		}
	}
	Discard(staged)
	return err
}
