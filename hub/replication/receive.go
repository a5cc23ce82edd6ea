package replication

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/roster"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
)

const (
	maxAge  = 10 * 365 * 24 * time.Hour
	maxHops = 1 << 20
	// refusedBox holds a refused message for the moment before it is filed. Nobody reads it.
	refusedBox = "refused"
)

// progress is how far each machine has received the other's outbox.
type progress struct {
	Taken   int64 `json:"taken"`   // of the other machine's outbox, by this one
	Arrived int64 `json:"arrived"` // of this machine's, by the other
}

func progressOf(h *store.Store, peer string) (m progress) {
	_ = disk.ReadJSON(h.PeerProgressFile(peer), &m) // nothing has been received yet
	return m
}

// Receive applies a batch from another machine, which spent onTheWay in transit. A repeat does nothing. Items that are malformed,
// or that the machine has no authority to send, are logged and dropped. After an error, pass the batch again.
func (l *Link) Receive(peer string, batch []byte, onTheWay time.Duration) error {
	h := l.store
	at, hadMail := progressOf(h, peer), false
	for line := range bytes.Lines(batch) {
		var next WireItem
		if err := json.Unmarshal(line, &next); err != nil {
			l.Dropped(peer, "an item cannot be read: "+err.Error())
			continue
		}
		// Mail is deduplicated by id for as long as history lasts, so an error in the sequence numbers cannot lose any.
		if next.Seq <= at.Taken && (next.Mail == nil || at.Taken-next.Seq > store.KeepHistory.Microseconds()) {
			continue
		}
		next.Age = min(max(next.Age, 0), maxAge) + min(max(onTheWay, 0), maxAge)
		if problem := errs.As(h.Wrap(receiveItem(h, peer, next, &at))); problem != nil && problem.Kind == errs.Broken {
			return problem
		} else if problem != nil {
			l.Dropped(peer, problem.Message)
		}
		at.Taken, hadMail = max(at.Taken, next.Seq), hadMail || next.Mail != nil
		if next.Control != nil {
			if err := disk.Write(h.PeerProgressFile(peer), disk.JSON(at)); err != nil {
				return h.Wrap(err)
			}
		}
	}
	if hadMail {
		_ = queueSyncItem(h, peer, WireItem{Arrived: at.Taken}) // only its count of the backlog depends on it
	}
	return h.Wrap(disk.Replace(h.PeerProgressFile(peer), disk.JSON(at)))
}

// Dropped logs that something from the network was not acted on.
func (l *Link) Dropped(from, why string) {
	l.store.Log(store.Event{Kind: "link-dropped", From: naming.Hub + "://" + bounded(from, identity.MaxName),
		Detail: bounded(why, store.MaxDetail), Problem: true})
}

func receiveItem(h *store.Store, peer string, next WireItem, at *progress) error {
	switch {
	case next.Mail != nil:
		return receiveMail(h, peer, next.Mail, next.Age)
	case next.Status != nil:
		return receiveStatus(h, peer, next.Status)
	case next.Control != nil:
		return receiveControl(h, peer, *next.Control, next.Age)
	case next.Question != nil:
		return receiveApprovalRequest(h, *next.Question)
	case next.Query != nil:
		return receiveQuery(h, peer, next.Query, next.Age)
	case next.Result != nil:
		receiveResult(h, peer, next.Result)
	case next.Cancel != "":
		return receiveCancel(h, peer, next.Cancel)
	case next.Stop != "":
		return receiveStop(h, next.Stop)
	case next.StatusOf != nil:
		return receiveStatusRequest(h, peer, next.StatusOf)
	}
	at.Arrived = max(at.Arrived, next.Arrived)
	return nil
}

// receiveMail delivers a message under this machine's own rules, or has its sender told why not.
func receiveMail(h *store.Store, peer string, p *WireMessage, age time.Duration) error {
	if !naming.IsID(mailbox.Prefix, p.Header.ID) {
		return errs.BadID.New("invalid message id %.80q", p.Header.ID)
	}
	if known, err := h.Mail.Get(p.Header.ID, false); err == nil && known.From.Peer == peer {
		if known.Entry.State == mailbox.Refused || known.Entry.Mailbox == refusedBox {
			return fileRefusal(h, known, "it was refused")
		}
		return nil
	} else if err == nil {
		return errs.NotTheirs.New("%s is the id of another message", p.Header.ID)
	}
	header := p.header(peer, age)
	header.TTL = cmp.Or(header.TTL, delivery.DefaultTTL(h, header.To.Address))
	err := h.Wrap(admitMessage(h, p, &header, age))
	problem := errs.As(err)
	if problem == nil || problem.Kind == errs.Broken {
		return err
	}
	// The refusal is stored, so that a repeat of the message is not checked again.
	entry, _, err := h.Mail.Put(mailbox.Slot{Mailbox: refusedBox, Once: true, Timeout: h.Timeout}, header, "", nil)
	if err != nil {
		return err
	}
	return fileRefusal(h, &mailbox.Message{Header: header, Entry: entry}, fmt.Sprintf("refused on %s (%s): %s",
		h.Machine(), problem.Code, problem.Message))
}

func fileRefusal(h *store.Store, message *mailbox.Message, why string) error {
	if !message.Has(mailbox.ReceiptFailed) {
		_ = h.Mail.AppendReceipt(message, mailbox.Receipt{State: mailbox.ReceiptFailed, At: time.Now().UTC(), Detail: why})
		delivery.LogMessage(h, &message.Header, "refused", why, true)
	}
	if !message.Entry.State.Final() {
		if err := h.Mail.Move(&message.Entry, mailbox.Refused); err != nil {
			return err
		}
	}
	return queueSyncItem(h, message.From.Peer, WireItem{Status: &StatusUpdate{ID: message.ID}})
}

// header copies those fields of a message that another machine may choose, each within bounds.
func (p *WireMessage) header(peer string, age time.Duration) mailbox.Header {
	sent := p.Header
	header := mailbox.Header{
		ID: sent.ID, Priority: bounded(cmp.Or(sent.Priority, rules.Steering), identity.MaxName),
		Sent: clock.Ago(age), TTL: max(sent.TTL, 0),
		From: mailbox.Party{Address: bounded(sent.From.Address, maxAddress), Place: remotePlace(sent.From.Place, peer),
			Peer: peer},
		To:      mailbox.Party{Address: bounded(sent.To.Address, maxAddress)},
		Subject: fmt.Sprintf("%.*s", mailbox.MaxField, sent.Subject), Ref: fmt.Sprintf("%.*s", mailbox.MaxField, sent.Ref),
		Thread: fmt.Sprintf("%.*s", mailbox.MaxField, sent.Thread), Report: bounded(sent.Report, identity.MaxName),
		Request: sent.Request, Hops: min(max(sent.Hops, 0), maxHops), Wait: max(sent.Wait, 0), InHumanTurn: sent.InHumanTurn, TypedByUser: sent.TypedByUser,
		Tester: sent.Tester, OwnTTL: sent.OwnTTL, WakeOnReply: sent.WakeOnReply, Auto: sent.Auto,
		Checkout: mailbox.Checkout{
			Folder: bounded(sent.Checkout.Folder, mailbox.MaxField), Branch: bounded(sent.Checkout.Branch, mailbox.MaxField),
			Commit: bounded(sent.Checkout.Commit, identity.MaxName),
		},
	}
	if kind := naming.Kind(sent.From.Address); kind != naming.Agent {
		header.From.Address = remoteAddress(cmp.Or(kind, naming.Script), sent.From.Address, peer)
	}
	if naming.IsID(mailbox.Prefix, sent.ReplyTo) {
		header.ReplyTo = sent.ReplyTo
	}
	if sent.AskedBy != "" {
		header.AskedBy = remoteAddress(naming.Human, sent.AskedBy, peer)
	}
	return header
}

// admitMessage is the part of [mail.Send] that a receiving machine repeats.
func admitMessage(h *store.Store, p *WireMessage, header *mailbox.Header, age time.Duration) error {
	s := &policy.Sender{Store: h, TypedByUser: header.TypedByUser, Age: age}
	letter := &mail.Letter{ReplyTo: cmp.Or(header.ReplyTo, header.ID), Report: header.Report, Body: p.Body, Priority: header.Priority}
	if problem := mail.CheckLetter(letter); problem != nil {
		return problem
	}
	var err error
	if s.From, err = remoteSender(h, header, p.Sender); err != nil {
		return err
	}
	to, err := localRecipient(h, header.To.Address)
	if err != nil {
		return err
	}
	header.From.Name, header.To = s.From.Name, identity.PartyOf(h, to)
	header.From.Role, _ = identity.RoleOf(h, s.From)
	reply, err := remoteReply(h, header, s.From)
	if err != nil {
		return err
	}
	header.Auto = header.Auto && reply.FirstReply && !header.Request // only those are free of the limits
	s.Auto = header.Auto
	if s.Lock, err = h.LockSender(s.From); err != nil {
		return err
	}
	defer s.Lock.Release()
	granted, err := s.Admit(to, header, reply)
	if err != nil {
		delivery.AskPerson(h, s.From, to, err)
		return err
	}
	if _, err := delivery.Post(s, granted, *header, p.Body, true); err != nil {
		return err
	}
	if granted.Note != "" {
		if message, err := h.Mail.Get(header.ID, false); err == nil {
			delivery.AddReceipt(h, message, mailbox.Receipt{State: mailbox.ReceiptAccepted, Detail: granted.Note})
		}
	}
	if header.Sent.OlderThan(header.TTL) {
		delivery.CheckMessage(h, header.ID)
	}
	return nil
}

// remoteSender returns who sent a message. A machine may send only for its own agents, and its hub only to the human.
func remoteSender(h *store.Store, header *mailbox.Header, sender *AgentInfo) (*directory.Record, error) {
	from := header.From
	switch kind := naming.Kind(from.Address); {
	case kind == naming.Hub && naming.Kind(header.To.Address) != naming.Human:
		return nil, errs.NotTheirs.New("a hub writes to its own agents only")
	case kind != naming.Agent:
		return &directory.Record{Address: from.Address, Place: from.Place, Peer: from.Peer}, nil
	case sender == nil || sender.Gone:
		return nil, errs.BadAgentInfo.New("the message does not describe its sender")
	}
	sender.Address = from.Address
	if err := mirror(h, from.Peer, *sender, false); err != nil {
		return nil, err
	}
	r, problem := sender.record(from.Peer)
	if problem != nil {
		return nil, problem
	}
	// Its other addresses are those that the agent list has accepted for it.
	known := cmp.Or(h.Agents.ByAddress(r.Address), &directory.Record{Address: r.Address})
	r.Address, r.Former = known.Address, known.Former
	return r, nil
}

// localRecipient returns the local recipient at an address. Mail is never passed on to a third machine.
func localRecipient(h *store.Store, address string) (*directory.Record, error) {
	if kind := naming.Kind(address); kind == naming.Human || kind == naming.Script || kind == naming.Tester {
		return identity.NonAgent(h, kind), nil
	}
	r, err := roster.ByAddress(h, address)
	if err != nil {
		return nil, err
	} else if r.IsRemote() {
		return nil, errs.NoMatch.New("%s is not on this machine", address)
	}
	return identity.EnsureRecord(h, r)
}

// remoteReply returns how a message relates to the one that it answers, from what this machine knows of its exchange.
func remoteReply(h *store.Store, header *mailbox.Header, from *directory.Record) (reply policy.Reply, err error) {
	original, missing := h.Mail.Get(header.ReplyTo, false)
	switch {
	case missing != nil: // it is not a reply, or it replies to mail that is not kept here
	case original.To.Peer == from.Peer && from.Owns(original.To.Address):
		if identity.RecordOf(h, header.To).Owns(original.From.Address) { // an exchange is between two
			reply = policy.JoinExchange(h, header, &original.Header, header.ID == delivery.AnswerID(&original.Header, from))
		}
	case !from.IsPerson():
		err = errs.NotYours.New("%s was not sent to %s", original.ID, from.Address)
	}
	return reply, err
}
