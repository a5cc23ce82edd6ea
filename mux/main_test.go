package mux_test

import (
	"path/filepath"
	"reflect"
	"strconv"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestMain(m *testing.M) { rig.Main(m) }

// copyProgram puts a copy of a program at a path below the world's root.
func copyProgram(t *testing.T, w *rig.World, from, to string) string {
	t.Helper()
	to = filepath.Join(w.Mkdir(filepath.Dir(to)), filepath.Base(to))
	w.Run("cp", from, to).OK() // a file that we wrote ourselves could be "busy" in a parallel fork
	return to
}

// ownSleep returns a sleep whose variables can be read. macOS hides those of its own programs.
func ownSleep(t *testing.T, w *rig.World) string { return copyProgram(t, w, "/bin/sleep", "own/sleep") }

// awaitPID waits for a script to write a pid to a file.
func awaitPID(t *testing.T, w *rig.World, file string) (pid int) {
	t.Helper()
	rig.Wait(t, "a pid in "+file, func() bool {
		text, whole := strings.CutSuffix(w.Read(file), "\n")
		pid, _ = strconv.Atoi(text)
		return whole
	})
	return pid
}

// awaitSleep waits until a sleep runs at or below pid, and returns it.
func awaitSleep(t *testing.T, pid int) (sleep place.Process) {
	t.Helper()
	rig.Wait(t, "a sleep below "+strconv.Itoa(pid), func() bool {
		for _, sleep = range place.Below(pid) {
			if sleep.Name == "sleep" && len(sleep.Args()) > 0 {
				return true
			}
		}
		return false
	})
	return sleep
}

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
