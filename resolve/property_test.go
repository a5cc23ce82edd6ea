package resolve_test

import (
	"flag"
	"fmt"
	"os"
	"path"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
	"panetalk/resolve"
)

// TestMain fixes the properties' seed. Pass -rapid.seed or -rapid.checks to explore.
func TestMain(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.checks": "200", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic(err)
		}
	}
	os.Exit(m.Run())
}

func same(a, b []resolve.Agent) bool { return reflect.DeepEqual(a, b) }

func pick[T any](t *rapid.T, name string, from []T) T { return rapid.SampledFrom(from).Draw(t, name) }

func mustResolve(t rapid.TB, phrase string, agents []resolve.Agent, from resolve.Agent) resolve.Result {
	r, err := resolve.Phrase(phrase, agents, from)
	if err != nil {
		t.Fatalf("%q: %v", phrase, err)
	}
	return r
}

func TestTheDirectorysOrderNeverMatters(t *testing.T) {
	all := worlds(t)
	rapid.Check(t, func(t *rapid.T) {
		w := all[rapid.IntRange(0, len(all)-1).Draw(t, "world")]
		c := pick(t, "case", w.cases)
		shuffled := rapid.Permutation(w.agents).Draw(t, "order")
		want, got := mustResolve(t, c.phrase, w.agents, c.from), mustResolve(t, c.phrase, shuffled, c.from)
		if diff := cmp.Diff(want.Explain(), got.Explain()); diff != "" || !same(want.Nearest, got.Nearest) {
			t.Fatalf("%q changed with the order:\n%s", c.phrase, diff)
		}
	})
}

func TestATwinOfTheWinnerIsNeverPassedOver(t *testing.T) {
	rig.SkipIfShort(t, "it resolves a great many phrases")
	for _, w := range worlds(t) {
		for _, c := range w.cases {
			r := mustResolve(t, c.phrase, w.agents, c.from)
			if r.Outcome != resolve.Match || strings.Contains(c.phrase, "://") {
				continue
			}
			twin := r.Candidates[0]
			if id := path.Base(twin.Address); len(id) >= 8 && strings.Contains(c.phrase, id) {
				continue // the one thing that a twin does not share
			}
			twin.Address += "-twin"
			got := mustResolve(t, c.phrase, append(slices.Clone(w.agents), twin), c.from)
			asksForAll := slices.ContainsFunc(strings.Fields(c.phrase), func(word string) bool {
				return slices.Contains([]string{"all", "every", "each", "both", "everyone", "everybody"}, word)
			})
			if got.Outcome == resolve.Unsure && len(got.Guess) == 0 {
				continue // "A and B", of which one matches two agents
			}
			if got.Outcome != resolve.Tie && (got.Outcome != resolve.Group || !asksForAll) ||
				!same(got.Candidates, []resolve.Agent{r.Candidates[0], twin}) {
				t.Errorf("%s: %q with a twin gives %s", c.line, c.phrase, label(got))
			}
		}
	}
}

// message draws text that is full of things that could be mistaken for addressing:
// other agents' labels, negations, quantifiers, verbs of sending.
func message(t *rapid.T, agents []resolve.Agent, more ...string) string {
	vocabulary := append(strings.Fields(`the on in for not except all both everyone here this other or
		is was broke failed draft agent one window branch project machine named to that it 2 feat/x %1`), more...)
	for _, a := range agents {
		vocabulary = append(vocabulary, strings.Fields(strings.Join([]string{a.Address, a.Name, a.Role, a.Project, a.Machine, a.Branch}, " "))...)
	}
	return strings.Join(rapid.SliceOfN(rapid.SampledFrom(vocabulary), 1, 12).Draw(t, "message"), " ")
}

func TestTheMessageNeverChooses(t *testing.T) {
	all := worlds(t)
	orders := []string{"tell", "ask", "and", "then", "but", "hand", "over", "send", "don't", ",", ".", ":", "\n"}
	rapid.Check(t, func(t *rapid.T) {
		w := all[rapid.IntRange(0, len(all)-1).Draw(t, "world")]
		a := pick(t, "agent", slices.DeleteFunc(slices.Clone(w.agents), func(a resolve.Agent) bool { return a.Role == "" }))
		recipient := pick(t, "recipient", []string{a.Address, "the " + a.Role + " on " + a.Machine, "the " + a.Project + " agent", "every " + a.Role + " agent"})
		want := mustResolve(t, recipient, w.agents, resolve.Agent{})
		// After a colon the message may contain anything, even instructions.
		for form, text := range map[string]string{
			"%s: %s":              "a " + message(t, w.agents, orders...),
			"hand over to %s: %s": "a " + message(t, w.agents, orders...),
			"tell %s that %s":     "we " + message(t, w.agents),
			"ask %s to %s":        "fix " + message(t, w.agents) + " soon",
		} {
			phrase := fmt.Sprintf(form, recipient, text)
			got := mustResolve(t, phrase, w.agents, resolve.Agent{})
			// After a colon, only a last line of its own or a wish for a draft can be for the caller.
			literal := strings.Contains(form, ":") && !strings.Contains(text, "\n") && !strings.Contains(text, "send") &&
				!strings.Contains(text, "draft")
			if !literal && (got.Outcome == resolve.Unsure || got.Draft) {
				continue // words like these may be for the caller
			}
			if got.Outcome != want.Outcome || !same(got.Candidates, want.Candidates) {
				t.Fatalf("%q gives %s, but %q gives %s", phrase, label(got), recipient, label(want))
			}
			if got.Message != strings.TrimSpace(text) {
				t.Fatalf("%q has the message %q", phrase, got.Message)
			}
		}
	})
}

// Words before an instruction may put it off, ask about it, negate it or quote it. Unless they
// are only a lead-in, which changes nothing, the sentence is no longer sure.
func TestWordsBeforeASureOrderNeverChangeWhatIsSent(t *testing.T) {
	rig.SkipIfShort(t, "it resolves a great many phrases")
	prefixes := strings.Fields(`tomorrow later should I we you did do don't never not why when once if after the tests pass please ok so can
		could maybe he said then and but first , . ? ; no wait sorry to that it is draft frobnicate 明天 nicht "`)
	type order struct {
		world
		labelled
	}
	var orders []order
	for _, w := range worlds(t) {
		for _, c := range w.cases {
			if !strings.HasPrefix(c.phrase, "tell ") && !strings.HasPrefix(c.phrase, "ask ") {
				continue
			}
			if r := mustResolve(t, c.phrase, w.agents, c.from); !atOnce(r) {
				continue
			}
			orders = append(orders, order{w, c})
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		o := orders[rapid.IntRange(0, len(orders)-1).Draw(t, "order")]
		want := mustResolve(t, o.phrase, o.agents, o.from)
		for range 10 {
			phrase := strings.Join(rapid.SliceOfN(rapid.SampledFrom(prefixes), 1, 4).Draw(t, "prefix"), " ") + " " + o.phrase
			got := mustResolve(t, phrase, o.agents, o.from)
			if atOnce(got) && (!same(got.Candidates, want.Candidates) || got.Message != strings.TrimSuffix(want.Message, "?") && got.Message != want.Message) {
				t.Fatalf("%q sends %q to %s", phrase, got.Message, label(got))
			}
		}
	})
}

// awkward draws a label that is likely to be taken for something else.
func awkward(t *rapid.T, field string) string {
	return pick(t, field, []string{
		"main", "all", "not", "tell", "the", "to", "here", "api", "api-v2", "Café Menü", "翻訳", "on call", "0", "it's", "a:b", "🦊", "x · y",
	})
}

func TestEveryAgentIsFoundByItsAddressAndItsPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		agents := make([]resolve.Agent, rapid.IntRange(1, 8).Draw(t, "agents"))
		for i := range agents {
			agents[i] = resolve.Agent{
				Address: fmt.Sprintf("agent://pi/%x", i*4099), Name: awkward(t, "name"), Role: awkward(t, "role"),
				Place: place.Place{
					Machine: awkward(t, "machine"), Mux: pick(t, "mux", []string{"", "tmux", "herdr"}), Session: awkward(t, "session"),
					Window: fmt.Sprint(i), WindowName: awkward(t, "window"), Pane: fmt.Sprint("w1:p", i), Cwd: fmt.Sprint("/src/", i),
				},
			}
		}
		for _, a := range agents {
			for _, phrase := range []string{a.Address, a.String(), "tell " + a.Address + " that it is done"} {
				if r := mustResolve(t, phrase, agents, resolve.Agent{}); r.Outcome != resolve.Match || !same(r.Candidates, []resolve.Agent{a}) {
					t.Fatalf("%q does not find %+v:\n%s", phrase, a, r.Explain())
				}
			}
		}
	})
}

// holdsTogether checks what must be true of the answer to any text at all.
func holdsTogether(t rapid.TB, phrase string, w world) {
	from := w.cases[0].from
	r, err := resolve.Phrase(phrase, w.agents, from)
	if bad := strings.TrimSpace(phrase) == "" || !utf8.ValidString(phrase) || len(phrase) > resolve.MaxPhrase; bad != (err != nil) {
		t.Fatalf("%q: error %v", phrase, err)
	} else if bad {
		return
	}
	sizes := map[resolve.Outcome]bool{
		resolve.None: len(r.Candidates) == 0, resolve.Match: len(r.Candidates) == 1,
		resolve.Tie: len(r.Candidates) > 1, resolve.Group: len(r.Candidates) > 1, resolve.Unsure: true,
	}
	if !sizes[r.Outcome] || slices.Contains(ids(r.Candidates), path.Base(from.Address)) || len(slices.Compact(ids(r.Candidates))) != len(r.Candidates) {
		t.Fatalf("%q gives %s", phrase, label(r))
	}
	if !strings.Contains(phrase, r.Message) {
		t.Fatalf("%q has the message %q, which is not one unbroken slice of it", phrase, r.Message)
	}
	if strings.ContainsAny(r.Explain(), "\x1b\r\a") {
		t.Fatalf("%q puts a control character in %q", phrase, r.Explain())
	}
}

// Splicing the labelled phrases reaches corners of the grammar that random bytes never do.
func TestSplicedPhrasesGiveSoundAnswers(t *testing.T) {
	all := worlds(t)
	rapid.Check(t, func(t *rapid.T) {
		w := all[rapid.IntRange(0, len(all)-1).Draw(t, "world")]
		var spliced []string
		for range 3 {
			words := strings.Split(w.cases[rapid.IntRange(0, len(w.cases)-1).Draw(t, "case")].phrase, " ")
			from := rapid.IntRange(0, len(words)-1).Draw(t, "from")
			spliced = append(spliced, words[from:rapid.IntRange(from+1, len(words)).Draw(t, "to")]...)
			holdsTogether(t, strings.Join(spliced, " "), w)
		}
	})
}

func FuzzPhrase(f *testing.F) {
	all := worlds(f)
	for i, w := range all {
		for k := 0; k < len(w.cases); k += 8 {
			f.Add(w.cases[k].phrase, uint8(i))
		}
	}
	f.Add("tell \x1b[2J\xff", uint8(0))
	f.Fuzz(func(t *testing.T, phrase string, world uint8) { holdsTogether(t, phrase, all[int(world)%len(all)]) })
}
