package herdrguard

import (
	"encoding/base64"
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"panetalk/guard/typing"
)

const (
	enter  = typing.Enter
	silent = typing.NonPrinting
	unseen = typing.UnknownText
)

// words splits a test's command line; "?" is a word that a shell fills in.
func words(line string) []string {
	return strings.Fields(strings.ReplaceAll(line, "?", string(unseen)))
}

var callsThatType = map[string]Call{
	"pane send-text w1:p2 two words":                     {Keys: "two words", kind: byPane, target: "w1:p2"},
	"pane run 1-2 make -h":                               {Keys: "make -h" + enter, kind: byPane, target: "1-2"},
	"pane send-keys p_7 ctrl+u o k enter":                {Keys: typing.Clear + "ok" + enter, kind: byPane, target: "p_7"},
	"agent prompt ann go --wait --until idle":            {Keys: "go" + enter, kind: byAgent, target: "ann"},
	"agent prompt ann --help":                            {Keys: "--help" + enter, kind: byAgent, target: "ann"},
	"agent send-keys help y":                             {Keys: "y", kind: byAgent, target: "help"},
	"agent start x --pane a --kind pi --pane b":          {Keys: "pi" + enter, kind: byIdleShell, target: "b"},
	"agent start x --kind pi --pane a -- --pane it's":    {Keys: `pi '--pane' 'it'\''s'` + enter, kind: byIdleShell, target: "a"},
	"agent attach ann --takeover":                        {Keys: unseen, kind: byAgent, target: "ann"},
	"terminal attach term_1":                             {Keys: unseen, kind: byTerminal, target: "term_1", screen: true},
	"terminal session control pi --cols 80":              {Keys: unseen, Streams: true, kind: byTerminal, target: "pi", screen: true},
	"pane --session a send-text p --session=b x":         {Keys: "x", session: "b", kind: byPane, target: "p"},
	"--session ! --session a pane send-text p x":         {Keys: "x", session: "a", kind: byPane, target: "p"},
	"pane send-text p --session -- x":                    {Keys: "x", session: "--", kind: byPane, target: "p"},
	"pane send-text p -- --session a --remote --handoff": {Keys: "-- --session a --remote --handoff", kind: byPane, target: "p"},
	"pane --handoff send-text p y":                       {Keys: "y --handoff", kind: byPane, target: "p"},
	"--remote far --handoff pane send-text p see -V":     {Keys: "see -V", kind: byPane, target: "p"},
	"--remote far pane send-text p see --version":        {Keys: "see --version", kind: byPane, target: "p"},
	"agent start x --kind pi --pane a --odd":             {Keys: unseen, unknown: "--odd"},
	"--machine box agent prompt ann hello":               {Keys: unseen, unknown: "--machine"},
	"--machine=box terminal session control t":           {Keys: unseen, unknown: "--machine"},
	"--machine pane pane run p x":                        {Keys: unseen, unknown: "--machine"},
	"machine box pane run p x":                           {Keys: unseen, unknown: "machine"},
	"-- pane run p x":                                    {Keys: unseen, unknown: "--"},
	"pane --json run p x":                                {Keys: unseen, unknown: "--json"},
	"pane run --pane p x":                                {Keys: unseen, unknown: "--pane"},
	"agent prompt ann y --file brief":                    {Keys: unseen, unknown: "--file"},
	"pane send-keys p --literal hello":                   {Keys: unseen, unknown: "--literal"},
	"agent send ann hello":                               {Keys: unseen, kind: byAnyName, target: "ann"},
	"":                                                   {Keys: unseen, kind: anyPane, screen: true},
	"client":                                             {Keys: unseen, kind: anyPane, screen: true},
	"session attach lab":                                 {Keys: unseen, session: "lab", kind: anyPane, screen: true},
	"? run p x":                                          {Keys: unseen, kind: anyPane, screen: true},
	"pane ? p x":                                         {Keys: unseen, kind: anyPane, screen: true},
}

var callsThatCannot = []string{
	"pane list", "pane read w1:p2", "pane read ?", "pane rename w1:p2 run", "pane input p --right-click pane", "tab ?",
	"notification show pane run p x", "terminal session observe p", "agent wait ann", "--version", "--no-session", "server",
	"pane run", "pane run p", "pane send-keys p", "agent prompt ann", "agent start x --kind pi", "terminal session control",
	"pane run --help p x", "agent prompt -h x", "terminal attach t help", "session attach --help", "session attach a b",
	"pane run p x --session", "--session ../x pane run p x", "--session= pane run p x",
	"--remote far", "--remote=far pane run p x", "--remote-keybindings local pane run p x", "pane frobnicate", "--machine box pane list", "--machine box agent read ann", "update", "pane run p x --remote",
}

func TestParse(t *testing.T) {
	for line, want := range callsThatType {
		if got, types := Parse(words(line)); !types || got != want {
			t.Errorf("herdr %s:\n got %#v, %v\nwant %#v", line, got, types, want)
		}
	}
	for _, line := range callsThatCannot {
		if got, types := Parse(words(line)); types {
			t.Errorf("herdr %s cannot type, but is read as %#v", line, got)
		}
	}
}

// What herdr 0.8.2 sends to a plain terminal.
func TestKey(t *testing.T) {
	for want, spellings := range map[typing.Keys][]string{
		"a":          {"a", " a ", "super+a", "HYPER + a", "ctrl+š"},
		"A":          {"A", "shift+a", "a+Shift"},
		"1":          {"1", "ctrl+1"},
		".":          {".", "Period", "ctrl+period"},
		"+":          {"+", "plus"},
		" ":          {"space", "shift+space"},
		"é":          {"é"},
		"\ufffd":     {"ctrl+é"},
		enter:        {"enter", "Return", "ctrl+m", "control+J", "alt+enter", "shift+enter"},
		silent:       {"esc", "tab", "shift+tab", "bs", "up", "f12", "ctrl+space", "ctrl+slash", "alt+b", "\x01", "ctrl", "a+b", "word", ""},
		typing.Clear: {"C-c", "ctrl+c", "ctrl+U"},
		unseen:       {"shift+" + string(unseen)},
	} {
		for _, spelling := range spellings {
			if got := key(spelling); got != want {
				t.Errorf("%q sends %q, want %q", spelling, got, want)
			}
		}
	}
}

func TestInput(t *testing.T) {
	for lines, want := range map[string]typing.Keys{
		`{"type":"terminal.input","text":"a\r"}` + "\r\n\n" + `{"bytes":"aGk=","type":"terminal.input"}`: "a\rhi",

		`{"type":"terminal\u002einput","te\u0078t":"hi","bytes":null}`:    "hi",
		`{"type":"terminal.input","text":"hi","TEXT":"","Type":"ignore"}`: "hi",
		`["terminal.input","hi",null]`:                                    unseen,
		`{"type":"terminal.resize","cols":80,"rows":24,"text":"hi"}`:      "",
		"not JSON": "",
	} {
		if got := Input(lines); got != want {
			t.Errorf("%s holds %q, want %q", lines, got, want)
		}
	}
}

// FuzzParse holds the grammar to what must be true of any arguments.
func FuzzParse(f *testing.F) {
	for line := range callsThatType {
		f.Add(strings.Join(words(line), "\x00"))
	}
	f.Fuzz(func(t *testing.T, joined string) {
		args := strings.Split(joined, "\x00")
		before := slices.Clone(args)
		call, types := Parse(args)
		if !slices.Equal(args, before) {
			t.Fatalf("the arguments were changed from %q to %q", before, args)
		}
		// Naming a session first changes nothing but the session.
		if named, still := Parse(append([]string{"--session", "lab"}, args...)); args[0] != "session" &&
			(still != types || types && (named.Keys != call.Keys || named.target != call.target)) {
			t.Errorf("%q is %#v, but with a session %#v", args, call, named)
		}
		// Nothing after "--" is hidden, or changes where it goes.
		text, types := Parse(append([]string{"pane", "send-text", "p", "--"}, args...))
		if want := (Call{Keys: typing.Keys("-- " + strings.Join(args, " ")), kind: byPane, target: "p"}); !types || text != want {
			t.Errorf("%q as text is %#v", args, text)
		}
		for _, arg := range args {
			if sent := key(arg); utf8.RuneCountInString(string(sent)) != 1 {
				t.Errorf("the key %q sends %q", arg, sent)
			}
		}
	})
}

func FuzzInput(f *testing.F) {
	f.Add([]byte("hello\r"))
	f.Add([]byte(`{"type":"terminal.input","text":1}`))
	f.Fuzz(func(t *testing.T, keys []byte) {
		Input(string(keys))
		line, _ := json.Marshal(map[string]string{"type": "terminal.input", "bytes": base64.StdEncoding.EncodeToString(keys)})
		if got := Input(string(line)); got != typing.Keys(keys) {
			t.Errorf("%s holds %q, want %q", line, got, keys)
		}
	})
}
