package delivery

import (
	"errors"
	"time"

	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
)

// AddReceipt records something that happened to a message.
func AddReceipt(h *store.Store, message *mailbox.Message, receipt mailbox.Receipt) {
	_ = addReceipt(h, message, receipt) // the message's state says as much, and another machine asks for that
}

func addReceipt(h *store.Store, message *mailbox.Message, receipt mailbox.Receipt) error {
	receipt.At = time.Now().UTC()
	return errors.Join(h.Mail.AppendReceipt(message, receipt), publishReceipt(h, message, receipt))
}

// MarkRead finishes an unread message. Its new file name does not show that it was read, so the receipt is written first, and
// survives a kill. If several processes race, the one that moves the file publishes the receipt.
func MarkRead(h *store.Store, message *mailbox.Message) {
	receipt := mailbox.Receipt{State: mailbox.ReceiptRead, At: time.Now().UTC()}
	if !message.Has(receipt.State) {
		_ = h.Mail.AppendReceipt(message, receipt) // on a full disk it is finished all the same, or it would be given again
	}
	if h.Mail.Move(&message.Entry, mailbox.Done) == nil {
		_ = publishReceipt(h, message, receipt) // another machine asks if it does not hear
	}
}

// publishReceipt passes a new receipt on to the linked machines, the status line and the log.
func publishReceipt(h *store.Store, message *mailbox.Message, receipt mailbox.Receipt) error {
	err := h.Replicator.ReceiptAdded(message, receipt)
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
