package tmuxguard

import (
	"slices"
	"strings"
	"testing"

	"panetalk/guard/typing"
	"panetalk/mux/tmux/syntax"
)

// No call makes the reader panic or hides words that come before it, and one
// that is taken for harmless has no plan.
func FuzzPlan(f *testing.F) {
	for _, line := range []string{
		"neww|-n|a|;|splitw|;|killp|;|send|-t|:+|x", "if|-F|1|if 1 { send -N3 x } ''", "run|tmux setb a; tmux paste",
		"bind|x|send|a|\\;|selectp|-L", "set|-g|status-left|#(tmux send #{a})", "menu|a|b|send x||c|d|{ send y }",
		"set|command-alias[9]|a=send|;|if|1|a b", "swapw|-s|0|-t|1|;|joinp|-s|%0|;|breakp|-n|x|;|last", "new|-s|a|;|kill-session|;|next",
	} {
		f.Add(line)
	}
	f.Fuzz(func(t *testing.T, line string) {
		if strings.Contains(line, "\x00") || len(line) > 2000 {
			return
		}
		read := func(args ...string) *Call { return cannedCall(append([]string{"--"}, args...)...) }
		args := strings.Split(line, "|")
		if call := read(args...); call.Harmless() && !call.Plan().Empty() {
			t.Fatalf("%q is harmless, but has a plan", args)
		}
		read(args...).PrecisePlan()
		for _, nested := range []string{syntax.Quote(args), line} {
			plan := read("if", "-F", "1", "send -t %0 ok", ";", "if", "-F", "1", nested).Plan()
			if !slices.ContainsFunc(plan.Inputs, func(s typing.PaneInput) bool { return s.Keys == "ok" && s.Pane.Pane == "%0" }) {
				t.Fatalf("%q hid the words before it: %+v", nested, plan)
			}
		}
	})
}
