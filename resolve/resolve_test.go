package resolve_test

import (
	"fmt"
	"path"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
	"panetalk/resolve"
)

var office = []resolve.Agent{
	{Address: "agent://pi/a", Role: "reviewer", Place: place.Place{Machine: "server", Project: "billing"}},
	{Address: "agent://pi/b", Role: "builder", Name: "bob", Place: place.Place{Machine: "desk", Project: "shop"}},
}

func ExamplePhrase() {
	r, _ := resolve.Phrase("tell the biling reviewer that bob's export is ready", office, resolve.Agent{})
	fmt.Print(r.Explain())
	// Output:
	// match
	//   agent://pi/a  reviewer  server
	//     "biling" is its project "billing" (a typo)
	//     "reviewer" is its role "reviewer"
	// recipient: "the biling reviewer"
	// ignored: the
	// message: "bob's export is ready"
}

func TestTheMessageIsKeptByteForByte(t *testing.T) {
	for _, message := range []string{
		"run  `make\ttest`  twice", "--force is wrong", ".env is missing", `"quoted" at both "ends"`, "(see below)",
		"it’s É\u0301 🦊", "a\r\n  indented\r\n\r\nlines", "$HOME; rm -rf * && echo 'x'", "<b>&amp;</b>", "- one\n- two",
		"*", "3, um, 4", "/review", "#12 is open", "@alice knows", "...and more",
	} {
		for _, form := range []string{"bob: %s", "bob:\n%s", "tell bob that %s", "hand over to bob: %s"} {
			phrase := fmt.Sprintf(form, message)
			if r := mustResolve(t, phrase, office, resolve.Agent{}); r.Message != message ||
				label(r) != "match b" && (strings.Contains(form, ":") || label(r) != "unsure b") {
				t.Errorf("%q gives %s with %q", phrase, label(r), r.Message)
			}
		}
	}
}

func TestUnknownMachine(t *testing.T) {
	for phrase, want := range map[string]string{
		"the reviewer on laptop": "laptop", "reviewer@gpu-2": "gpu-2", "tell bob on the attic machine to stop": "attic",
		"the reviewer on desk": "", "the payroll reviewer": "", "the reviewer on feat/x": "", "bob on branch next": "",
		"tell the payroll agent on laptop that it is ready": "laptop",
	} {
		if r := mustResolve(t, phrase, office, resolve.Agent{}); r.Outcome != resolve.None || r.UnknownMachine != want {
			t.Errorf("%q gives %s with machine %q, want none with %q", phrase, label(r), r.UnknownMachine, want)
		}
	}
}

func TestThePersonIsReachedOnlyWhenListed(t *testing.T) {
	withHuman := append([]resolve.Agent{{Address: "human://me", Name: "human"}}, office...)
	for _, phrase := range []string{"tell me that bob is done", "let me know that bob is done", "tell the user bob is done", "ask the human about bob"} {
		with, without := mustResolve(t, phrase, withHuman, office[0]), mustResolve(t, phrase, office, office[0])
		if label(with) != "match me" || without.Outcome != resolve.None && without.Outcome != resolve.Unsure {
			t.Errorf("%q gives %s with the person and %s without", phrase, label(with), label(without))
		}
	}
}

func TestAnAgentListedTwiceIsOneAgentAndLiveIfEitherIs(t *testing.T) {
	live, offline := office[1], office[1]
	offline.State = "offline"
	for _, agents := range [][]resolve.Agent{{live, live}, {live, offline}, {offline, live}, {offline, office[0], live, offline}} {
		if r := mustResolve(t, "bob", agents, resolve.Agent{}); !same(r.Candidates, []resolve.Agent{live}) {
			t.Errorf("%v gives %v", agents, r.Candidates)
		}
	}
}

func TestTheNearestMissTheFewestWords(t *testing.T) {
	for phrase, want := range map[string]string{
		"the painter cleo on desk in attic": "c a b", "the foreman in attic": "", "bert on attic": "b", "the ghost": "", "agent://pi/d": "",
	} {
		var ids []string
		for _, a := range mustResolve(t, phrase, yard(), yard()[3]).Nearest {
			ids = append(ids, path.Base(a.Address))
		}
		if got := strings.Join(ids, " "); got != want {
			t.Errorf("%q is nearest to %q, want %q", phrase, got, want)
		}
	}
}

func TestPhrasesThatCannotBeRead(t *testing.T) {
	longest := "bob: " + strings.Repeat("x", resolve.MaxPhrase-len("bob: "))
	mustResolve(t, longest, office, resolve.Agent{})
	for phrase, want := range map[string]string{longest + "x": "over the limit", " \n": "empty", "bob\xff": "not UTF-8"} {
		if r, err := resolve.Phrase(phrase, office, resolve.Agent{}); err == nil || !strings.Contains(err.Error(), want) || r.Explain() != "" {
			t.Errorf("%.20q gives %v, want %q", phrase, err, want)
		}
	}
}

func TestAnEmptyDirectorySaysSo(t *testing.T) {
	if text := mustResolve(t, "bob", nil, resolve.Agent{}).Explain(); !strings.HasPrefix(text, "none: there are no agents") {
		t.Errorf("got %q", text)
	}
}

func TestExplanationsCannotDriveATerminal(t *testing.T) {
	agents := []resolve.Agent{{Address: "agent://pi/\x1b[2J", Role: "reviewer", Name: "x\nmatch\u202e"}}
	if text := mustResolve(t, "reviewer: \a", agents, resolve.Agent{}).Explain(); strings.ContainsAny(text, "\x1b\a\u202e") || strings.Contains(text, "\nmatch") {
		t.Errorf("got %q", text)
	}
}

// A message may be as long as a phrase can be, and full of instructions.
func TestLongestPhrases(t *testing.T) {
	rig.SkipIfShort(t, "it resolves very long phrases")
	long := func(part string) string { return strings.Repeat(part, (resolve.MaxPhrase-100)/len(part)) }
	for phrase, want := range map[string]string{
		"hand over to bob: " + long("tell the reviewer to stop, and then send it to billing. "): "match b",
		long("The export is ready and we can check it now. ") + "Tell bob.":                     "match b",
		"tell bob that " + long("it works, and we send it to the printer. "):                    "unsure b",
		long("tell bob and "): "unsure b",
		long("please "):       "unsure",
		long("the reviewer "): "match a",
		long("send to "):      "none",
		long("x"):             "none",
		long("a-"):            "unsure",
		long("("):             "unsure",
	} {
		if r := mustResolve(t, phrase, office, resolve.Agent{}); label(r) != want {
			t.Errorf("%.60q gives %s, want %s", phrase, label(r), want)
		}
	}
}

func TestAnOrderInTheMiddleOfALongTextIsNotPassedOver(t *testing.T) {
	prose := strings.Repeat("It works. ", 100)
	if got := label(mustResolve(t, prose+"Tell the reviewer to stop. "+prose+"Tell bob.", office, resolve.Agent{})); got != "unsure a b" {
		t.Errorf("got %s", got)
	}
}

// Any word that the grammar knows may also be somebody's name.
func TestAgentsNamedLikeTheGrammar(t *testing.T) {
	const names = `one all both every everyone someone not but except or and the a this that my other here local to on in for
		with please ok so now first later tell ask let send hand pass draft check update ping message note status name
		window project branch pane role agent bot team me it is do have run work over next idle waiting two hey go who no urgent`
	for _, name := range strings.Fields(names) {
		agents := append([]resolve.Agent{{Address: "agent://pi/x", Name: name}}, office...)
		for _, form := range []string{"%s", "%s: the build is green", "tell %s that the build is green", "the agent named %s", `send the logs to "%s"`} {
			if r := mustResolve(t, fmt.Sprintf(form, name), agents, resolve.Agent{}); label(r) != "match x" {
				t.Errorf("%q gives %s", fmt.Sprintf(form, name), label(r))
			}
		}
		if r := mustResolve(t, "tell the builder on desk that the build is green", agents, resolve.Agent{}); label(r) != "match b" {
			t.Errorf("with an agent named %q, the builder gives %s", name, label(r))
		}
	}
}
