package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
)

const (
	recallWait  = 2 * time.Second
	maxReceipts = 16
)

// takeNews brings this machine's copy of a message up to what another says of it.
func (h *Hub) takeNews(peer string, n *news) error {
	message, err := h.mail.Get(n.ID, false)
	if err != nil {
		return nil // pruned, or mail for the human that is yet to come
	}
	state := message.Entry.State
	receipts := n.Receipts[:min(len(n.Receipts), maxReceipts)]
	switch {
	case ident.Kind(message.To.Address) == ident.Human:
		if state != mail.New || (n.State != mail.Done && n.State != mail.Cancelled) {
			return nil
		}
	case message.To.Peer != peer:
		return failure(Refused, "not-theirs", "%s gave news of %s, which was not sent to it", peer, n.ID)
	case n.State == "" && state == mail.Handed:
		return h.tell(peer, item{Mail: &parcel{Header: mail.Header{ID: n.ID}}})
	case state.Final() && state != mail.Done:
		return nil
	}
	if reached := receiptFor(n.State); reached != "" && !state.Final() {
		receipts = append(receipts, mail.Receipt{State: reached}) // its receipts may lag, like ours
		move := h.mail.Move
		if n.State == mail.Expired || n.State == mail.Refused {
			move = h.mail.Mark
			defer func() {
				if message.Entry.State.Final() {
					h.archive(message)
				}
			}()
		}
		if err := move(&message.Entry, n.State); errors.Is(err, fs.ErrNotExist) {
			return h.takeNews(peer, n) // it moved meanwhile
		} else if err != nil {
			return err
		}
	}
	for _, receipt := range receipts {
		switch detail := bounded(strings.ReplaceAll(receipt.Detail, "\n", "; "), maxDetail); {
		case message.Has(receipt.State):
		case receipt.State == failed || receipt.State == expired:
			h.trouble(message, receipt.State, detail)
		case receipt.State == accepted: // with a change, which is the only time that it is written down
			h.notify(notice{
				to: h.recordOf(message.From), cause: []string{message.ID, accepted}, priority: Info, subject: "lowered", ref: message.ID,
				text: fmt.Sprintf("Your message %s to %s has reached %s, where it was %s", message.ID, partyLabel(message.To), peer, detail),
			})
			fallthrough
		case slices.Contains([]string{fetched, placed, read, cancelled}, receipt.State):
			h.receipt(message, mail.Receipt{State: receipt.State, Detail: detail, Peer: peer})
		}
	}
	return nil
}

// receiptFor returns the receipt that a state proves, or "" for one in which a message still waits.
func receiptFor(state mail.State) string {
	switch state {
	case mail.Unread, mail.Done:
		return placed
	case mail.Expired:
		return expired
	case mail.Cancelled:
		return cancelled
	case mail.Refused:
		return failed
	default:
		return ""
	}
}

// takeEnquiry gives news of a machine's own messages, and says which never came.
func (h *Hub) takeEnquiry(peer string, ids []string) error {
	for _, id := range ids[:min(len(ids), batchItems)] {
		message, err := h.mail.Get(id, false)
		if !ident.Is(mail.Prefix, id) || (err == nil && (message.From.Peer != peer || message.Entry.State == mail.New)) {
			continue
		}
		if err := h.tell(peer, item{News: &news{ID: id}}); err != nil {
			return err
		}
	}
	return nil
}

// takeCancel withdraws one of a machine's own messages, if no reader has it, and says how things stand.
func (h *Hub) takeCancel(peer, id string) error {
	message, err := h.mail.Get(id, false)
	if err != nil {
		return nil
	} else if message.From.Peer != peer {
		return failure(Refused, "not-theirs", "%s tried to cancel %s, which it did not send", peer, id)
	}
	if message.Entry.State == mail.New && h.mail.Move(&message.Entry, mail.Cancelled) == nil {
		h.receipt(message, mail.Receipt{State: cancelled, Detail: "from " + peer})
		return nil
	}
	return h.tell(peer, item{News: &news{ID: id}})
}

// underWay reports whether a message has left for another machine, and is not known to be with its reader.
func underWay(message *mail.Message) bool {
	entry := message.Entry
	return entry.Outbound() && entry.State.Waiting() && entry.State != mail.New && !message.Has(fetched)
}

// recall asks the machine that a message has left for to withdraw it, and returns the message as it then is.
func (h *Hub) recall(message *mail.Message) (*mail.Message, error) {
	peer := message.To.Peer
	err := h.tell(peer, item{Cancel: message.ID})
	for start := time.Now(); err == nil && underWay(message); {
		if time.Since(start) > recallWait || h.unreachable(peer) != "" {
			return nil, failure(Uncertain, "cancel-unconfirmed", "%s has left for %s, which has not yet said whether it was in time to withdraw it: see panetalk trace %s", message.ID, peer, message.ID)
		}
		time.Sleep(5 * time.Millisecond)
		message, err = h.mail.Get(message.ID, true)
	}
	return message, h.fault(err)
}

// takeControl carries out what the person ordered on another machine.
func (h *Hub) takeControl(peer string, control Control, age time.Duration) error {
	if problem := control.check(); problem != nil {
		return problem
	}
	if control.For > 0 {
		if control.For -= age; control.For <= 0 {
			return nil
		}
	}
	var agents []*record
	for _, address := range control.Agents {
		if !isAgentAddress(address) {
			return failure(BadInput, "not-an-agent", "%.80q is no agent's address", address)
		}
		r, err := h.addressed(address)
		if err != nil {
			r = &record{Address: address} // its card is yet to come, and a control goes by address
		} else if r, err = h.keep(r); err != nil {
			return err
		}
		agents = append(agents, r)
	}
	_, err := h.carryOut(control, agents, ident.Human+"://"+userName()+"@"+peer)
	return err
}

// takeQuestion lists a first contact that another machine has put to the person, so that it can be answered here too.
func (h *Hub) takeQuestion(q question) error {
	from, to := h.agents.ByAddress(q.From), h.agents.ByAddress(q.To)
	if from == nil || to == nil || h.standing(from, to) != "" {
		return nil // the notice that follows says how to answer in any case
	}
	return h.setStanding(from, to, pairAsked, true)
}

// awaitRemote gives a message for an idle agent on another machine a moment,
// so that "delivered" can be said and be true, and a refusal is heard at once.
func (h *Hub) awaitRemote(delivery *Delivery, until time.Time) error {
	for pause := 500 * time.Microsecond; time.Now().Before(until); pause = min(2*pause, 10*time.Millisecond) {
		time.Sleep(pause)
		message, err := h.mail.Get(delivery.ID, false)
		if err != nil || message.Entry.State == mail.New || underWay(message) {
			continue
		}
		if refusal, ok := message.Receipt(failed); ok && message.Entry.State == mail.Refused {
			delivery.Outcome = NotDelivered
			return failure(Refused, "refused-there", "%s", refusal.Detail)
		} else if message.Entry.State != mail.Refused {
			delivery.Outcome = outcomeOf(message.Entry.State)
			break
		}
	}
	return nil
}
