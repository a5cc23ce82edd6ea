package engine

import (
	"context"
	"os"

	"panetalk/hub/mail"
	"panetalk/hub/rules"
)

// A MailboxStatus tells a long-lived plugin the state of its mailbox.
type MailboxStatus struct {
	// Waiting says that some mail waits, which a plugin may show.
	Waiting bool `json:"waiting"`
	// Urgent says to report MidTurn or CanWake, as soon as either applies.
	Urgent bool `json:"urgent"`
	// Upgraded says that the installed program has been replaced or removed, so this process should restart or exit.
	Upgraded bool `json:"upgraded"`
	// Pinged says that doctor waits for a sign of life: call AnswerPing, by way of the harness if that is possible.
	Pinged bool `json:"pinged"`
}

// MailboxStatus returns the mailbox's current status.
func (s *Session) MailboxStatus() MailboxStatus {
	urgency := mail.Urgency(s.Identity())
	return MailboxStatus{Waiting: urgency != "", Urgent: rules.Wakes(urgency)}
}

// Watch sends the mailbox status at once, on each delivery, and on a slow timer. The channel is closed when ctx ends.
func (s *Session) Watch(ctx context.Context) <-chan MailboxStatus {
	program, _ := os.Executable()
	started, _ := os.Stat(program) // nil if unknown
	statuses, notifications := make(chan MailboxStatus), s.Conversation.Watch(ctx)
	go func() {
		defer close(statuses)
		for range notifications {
			status := s.MailboxStatus()
			now, _ := os.Stat(program)
			status.Upgraded = started != nil && (now == nil || !os.SameFile(started, now))
			status.Pinged = s.Pinged()
			select {
			case statuses <- status:
			case <-ctx.Done():
			}
		}
	}()
	return statuses
}
