package hub

import (
	"strings"
	"testing"

	"panetalk/place"
)

func TestAProgramsKeysNeverMakeAHumanTurn(t *testing.T) {
	for _, c := range []struct {
		name, prompt string
		keys         []string
		elsewhere    place.Place // where the keys went, if not to the agent
		human        bool
	}{
		{name: "nothing typed", prompt: "tell bob", human: true},
		{name: "a key that submits nothing", prompt: "tell bob", keys: []string{""}, human: true},
		{name: "Enter on a draft", prompt: "tell bob", keys: []string{"\n"}},
		{name: "words that were let through", prompt: "so: tell bob now", keys: []string{"tell bob now"}},
		{name: "a letter a call", prompt: "go", keys: []string{"g", "o"}},
		{name: "a first prompt for a pane to be", prompt: "read your mail", keys: []string{"read your mail\n"}, elsewhere: place.Place{Mux: place.Tmux}},
		{name: "the same words in some shell", prompt: "run git status", keys: []string{"git status --\n", "git status\n"}, elsewhere: place.Place{Mux: place.Tmux, Pane: "%9"}, human: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			h, _ := openHub(t, "")
			ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
			for _, text := range c.keys {
				keys := Keys{Text: text, Pane: c.elsewhere}
				if c.elsewhere == (place.Place{}) {
					keys.To, _ = ann.Agent()
				}
				bob.RecordKeys(keys)
			}
			if _, asPerson := ann.Typed(c.prompt); isPerson(asPerson.self) != c.human {
				t.Errorf("a command counts as %s", asPerson.Address())
			}
			human := must(ann.Prompt(c.prompt, true))(t)
			if _, err := ann.Send(letterTo("bob", "hi")); human != c.human || (err == nil) != c.human {
				t.Errorf("human turn: %v; send: %v", human, err)
			}
		})
	}
}

func TestLeaveToTypeEndsWithMailOrRest(t *testing.T) {
	h, _ := openHub(t, "")
	ann := plugged(t, h, "ann")
	expect := func(when string, want bool) {
		t.Helper()
		if ann.AskedToType() != want {
			t.Errorf("%s: may type is %v", when, !want)
		}
	}
	must(ann.Prompt("use tmux", false))(t)
	expect("in a turn that no person began", false)
	must(ann.Prompt("fix the tests", true))(t)
	expect("with no multiplexer named", false)
	must(ann.Prompt("use TMUX to restart it", true))(t)
	expect("when asked", true)
	idOf(t, person(h), letterTo("ann", "type into bob"))
	must(ann.Take(Info, 0))(t)
	expect("after mail", false)
	must(ann.Prompt("send-keys is fine", true))(t)
	check(t, ann.SetState(Idle))
	expect("at rest", false)
}

func TestAnErrandKeepsToItsRecipient(t *testing.T) {
	h, _ := openHub(t, `agent_send = "always"`)
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	plugged(t, h, "cat")
	check(t, ann.Errand("hand over to bob", []string{bob.Address()}, false))
	if _, err := ann.Send(letterTo("cat", "brief")); codeOf(err) != "other-recipient" {
		t.Errorf("the model chose another recipient: %v", err)
	}
	idOf(t, ann.Caller, letterTo("bob", "brief"))
	check(t, ann.Errand("draft for bob", []string{bob.Address()}, true))
	if _, err := ann.Send(letterTo("bob", "draft")); codeOf(err) != "draft" {
		t.Errorf("a draft was sent: %v", err)
	}
	must(ann.Prompt("send it", true))(t)
	idOf(t, ann.Caller, letterTo("bob", "draft"))
	if got := readAll(t, bob.Caller); len(got) != 2 || !strings.HasPrefix(got[0].AskedBy, "human://") {
		t.Errorf("bob got %+v", got)
	}
}

func TestTheLineInARefusalWorks(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	to, _ := bob.Agent()
	_, line, found := strings.Cut(ann.Instead(to), "panetalk allow ")
	if !found {
		t.Fatalf("outside a human turn the advice is: %s", ann.Instead(to))
	}
	must(person(h).Steer(Control{Verb: "allow", Agents: strings.Fields(line)}))(t)
	if advice := ann.Instead(to); !strings.Contains(advice, "panetalk send "+to.Address) {
		t.Errorf("once allowed, the advice is: %s", advice)
	}
	idOf(t, ann.Caller, letterTo(to.Address, "hello"))
}

func TestMailThatAPluginHoldsIsNotShownTwice(t *testing.T) {
	h, _ := openHub(t, "")
	ann := plugged(t, h, "ann")
	id := idOf(t, person(h), letterTo("ann", "once"))
	must(ann.Take(Info, 0))(t)
	if got := append(readAll(t, ann.Caller), must(ann.Take(Info, 0))(t)...); len(got) != 0 {
		t.Errorf("it was given again: %+v", got)
	}
	if got := must(ann.Unplaced())(t); len(got) != 1 || !got[0].Repeat {
		t.Errorf("unplaced: %+v", got)
	}
	check(t, ann.Placed(id))
	if got := must(ann.Unread())(t); len(got) != 1 || got[0].ID != id {
		t.Errorf("unread: %+v", got)
	}
}

func TestALongBodyIsCutWithTheWayToReadIt(t *testing.T) {
	message := Message{ID: "m_1", From: "agent://pi/a", Body: strings.Repeat("é\n\x1b", 5000), Request: true}
	for limit := 1000; limit < 1010; limit++ {
		text := message.Text(limit)
		if len(text) > limit || text != strings.ToValidUTF8(text, "") || !strings.Contains(text, "panetalk show m_1)\nTo answer") {
			t.Fatalf("within %d bytes:\n%s", limit, text)
		}
	}
}
