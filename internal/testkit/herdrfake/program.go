package herdrfake

import (
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"panetalk/internal/testkit/rig"
)

// Output is what the recording herdr prints.
const Output = "the stand-in herdr ran\n"

// The script reads its input only where herdr does. Like herdr, it can link and
// uninstall a plugin with no server, but not unlink one.
const script = `#!/bin/sh
[ "$*" != --version ] || [ -z "$HERDRFAKE_VERSION" ] || exec echo "herdr $HERDRFAKE_VERSION"
record=$(dirname "$0")/herdr-record
printf '%s\0' "$#" "$@" >>"$record.calls"
case " $* " in *" session control "*) cat >>"$record.input" ;; esac
if [ "$1 $2" = "plugin unlink" ] && [ ! -S "${HERDR_SOCKET_PATH:-${XDG_CONFIG_HOME:-$HOME/.config}/herdr/herdr.sock}" ]; then
	echo server_not_running >&2
	exit 1
fi
printf '` + Output + `'
exit "${HERDRFAKE_EXIT:-0}"
`

// A Recorder is a herdr program that does nothing but record its calls. It
// exits with HERDRFAKE_EXIT, or 0, and gives HERDRFAKE_VERSION as its version.
type Recorder struct {
	Path string

	world *rig.World
}

// Program puts a [Recorder] on the world's PATH, behind the guards.
func Program(w *rig.World) *Recorder {
	return &Recorder{Path: w.Write(filepath.Join(w.Bin, "herdr"), script), world: w}
}

// Calls returns the arguments of each call since the last look.
func (r *Recorder) Calls() (calls [][]string) {
	words := strings.Split(r.take("calls"), "\x00")
	for len(words) > 1 {
		count, _ := strconv.Atoi(words[0])
		calls, words = append(calls, words[1:1+count]), words[1+count:]
	}
	return calls
}

// Input returns what `terminal session control` has read so far.
func (r *Recorder) Input() string { return r.world.Read(r.Path + "-record.input") }

// Reset forgets all calls and input.
func (r *Recorder) Reset() {
	r.take("calls")
	r.take("input")
}

func (r *Recorder) take(kind string) string {
	path := r.Path + "-record." + kind
	defer os.Remove(path)
	return r.world.Read(path)
}
