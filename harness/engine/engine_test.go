package engine_test

import (
	"encoding/json"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A stage is a conversation in a real hub, held by the test's own process, with a real transcript.
type stage struct {
	*plugin.Conversation
	t          *testing.T
	transcript engine.Transcript
}

type line struct{ Kind, Text string }

func parse(data []byte) engine.Entry {
	var l line
	_ = json.Unmarshal(data, &l) // what does not parse has no kind
	return engine.Entry{Input: l.Kind == "input", Answer: l.Kind == "answer", Compaction: l.Kind == "compaction"}
}

func newStage(t *testing.T) *stage {
	t.Helper()
	w := rig.New(t)
	w.Enter()
	w.Write(w.Getenv("PANETALK_HOME")+"/rules.toml", `agent_send = "always"`)
	s := &stage{t: t, transcript: engine.Transcript{Path: w.Write("transcript", ""), Parse: parse}}
	h, err := hub.Open(hub.Options{})
	s.check(err)
	can := []string{hub.CanWake, hub.CanSteer, hub.CanInterrupt, hub.CanRead, hub.CanTurns}
	s.Conversation, err = plugin.Attach(h, plugin.Attachment{Harness: "pi", Conversation: "one", PID: os.Getpid(), Can: can})
	s.check(err)
	return s
}

func (s *stage) check(err error) {
	s.t.Helper()
	if err != nil {
		s.t.Fatal(err)
	}
}

// handle makes a new session for each event, as hooks do.
func (s *stage) handle(e engine.Event) engine.Action {
	s.t.Helper()
	action, err := (&engine.Session{Conversation: s.Conversation, Evidence: s.transcript}).Handle(e)
	s.check(err)
	return action
}

func (s *stage) write(kind, text string) {
	s.t.Helper()
	file, err := os.OpenFile(s.transcript.Path, os.O_WRONLY|os.O_APPEND, 0)
	s.check(err)
	s.check(json.NewEncoder(file).Encode(line{kind, text}))
	s.check(file.Close())
}

// send has the person write to the agent.
func (s *stage) send(priority, body string) hub.Message {
	s.t.Helper()
	_, person := s.CallersForTypedInput("")
	sent, err := person.Send(hub.Letter{To: []string{s.Address()}, Priority: priority, Body: body})
	s.check(err)
	return s.trace(sent.Deliveries[0].ID).Message
}

func (s *stage) trace(id string) hub.Trace {
	s.t.Helper()
	trace, err := s.Trace(id)
	s.check(err)
	return trace
}

func TestOnlyTheMessageItselfIsEvidence(t *testing.T) {
	s := newStage(t)
	m := s.send(hub.Steering, "the real one")
	header, _, _ := strings.Cut(m.Text(0), "\n")
	for _, body := range []string{m.ID, m.Text(0), `\n` + header, "\r" + header, "\u2028" + header, "<b>" + header} {
		quoting := s.send(hub.Info, body)
		quoting.Subject, quoting.Ref, quoting.ReplyTo, quoting.FromName = header, header, m.ID, header
		s.write("input", quoting.Text(0))
		s.write("input", "<hook>"+strings.ReplaceAll(quoting.Text(0), ">", "&gt;"))
	}
	s.write("screen", m.Text(0))
	s.write("input", "panetalk: from someone: "+header)
	s.write("answer", m.Text(0))
	if got := s.transcript.Find([]string{m.ID}, false)[m.ID]; got != engine.Absent {
		t.Errorf("a message that is only quoted is %s", got)
	}
	s.write("input", `<hook id="1">`+m.Text(0))
	if got := s.transcript.Find([]string{m.ID}, false)[m.ID]; got != engine.Stored {
		t.Errorf("the message itself is %s", got)
	}
}

func TestFloodWaitsUntilQueuedMailIsRead(t *testing.T) {
	s := newStage(t)
	session := engine.Session{Conversation: s.Conversation, Evidence: s.transcript, Limit: 4000}
	take := func(kind engine.Kind) engine.Action {
		action, err := session.Handle(engine.Event{Kind: kind, HarnessQueuesMail: true})
		s.check(err)
		return action
	}
	for range 5 {
		s.send(hub.Steering, strings.Repeat("flood ", 550))
	}
	for range 4 {
		s.write("input", take(engine.MidTurn).Text)
	}
	for _, kind := range []engine.Kind{engine.MidTurn, engine.TurnStart, engine.ToolsFinished, engine.TurnEnding} {
		if got := take(kind); len(got.Mail) > 0 || len(got.InFlight) != 4 {
			t.Errorf("with four deliveries stored and unread, %s gives %d, and %d are in flight", kind, len(got.Mail), len(got.InFlight))
		}
	}
	s.write("answer", "ok")
	take(engine.ModelResponded)
	if got := take(engine.ToolsFinished).Mail; len(got) != 1 {
		t.Errorf("once they are read, a step gives %d messages", len(got))
	}
}

func TestMailThatIsNeverStoredIsReportedAndKept(t *testing.T) {
	s := newStage(t)
	m, handed := s.send(hub.Steering, "into the void"), 0
	for range 10 {
		handed += len(s.handle(engine.Event{Kind: engine.ToolsFinished, NoMailInTransit: true}).Mail)
		s.write("answer", "")
		s.handle(engine.Event{Kind: engine.ModelResponded})
	}
	has := func(state string) bool {
		return slices.ContainsFunc(s.trace(m.ID).Receipts, func(r hub.Receipt) bool { return r.State == state })
	}
	if handed != 3 || !has("stuck") || has("placed") || has("read") {
		t.Errorf("it was handed over %d times, and has %+v", handed, s.trace(m.ID).Receipts)
	}
	s.handle(engine.Event{Kind: engine.Started, NoMailInTransit: true})
	if got := s.handle(engine.Event{Kind: engine.CanWake}); len(got.Mail) != 1 || !got.Wake {
		t.Errorf("after a resume: %+v", got)
	}
}

func TestUnreadMailGetsOneWakeAndNoneAfterEsc(t *testing.T) {
	s := newStage(t)
	wakes := func(rest engine.Event) bool {
		s.handle(rest)
		action := s.handle(engine.Event{Kind: engine.CanWake})
		return action.Wake && len(action.Mail) == 0
	}
	place := func() {
		s.send(hub.Steering, "as the turn ends")
		s.write("input", s.handle(engine.Event{Kind: engine.ToolsFinished}).Text)
	}
	place()
	if first, second := wakes(engine.Event{Kind: engine.TurnEnded}), wakes(engine.Event{Kind: engine.TurnEnded}); !first || second {
		t.Errorf("it woke: %v, and again: %v", first, second)
	}
	place()
	if wakes(engine.Event{Kind: engine.TurnEnded, Stopped: true}) {
		t.Error("it woke after Esc")
	}
	if !wakes(engine.Event{Kind: engine.Started}) {
		t.Error("it did not wake after a resume")
	}
}

func TestSearchWaitsForAWholeLine(t *testing.T) {
	transcript := engine.Transcript{Path: t.TempDir() + "/transcript"}
	write := func(text string) {
		if err := os.WriteFile(transcript.Path, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	write("old\nfirst\nsec")
	var seen []string
	found := transcript.Search(int64(len("old\n")), time.Minute, func(line []byte) bool {
		seen = append(seen, string(line))
		write("old\nfirst\nsecond\n")
		return len(seen) == 2
	})
	if got := strings.Join(seen, ""); !found || got != "first\nsecond\n" {
		t.Errorf("saw %q: %v", got, found)
	}
}

func TestMailThatTheHarnessHoldsIsNotGivenAgain(t *testing.T) {
	s := newStage(t)
	held, dropped := s.send(hub.Steering, "accepted, and stored late"), s.send(hub.Steering, "dropped")
	if given := s.handle(engine.Event{Kind: engine.TurnStart}).Mail; len(given) != 2 {
		t.Fatalf("the turn began with %v", engine.IDs(given))
	}
	again := engine.IDs(s.handle(engine.Event{Kind: engine.ToolsFinished, NoMailInTransit: true, Held: []string{held.ID}}).Mail)
	if !slices.Equal(again, []string{dropped.ID}) {
		t.Errorf("given again: %v, want only %s", again, dropped.ID)
	}
}
