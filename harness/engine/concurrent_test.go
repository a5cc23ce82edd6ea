package engine_test

import (
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/hub/store/mailbox"
)

// A follower checks for receipts while a hook reports the one answer that can show its mail to be read.
func TestMailThatAnotherProcessPlacesMeanwhileIsStillRead(t *testing.T) {
	s := newStage(t)
	s.transcript.Unordered = true
	h, err := hub.Open(hub.Options{})
	s.check(err)
	follower := engine.Session{Conversation: plugin.Reopen(h, "pi", "one"), Evidence: s.transcript}
	for range 40 {
		for range 5 {
			s.send(hub.Info, "news")
		}
		action := s.handle(engine.Event{Kind: engine.TurnStart})
		s.write("input", action.Text)
		var checking sync.WaitGroup
		checking.Go(func() { _, _ = follower.Handle(engine.Event{Kind: engine.Update}) })
		s.handle(engine.Event{Kind: engine.ModelResponded})
		checking.Wait()
		for _, message := range action.Mail {
			var states []string
			trace := s.trace(message.ID)
			for _, receipt := range trace.Receipts {
				states = append(states, receipt.State)
			}
			if trace.State != "read" || !slices.Equal(states, []string{"accepted", "fetched", "placed", "read"}) {
				t.Fatalf("the message is %s, with the receipts %v", trace.State, states)
			}
		}
	}
}

// What a second process can see at any moment is what a kill at that moment would leave.
func TestMailIsNeverFinishedWithoutItsReadReceipt(t *testing.T) {
	s := newStage(t)
	s.transcript.Unordered = true
	h, err := hub.Open(hub.Options{})
	s.check(err)
	for range 100 {
		s.send(hub.Info, "news")
		action := s.handle(engine.Event{Kind: engine.TurnStart})
		s.write("input", action.Text)
		s.handle(engine.Event{Kind: engine.Update})
		var looking sync.WaitGroup
		var handled atomic.Bool
		looking.Go(func() {
			finished := mailbox.Entry{Day: mailbox.Today(), ID: action.Mail[0].ID, State: mailbox.Done}
			for !handled.Load() {
				if message, err := h.Store().Mail.Load(finished, false); err == nil && !message.Has(mailbox.ReceiptRead) {
					t.Errorf("a finished message has the receipts %v", message.Receipts)
					return
				}
			}
		})
		s.handle(engine.Event{Kind: engine.ModelResponded})
		handled.Store(true)
		looking.Wait()
		if state := s.trace(action.Mail[0].ID).State; state != "read" {
			t.Fatalf("the message is %s", state)
		}
	}
}
