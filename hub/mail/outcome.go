package mail

import (
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/store/mailbox"
)

// awaitReaders gives listening readers a moment, so that "delivered" can be said and be true.
func (s *sending) awaitReaders() (refusal error) {
	const moment = 300 * time.Millisecond
	start := time.Now()
	for _, i := range s.heard {
		delivery := &s.sent.Deliveries[i]
		for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
			if message, err := s.Store.Mail.Get(delivery.ID, false); err == nil && message.Entry.State != mailbox.Refused {
				delivery.Outcome = outcomeNow(message)
			} else if err == nil && message.Has(mailbox.ReceiptFailed) {
				why, _ := message.Receipt(mailbox.ReceiptFailed)
				delivery.Outcome, refusal = NotDelivered, errs.RefusedThere.New("%s", why.Detail)
			}
			if delivery.Outcome != Queued || time.Since(start) > moment {
				break
			}
			time.Sleep(pause)
		}
	}
	return refusal
}

// outcomeNow is outcomeOf for a message that may be on its way to another machine.
func outcomeNow(message *mailbox.Message) string {
	if message.InTransit() {
		return Queued
	}
	return outcomeOf(message.Entry.State)
}

func outcomeOf(state mailbox.State) string {
	switch state {
	case mailbox.New:
		return Queued
	case mailbox.Expired, mailbox.Cancelled, mailbox.Refused:
		return NotDelivered
	default:
		return Delivered
	}
}
