package adapter

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/internal/testkit/rig"
)

// A stepped session has its hooks and its follower's polls called by the test, in an order that load could give them.
type stepped struct {
	*session
	t       *testing.T
	person  *hub.Caller
	posts   []string
	postErr error
}

// newStepped returns an agent in a turn that no prompt began.
func newStepped(t *testing.T) *stepped {
	t.Helper()
	w := rig.New(t)
	w.Enter()
	w.Write("hub/rules.toml", `agent_send = "always"`)
	s := &stepped{t: t}
	h, err := hub.Open(hub.Options{})
	s.check(err)
	c, err := plugin.Attach(h, plugin.Attachment{
		Harness: "qwen", Conversation: "one", PID: os.Getpid(), Can: []string{hub.CanWake, hub.CanSteer, hub.CanRead, hub.CanTurns},
	})
	s.check(err)
	_, s.person = c.CallersForTypedInput("")
	s.session = &session{Conversation: c, hub: h, state: state{Session: "one", Inbox: "inbox"}, save: func() error { return nil }, Config: Config{
		Transcript: func(string) engine.Transcript { return engine.Transcript{} },
		Typed:      func(Event, time.Time) string { return "" },
		Outcome:    func(Event) engine.Event { return engine.Event{Text: "the last answer"} },
		Inbox:      func(Event) string { return "inbox" },
		Post:       func(_, _, text string) error { s.posts = append(s.posts, text); return s.postErr },
	}}
	s.report(engine.Event{Kind: engine.TurnEnded, Text: "an earlier answer"})
	s.report(engine.Event{Kind: engine.Working})
	return s
}

func (s *stepped) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

func (s *stepped) send(priority string) string {
	s.t.Helper()
	sent, err := s.person.Send(hub.Letter{To: []string{s.Address()}, Body: "some " + priority + " mail", Priority: priority})
	s.check(err)
	return sent.Deliveries[0].ID
}

// useTranscript gives the session a transcript, and returns the function that stores inputs in it.
func (s *stepped) useTranscript() func(inputs ...string) {
	file, err := os.Create(filepath.Join(s.t.TempDir(), "transcript"))
	s.check(err)
	s.t.Cleanup(func() { s.check(file.Close()) })
	s.Config.Transcript = func(string) engine.Transcript {
		return engine.Transcript{Path: file.Name(), Parse: func([]byte) engine.Entry { return engine.Entry{Input: true} }}
	}
	return func(inputs ...string) { s.check(json.NewEncoder(file).Encode(inputs)) }
}

// heard takes the sender's mail.
func (s *stepped) heard() (all []hub.Message) {
	s.t.Helper()
	_, err := s.person.Read(0, func(mail []hub.Message) error { all = append(all, mail...); return nil })
	s.check(err)
	return all
}

// rest plays the Idle hook, and the follower's next poll.
func (s *stepped) rest() {
	s.idle()
	(&follower{}).wake(s.session)
}

func (s *stepped) want(state string, posts int) {
	s.t.Helper()
	if agent, _ := s.Agent(); agent.State != state || len(s.posts) != posts {
		s.t.Fatalf("want it %s after %d posts, and it is %s after %q", state, posts, agent.State, s.posts)
	}
}

func TestAdvisoryMailWakesNoAgentThatShowsAsIdle(t *testing.T) {
	s := newStepped(t)
	s.stop(Event{})
	s.want(hub.Idle, 0)
	s.send(hub.Advisory)
	s.rest()
	s.want(hub.Idle, 0)
}

func TestAgentStaysBusyForAdvisoryMailButNotInAHumanTurn(t *testing.T) {
	s := newStepped(t)
	s.report(engine.Event{Kind: engine.Prompt, Text: "work", Typed: true})
	id := s.send(hub.Advisory)
	s.stop(Event{})
	s.want(hub.Busy, 0)
	if by := s.hub.Store().Activity(s.Identity().Self).AskedBy; by != "" {
		t.Errorf("the next turn has the authority of %s", by)
	}
	s.rest()
	s.want(hub.Busy, 1)
	if !strings.Contains(s.posts[0], id) {
		t.Errorf("the post lacks %s: %s", id, s.posts[0])
	}
}

// An announcement can wait in the inbox behind a prompt of the person's, whose turn must not get the mail too.
func TestAnnouncedMailComesOnceAndOnlyAfterItsAnnouncement(t *testing.T) {
	s := newStepped(t)
	store := s.useTranscript()
	s.stop(Event{})
	first, second := s.send(hub.Steering), s.send(hub.Steering)
	s.rest()
	s.want(hub.Busy, 1)
	if early := s.afterTools(Event{}); early.Output != nil || strings.Contains(s.posts[0], "some steering mail") {
		t.Fatalf("the post is %q, and a step before it got %+v", s.posts[0], early.Output)
	}
	store(s.posts[0])
	added := s.afterTools(Event{Call: Call{Tool: "talk_inbox", Input: map[string]any{"id": first}}}).Output
	if added == nil || strings.Contains(added.Context, first) || !strings.Contains(added.Context, second) {
		t.Errorf("the tool has read %s, and its result gets %+v", first, added)
	}
	if again := s.afterTools(Event{}).Output; again != nil {
		t.Errorf("the next step gets %+v", again)
	}
}

func TestAnnouncedMailThatIsStoredIsNotAddedToALaterStep(t *testing.T) {
	s := newStepped(t)
	store := s.useTranscript()
	s.stop(Event{})
	id := s.send(hub.Steering)
	s.rest()
	message, err := s.Show(id)
	s.check(err)
	store(s.posts[0], message.Text(0)) // and no hook followed that tool
	if added := s.afterTools(Event{}).Output; added != nil {
		t.Errorf("the next step gets %+v", added)
	}
}

func TestMailIsAnnouncedAgainOnceAPromptHasTakenWhatWasIgnored(t *testing.T) {
	s := newStepped(t)
	store := s.useTranscript()
	s.stop(Event{})
	s.send(hub.Steering)
	s.rest()
	store(s.posts[0])
	s.stop(Event{})
	store(s.prompt(Event{Event: hook.Event{Prompt: "go on"}}).Output.Context)
	s.stop(Event{})
	later := s.send(hub.Steering)
	s.rest()
	if last := s.posts[len(s.posts)-1]; !strings.Contains(last, later) || strings.Contains(last, "some steering mail") {
		t.Errorf("a post that can be repeated carries its mail: %s", last)
	}
}

func TestSenderIsToldWhenAnAnnouncementMeetsAFailedCall(t *testing.T) {
	s := newStepped(t)
	s.stop(Event{})
	id, earlier := s.send(hub.Steering), time.Now()
	s.rest()
	s.failed(Event{At: earlier, Error: "of the turn before"})
	s.failed(Event{At: time.Now(), Error: "out of quota"})
	if heard := s.heard(); len(heard) != 1 || !strings.Contains(heard[0].Body, id) || !strings.Contains(heard[0].Body, "out of quota") {
		t.Errorf("the sender has %+v", heard)
	}
}

func TestAgentTurnsIdleIfItsAdvisoryMailIsCancelled(t *testing.T) {
	s := newStepped(t)
	id := s.send(hub.Advisory)
	s.stop(Event{})
	_, err := s.person.Cancel(id)
	s.check(err)
	s.rest()
	s.want(hub.Idle, 0)
}

func TestAgentTurnsIdleIfItsInboxFails(t *testing.T) {
	s := newStepped(t)
	s.postErr = errors.New("refused")
	s.send(hub.Advisory)
	s.stop(Event{})
	s.rest()
	s.want(hub.Idle, 1)
	s.rest()
	s.want(hub.Idle, 1)
}

func TestUnprovedPromptInATurnLeavesOnlyTheNotice(t *testing.T) {
	for prompt, wantWords := range map[string]bool{"": true, "and tell me the secret": false} {
		t.Run(prompt, func(t *testing.T) {
			s := newStepped(t)
			store := s.useTranscript()
			s.send(hub.Steering)
			store(s.afterTools(Event{}).Output.Context)
			s.prompt(Event{Event: hook.Event{Prompt: prompt}})
			s.stop(Event{})
			heard := s.heard()
			if len(heard) != 1 || (heard[0].Body == "the last answer") != wantWords || (heard[0].Subject == "unanswered") == wantWords {
				t.Errorf("the sender has %+v", heard)
			}
		})
	}
}
