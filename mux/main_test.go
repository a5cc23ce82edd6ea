package mux_test

import (
	"reflect"
	"strconv"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// ownSleep returns a sleep whose variables can be read. macOS hides those of its own programs.
func ownSleep(w *rig.World) string { return w.CopyProgram("/bin/sleep", "own/sleep") }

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

func equal[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Errorf("%s:\n got %+v\nwant %+v", what, got, want)
	}
}
