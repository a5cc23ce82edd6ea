package place_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// shimWorld has these folders, each with a program called herdr.
func shimWorld(t *testing.T) (w *rig.World, path func(folders string) string) {
	w = rig.New(t)
	guard := filepath.Join(w.Shims, "herdr")
	w.Write("real/herdr", "#!/bin/sh\necho \"real $*\"\n")
	w.Write("plain/herdr", "echo \"plain $*\"\n")
	w.Run("chmod", "+x", filepath.Join(w.Root, "plain/herdr")).OK()
	w.Write("unrunnable/herdr", "text")
	w.Mkdir("folder/herdr")
	w.Run("ln", "-s", w.Shims, filepath.Join(w.Root, "shims")).OK()
	w.Run("ln", "-s", guard, w.Mkdir("link")).OK()
	w.Run("ln", "-s", "nowhere", filepath.Join(w.Mkdir("dangling"), "herdr")).OK()
	w.CopyProgram(guard, "copy/herdr")

	// Other tools' shims. Each runs the first herdr on PATH but itself.
	const search = `#!/bin/bash
echo "${0%/herdr}" | sed 's,.*/,,'
for next in $(type -ap herdr); do [ "$next" -ef "$0" ] || break; done
`
	w.Write("execs/herdr", search+`exec "$next" "$@"`)
	w.Write("forks/herdr", search+`"$next" "$@"; exit`)
	w.Write("closes/herdr", search+`"$next" "$@" 200<&- 201<&-; exit`)
	return w, func(folders string) string {
		var dirs []string
		for folder := range strings.FieldsSeq(folders) {
			dirs = append(dirs, filepath.Join(w.Root, folder))
		}
		return strings.Join(append(dirs, "/usr/bin", "/bin"), ":")
	}
}

// Field fault 16.
func TestAGuardNeverCallsItself(t *testing.T) {
	t.Parallel()
	w, path := shimWorld(t)
	for folders, want := range map[string]string{
		"shims real":                            "real",
		"shims shims link copy real":            "real",
		"copy shims real":                       "real",
		"shims unrunnable folder dangling real": "real",
		"shims plain":                           "plain",
		"shims execs real":                      "execs real",
		"shims forks real":                      "forks real",
		"shims closes real":                     "closes real",
		"execs shims real":                      "execs real",
		"shims execs copy forks real":           "execs forks real",
	} {
		out := w.Run("env", "HOME=/nowhere", "PATH="+path(folders), "herdr", "pane", "list").OK().Stdout
		equal(t, folders, strings.Join(strings.Fields(out), " "), want+" pane list")
	}
	for _, folders := range []string{"shims", "shims link copy", "shims execs"} {
		w.Run("env", "PATH="+path(folders), "herdr", "pane", "list").Exits(127).Says("no real herdr")
	}
	// HERDR_BIN_PATH names the guard, wherever PATH has it.
	for _, folders := range []string{"real", "real shims"} {
		w.Run("env", "PATH="+path(folders), filepath.Join(w.Shims, "herdr"), "status").OK().Says("real status")
	}
}

func TestExecChangesNothing(t *testing.T) {
	t.Parallel()
	w, path := shimWorld(t)
	w.CopyProgram("/bin/sh", "native/herdr")
	const show = `echo "$0"; env | grep -v ^PATH= | sort; ls /dev/fd/`
	direct := w.Run("env", "PATH="+path("native"), "herdr", "-c", show).OK().Stdout
	equal(t, "through the guard", w.Run("env", "PATH="+path("shims native"), "herdr", "-c", show).OK().Stdout, direct)
}

func TestRealSkipsGuardsForOtherPrograms(t *testing.T) {
	w, path := shimWorld(t)
	t.Setenv("PATH", path("shims copy link real"))
	found, _ := place.RealProgram("herdr")
	equal(t, "found", found, filepath.Join(w.Root, "real/herdr"))
	t.Setenv("PATH", path("shims"))
	_, err := place.RealProgram("herdr")
	equal(t, "none is not-exist", errors.Is(err, fs.ErrNotExist), true)
	os.Unsetenv("PATH")
	_, err = place.RealProgram("sh")
	equal(t, "with no PATH at all", err, nil)
}
