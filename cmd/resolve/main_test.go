package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
	"panetalk/resolve"
)

func TestMain(m *testing.M) { rig.Main(m) }

const pair = `[
  {"address": "agent://pi/1", "role": "reviewer", "name": "Zoë", "machine": "desk", "window": "1"},
  {"address": "agent://pi/2", "role": "reviewer", "machine": "server", "window": "2"}
]
`

// ask runs the command on a directory file with this content.
func ask(t *testing.T, directory string, args ...string) (code int, output string) {
	t.Helper()
	file := filepath.Join(t.TempDir(), "my agents.json")
	if err := os.WriteFile(file, []byte(directory), 0o600); err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	code, err := run(append([]string{"--directory", file}, args...), &out)
	if err != nil {
		return code, err.Error()
	}
	return code, out.String()
}

func TestArgumentsAndExitCodes(t *testing.T) {
	for _, c := range []struct {
		args []string
		code int
		says string
	}{
		{[]string{"the reviewer on desk"}, 0, `"desk" is its machine`},
		{[]string{"tell", "zoe", "hello", "--json"}, 0, `"message":"hello"`},
		{[]string{"--json", "--", "zoe:", "use", "--force"}, 0, `"message":"use --force"`},
		{[]string{"all reviewers"}, 0, "group of 2"},
		{[]string{"reviewer"}, 3, "tie of 2"},
		{[]string{"--from", "agent://pi/1", "reviewer"}, 0, "agent://pi/2"},
		{[]string{"--from", "human://me@server", "the reviewer here"}, 0, "agent://pi/2"},
		{[]string{"--json", "the reviewer on laptop"}, 1, `"candidates":[],`},
		{[]string{"--json", "the reviewer on laptop"}, 1, `"unknown_machine":"laptop"`},
		{[]string{"--help"}, 0, "usage: resolve"},
		{nil, 2, "no phrase"},
		{[]string{" "}, 2, "empty"},
		{[]string{"zoe:", "--force"}, 2, `put "--" before`},
		{[]string{"--from", "zoe", "reviewer"}, 2, "not an address in the directory"},
		{[]string{"caf\xe9"}, 2, "not UTF-8"},
		{[]string{strings.Repeat("a", resolve.MaxPhrase+1)}, 2, "64 KiB"},
		{[]string{"--directory", "missing.json", "zoe"}, 2, "missing.json"},
		{[]string{"--directory", ".", "zoe"}, 2, "is a directory"},
	} {
		if code, output := ask(t, pair, c.args...); code != c.code || !strings.Contains(output, c.says) {
			t.Errorf("%.60q: exit %d with %q, want %d with %q", c.args, code, output, c.code, c.says)
		}
	}
}

func TestDirectoriesAsPeopleSaveThem(t *testing.T) {
	little, big := []byte{0xff, 0xfe}, []byte{0xfe, 0xff}
	for _, unit := range utf16.Encode([]rune(pair)) {
		little, big = append(little, byte(unit), byte(unit>>8)), append(big, byte(unit>>8), byte(unit))
	}
	for name, directory := range map[string]string{
		"byte-order mark": "\ufeff" + pair,
		"CRLF":            strings.ReplaceAll(pair, "\n", "\r\n"),
		"UTF-16LE":        string(little),
		"UTF-16BE":        string(big),
		"escapes":         strings.ReplaceAll(pair, "ë", `\u00eb`),
		"unknown fields":  strings.ReplaceAll(pair, `"role"`, `"can": ["wake"], "more": {"a": [1]}, "role"`),
		"null fields":     strings.ReplaceAll(pair, `"role"`, `"branch": null, "role"`),
		"numeric window":  strings.ReplaceAll(pair, `"1"`, `1`),
	} {
		if code, output := ask(t, directory, "zoe in window 1"); code != 0 || !strings.Contains(output, "agent://pi/1  Zoë") {
			t.Errorf("%s: exit %d: %s", name, code, output)
		}
	}
}

func TestABrokenDirectoryGetsItsLineAndCause(t *testing.T) {
	for directory, says := range map[string]string{
		"":                 "the file is empty",
		pair[:len(pair)-9]: "line 3 is not JSON: unexpected end",
		`{"agents": []}`:   "line 1: a directory is an array",
		"[\n\"zoe\"]":      "line 2: an agent is an object",
		strings.Replace(pair, `"2"}`, `"2"},`, 1):                  "line 4 is not JSON",
		strings.Replace(pair, `"server"`, `true`, 1):               `line 3: "machine" must be text`,
		strings.Replace(pair, `"address": "agent://pi/2",`, "", 1): `line 3 has no "address"`,
		strings.Replace(pair, "ë", "\xeb", 1):                      "line 2 is not UTF-8",
	} {
		if code, output := ask(t, directory, "zoe"); code != 2 || !strings.Contains(output, says) {
			t.Errorf("%q: exit %d with %q, want 2 with %q", directory, code, output, says)
		}
	}
}

// fill gives each text field its own value, so that a field which the
// reader does not know, or puts in the wrong place, shows.
func fill(v reflect.Value) {
	for field, value := range v.Fields() {
		if value.Kind() == reflect.Struct {
			fill(value)
		} else if value.Kind() == reflect.String && value.CanSet() {
			value.SetString(field.Name + " · é")
		}
	}
}

func roster(t testing.TB) (text string, agent resolve.Agent) {
	entry := hub.Agent{Can: []string{"wake", "steer"}, PID: 7}
	fill(reflect.ValueOf(&entry).Elem())
	data, err := json.MarshalIndent([]hub.Agent{entry}, "", "  ")
	if err != nil {
		t.Fatal(err)
	}
	return string(data), entry.Agent
}

func TestEveryFieldOfARosterIsRead(t *testing.T) {
	text, want := roster(t)
	if got, err := decode(text); err != nil || !reflect.DeepEqual(got, []resolve.Agent{want}) {
		t.Errorf("read %+v (error %v), want %+v", got, err, want)
	}
}

func TestTheLiveHubAndItsRoster(t *testing.T) {
	w := rig.New(t)
	ops := w.Agent(rig.StandIn{Window: "ops-desk"})
	w.Agent(rig.StandIn{Window: "billing-review"})
	w.Agent(rig.StandIn{Window: "billing-export"})

	ops.Run("resolve", "billing review agent here").OK().Says(`is its window "billing-review"`)
	ops.Run("resolve", "the billing agent").Exits(3).Says("tie of 2")
	ops.Run("resolve", "ops-desk").Exits(1).Says("only you")
	w.Person().Run("resolve", "ops-desk").OK()
	w.Sh("panetalk roster --all --json | resolve --directory - the export agent").OK().Says("billing-export")
}
