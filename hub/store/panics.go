package store

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime/debug"
	"strings"
	"time"

	"panetalk/hub/store/disk"
)

const panicFile = "last-panic"

// Recover stops a panic and records it for doctor. Hooks and guards defer it, since they must not break the harness or multiplexer.
func Recover(where string) {
	value := recover()
	if value == nil {
		return
	}
	if dir, _, err := folders(); err == nil {
		_ = disk.Replace(filepath.Join(dir, panicFile), fmt.Appendf(nil, "%s: %v\n\n%s", where, value, debug.Stack()))
	}
}

// LastPanic returns the first line of what [Recover] last recorded, its time and its file. The line is "" if there is none.
func (h *Store) LastPanic() (summary string, at time.Time, path string) {
	path = h.file(panicFile)
	data, _ := os.ReadFile(path)
	summary, _, _ = strings.Cut(string(data), "\n")
	return summary, disk.ModTime(path), path
}
