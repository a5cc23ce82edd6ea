package tmux

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"panetalk/mux/tmux/syntax"
)

func TestParseVariable(t *testing.T) {
	type parts struct {
		socket string
		pid    int
	}
	for value, want := range map[string]parts{
		"/tmp/a,12,0": {"/tmp/a", 12}, "/tmp/a,b/c,12,-1": {"/tmp/a,b/c", 12}, "/tmp/a": {"/tmp/a", 0}, "": {},
	} {
		if socket, pid := ParseVariable(value); (parts{socket, pid}) != want {
			t.Errorf("TMUX=%s is read as %q and %d, want %v", value, socket, pid, want)
		}
	}
}

func TestTheSocketIsTheOneThatTmuxPicks(t *testing.T) {
	folder := "/t/tmux-" + strconv.Itoa(os.Getuid())
	for _, c := range []struct{ inherited, flags, want string }{
		{"", "", folder + "/default"}, {"/s,1,0", "", "/s"}, {"/s,t,1,0", "", "/s"},
		{"/s,1,0", "-L a", folder + "/a"}, {"/s,1,0", "-uS/b -L a", "/b"},
	} {
		flags := syntax.ReadLine(strings.Fields(c.flags)).Flags
		if got := Socket(flags, []string{"TMUX_TMPDIR=/t", "TMUX=" + c.inherited}); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}
