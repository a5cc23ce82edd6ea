package guard

import (
	"strings"
	"testing"

	"panetalk/guard/typing"
)

func TestWhatACallToPanetalkIs(t *testing.T) {
	for line, want := range map[string]string{ // control|speech
		"/bin/panetalk --json pause a": "pause|",
		"panetalk -- link join":        "link join|",
		"panetalk send -- a --help":    "|send",
		"panetalk thread stop t":       "|thread stop",
		"panetalk thread list":         "|",
		"panetalk thread":              "|",
		"panetalk send a --help":       "|",
		"panetalk allow -h":            "|",
		"panetalk run allow":           "|",
		"panetalk":                     "|",
		"other allow":                  "|",
	} {
		if args := strings.Fields(line); personsControl(args)+"|"+speech(args) != want {
			t.Errorf("%s: got %q and %q, want %s", line, personsControl(args), speech(args), want)
		}
	}
}

func TestATypedControl(t *testing.T) {
	for keys, want := range map[typing.Keys]string{
		"$talk deny a b": "deny", " /x:talk pause a": "pause", "/other pause a": "", "#talk pause a": "", "\r/ pause": "",
	} {
		if got := typedControl(keys); got != want {
			t.Errorf("%q: got %q, want %q", keys, got, want)
		}
	}
}
