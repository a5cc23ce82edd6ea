package mail

import (
	"errors"
	"io/fs"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/store/mailbox"
)

// Cancel withdraws a message that no reader has fetched. Its sender or a person may.
func Cancel(c *identity.Caller, id string) (Trace, error) {
	h := c.Store
	message, err := messageFor(h, c.Self, id, true)
	if err != nil {
		return Trace{}, err
	}
	if !c.Current().Owns(message.From.Address) && !c.Self.IsPerson() {
		return Trace{}, errs.NotYours.New("%s was sent by %s: only its sender or a person can cancel it",
			message.ID, message.From.Label())
	}
	if message.Entry.State == mailbox.New && !c.Current().Owns(message.From.Address) {
		delivery.MarkUndeliverable(h, message, mailbox.Cancelled, "by "+identity.Label(h, c.Self))
	}
	if message.Entry.State == mailbox.New {
		if err := h.Mail.Move(&message.Entry, mailbox.Cancelled); errors.Is(err, fs.ErrNotExist) {
			return Cancel(c, message.ID) // its state has changed: report the new one
		} else if err != nil {
			return Trace{}, h.Wrap(err)
		}
		delivery.AddReceipt(h, message, mailbox.Receipt{State: mailbox.ReceiptCancelled, Detail: "by " + identity.Label(h, c.Self)})
	}
	if message.InTransit() {
		if message, err = h.Replicator.Recall(message); err != nil {
			return Trace{}, err
		}
	}
	trace := newTrace(h, message)
	if trace.State != mailbox.ReceiptCancelled {
		return trace, errs.TooLate.New("%s is already %s and cannot be taken back: send a correction instead",
			message.ID, trace.State)
	}
	return trace, nil
}
