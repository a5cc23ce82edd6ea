package resolve_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"panetalk/resolve"
)

var update = flag.Bool("update", false, "rewrite the golden files in testdata/phrases")

// A world is three files in testdata/phrases. NAME.json is its agent list.
// NAME.cases has a line for each phrase,
//
//	OUTCOME [ID…] [draft] [held] [from=ID] [explain] :: PHRASE
//
// where an ID is the end of an address, \n is a line break, and a line "from ID"
// sets the caller. The label says what was meant, and "held" that the words must not go as
// typed. NAME.golden holds each phrase's outcome and message, or with "explain" its whole
// explanation. The -update flag rewrites only that file, never a label.
type world struct {
	name   string
	agents []resolve.Agent
	cases  []labelled
}

type labelled struct {
	line, phrase, want string
	from               resolve.Agent
	explain            bool
}

func worlds(t testing.TB) (all []world) {
	t.Helper()
	files, _ := filepath.Glob("../testdata/phrases/*.cases")
	if len(files) == 0 {
		t.Fatal("no worlds in testdata/phrases")
	}
	for _, file := range files {
		w := world{name: strings.TrimSuffix(file, ".cases")}
		if err := json.Unmarshal([]byte(read(t, w.name+".json")), &w.agents); err != nil {
			t.Fatal(err)
		}
		caller := ""
		for n, line := range strings.Split(read(t, file), "\n") {
			if id, ok := strings.CutPrefix(line, "from "); ok {
				caller = id
			} else if line != "" && line[0] != '#' {
				c := w.parse(t, line, caller)
				c.line = fmt.Sprintf("%s:%d", filepath.Base(file), n+1)
				w.cases = append(w.cases, c)
			}
		}
		all = append(all, w)
	}
	return all
}

func (w world) parse(t testing.TB, line, caller string) labelled {
	label, phrase, _ := strings.Cut(line, " :: ")
	c := labelled{phrase: strings.ReplaceAll(phrase, `\n`, "\n")}
	var want []string
	for _, word := range strings.Fields(label) {
		if id, ok := strings.CutPrefix(word, "from="); ok {
			caller = id
		} else if word == "explain" {
			c.explain = true
		} else {
			want = append(want, word)
		}
	}
	c.want = strings.Join(want, " ")
	if i := slices.IndexFunc(w.agents, func(a resolve.Agent) bool { return path.Base(a.Address) == caller }); i >= 0 {
		c.from = w.agents[i]
	} else if caller != "" {
		t.Fatalf("%q: no caller %q", line, caller)
	}
	return c
}

func read(t testing.TB, file string) string {
	t.Helper()
	data, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func ids(agents []resolve.Agent) (ids []string) {
	for _, a := range agents {
		ids = append(ids, path.Base(a.Address))
	}
	slices.Sort(ids)
	return ids
}

// label writes a result as a line of a cases file would.
func label(r resolve.Result) string {
	words := append([]string{string(r.Outcome)}, ids(r.Candidates)...)
	if r.Draft {
		words = append(words, "draft")
	}
	return strings.Join(words, " ")
}

func sure(r resolve.Result) bool { return r.Outcome == resolve.Match || r.Outcome == resolve.Group }

// atOnce reports whether a message goes out with no question and no model.
func atOnce(r resolve.Result) bool {
	return sure(r) && !r.Compose && !r.Draft && !r.Handover && r.Message != ""
}

// harmful reports whether a result acts on something other than what was meant. Asking is never harmful.
func harmful(c labelled, r resolve.Result) bool {
	want, held := strings.CutSuffix(c.want, " held")
	return sure(r) && (label(r) != want && label(r) != want+" draft" || held && atOnce(r))
}

func TestGoldenPhrases(t *testing.T) {
	for _, w := range worlds(t) {
		t.Run(filepath.Base(w.name), func(t *testing.T) {
			var golden strings.Builder
			for _, c := range w.cases {
				r, err := resolve.Phrase(c.phrase, w.agents, c.from)
				if got := label(r); err != nil || harmful(c, r) {
					t.Errorf("%s: %q: want %s, got %s (error %v)\n%s", c.line, c.phrase, c.want, got, err, r.Explain())
				}
				golden.WriteString(record(c, r))
			}
			if *update {
				if err := os.WriteFile(w.name+".golden", []byte(golden.String()), 0o644); err != nil {
					t.Fatal(err)
				}
			}
			if diff := cmp.Diff(read(t, w.name+".golden"), golden.String()); diff != "" {
				t.Errorf("if this change is meant, run go test ./resolve -update (-golden +now):\n%s", diff)
			}
		})
	}
}

func record(c labelled, r resolve.Result) string {
	if c.explain {
		return fmt.Sprintf("%q\n\t%s\n", c.phrase, strings.ReplaceAll(strings.TrimSpace(r.Explain()), "\n", "\n\t"))
	}
	line := fmt.Sprintf("%q → %s", c.phrase, label(r))
	if r.Compose {
		line += " compose"
	}
	if r.Handover {
		line += " handover"
	}
	if r.Message != "" && r.Outcome != resolve.None && r.Outcome != resolve.Unsure {
		line += fmt.Sprintf(" %q", r.Message)
	}
	return line + "\n"
}
