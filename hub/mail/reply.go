package mail

import (
	"cmp"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// answerable returns the message that an id names, if from may reply to it.
func answerable(h *store.Store, from *directory.Record, id string) (*mailbox.Message, error) {
	original, err := messageFor(h, from, id, false)
	switch {
	case err != nil:
		return nil, err
	case naming.Kind(original.From.Address) == naming.Hub:
		return nil, errs.NotAnswerable.New("%s is a notice from the hub, and needs no answer", original.ID)
	case !from.Owns(original.To.Address) && (!from.IsPerson() || from.Owns(original.From.Address)):
		return nil, errs.NotYours.New("%s was sent to %s, who alone can answer it: write a new message with panetalk send",
			original.ID, original.To.Label())
	}
	return original, nil
}

// linkReply makes header a reply, and reports whether it is the one answer that a request is owed.
func linkReply(h *store.Store, header *mailbox.Header, original *mailbox.Message, from *directory.Record) (answer bool) {
	header.ReplyTo, header.Hops = original.ID, original.Hops+1
	header.Ref, header.Thread = cmp.Or(header.Ref, original.Ref), original.Thread
	// An answer ends an exchange, unless input is being asked for or given, or a person wants more.
	header.Request = header.Report == NeedsInput ||
		(header.Report != Complete && (original.Report == NeedsInput || header.AskedBy != ""))
	id := delivery.AnswerID(&original.Header, from)
	if _, used := h.Mail.Find(id); used || !from.Owns(original.To.Address) {
		return false
	}
	header.ID = id
	return original.Request
}
