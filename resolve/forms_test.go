package resolve_test

import (
	"strings"
	"testing"

	"panetalk/place"
	"panetalk/resolve"
)

func member(id, harness, role, name string, at place.Place) resolve.Agent {
	return resolve.Agent{Address: "agent://" + harness + "/" + id, Harness: harness, Role: role, Name: name, State: "busy", Place: at}
}

func expect(t *testing.T, agents []resolve.Agent, from resolve.Agent, wants map[string]string) {
	t.Helper()
	for want, phrases := range wants {
		for phrase := range strings.SplitSeq(phrases, "|") {
			if r := mustResolve(t, strings.TrimSpace(phrase), agents, from); label(r) != want {
				t.Errorf("%q: want %s, got %s", phrase, want, r.Explain())
			}
		}
	}
}

func TestEachFormOfTheManualFindsItsRecipient(t *testing.T) {
	agents := []resolve.Agent{
		member("me", "claude", "reviewer", "lead", place.Place{Machine: "desk", Project: "shop", Branch: "feat/cart"}),
		member("7f3a", "pi", "worker", "lane-2", place.Place{Machine: "desk", Project: "shop", Branch: "feat/cart", Cwd: "~/src/shop"}),
		member("r", "pi", "reviewer", "", place.Place{Machine: "server", Project: "billing", Mux: "tmux", Session: "lab", Window: "1", Pane: "%7"}),
		member("c", "codex", "worker", "server", place.Place{
			Machine: "rack", Mux: "herdr", Window: "3", WindowName: "smoke-tests", Pane: "w2:p1", Cwd: "/srv/terraform",
		}),
		member("t", "claude", "tester", "", place.Place{Machine: "attic"}),
	}
	agents[1].State, agents[2].State, agents[4].State = "idle", "waiting", "offline"
	expect(t, agents, agents[0], map[string]string{
		"match 7f3a": `lane-2: rebase | @lane-2 rebase | lane-2, please rebase | lane-2 rebase | tell lane-2 to rebase | let lane-2 know the build is red |
			check with lane-2 whether the build is red | give lane-2 a heads-up | send the logs to lane-2 | The build is green. Tell lane-2. |
			hand this over to lane-2: the cart is done | have lane-2 take over | the cart is done; hand all of that to lane-2 |
			agent://pi/7f3a | lane-2 | the shop worker | in shop | in ~/src/shop | on feat/cart | whoever has feat/cart checked out |
			the idle worker | here | in this project | on my branch | ask lane-2 to draft the notes | lane-2: rebase, then tell server |
			tell all workers except server to stop | tell all workers to stop, but don't send it to server`,
		"match r": `the billing reviewer | the reviewer | on server | reviewer@server | lab:1 | %7 | who is waiting | the other reviewer |
			tell the biling reviewer that the export is ready | tell the reviewer that billing is done | ` + agents[2].String(),
		"match c":          `the agent named server | the terraform folder | the codex worker | in herdr | the smoke tests tab | window 3 | w2:p1`,
		"match t":          `the offline tester`,
		"match 7f3a draft": `draft a note to lane-2 | tell lane-2 to stop, but show me first | tell lane-2 to stop, don't send it yet`,
		"group 7f3a c":     `tell all workers that it is late | lane-2 and server | both workers`,
		"tie 7f3a c":       `the workers | lane-2 or server`,
		"none":             `the reviewer on laptop | tell the agent | tell the reviewer on laptop to stop | the QA agent`,
	})
}

func TestAWindowNamedAfterAHarnessSaysNothingOfItsOtherPanes(t *testing.T) {
	window := place.Place{Mux: "tmux", Session: "0", Window: "0", WindowName: "claude"}
	agents := []resolve.Agent{member("me", "claude", "", "", window), member("x", "codex", "", "", window)}
	expect(t, agents, agents[0], map[string]string{"none": "tell the other claude to stop | tell claude to stop", "match x": "codex"})
}

func TestAVerbThatFitsTheRoleStaysInTheMessage(t *testing.T) {
	agents := []resolve.Agent{member("x", "codex", "review", "", place.Place{WindowName: "test"}), member("y", "pi", "tester", "lane-2", place.Place{})}
	for phrase, want := range map[string]string{
		"tell codex review the diff": "review the diff", "codex review main.go": "review main.go", "tell codex test to see if main builds": "",
		"tell lane-2 test the cart page": "test the cart page", "@lane-2 test checkout": "test checkout", "tell the codex review the diff": "",
	} {
		if r := mustResolve(t, phrase, agents, resolve.Agent{}); atOnce(r) != (want != "") || atOnce(r) && r.Message != want {
			t.Errorf("%q gives %s", phrase, r.Explain())
		}
	}
}

func TestATitleIsWeakerThanAnyOtherField(t *testing.T) {
	var agents []resolve.Agent
	for id, title := range map[string]string{
		"a": "Add the CSV export to reports", "b": "Fix the laptop layout for gemini", "c": "Review the billing deploy",
	} {
		agents = append(agents, member(id, "claude", "", "", place.Place{Machine: "desk"}))
		agents[len(agents)-1].Title = title
	}
	agents = append(agents, member("d", "pi", "", "", place.Place{Project: "billing", WindowName: "layout-work", Machine: "desk"}))
	expect(t, agents, resolve.Agent{}, map[string]string{
		"match a": `the one working on the csv export | the csv export one | the csv session | the csv claude |
			tell the one working on the csv export to stop | tell the claude doing the csv export that main is red`,
		"match d":   `the billing agent | the layout one`,
		"none":      `tell gemini to stop | tell the reviewer to stop | the claude on laptop | csv | the reviewer agent`,
		"tie a b c": `tell claude csv export is broken | tell the claude fix the laptop layout`,
		"unsure a":  `tell the one working on the csv export to reports that main is red`,
	})
}

func TestAliasesAndOtherPlacesAreMatched(t *testing.T) {
	agents := []resolve.Agent{member("a", "pi", "", "", place.Place{Session: "one", Alias: "helper"}), member("b", "pi", "", "bob", place.Place{
		Mux: "herdr", Session: "inner", Linked: place.ListOf(place.Position{Mux: "herdr", Session: "mirror", Window: "4"}),
		Outer: place.ListOf(place.Position{Mux: "tmux", Session: "outside", WindowName: "nest"}),
	})}
	agents[1].HarnessName = "parser-work"
	expect(t, agents, resolve.Agent{}, map[string]string{
		"match a": `helper | tell helper to stop | the agent named helper`,
		"match b": `bob | parser-work: stop | the agent in session mirror | mirror:4 | the pi in tmux | the nest window`,
	})
}

func TestWhatAnUnsureSentenceOffers(t *testing.T) {
	r := mustResolve(t, "tomorrow tell anna to ask the welder for rods", yard(), yard()[3])
	if label(r) != "unsure a b" || len(r.Guess) != 1 || r.Guess[0].Name != "anna" || r.Message != "ask the welder for rods" {
		t.Errorf("got %s, guessing %v and %q", label(r), ids(r.Guess), r.Message)
	}
	if len(r.Ambiguous) != 1 || r.Ambiguous[0].Words != "the welder" || len(r.Ambiguous[0].Agents) != 2 {
		t.Errorf("the ambiguous mentions are %v", r.Ambiguous)
	}
}

func TestOnlyReportedSpeechIsPlain(t *testing.T) {
	for phrase, plain := range map[string]bool{
		"ask bob to review it": true, "tell bob that your change is in": true, "forward that error to bob": false, "tell bob once you have pushed": false,
	} {
		if r := mustResolve(t, phrase, office, resolve.Agent{}); label(r) != "match b" || !r.Compose || r.SendableAsTyped != plain {
			t.Errorf("%q gives plain %v and %s", phrase, r.SendableAsTyped, r.Explain())
		}
	}
}

func TestARecipientIsNeverUnsure(t *testing.T) {
	for phrase, want := range map[string]string{"@bob": "match b", "the one on server": "match a", "should I tell bob?": "none", "ghost": "none"} {
		if r, err := resolve.Recipient(phrase, office, resolve.Agent{}); err != nil || label(r) != want {
			t.Errorf("%q gives %s (error %v), want %s", phrase, label(r), err, want)
		}
	}
}
