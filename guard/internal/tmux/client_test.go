package tmux

import (
	"os"
	"strconv"
	"strings"
	"testing"

	"panetalk/internal/rig"
)

func TestTheSocketIsTheOneThatTmuxPicks(t *testing.T) {
	t.Setenv("TMUX_TMPDIR", "/t")
	folder := "/t/tmux-" + strconv.Itoa(os.Getuid())
	for _, c := range []struct{ inherited, flags, want string }{
		{"", "", folder + "/default"}, {"/s,1,0", "", "/s"}, {"/s,1,0", "-L a", folder + "/a"}, {"/s,1,0", "-S /b -L a", "/b"},
	} {
		t.Setenv("TMUX", c.inherited)
		if got := socketOf(strings.Fields(c.flags)); got != c.want {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

// A question with input takes a real client, and one without the short cut.
func TestAServersAnswersAndFailuresComeBack(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	send := client([]string{"-S", w.Tmux().Socket})
	for _, input := range []string{"", "unread"} {
		if text, err := send(input, []string{"display", "-p", "a"}); text != "a\n" || err != nil {
			t.Errorf("with input %q: got %q, %v", input, text, err)
		}
		if _, err := send(input, []string{"has", "-t", "nobody"}); err == nil || !absent(err) {
			t.Errorf("with input %q, for a missing session: got %v", input, err)
		}
	}
	if text, err := send("given", []string{"load-buffer", "-"}, []string{"show-buffer"}); text != "given" || err != nil {
		t.Errorf("its input came back as %q, %v", text, err)
	}
}
