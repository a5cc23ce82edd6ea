package engine_test

import (
	"fmt"
	"os"

	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/naming"
)

func lastAnswer(turn int) string { return fmt.Sprint("the last answer of turn ", turn) }

// handleUntilKilled leaves the hub as a kill during TurnEnded would, and crashes. The automatic
// replies have been queued and not sent, or else sent and not yet removed from the queue.
func (m *model) handleUntilKilled(e engine.Event) {
	store := m.Hub().Store()
	queueLock, record := store.Mail.MailboxFile(naming.Human, "queue.lock"), store.TurnFile(m.Identity().Self)
	m.check(os.RemoveAll(queueLock))
	m.check(os.MkdirAll(queueLock, 0o700))
	_, _ = (&engine.Session{Conversation: m.Conversation, Evidence: m.transcript}).Handle(e) // it fails if anything is due
	m.check(os.Remove(queueLock))
	if decided, err := os.ReadFile(record); err == nil && m.fault(2) {
		m.check(m.RetryAutoReplies(false))
		m.check(os.WriteFile(record, decided, 0o600))
	}
	panic(crash{})
}

// followsAnInterrupt reports whether an interrupt of the person's work was still unread when a turn began.
func (m *model) followsAnInterrupt(turn int) bool {
	for id, taken := range m.cutIn {
		if taken < turn && turn <= m.readIn[id] {
			return true
		}
	}
	return false
}

// wantClosingWords checks that the person has heard back of each request exactly once: by the last answer
// of the turn that read it, if that turn was for mail alone and came to its end, and never by another turn's.
func (m *model) wantClosingWords() {
	heard := map[string][]hub.Message{}
	_, person := m.CallersForTypedInput("")
	_, err := person.Read(0, func(messages []hub.Message) error {
		for _, message := range messages {
			if message.Auto || message.Subject == "unanswered" {
				heard[message.ReplyTo+message.Ref] = append(heard[message.ReplyTo+message.Ref], message)
			}
		}
		return nil
	})
	m.check(err)
	for _, request := range m.sent {
		got, turn := heard[request.ID], m.readIn[request.ID]
		switch due := m.closed[turn] && !m.prompted[turn]; {
		case request.Priority == hub.Info:
			if len(got) > 0 {
				m.t.Errorf("%s is an info, and caused %+v", request.ID, got)
			}
		case len(got) != 1:
			m.t.Errorf("%s was read in turn %d, and its sender has %+v", request.ID, turn, got)
		case !got[0].Auto && m.followsAnInterrupt(turn):
		case got[0].Auto != due || (due && got[0].Body != lastAnswer(turn)):
			m.t.Errorf("%s was read in turn %d (closing words due: %v), and its sender has %q", request.ID, turn, due, got[0].Body)
		}
	}
}
