package relay

import (
	"strings"
	"testing"
)

func TestABadCharterNamesItsFault(t *testing.T) {
	const sound = "dir = '..'\ncommand = ['pi']\n"
	for text, want := range map[string]string{
		"":                                                "between two lines +++",
		"# Charter\n+++\n" + sound + "+++\n":              "must start with",
		"+++\n" + sound:                                   "between two lines +++",
		"\n+++\n" + sound + "max_legs = \n+++":            "line 5",
		"+++\n" + sound + "max_legs = '3'\n+++":           "max_legs",
		"+++\n" + sound + "max_legs = 0\n+++":             "1 or more",
		"+++\n" + sound + "maxlegs = 3\n+++":              `unknown setting "maxlegs"`,
		"+++\n" + sound + "name = 'a b'\n+++":             "letters",
		"+++\ndir = '.'\n+++":                             "command =",
		"+++\n" + sound + "completion_signal = '**'\n+++": "two different words",
	} {
		if _, err := parseSettings("/notes/port", text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
	s, err := parseSettings("/src/my shop/relay", strings.ReplaceAll("+++ \n"+sound+"+++\ntext\n+++\n", "\n", "\r\n"))
	if err != nil || s.Dir != "/src/my shop" || s.Name != "my-shop-relay" || s.MaxLegs != DefaultLegs {
		t.Errorf("%+v, %v", s, err)
	}
}

func TestOnlyALineThatStartsWithASignalGivesIt(t *testing.T) {
	for status, want := range map[string]bool{
		"DONE": true, "# Status\r\n## DONE\r\n": true, "- **DONE**: all pass": true, "Status: DONE": true, "**State:** `DONE`": true,
		"write DONE when the tests pass": false, "DONENESS is 50%": false, "Done: the parser": false, "": false, "Status: not DONE": false,
	} {
		if got := signalled(status, "DONE", true); (got != "") != want {
			t.Errorf("%q gives %q", status, got)
		}
	}
}

func TestASignalThatItsLineDeniesIsNone(t *testing.T) {
	for rest, want := range map[string]struct{ complete, needsHuman bool }{
		": not yet": {}, ": no": {}, "? No.": {}, " = false": {}, ": **NO** (two files left)": {}, " - not yet, tests fail": {},
		": none": {}, " (not reached)": {}, ": n/a": {}, ": not needed for now": {}, " is not set": {}, ": ❌": {},
		": not sure which schema": {false, true}, ": I can't log in": {false, true}, " once the tests pass": {false, true},
		": pending": {false, true}, "?": {false, true}, ": almost there": {false, true},
		": no: two tests fail": {}, ": no because two tests fail": {false, true}, ": negative": {false, true},
		": no failures remain": {true, true}, "? Yes": {true, true}, ": all pass, nothing is left": {true, true}, ".": {true, true},
	} {
		complete, needsHuman := signalled("SIGNAL"+rest, "SIGNAL", true) != "", signalled("SIGNAL"+rest, "SIGNAL", false) != ""
		if complete != want.complete || needsHuman != want.needsHuman {
			t.Errorf("SIGNAL%s: complete %v, needs a person %v", rest, complete, needsHuman)
		}
	}
}
