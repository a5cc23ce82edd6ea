// Package delivery stores a message that has been admitted, and follows it until it arrives or its sender is told why not.
//
// [Post] is the one way into a mailbox. [Sweep] expires mail, posts the notices that are due, and prunes.
package delivery

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/notify"
	"panetalk/hub/policy"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/threads"
	"panetalk/internal/textutil"
)

// Post stores a message, spends what its permit rests on, and counts it against its sender's rates. It reports
// whether a reader heard the bell. With once, an id that is known is [mailbox.ErrRepeat].
// After [mailbox.ErrUnsynced] the message is stored all the same.
func Post(s *policy.Sender, permit policy.Permit, header mailbox.Header, body string, once bool) (heard bool, err error) {
	if err := permit.Use(); err != nil {
		return false, err
	}
	heard, err = put(s.Store, s.Store.Timeout, header, body, once)
	if err != nil && !errors.Is(err, mailbox.ErrUnsynced) {
		permit.Refund()
		return false, err
	}
	s.CountSent(permit.To)
	return heard, err
}

func put(h *store.Store, timeout time.Duration, header mailbox.Header, body string, once bool) (heard bool, err error) {
	defer func() { // once the thread's lock is released
		if err == nil {
			announce(h, &header, body)
		}
	}()
	leave, err := threads.Enter(h, &header)
	if err != nil {
		return false, err
	}
	defer leave()
	limit := h.Rules().Limits.Mailbox
	if naming.Kind(header.From.Address) == naming.Hub {
		limit = 0 // a notice has nobody to be refused to
	}
	if err := policy.NoteCompletion(h, &header); err != nil {
		return false, err
	}
	box := naming.Box(header.To.Address)
	slot, err := h.Replicator.Route(header.To,
		mailbox.Slot{Box: box, Rank: rules.Rank(header.Priority), Limit: limit, Once: once, Timeout: timeout})
	if err != nil {
		return false, err
	}
	entry, heard, err := h.Mail.Put(slot, header, body, func() { AppendJournal(h, &header) })
	if errors.Is(err, mailbox.ErrFull) {
		return false, errs.MailboxFull.New("%s has %d messages waiting, which is the limit (%s): try again once it has read some",
			header.To.Label(), limit, h.Cite(rules.Source{Key: "limits.mailbox"}))
	} else if err != nil && !errors.Is(err, mailbox.ErrUnsynced) {
		return false, err
	}
	markAnswered(h, &header)
	h.Replicator.Posted(&header)
	return heard && !entry.Outbound(), err
}

// announce tells the person of a message to them, unless a multiplexer's plugin is there to do it.
func announce(h *store.Store, header *mailbox.Header, body string) {
	if naming.Kind(header.To.Address) != naming.Human || naming.Kind(header.From.Address) == naming.Human || h.HasAnnouncer() {
		return
	}
	from, text := header.From.Label(), cmp.Or(header.Subject, body)
	if naming.Kind(header.From.Address) == naming.Hub { // its subject is only a code
		from = "panetalk"
		text, _, _ = strings.Cut(body, "\n")
	}
	notify.Person(h, fmt.Sprintf("%.40s: %.80s", from, strings.Join(textutil.OpeningWords(text), " ")))
}

// AppendJournal notes a message that has been accepted in the journals and the log.
func AppendJournal(h *store.Store, header *mailbox.Header) {
	box := naming.Box(header.To.Address)
	h.Mail.Note(box, header.ID)
	if from := naming.Box(header.From.Address); from != box && from != naming.Hub {
		h.Mail.Note(from, header.ID)
	}
	if header.Thread != "" {
		h.Mail.Note(store.ThreadJournal(header.Thread), header.ID)
	}
	detail := header.Priority
	if header.Auto {
		detail += ", closing words"
	}
	LogMessage(h, header, mailbox.ReceiptAccepted, detail, false)
}

// AddReceipt records something that happened to a message.
func AddReceipt(h *store.Store, message *mailbox.Message, receipt mailbox.Receipt) {
	_ = addReceipt(h, message, receipt) // the message's state says as much, and another machine asks for that
}

func addReceipt(h *store.Store, message *mailbox.Message, receipt mailbox.Receipt) error {
	receipt.At = time.Now().UTC()
	err := errors.Join(h.Mail.Stamp(message, receipt), h.Replicator.Stamped(message, receipt))
	if receipt.State != mailbox.ReceiptStuck && message.Has(mailbox.ReceiptStuck) {
		h.SetFlag(store.FlagStuck, message.ID, IsStuck(h, message))
	}
	if receipt.State != mailbox.ReceiptFetched {
		problem := receipt.State == mailbox.ReceiptFailed || receipt.State == mailbox.ReceiptStuck ||
			receipt.State == mailbox.ReceiptExpired
		LogMessage(h, &message.Header, receipt.State, receipt.Detail, problem)
	}
	return err
}

// LogMessage logs something that happened to a message.
func LogMessage(h *store.Store, header *mailbox.Header, kind, detail string, problem bool) {
	var at time.Time
	if kind == mailbox.ReceiptAccepted {
		at = header.Sent.Wall // a quick reader writes its line first
	}
	h.Log(store.Event{
		At: at, Kind: kind, ID: header.ID, From: header.From.Address, FromName: header.From.Label(),
		To: header.To.Address, ToName: header.To.Label(), Thread: header.Thread, Detail: detail, Problem: problem,
	})
}

// AnswerID is the id of the first reply to a message. Since it is fixed
// beforehand, the one rename that delivers it also uses the answer up.
func AnswerID(original *mailbox.Header, from *directory.Record) string {
	who := original.To.Address
	if from.IsPerson() {
		who = from.Address // who may answer from any linked machine
	}
	return mailbox.Prefix + naming.Derived(original.ID, "answer", who)
}

// markAnswered gives the message that a reply is to its receipt.
func markAnswered(h *store.Store, reply *mailbox.Header) {
	if original, err := h.Mail.Get(reply.ReplyTo, false); err == nil {
		AddReceipt(h, original, mailbox.Receipt{State: mailbox.ReceiptAnswered, Reply: reply.ID, Detail: reply.Report})
	}
}

// IsAnswered does not go by the receipt alone, which may lag.
func IsAnswered(h *store.Store, message *mailbox.Message) bool {
	if message.Has(mailbox.ReceiptAnswered) {
		return true
	}
	_, found := OwnAnswer(h, message)
	return found
}

// OwnAnswer returns the id of the first reply by a message's recipient, and whether there is one yet.
func OwnAnswer(h *store.Store, message *mailbox.Message) (id string, found bool) {
	id = AnswerID(&message.Header, &directory.Record{Address: message.To.Address})
	_, found = h.Mail.Find(id)
	return id, found
}
