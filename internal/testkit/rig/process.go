package rig

import (
	"path/filepath"
	"strconv"
	"testing"

	"panetalk/place"
)

// CopyProgram puts a copy of a program at a path below the world's root, and returns that path.
func (w *World) CopyProgram(from, to string) string {
	w.t.Helper()
	to = filepath.Join(w.Mkdir(filepath.Dir(to)), filepath.Base(to))
	w.Run("cp", from, to).OK() // a file that we wrote ourselves could be "busy" in a parallel fork
	return to
}

// AwaitSleep waits until a sleep runs at or below pid, and returns it.
func AwaitSleep(t testing.TB, pid int) (sleep place.Process) {
	t.Helper()
	Wait(t, "a sleep below "+strconv.Itoa(pid), func() bool {
		for _, sleep = range place.ProcessTree(pid) {
			if sleep.Name == "sleep" && len(sleep.Args()) > 0 {
				return true
			}
		}
		return false
	})
	return sleep
}
