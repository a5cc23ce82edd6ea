package replication

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/place"
)

// replicator passes on to linked machines what happens here.
type replicator struct{ store *store.Store }

// NewReplicator returns what a store needs to reach linked machines.
func NewReplicator(h *store.Store) store.Replicator { return replicator{h} }

func (rep replicator) ApprovalRequested(from, to string) {
	_ = queueSyncItemForAll(rep.store, WireItem{Question: &approvalRequest{from, to}}) // else only the notice shows there
}

func (rep replicator) ThreadStopped(id string) error {
	return queueSyncItemForAll(rep.store, WireItem{Stop: id})
}

func (rep replicator) Unreachable(r *directory.Record) string {
	if !r.IsRemote() {
		return ""
	}
	return unreachable(rep.store, r.Peer)
}

// Route says where a message is stored: with its reader, or first in first out for its reader's machine.
func (rep replicator) Route(to mailbox.Party, slot mailbox.Slot) (mailbox.Slot, error) {
	h := rep.store
	if to.Peer == "" {
		return slot, nil
	}
	if linkedPeers(h)[to.Peer] == "" {
		return slot, errs.NotLinked.With(errs.NotFound).New("nothing was sent: %s is on %s, which is no longer linked: "+
			"see panetalk link status", to.Label(), to.Peer)
	}
	return outboxSlot(to.Peer, slot), nil
}

// Posted has mail for the human shown on every linked machine.
func (rep replicator) Posted(header *mailbox.Header) {
	h := rep.store
	if naming.Kind(header.To.Address) == naming.Human && header.From.Peer == "" {
		if err := queueSyncItemForAll(h, WireItem{Mail: &WireMessage{Header: mailbox.Header{ID: header.ID}}}); err != nil {
			h.Warnf("%s will show only on this machine: %v", header.ID, err)
		}
	}
}

// ReceiptAdded passes a receipt on to the other machines that hold the message. When the human reads a message, the machine that
// it came from passes that on again, since a third machine may have got the receipt before the message.
func (rep replicator) ReceiptAdded(message *mailbox.Message, receipt mailbox.Receipt) error {
	h := rep.store
	item := WireItem{Status: &StatusUpdate{ID: message.ID}}
	switch {
	case receipt.State == mailbox.ReceiptStuck || receipt.State == mailbox.ReceiptAnswered: // each machine sees these for itself
	case naming.Kind(message.To.Address) != naming.Human:
		if message.From.Peer != "" && linkedPeers(h)[message.From.Peer] != "" {
			return queueSyncItem(h, message.From.Peer, item)
		}
	case (receipt.State == mailbox.ReceiptPlaced || receipt.State == mailbox.ReceiptCancelled) &&
		(receipt.Peer == "" || message.From.Peer == ""):
		return queueSyncItemForAll(h, item)
	}
	return nil
}

// Recall asks the machine that a message has left for to withdraw it, and returns the message as it then is.
func (rep replicator) Recall(message *mailbox.Message) (*mailbox.Message, error) {
	h := rep.store
	peer := message.To.Peer
	err := queueSyncItem(h, peer, WireItem{Cancel: message.ID})
	for start := time.Now(); err == nil && message.InTransit(); {
		if time.Since(start) > recallWait || unreachable(h, peer) != "" {
			return nil, errs.CancelUnconfirmed.New("%s was already sent to %s, which has not yet confirmed that it cancelled "+
				"it: see panetalk trace %s", message.ID, peer, message.ID)
		}
		time.Sleep(5 * time.Millisecond)
		message, err = h.Mail.Get(message.ID, true)
	}
	return message, h.Wrap(err)
}

// ExplainMachine explains a phrase that seems to name a machine on which no agent is known.
func (rep replicator) ExplainMachine(name string) string {
	h := rep.store
	if peer := peerNamed(h, name); peer != "" {
		return fmt.Sprintf("%s is linked, but no agent on it is known here: see panetalk link status", peer)
	}
	names := slices.Sorted(maps.Keys(linkedPeers(h)))
	if len(names) == 0 {
		return fmt.Sprintf("if %q is a machine: this one (%s) is not linked to any other, see panetalk link --help",
			name, h.Machine())
	}
	return fmt.Sprintf("if %q is a machine: it is not linked to this one (%s), which is linked to %s",
		name, h.Machine(), strings.Join(names, ", "))
}

// Script returns the scripts of a linked machine, or nil if the address names none.
func (rep replicator) Script(address string) *directory.Record {
	h := rep.store
	if peer := peerNamed(h, address[strings.LastIndex(address, "@")+1:]); peer != "" {
		return &directory.Record{Address: address, Peer: peer, Place: place.Place{Machine: peer}}
	}
	return nil
}
