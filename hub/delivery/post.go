// Package delivery stores a message that the rules have allowed, and tracks it until it arrives or its sender is told why not.
//
// [Post] is the one way into a mailbox. [Cleanup] expires mail, posts the notices that are due, and prunes.
package delivery

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/notify"
	"panetalk/hub/policy"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/threads"
	"panetalk/internal/textutil"
)

// Post stores a message, consumes the grants that its permit depends on, and counts it against its sender's
// rate limits. It reports whether a reader was listening. With once, an id that is already stored gives
// [mailbox.ErrRepeat]. After [mailbox.ErrUnsynced] the message is still stored.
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

func put(h *store.Store, timeout disk.Timeout, header mailbox.Header, body string, once bool) (heard bool, err error) {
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
		limit = 0 // a notice has no sender that could be told of a refusal
	}
	if err := policy.RecordCompletion(h, &header); err != nil {
		return false, err
	}
	mailboxName := naming.MailboxName(header.To.Address)
	slot, err := h.Replicator.Route(header.To,
		mailbox.Slot{Mailbox: mailboxName, Rank: rules.Rank(header.Priority), Limit: limit, Once: once, Timeout: timeout})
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

// AppendJournal records an accepted message in the journals and the log.
func AppendJournal(h *store.Store, header *mailbox.Header) {
	mailboxName := naming.MailboxName(header.To.Address)
	h.Mail.AppendJournal(mailboxName, header.ID)
	if from := naming.MailboxName(header.From.Address); from != mailboxName && from != naming.Hub {
		h.Mail.AppendJournal(from, header.ID)
	}
	if header.Thread != "" {
		h.Mail.AppendJournal(store.ThreadJournal(header.Thread), header.ID)
	}
	detail := header.Priority
	if header.Auto {
		detail += ", closing words"
	}
	LogMessage(h, header, mailbox.ReceiptAccepted, detail, false)
}
