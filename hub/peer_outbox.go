package hub

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/place"
)

// A batch holds no more than this, unless one message alone is larger.
const (
	batchItems = 128
	batchBytes = 128 << 10
)

// An item is one thing that crosses to another machine. Exactly one of the
// fields after Age is set; an item with none that is known is skipped.
type item struct {
	Seq int64         `json:"seq,omitempty"` // its place in the outbox, which only rises
	Age time.Duration `json:"age,omitempty"` // so that no two clocks are compared

	Mail     *parcel   `json:"mail,omitempty"`
	News     *news     `json:"news,omitempty"`
	Control  *Control  `json:"control,omitempty"` // its agents are addresses
	Question *question `json:"question,omitempty"`
	Cancel   string    `json:"cancel,omitempty"`
	Stop     string    `json:"stop,omitempty"`    // a thread
	Enquire  []string  `json:"enquire,omitempty"` // ids of which news is wanted
	Arrived  int64     `json:"arrived,omitempty"` // all of the other's outbox up to here has come
}

// A parcel is a message, with its sender as the rules need it.
type parcel struct {
	Header mail.Header `json:"header"`
	Body   string      `json:"body"`
	Sender *card       `json:"sender,omitempty"`
}

// A question is a first contact that waits for the person, by its agents' addresses.
type question struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// news is all that has become of a message, so that later news makes up for any that was lost.
type news struct {
	ID       string         `json:"id"`
	State    mail.State     `json:"state,omitempty"` // empty if it never came
	Receipts []mail.Receipt `json:"receipts,omitempty"`
}

// A note is an item that waits in an outbox among the mail, as a message with
// no sender. Mail and news are stored by id alone, and read when they go.
func isNote(message *mail.Message) bool { return message.From.Address == "" }

// slot says where a message is stored: with its reader, or first in first out for its reader's machine.
func (h *Hub) slot(to mail.Party, slot mail.Slot) (mail.Slot, error) {
	if to.Peer == "" {
		return slot, nil
	}
	if h.peers()[to.Peer] == "" {
		return slot, failure(NotFound, "not-linked", "nothing was sent: %s is on %s, which is no longer linked: see panetalk link status", partyLabel(to), to.Peer)
	}
	return outboxSlot(to.Peer, slot), nil
}

// outboxSlot lets the clock push the counter on, so that a hub that was
// restored from a backup does not number its items as ones already sent.
func outboxSlot(peer string, slot mail.Slot) mail.Slot {
	slot.Box, slot.Rank, slot.Floor = mail.Outbox(peer), 0, time.Now().UnixMicro()
	return slot
}

// tell queues a note. Only a person's word is synced: the rest can be asked for again.
func (h *Hub) tell(peer string, note item) error {
	slot := outboxSlot(peer, mail.Slot{Patience: h.patience, Hasty: note.Control == nil && note.Cancel+note.Stop == ""})
	_, _, err := h.mail.Put(slot, mail.Header{ID: mail.Prefix + ident.Random(), Sent: clock.Now()}, string(disk.JSON(note)), nil)
	return err
}

func (h *Hub) tellAll(note item) (err error) {
	for peer := range h.peers() {
		err = errors.Join(err, h.tell(peer, note))
	}
	return err
}

// share has mail for the human shown on every linked machine.
func (h *Hub) share(header *mail.Header) {
	if ident.Kind(header.To.Address) == ident.Human && header.From.Peer == "" {
		if err := h.tellAll(item{Mail: &parcel{Header: mail.Header{ID: header.ID}}}); err != nil {
			h.warnf("%s will show on this machine alone: %v", header.ID, err)
		}
	}
}

// spread passes a receipt on to the machines that hold the message too. That
// the human has read one is passed on again where it came from, since another
// machine may have heard so before it had the message.
func (h *Hub) spread(message *mail.Message, receipt mail.Receipt) {
	note := item{News: &news{ID: message.ID}}
	switch {
	case receipt.State == stuck || receipt.State == answered: // each machine sees these for itself
	case ident.Kind(message.To.Address) != ident.Human:
		if message.From.Peer != "" && h.peers()[message.From.Peer] != "" {
			_ = h.tell(message.From.Peer, note) // it will enquire
		}
	case (receipt.State == placed || receipt.State == cancelled) && (receipt.Peer == "" || message.From.Peer == ""):
		_ = h.tellAll(note) // at worst it shows twice
	}
}

// shareControl has a control carried out on every linked machine, so that sender's and receiver's rules agree.
func (h *Hub) shareControl(control Control, agents []*record) error {
	control.Agents = nil
	for _, r := range agents {
		control.Agents = append(control.Agents, r.Address)
	}
	for peer := range h.peers() {
		concerned := len(agents) == 0 || slices.ContainsFunc(agents, func(r *record) bool { return r.Peer == peer })
		if concerned && h.agents.Reach(peer) != place.Alive {
			h.warnf("%s cannot be reached now, so this will hold there only once it is back", peer)
		}
	}
	return h.tellAll(item{Control: &control})
}

// Enquire asks a machine what became of the mail that it was sent and has not
// finished with. That mends a lost receipt, and a server that lost its store.
func (l *Link) Enquire(peer string) error {
	h := l.hub
	entries, err := h.mail.List(mail.Outbox(peer))
	var ids []string
	for _, entry := range entries {
		if entry.State == mail.Handed || entry.State == mail.Unread {
			ids = append(ids, entry.ID)
		}
	}
	for some := range slices.Chunk(ids, batchItems) {
		err = errors.Join(err, h.tell(peer, item{Enquire: some}))
	}
	return h.fault(err)
}

// Forward hands send all that waits for a machine, in batches. What send has
// returned nil for is not sent again. If it returns an [Error] of the kind
// [Refused], the batch can never go, and its mail fails with those words.
func (l *Link) Forward(peer string, send func(batch []byte) error) error {
	h, box := l.hub, mail.Outbox(peer)
	l.mu.Lock()
	done := l.forwarded[peer]
	l.mu.Unlock()
	if done != 0 && done == h.mail.Last(box) {
		return nil
	}
	entries, err := h.mail.List(box)
	if err != nil || len(entries) == 0 {
		return h.fault(err)
	}
	last := entries[len(entries)-1].Seq
	entries = slices.DeleteFunc(entries, func(e mail.Entry) bool { return e.State != mail.New && e.State != mail.Fetched })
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

// A batch is the next items of an outbox.
type batch struct {
	data  bytes.Buffer // a line of JSON for each item
	taken []*mail.Message
	told  []string // the ids that it has news of
}

// fill takes entries until the batch is full, and returns the rest.
func (b *batch) fill(h *Hub, entries []mail.Entry) ([]mail.Entry, error) {
	for ; len(entries) > 0 && len(b.taken) < batchItems; entries = entries[1:] {
		message, err := h.mail.Load(entries[0], true)
		switch {
		case errors.Is(err, mail.ErrDamaged):
			h.setAside(entries[0])
			continue
		case errors.Is(err, fs.ErrNotExist), err == nil && h.expire(message):
			continue
		case err != nil:
			return nil, h.fault(err)
		}
		var line bytes.Buffer
		next, worth := h.item(message)
		if worth && (next.News == nil || !slices.Contains(b.told, next.News.ID)) {
			encoder := json.NewEncoder(&line)
			encoder.SetEscapeHTML(false)
			_ = encoder.Encode(next)
		}
		if len(b.taken) > 0 && b.data.Len()+line.Len() > batchBytes {
			break
		}
		if !isNote(message) && message.Entry.State == mail.New {
			if err := h.mail.Move(&message.Entry, mail.Fetched); errors.Is(err, fs.ErrNotExist) {
				continue // just cancelled
			} else if err != nil {
				return nil, h.fault(err)
			}
		}
		if next.News != nil {
			b.told = append(b.told, next.News.ID)
		}
		b.data.Write(line.Bytes())
		b.taken = append(b.taken, message)
	}
	return entries, nil
}

func (b *batch) send(h *Hub, send func([]byte) error) error {
	var never *Error
	if b.data.Len() > 0 {
		if err := send(b.data.Bytes()); err != nil && (!errors.As(err, &never) || never.Kind != Refused) {
			return err
		}
	}
	for _, message := range b.taken {
		switch {
		case isNote(message):
			h.mail.Drop(message.Entry)
		case never != nil:
			h.giveUp(message, mail.Refused, never.Message)
		default:
			_ = h.mail.Move(&message.Entry, mail.Handed) // unless news of it has come already
		}
	}
	return nil
}

// item returns what to send for something in an outbox, and whether that is still worth sending.
func (h *Hub) item(message *mail.Message) (next item, worth bool) {
	if isNote(message) && json.Unmarshal([]byte(message.Body), &next) != nil {
		return next, false
	}
	next.Seq, next.Age = message.Entry.Seq, message.Sent.Age()
	switch {
	case next.News != nil:
		if about, err := h.mail.Get(next.News.ID, false); err == nil {
			next.News.State, next.News.Receipts = about.Entry.State, about.Receipts
		}
		return next, true
	case next.Mail != nil:
		var err error
		if message, err = h.mail.Get(next.Mail.Header.ID, true); err != nil || !message.Entry.State.Waiting() {
			return next, false
		}
	case isNote(message):
		return next, true
	}
	next.Mail, next.Age = &parcel{Header: message.Header, Body: message.Body}, message.Sent.Age()
	header := &next.Mail.Header
	header.Sent, header.Group, header.To = clock.Moment{}, nil, mail.Party{Address: header.To.Address}
	header.From.Place = header.From.Place.Remote(strings.Clone)
	if from := h.recordOf(message.From); isAgent(from) {
		sender := h.card(from)
		next.Mail.Sender = &sender
	}
	return next, true
}
