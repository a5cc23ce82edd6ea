package replication

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
)

// A batch holds no more than this, unless one message alone is larger.
const (
	batchItems = 128
	batchBytes = 128 << 10
)

// isSyncItem reports whether an outbox entry is a sync item: a [WireItem] that waits among the mail as a message with no
// sender. Items that refer to mail or its status store only the id; the rest is read when they are sent.
func isSyncItem(message *mailbox.Message) bool { return message.From.Address == "" }

// outboxSlot uses the clock as the minimum sequence number, so that a hub that was restored
// from a backup does not reuse numbers that it has already sent.
func outboxSlot(peer string, slot mailbox.Slot) mailbox.Slot {
	slot.Mailbox, slot.Rank, slot.Floor = mailbox.Outbox(peer), 0, time.Now().UnixMicro()
	return slot
}

// queueSyncItem queues an item. Only controls, cancels and stops are synced to disk: the rest can be requested again.
func queueSyncItem(h *store.Store, peer string, item WireItem) error {
	slot := outboxSlot(peer, mailbox.Slot{Timeout: h.Timeout, NoSync: item.Control == nil && item.Cancel+item.Stop == ""})
	_, _, err := h.Mail.Put(slot, mailbox.Header{ID: mailbox.Prefix + naming.Random(), Sent: clock.Now()}, string(disk.JSON(item)),
		nil)
	return err
}

func queueSyncItemForAll(h *store.Store, item WireItem) (err error) {
	for peer := range linkedPeers(h) {
		err = errors.Join(err, queueSyncItem(h, peer, item))
	}
	return err
}

// RequestStatus asks a machine what became of the mail that it was sent and has not finished with.
// That recovers from a lost receipt, and from a server that lost its store.
func (l *Link) RequestStatus(peer string) error {
	h := l.store
	entries, err := h.Mail.List(mailbox.Outbox(peer))
	var ids []string
	for _, entry := range entries {
		if entry.State == mailbox.Handed || entry.State == mailbox.InConversation {
			ids = append(ids, entry.ID)
		}
	}
	for some := range slices.Chunk(ids, batchItems) {
		err = errors.Join(err, queueSyncItem(h, peer, WireItem{StatusOf: some}))
	}
	return h.Wrap(err)
}

// Forward passes everything that waits for a machine to send, in batches. A batch for which send
// returns nil is not sent again. If it returns an [errs.Error] of the kind [errs.Refused], the batch
// can never be sent, and its mail fails with that error's message.
func (l *Link) Forward(peer string, send func(batch []byte) error) error {
	h, mailboxName := l.store, mailbox.Outbox(peer)
	l.mu.Lock()
	done := l.forwarded[peer]
	l.mu.Unlock()
	if done != 0 && done == h.Mail.Last(mailboxName) {
		return nil
	}
	entries, err := h.Mail.List(mailboxName)
	if err != nil || len(entries) == 0 {
		return h.Wrap(err)
	}
	last := entries[len(entries)-1].Seq
	entries = slices.DeleteFunc(entries, func(e mailbox.Entry) bool { return e.State != mailbox.New && e.State != mailbox.Fetched })
	for len(entries) > 0 {
		var b batch
		if entries, err = b.fill(h, entries); err == nil {
			err = b.send(h, send)
		}
		if err != nil {
			return err
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.forwarded[peer] = last
	return nil
}

// A batch is the next items of an outbox. Two updates of one message's status both go, though they say the same:
// the other machine skips the first if it came in a batch whose confirmation was lost.
type batch struct {
	data  bytes.Buffer // a line of JSON for each item
	taken []*mailbox.Message
}

// fill takes entries until the batch is full, and returns the rest.
func (b *batch) fill(h *store.Store, entries []mailbox.Entry) ([]mailbox.Entry, error) {
	for ; len(entries) > 0 && len(b.taken) < batchItems; entries = entries[1:] {
		message, err := h.Mail.Load(entries[0], true)
		switch {
		case errors.Is(err, mailbox.ErrDamaged):
			delivery.SetAside(h, entries[0])
			continue
		case errors.Is(err, fs.ErrNotExist), err == nil && delivery.Expire(h, message):
			continue
		case err != nil:
			return nil, h.Wrap(err)
		}
		var line bytes.Buffer
		if next, worth := itemFor(h, message); worth {
			encoder := json.NewEncoder(&line)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(next)
		}
		if len(b.taken) > 0 && b.data.Len()+line.Len() > batchBytes {
			break
		}
		if !isSyncItem(message) && message.Entry.State == mailbox.New {
			if err := h.Mail.Move(&message.Entry, mailbox.Fetched); errors.Is(err, fs.ErrNotExist) {
				continue // just cancelled
			} else if err != nil {
				return nil, h.Wrap(err)
			}
		}
		b.data.Write(line.Bytes())
		b.taken = append(b.taken, message)
	}
	return entries, nil
}

func (b *batch) send(h *store.Store, send func([]byte) error) error {
	var never *errs.Error
	if b.data.Len() > 0 {
		if err := send(b.data.Bytes()); err != nil && (!errors.As(err, &never) || never.Kind != errs.Refused) {
			return err
		}
	}
	for _, message := range b.taken {
		switch {
		case isSyncItem(message):
			h.Mail.Drop(message.Entry)
		case never != nil:
			delivery.MarkUndeliverable(h, message, mailbox.Refused, never.Message)
		default:
			_ = h.Mail.Move(&message.Entry, mailbox.Handed) // unless its status has come already
		}
	}
	return nil
}

// itemFor returns what to send for something in an outbox, and whether that is still worth sending.
func itemFor(h *store.Store, message *mailbox.Message) (next WireItem, worth bool) {
	if isSyncItem(message) && json.Unmarshal([]byte(message.Body), &next) != nil {
		return next, false
	}
	next.Seq, next.Age = message.Entry.Seq, message.Sent.Age()
	switch {
	case next.Status != nil:
		if about, err := h.Mail.Get(next.Status.ID, false); err == nil {
			next.Status.State, next.Status.Receipts = about.Entry.State, about.Receipts
		}
		return next, true
	case next.Mail != nil:
		var err error
		if message, err = h.Mail.Get(next.Mail.Header.ID, true); err != nil || !message.Entry.State.Waiting() {
			return next, false
		}
	case isSyncItem(message):
		return next, true
	}
	next.Mail, next.Age = &WireMessage{Header: message.Header, Body: message.Body}, message.Sent.Age()
	header := &next.Mail.Header
	header.Sent, header.Group, header.To = clock.Moment{}, nil, mailbox.Party{Address: header.To.Address}
	header.From.Place = header.From.Place.Remote(strings.Clone)
	if from := identity.RecordOf(h, message.From); from.IsAgent() {
		sender := infoOf(h, from)
		next.Mail.Sender = &sender
	}
	return next, true
}
