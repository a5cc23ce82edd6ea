package replication

import (
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
)

const (
	recallWait  = 2 * time.Second
	maxReceipts = 16
)

// receiveStatus updates this machine's copy of a message with the status that another machine reports.
func receiveStatus(h *store.Store, peer string, n *StatusUpdate) error {
	message, err := h.Mail.Get(n.ID, false)
	if err != nil {
		return nil // pruned, or mail for the human that is yet to come
	}
	state := message.Entry.State
	receipts := n.Receipts[:min(len(n.Receipts), maxReceipts)]
	switch {
	case naming.Kind(message.To.Address) == naming.Human:
		if state != mailbox.New || (n.State != mailbox.Done && n.State != mailbox.Cancelled) {
			return nil
		}
	case message.To.Peer != peer:
		return errs.NotTheirs.New("%s gave the status of %s, which was not sent to it", peer, n.ID)
	case n.State == "" && state == mailbox.Handed:
		return queueSyncItem(h, peer, WireItem{Mail: &WireMessage{Header: mailbox.Header{ID: n.ID}}})
	case state.Final() && state != mailbox.Done:
		return nil
	}
	if reached := n.State.Receipt(); reached != "" && !state.Final() {
		receipts = append(receipts, mailbox.Receipt{State: reached}) // its receipts may lag, like ours
		move := h.Mail.Move
		if n.State == mailbox.Expired || n.State == mailbox.Refused {
			move = h.Mail.Mark
			defer func() {
				if message.Entry.State.Final() {
					delivery.Archive(h, message)
				}
			}()
		}
		if err := move(&message.Entry, n.State); errors.Is(err, fs.ErrNotExist) {
			return receiveStatus(h, peer, n) // it moved meanwhile
		} else if err != nil {
			return err
		}
	}
	for _, receipt := range receipts {
		switch detail := bounded(strings.ReplaceAll(receipt.Detail, "\n", "; "), store.MaxDetail); {
		case message.Has(receipt.State):
		case receipt.State == mailbox.ReceiptFailed || receipt.State == mailbox.ReceiptExpired:
			delivery.ReportProblem(h, message, receipt.State, detail)
		case receipt.State == mailbox.ReceiptUnanswered:
			if err := delivery.ReportUnanswered(h, message, detail); err != nil {
				return err
			}
		case receipt.State == mailbox.ReceiptAccepted: // this receipt is stored only when the priority was lowered
			delivery.Notify(h, delivery.Notice{
				To: identity.RecordOf(h, message.From), Cause: []string{message.ID, mailbox.ReceiptAccepted},
				Priority: rules.Info, Subject: "lowered", Ref: message.ID,
				Text: fmt.Sprintf("Your message %s to %s has reached %s, where it was %s",
					message.ID, message.To.Label(), peer, detail),
			})
			fallthrough
		case slices.Contains([]string{mailbox.ReceiptFetched, mailbox.ReceiptPlaced, mailbox.ReceiptRead, mailbox.ReceiptCancelled},
			receipt.State):
			delivery.AddReceipt(h, message, mailbox.Receipt{State: receipt.State, Detail: detail, Peer: peer})
		}
	}
	return nil
}

// receiveStatusRequest gives the status of a machine's own messages, and says which never came.
func receiveStatusRequest(h *store.Store, peer string, ids []string) error {
	for _, id := range ids[:min(len(ids), batchItems)] {
		message, err := h.Mail.Get(id, false)
		if !naming.IsID(mailbox.Prefix, id) || (err == nil && (message.From.Peer != peer || message.Entry.State == mailbox.New)) {
			continue
		}
		if err := queueSyncItem(h, peer, WireItem{Status: &StatusUpdate{ID: id}}); err != nil {
			return err
		}
	}
	return nil
}

// receiveCancel withdraws one of a machine's own messages, if no reader has it, and replies with its status.
func receiveCancel(h *store.Store, peer, id string) error {
	message, err := h.Mail.Get(id, false)
	if err != nil {
		return nil
	} else if message.From.Peer != peer {
		return errs.NotTheirs.New("%s tried to cancel %s, which it did not send", peer, id)
	}
	if message.Entry.State == mailbox.New && h.Mail.Move(&message.Entry, mailbox.Cancelled) == nil {
		delivery.AddReceipt(h, message, mailbox.Receipt{State: mailbox.ReceiptCancelled, Detail: "from " + peer})
		return nil
	}
	return queueSyncItem(h, peer, WireItem{Status: &StatusUpdate{ID: id}})
}
