package commands

import (
	"strings"
	"testing"
)

func TestLookup(t *testing.T) {
	for line, want := range map[string]struct {
		name string
		who  Access
	}{
		"--json pause a":   {"pause", Person},
		"-- link join":     {"link join", Person},
		"send -- a --help": {"send", Acts},
		"thread stop t":    {"thread stop", Acts},
		"search word":      {"search", Reads},
		"thread list":      {"thread list", Anyone},
		"thread":           {"thread", Anyone},
		"send a --help":    {"", Anyone},
		"allow -h":         {"", Anyone},
		"send --ref -h a":  {"send", Acts},
		"run allow -h":     {"run", Anyone},
		"":                 {"", Anyone},
		"frobnicate":       {"frobnicate", Unknown},
		"link frobnicate":  {"link frobnicate", Unknown},
	} {
		if name, who := Lookup(strings.Fields(line)); name != want.name || who != want.who {
			t.Errorf("%s: got %q and %d, want %+v", line, name, who, want)
		}
	}
}
