package hub

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

const (
	maxAge  = 10 * 365 * 24 * time.Hour
	maxHops = 1 << 20
	// refusedBox holds a refused message for the moment before it is filed. Nobody reads it.
	refusedBox = "refused"
)

// marks are how far things have crossed, in each direction.
type marks struct {
	Taken   int64 `json:"taken"`   // of the other machine's outbox, by this one
	Arrived int64 `json:"arrived"` // of this machine's, by the other
}

func (h *Hub) marks(peer string) (m marks) {
	_ = disk.ReadJSON(h.peerFile(peer, "marks.json"), &m) // nothing has crossed yet
	return m
}

// Receive carries out a batch from another machine, which spent some time on
// the way. A repeat does nothing. What is malformed, or not that machine's to
// say, is logged and dropped; after an error the batch should be given again.
func (l *Link) Receive(peer string, batch []byte, onTheWay time.Duration) error {
	h := l.hub
	at, hadMail := h.marks(peer), false
	for line := range bytes.Lines(batch) {
		var next item
		if err := json.Unmarshal(line, &next); err != nil {
			l.Dropped(peer, "an item cannot be read: "+err.Error())
			continue
		}
		// Mail is known by its id for as long as history lasts, so no slip of the numbering can lose any.
		if next.Seq <= at.Taken && (next.Mail == nil || at.Taken-next.Seq > keepHistory.Microseconds()) {
			continue
		}
		next.Age = min(max(next.Age, 0), maxAge) + min(max(onTheWay, 0), maxAge)
		if problem := asError(h.fault(h.take(peer, next, &at))); problem != nil && problem.Kind == Broken {
			return problem
		} else if problem != nil {
			l.Dropped(peer, problem.Message)
		}
		at.Taken, hadMail = max(at.Taken, next.Seq), hadMail || next.Mail != nil
		if next.Control != nil {
			if err := disk.Write(h.peerFile(peer, "marks.json"), disk.JSON(at)); err != nil {
				return h.fault(err)
			}
		}
	}
	if hadMail {
		_ = h.tell(peer, item{Arrived: at.Taken}) // only its count of the backlog depends on it
	}
	return h.fault(disk.Replace(h.peerFile(peer, "marks.json"), disk.JSON(at)))
}

// Dropped logs that something from the network was not acted on.
func (l *Link) Dropped(from, why string) {
	l.hub.log(Event{Kind: "link-dropped", From: ident.Hub + "://" + bounded(from, maxName), Detail: bounded(why, maxDetail), Problem: true})
}

func (h *Hub) take(peer string, next item, at *marks) error {
	switch {
	case next.Mail != nil:
		return h.takeMail(peer, next.Mail, next.Age)
	case next.News != nil:
		return h.takeNews(peer, next.News)
	case next.Control != nil:
		return h.takeControl(peer, *next.Control, next.Age)
	case next.Question != nil:
		return h.takeQuestion(*next.Question)
	case next.Cancel != "":
		return h.takeCancel(peer, next.Cancel)
	case next.Stop != "":
		return h.takeStop(next.Stop)
	case next.Enquire != nil:
		return h.takeEnquiry(peer, next.Enquire)
	}
	at.Arrived = max(at.Arrived, next.Arrived)
	return nil
}

// takeMail delivers a message under this machine's own rules, or has its sender told why not.
func (h *Hub) takeMail(peer string, p *parcel, age time.Duration) error {
	if !ident.Is(mail.Prefix, p.Header.ID) {
		return failure(BadInput, "bad-id", "%.80q is no message id", p.Header.ID)
	}
	if known, err := h.mail.Get(p.Header.ID, false); err == nil && known.From.Peer == peer {
		if known.Entry.State == mail.Refused || known.Entry.Box == refusedBox {
			return h.fileRefusal(known, "it was refused")
		}
		return nil
	} else if err == nil {
		return failure(Refused, "not-theirs", "%s is the id of another message", p.Header.ID)
	}
	header := p.header(peer, age)
	header.TTL = cmp.Or(header.TTL, h.defaultTTL(header.To.Address))
	err := h.fault(h.admitParcel(p, &header, age))
	problem := asError(err)
	if problem == nil || problem.Kind == Broken {
		return err
	}
	// The refusal is kept, so that a repeat of the message is not judged anew.
	entry, _, err := h.mail.Put(mail.Slot{Box: refusedBox, Once: true, Patience: h.patience}, header, "", nil)
	if err != nil {
		return err
	}
	return h.fileRefusal(&mail.Message{Header: header, Entry: entry}, fmt.Sprintf("refused on %s (%s): %s", h.Machine(), problem.Code, problem.Message))
}

func (h *Hub) fileRefusal(message *mail.Message, why string) error {
	if !message.Has(failed) {
		h.mail.Stamp(message, mail.Receipt{State: failed, At: time.Now().UTC(), Detail: why})
		h.logMessage(&message.Header, "refused", why, true)
	}
	if !message.Entry.State.Final() {
		if err := h.mail.Move(&message.Entry, mail.Refused); err != nil {
			return err
		}
	}
	return h.tell(message.From.Peer, item{News: &news{ID: message.ID}})
}

// header copies those fields of a message that another machine may choose, each within bounds.
func (p *parcel) header(peer string, age time.Duration) mail.Header {
	sent := p.Header
	header := mail.Header{
		ID: sent.ID, Priority: bounded(cmp.Or(sent.Priority, Steering), maxName), Sent: clock.Ago(age), TTL: max(sent.TTL, 0),
		From:    mail.Party{Address: bounded(sent.From.Address, maxAddress), Place: remotePlace(sent.From.Place, peer), Peer: peer},
		To:      mail.Party{Address: bounded(sent.To.Address, maxAddress)},
		Subject: fmt.Sprintf("%.*s", maxField, sent.Subject), Ref: fmt.Sprintf("%.*s", maxField, sent.Ref),
		Thread: fmt.Sprintf("%.*s", maxField, sent.Thread), Report: bounded(sent.Report, maxName),
		Request: sent.Request, Hops: min(max(sent.Hops, 0), maxHops), Wait: max(sent.Wait, 0), Asked: sent.Asked, Spoken: sent.Spoken,
		Tester: sent.Tester, OwnTTL: sent.OwnTTL,
		Checkout: mail.Checkout{
			Folder: bounded(sent.Checkout.Folder, maxField), Branch: bounded(sent.Checkout.Branch, maxField),
			Commit: bounded(sent.Checkout.Commit, maxName),
		},
	}
	if kind := ident.Kind(sent.From.Address); kind != ident.Agent {
		header.From.Address = remoteAddress(cmp.Or(kind, ident.Script), sent.From.Address, peer)
	}
	if ident.Is(mail.Prefix, sent.ReplyTo) {
		header.ReplyTo = sent.ReplyTo
	}
	if sent.AskedBy != "" {
		header.AskedBy = remoteAddress(ident.Human, sent.AskedBy, peer)
	}
	return header
}

// admitParcel is the part of [Caller.Send] that a receiving machine repeats.
func (h *Hub) admitParcel(p *parcel, header *mail.Header, age time.Duration) error {
	s := &sending{hub: h, spoken: header.Spoken, age: age, Letter: Letter{
		ReplyTo: cmp.Or(header.ReplyTo, header.ID), Report: header.Report, Body: p.Body, Priority: header.Priority,
	}}
	if problem := s.check(); problem != nil {
		return problem
	}
	var err error
	if s.from, err = h.remoteSender(header, p.Sender); err != nil {
		return err
	}
	to, err := h.localRecipient(header.To.Address)
	if err != nil {
		return err
	}
	header.From.Name, header.To = s.from.Name, h.party(to)
	header.From.Role, _ = h.role(s.from)
	answer, err := h.remoteAnswer(header, s.from)
	if err != nil {
		return err
	}
	if s.lock, err = h.lockRemoteSender(s.from); err != nil {
		return err
	}
	defer s.lock.Release()
	granted := pass{use: func() error { return nil }, giveBack: func() {}}
	if ident.Kind(s.from.Address) != ident.Hub {
		if granted, err = s.admit(to, header, answer); err != nil {
			return err
		}
	}
	if err := granted.use(); err != nil {
		return err
	}
	if _, err := h.post(*header, p.Body, true); err != nil {
		granted.giveBack()
		return err
	}
	s.countSent(to)
	if granted.note != "" {
		if message, err := h.mail.Get(header.ID, false); err == nil {
			h.receipt(message, mail.Receipt{State: accepted, Detail: granted.note})
		}
	}
	if header.Sent.Past(header.TTL) {
		h.tend(header.ID)
	}
	return nil
}

// lockRemoteSender keeps another machine's scripts apart from ours, with whom they share a mailbox's name: each has its own rates.
func (h *Hub) lockRemoteSender(r *record) (*disk.Lock, error) {
	if isAgent(r) {
		return h.lockSender(r)
	}
	return disk.Acquire(h.peerFile(r.Peer, ident.Box(r.Address)+".lock"), h.patience)
}

// remoteSender returns who sent a message. A machine speaks only for its own agents, and its hub only to the human.
func (h *Hub) remoteSender(header *mail.Header, sender *card) (*record, error) {
	from := header.From
	switch kind := ident.Kind(from.Address); {
	case kind == ident.Hub && ident.Kind(header.To.Address) != ident.Human:
		return nil, failure(Refused, "not-theirs", "a hub writes to its own agents only")
	case kind != ident.Agent:
		return &record{Address: from.Address, Place: from.Place, Peer: from.Peer}, nil
	case sender == nil || sender.Gone:
		return nil, failure(BadInput, "bad-card", "the message does not describe its sender")
	}
	sender.Address = from.Address
	if err := h.mirror(from.Peer, *sender, false); err != nil {
		return nil, err
	}
	r, problem := sender.record(from.Peer)
	if problem != nil {
		return nil, problem
	}
	// Its other addresses are those that the directory has let it have.
	known := cmp.Or(h.agents.ByAddress(r.Address), &record{Address: r.Address})
	r.Address, r.Former = known.Address, known.Former
	return r, nil
}

// localRecipient returns who here has an address. Mail is never passed on to a third machine.
func (h *Hub) localRecipient(address string) (*record, error) {
	if kind := ident.Kind(address); kind == ident.Human || kind == ident.Script || kind == ident.Tester {
		return h.nonAgent(kind), nil
	}
	r, err := h.addressed(address)
	if err != nil {
		return nil, err
	} else if isRemote(r) {
		return nil, failure(NotFound, "no-match", "%s is not on this machine", address)
	}
	return h.keep(r)
}

// remoteAnswer reports whether a message is the one answer that a request is owed.
func (h *Hub) remoteAnswer(header *mail.Header, from *record) (bool, error) {
	original, err := h.mail.Get(header.ReplyTo, false)
	if err != nil {
		return false, nil // it is no reply, or one to mail that is not kept here
	}
	asked := original.To.Peer == from.Peer && owns(from, original.To.Address)
	if !asked && !isPerson(from) {
		return false, failure(Refused, "not-yours", "%s was not sent to %s", original.ID, from.Address)
	}
	return asked && original.Request && header.ID == answerID(&original.Header, from), nil
}
