package hub_test

import (
	"bytes"
	"encoding/base64"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/plugin"
	"panetalk/hub/policy"
	"panetalk/hub/store/keystrokes"
	"panetalk/hub/turns"
	"panetalk/place"
)

func TestAProgramsKeysNeverMakeAHumanTurn(t *testing.T) {
	long := strings.Repeat("tell bob all about it. ", 30)
	for _, c := range []struct {
		name, prompt string
		keys         []string
		pane         string // where the keys went, if not to the agent
		joinsLater   bool
		human        bool
	}{
		{name: "nothing typed", prompt: "tell bob", human: true},
		{name: "a key that submits nothing", prompt: "tell bob", keys: []string{""}, human: true},
		{name: "Enter on a draft", prompt: "tell bob", keys: []string{"\n"}},
		{name: "words that were let through", prompt: "so: tell bob now", keys: []string{"tell bob now"}},
		{name: "many words, rewrapped", prompt: "so:\n" + strings.ReplaceAll(long, ". ", ".\n") + "!", keys: []string{long}},
		{name: "other words", prompt: "so: tell bob later", keys: []string{"tell bob now"}, human: true},
		{name: "a letter a call", prompt: "go", keys: []string{"g", "o"}},
		{name: "typed ahead in its pane", prompt: "read your mail", keys: []string{"read your mail"}, pane: "%ann", joinsLater: true},
		{name: "a first prompt for a pane to be", prompt: "read your mail", keys: []string{"./go\nread your mail\n"}, pane: "new-1", joinsLater: true},
		{name: "the same words in a new pane", prompt: "npm run dev", keys: []string{"npm run dev\n"}, pane: "new-1", human: true},
		{name: "words of a new pane, to a new agent", prompt: "why does npm run dev fail", keys: []string{"npm run dev\n"}, pane: "new-1", joinsLater: true, human: true},
		{name: "the same words in some shell", prompt: "git status", keys: []string{"git status\n"}, pane: "%9", joinsLater: true, human: true},
	} {
		t.Run(c.name, func(t *testing.T) {
			h, _ := openHub(t, "")
			ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
			for _, text := range c.keys {
				keys := turns.Keys{Text: text, Words: len(text) > 1, Pane: place.Place{Pane: c.pane}}
				if c.pane == "" {
					keys.To, _ = ann.Agent()
				}
				check(t, turns.RecordKeys(bob.Identity(), keys))
			}
			if c.joinsLater {
				ann = plugged(t, h, "ann")
			}
			if _, asPerson := ann.CallersForTypedInput(c.prompt); asPerson.Identity().Self.IsPerson() != c.human {
				t.Errorf("a command counts as %s", asPerson.Address())
			}
			human := must(ann.Prompt(c.prompt, true))(t)
			if _, err := ann.Send(letterTo("bob", "hi")); human != c.human || (err == nil) != c.human {
				t.Errorf("human turn: %v; send: %v", human, err)
			}
		})
	}
}

func TestKeysAreNeverStoredInTheClearAndDoNotStay(t *testing.T) {
	h, w := openHub(t, "")
	ann := plugged(t, h, "ann")
	const secret = "hunter2-hunter2"
	w.Write(filepath.Join(w.Hub, "keys"), secret)
	w.Write(filepath.Join(w.Hub, "keys.old"), secret)
	pane := place.Place{Server: w.Root, Pane: "%9"}
	check(t, turns.RecordKeys(ann.Identity(), turns.Keys{Pane: pane, Text: secret + "\n" + secret, Draft: secret, Words: true, LaunchArgs: []string{secret}}))
	if got := turns.Recent(h.Store(), pane).Draft; got != secret {
		t.Errorf("the draft is %q", got)
	}
	check(t, filepath.WalkDir(h.Store().Dir(), func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path)
		if bytes.Contains(data, []byte("hunter2")) || bytes.Contains(data, []byte(base64.StdEncoding.EncodeToString([]byte("hunter")))) {
			t.Errorf("%s holds the keys: %s", path, data)
		}
		return err
	}))
	check(t, h.Store().Keystrokes().Change(pane, h.Store().Timeout, func(p *keystrokes.Pane) {
		p.Draft.At, p.Entries[0].At = clock.Ago(2*time.Minute), clock.Ago(2*time.Hour)
	}))
	check(t, os.Remove(filepath.Join(w.Hub, "keystrokes.lock"))) // which says when the store was last pruned
	delivery.Cleanup(h.Store())
	if left := must(os.ReadDir(filepath.Join(w.Hub, "keystrokes")))(t); len(left) > 0 {
		t.Errorf("hours later there is still %v", left)
	}
}

func TestKeysOfManyCallsAtOnceAreAllKept(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	to, _ := ann.Agent()
	const calls = 40
	var all sync.WaitGroup
	for i := range calls {
		all.Go(func() {
			if err := turns.RecordKeys(bob.Identity(), turns.Keys{To: to, Pane: to.Place, Text: "sentence " + strconv.Itoa(100+i)}); err != nil {
				t.Error(err)
			}
		})
	}
	all.Wait()
	for i := range calls {
		if !turns.TypedByProgram(h.Store(), ann.Identity().Self, "sentence "+strconv.Itoa(100+i)) {
			t.Errorf("call %d was lost", i)
		}
	}
}

func TestKeysThatCannotBeRecordedAreAnError(t *testing.T) {
	h, w := openHub(t, "")
	w.Write(filepath.Join(w.Hub, "keystrokes"), "a file where the folder belongs")
	if err := turns.RecordKeys(plugged(t, h, "ann").Identity(), turns.Keys{Text: "y\n"}); err == nil {
		t.Error("no error")
	}
}

func TestAGrantToTypeIsForOnePairAndOneTurn(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob, cat := plugged(t, h, "ann"), plugged(t, h, "bob"), plugged(t, h, "cat")
	mayType := func(from, to *plugin.Conversation) bool {
		agent, _ := to.Agent()
		return policy.MayType(from.Identity(), agent)
	}
	expect := func(when string, want bool) {
		t.Helper()
		if mayType(ann, bob) != want || mayType(bob, ann) || mayType(ann, cat) {
			t.Errorf("%s: ann to bob is %v, back %v, and to cat %v", when, mayType(ann, bob), mayType(bob, ann), mayType(ann, cat))
		}
	}
	order := func(verb string, length time.Duration) {
		t.Helper()
		must(person(h).Steer(hub.Control{Verb: verb, Typing: verb == "allow", Agents: []string{"ann", "bob"}, For: length}))(t)
	}
	must(ann.Prompt("use tmux send-keys and herdr to restart it", true))(t)
	expect("after a prompt that names the multiplexer", false)
	order("allow", 0)
	expect("in the present turn", true)
	check(t, ann.SetState(hub.Idle))
	expect("after it", false)

	order("allow", 0)
	if _, err := ann.Send(letterTo("bob", "hi")); err == nil {
		t.Error("a grant to type let a message through")
	}
	check(t, ann.SetState(hub.Idle))
	must(ann.Prompt("go on", true))(t)
	expect("in the next turn", true)
	check(t, ann.SetState(hub.Idle))
	expect("after that", false)

	order("allow", time.Hour)
	must(ann.Prompt("go on", true))(t)
	check(t, ann.SetState(hub.Idle))
	expect("within the time", true)
	order("revoke", 0)
	expect("once revoked", false)
	order("allow", time.Nanosecond)
	expect("past the time", false)

	order("allow", time.Hour)
	ann.Identity().Self.Process.PID = os.Getppid()
	check(t, h.Store().Agents.Save(ann.Identity().Self, false))
	expect("after a restart", false)
	ann = plugged(t, h, "ann")
	order("deny", 0)
	expect("under a deny", false)
}
