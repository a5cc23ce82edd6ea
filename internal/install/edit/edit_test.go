package edit_test

import (
	"encoding/json"
	"errors"
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"panetalk/internal/install/edit"
	"panetalk/internal/install/setup"
)

const (
	missing = "<no file>"
	marker  = "# # Added by panetalk, and removed by its uninstaller.\n"
)

type failer interface {
	Helper()
	Fatal(...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func put(t failer, path, text string) {
	t.Helper()
	if text != missing {
		check(t, os.WriteFile(path, []byte(text), 0o640))
	}
}

func get(path string) string {
	text, err := os.ReadFile(path)
	if err != nil {
		return missing
	}
	return string(text)
}

func item(path string) setup.Edit  { return setup.JSONItem(path, "ours", "allow", "list") }
func value(path string) setup.Edit { return setup.JSONItem(path, "a && b", "line") }
func lines(path string) setup.Edit { return setup.Lines(path, "set -g a 1\nset -g b 2") }
func table(path string) setup.Edit { return setup.TOML(path, "tui", "title = 1") }
func top(path string) setup.Edit   { return setup.TOML(path, "", "title = 1") }

func TestASettingIsMergedAndUndoneToTheByte(t *testing.T) {
	for _, c := range []struct {
		edit          func(string) setup.Edit
		before, after string
	}{
		{item, missing, "{\n  \"allow\": {\n    \"list\": [\n      \"ours\"\n    ]\n  }\n}\n"},
		{value, "", "{\n  \"line\": [\n    \"a && b\"\n  ]\n}\n"},
		{item, `{"z":1.50,"allow":{"list":["theirs"]}}`, `{"z":1.50,"allow":{"list":["theirs", "ours"]}}`},
		{item, `{"allow":{"list":["ours"]}}`, `{"allow":{"list":["ours"]}}`},
		{item, `{"allow":{"list":[ ]}}`, "{\"allow\":{\"list\":[\n  \"ours\"\n]}}"},
		{value, "\uFEFF{\r\n\t\"é\": 1\r\n}\r\n", "\uFEFF{\r\n\t\"é\": 1,\r\n\t\"line\": [\r\n\t  \"a && b\"\r\n\t]\r\n}\r\n"},
		{lines, missing, marker + "set -g a 1\nset -g b 2\n"},
		{lines, "a\r", "a\r\n" + marker + "set -g a 1\nset -g b 2\n"},
		{lines, "", marker + "set -g a 1\nset -g b 2\n"},
		{lines, "set -g b 2", "set -g b 2\n" + marker + "set -g a 1\nset -g b 2\n"},
		{lines, "set -g a 1\nset -g b 2", "set -g a 1\nset -g b 2"},
		{table, "a = 1 # mine\n", "a = 1 # mine\n[tui]\n" + marker + "title = 1\n"},
		{table, "[ tui ] # mine\nb = 2\n[c]\ntitle = 1\n", "[ tui ] # mine\n" + marker + "title = 1\nb = 2\n[c]\ntitle = 1\n"},
		{table, "[tui]", "[tui]\n" + marker + "title = 1\n"},
		{table, "[tui]\r\n", strings.ReplaceAll("[tui]\n"+marker+"title = 1\n", "\n", "\r\n")},
		{table, "tui = { title = 1 }\n", "tui = { title = 1 }\n"},
		{table, "tui.b = 2\n[c]\n", marker + "tui.title = 1\ntui.b = 2\n[c]\n"},
		{table, "tui = { b = 2 } # mine\n", "tui = { title = 1, b = 2 } # mine\n"},
		{table, "tui = {}", "tui = {title = 1}"},
		{table, "[tui.inner]\nb = 2", "[tui.inner]\nb = 2\n[tui]\n" + marker + "title = 1\n"},
		{table, "a = '''\n[tui]\n'''\n", "a = '''\n[tui]\n'''\n[tui]\n" + marker + "title = 1\n"},
		{item, " \n", "{\n  \"allow\": {\n    \"list\": [\n      \"ours\"\n    ]\n  }\n}\n"},
		{top, "\uFEFF[a]\n", "\uFEFF" + marker + "title = 1\n[a]\n"},
	} {
		path := filepath.Join(t.TempDir(), "settings")
		put(t, path, c.before)
		record, err := edit.Apply(c.edit(path))
		check(t, err)
		if got := get(path); got != c.after || !record.StillApplied() {
			t.Errorf("%q became %q, want %q", c.before, got, c.after)
		}
		check(t, record.Revert())
		if got := get(path); got != c.before {
			t.Errorf("%q came back as %q", c.before, got)
		}
	}
}

func TestUndoingKeepsWhatWasChangedSince(t *testing.T) {
	for _, c := range []struct {
		edit        func(string) setup.Edit
		since, want string
	}{
		{item, `{"allow": {"list": ["ours", "new"]}}`, `{"allow": {"list": ["new"]}}`},
		{item, `{"allow":{"list":["ours"],"new":1},"b":2}`, `{"allow":{"new":1},"b":2}`},
		{item, `{"b":2,"allow":{"list":["ours"]}}`, `{"b":2}`},
		{value, `{"line": ["mine now"]}`, `{"line": ["mine now"]}`},
		{item, `{"allow": {"list": ["a", /* why */ "ours"]}}`, `{"allow": {"list": ["a" /* why */ ]}}`},
		{table, "tui = { a = 1, title = 1.0 }\n", "tui = { a = 1 }\n"},
		{table, "[tui]\n" + marker + "new = 2\n'title'=1\n", "[tui]\nnew = 2\n"},
		{value, missing, missing},
		{lines, marker + "set -g a 1\nmine\nset -g b 2\nlast\n", "mine\nlast\n"},
		{lines, "set -g a 1\nmine\n", "set -g a 1\nmine\n"},
		{lines, marker + "the host's\nset -g a 1\nset -g b 2\n", "the host's\n"},
		{table, marker + "another = 1\n[tui]\ntitle = 1\n", marker + "another = 1\n"},
		{table, "[tui]\n" + marker + "title = 1\nnew = 2\n", "[tui]\nnew = 2\n"},
		{table, "[a]\ntitle = 1\n[tui]\ntitle = 1\n[b]\n", "[a]\ntitle = 1\n[b]\n"},
		{table, "[tui]\n[a]\ntitle = 1\n", "[tui]\n[a]\ntitle = 1\n"},
	} {
		path := filepath.Join(t.TempDir(), "settings")
		record, err := edit.Apply(c.edit(path))
		check(t, errors.Join(err, os.Remove(path)))
		put(t, path, c.since)
		check(t, record.Revert())
		if got := get(path); got != c.want {
			t.Errorf("%q became %q, want %q", c.since, got, c.want)
		}
	}
}

func TestOurOwnTableIsRenewedWithThePersonsChoicesAndRemovedWhole(t *testing.T) {
	path := filepath.Join(t.TempDir(), "settings.toml")
	put(t, path, "[s.panetalk]\ncommand = 'old'\nvars = ['OURS', 'MINE']\nmode = 'ask'\nenabled = false\n[s.b]\n")
	e := setup.TOML(path, "s.panetalk", "command = 'new'\nvars = ['OURS', 'MORE']\nmode = 'allow'").RecognizedBy(`^vars = .*"OURS"`)
	e.Defaults = []string{"vars", "mode"}
	record, err := edit.Apply(e)
	check(t, err)
	want := "[s.panetalk]\n" + marker + "command = 'new'\nvars = [\"OURS\",\"MINE\",\"MORE\"]\nmode = 'ask'\nenabled = false\n[s.b]\n"
	if got := get(path); got != want || !record.StillApplied() {
		t.Errorf("got %q, want %q", got, want)
	}
	check(t, record.Revert())
	if got := get(path); got != "[s.b]\n" {
		t.Errorf("left: %q", got)
	}
}

func TestAFileThatIsNotUnderstoodIsLeftAlone(t *testing.T) {
	for _, c := range []struct {
		edit      func(string) setup.Edit
		text, why string
	}{
		{item, "{\n// a comment\n}", "line 2"},
		{item, `{"allow": {`, "not valid JSON"},
		{item, `[]`, "not an object"},
		{item, `{"allow": {"list": "x"}}`, "allow.list is not a list"},
		{value, `{"line": "mine"}`, "line is not a list"},
		{lines, "\xff\xfea\x00", "UTF-16"},
		{table, "[tui\n", "line"},
		{table, "[tui]\ntitle = 2\n", "clashes"},
		{table, "tui.a = 1\n[tui]\n", "line 2"},
		{table, "[[tui]]\n", "not a table"},
	} {
		path := filepath.Join(t.TempDir(), "settings")
		put(t, path, c.text)
		_, err := edit.Apply(c.edit(path))
		if err == nil || !strings.Contains(err.Error(), c.why) || get(path) != c.text {
			t.Errorf("%q: got %v and %q, want an error with %q", c.text, err, get(path), c.why)
		}
	}
}

func TestALinkedFileStaysALinkAndKeepsItsMode(t *testing.T) {
	target, link := filepath.Join(t.TempDir(), "dotfile"), filepath.Join(t.TempDir(), "link")
	put(t, target, "mine\n")
	check(t, errors.Join(os.Symlink(target, link), os.Chmod(target, 0o640)))
	_, err := edit.Apply(lines(link))
	check(t, err)
	info, err := os.Stat(target)
	check(t, err)
	if !strings.Contains(get(target), "set -g a 1") || info.Mode().Perm() != 0o640 {
		t.Errorf("the target has mode %v and holds %q", info.Mode(), get(target))
	}
	check(t, os.Chmod(target, 0o440))
	if _, err := edit.Apply(setup.Lines(link, "more")); err == nil || !strings.Contains(err.Error(), "read-only") {
		t.Errorf("a read-only file gave %v", err)
	}
}

func TestAnyJSONComesBackAsItWas(t *testing.T) {
	if seed := flag.Lookup("rapid.seed"); seed.Value.String() == "0" {
		check(t, seed.Value.Set("1"))
	}
	path, key := filepath.Join(t.TempDir(), "settings.json"), rapid.SampledFrom([]string{"a", "b", `"}`})
	rapid.Check(t, func(t *rapid.T) {
		before := document(t, key, 3)
		put(t, path, before)
		var records []edit.Record
		for range 3 {
			e := setup.JSONItem(path, rapid.IntRange(0, 2).Draw(t, "value"), rapid.SliceOfN(key, 1, 3).Draw(t, "keys")...)
			if record, err := edit.Apply(e); err == nil {
				records = append(records, record)
			}
		}
		if !json.Valid([]byte(get(path))) || slices.ContainsFunc(records, func(r edit.Record) bool { return !r.StillApplied() }) {
			t.Fatalf("%s became %s", before, get(path))
		}
		for _, record := range slices.Backward(records) {
			check(t, record.Revert())
		}
		if got := get(path); got != before {
			t.Fatalf("%q came back as %q", before, got)
		}
	})
}

func document(t *rapid.T, key *rapid.Generator[string], depth int) string {
	space := func() string { return rapid.SampledFrom([]string{"", " ", "\n\t", "\r\n"}).Draw(t, "space") }
	var members []string
	for _, name := range rapid.SliceOfN(key, 0, depth).Draw(t, "names") {
		value := rapid.SampledFrom([]string{"", "", "[]", "[ 1 ]", `["],", {}]`, "1e0", "null"}).Draw(t, "member")
		if value == "" {
			value = document(t, key, depth-1)
		}
		quoted, _ := json.Marshal(name)
		members = append(members, space()+string(quoted)+space()+":"+space()+value+space())
	}
	return "{" + strings.Join(members, ",") + space() + "}"
}
