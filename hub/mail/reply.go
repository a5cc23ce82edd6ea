package mail

import (
	"cmp"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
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
		return nil, errs.NotYours.New("%s was sent to %s, and only they can answer it: write a new message with panetalk send",
			original.ID, original.To.Label())
	}
	return original, nil
}

// linkReply makes header a reply, and returns how it relates to the original.
func linkReply(h *store.Store, header *mailbox.Header, original *mailbox.Message, from *directory.Record) (reply policy.Reply) {
	header.ReplyTo, header.Ref, header.Thread = original.ID, cmp.Or(header.Ref, original.Ref), original.Thread
	// A reply expects none in turn, unless input is being asked for or given, or a person wants more.
	header.Request = !header.Auto && (header.Report == mailbox.NeedsInput ||
		(header.Report != mailbox.Complete && (original.Report == mailbox.NeedsInput || header.AskedBy != "")))
	id := delivery.AnswerID(&original.Header, from)
	_, used := h.Mail.Find(id)
	if used { // count on from the mail that was read last, or two agents could answer old messages forever
		header.Hops = max(header.Hops, original.Hops+1)
	} else {
		header.Hops = original.Hops + 1
	}
	if !from.Owns(original.To.Address) {
		return reply
	}
	if !used {
		header.ID = id
	}
	reply = policy.JoinExchange(h, header, &original.Header, !used)
	if header.Request && !header.WakeOnReply {
		first, err := h.Mail.Get(header.Exchange, false)
		header.WakeOnReply = err == nil && first.WakeOnReply && from.Owns(first.From.Address)
	}
	return reply
}
