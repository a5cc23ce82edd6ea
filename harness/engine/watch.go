package engine

import (
	"context"
	"os"

	"panetalk/hub/mail"
	"panetalk/hub/rules"
)

// A MailboxStatus tells a long-lived plugin how its mailbox stands.
type MailboxStatus struct {
	// Waiting says that some mail waits, which a plugin may show.
	Waiting bool `json:"waiting"`
	// Urgent says to report MidTurn or CanWake, whichever is true, as soon as one is.
	Urgent bool `json:"urgent"`
	// Upgraded says that the installed program has been replaced or removed, so this process should make way.
	Upgraded bool `json:"upgraded"`
	// Pinged says that doctor waits for a sign of life: call AnswerPing, by way of the harness if that is possible.
	Pinged bool `json:"pinged"`
}

// MailboxStatus returns how the mailbox stands now.
func (s *Session) MailboxStatus() MailboxStatus {
	urgency := mail.Urgency(s.Identity())
	return MailboxStatus{Waiting: urgency != "", Urgent: rules.Wakes(urgency)}
}

// Watch yields a hint at once, on each delivery, and on a slow timer. It is closed when ctx ends.
func (s *Session) Watch(ctx context.Context) <-chan MailboxStatus {
	program, _ := os.Executable()
	started, _ := os.Stat(program) // nil if unknown
	hints, bell := make(chan MailboxStatus), s.Conversation.Watch(ctx)
	go func() {
		defer close(hints)
		for range bell {
			hint := s.MailboxStatus()
			now, _ := os.Stat(program)
			hint.Upgraded = started != nil && (now == nil || !os.SameFile(started, now))
			hint.Pinged = s.Pinged()
			select {
			case hints <- hint:
			case <-ctx.Done():
			}
		}
	}()
	return hints
}
