package delivery

import (
	"fmt"

	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
)

// SetAside moves a damaged message out of its queue, once someone has been told.
func SetAside(h *store.Store, entry mailbox.Entry) {
	if !reportPartlyWritten(h, entry.ID) {
		return // it stays, so that the next scan tries again
	}
	if path, err := h.Mail.SetAside(entry); err == nil {
		h.Warnf("%s is not a whole message, and was set aside as %s", entry.ID, path)
		h.Log(store.Event{Kind: "damaged", ID: entry.ID, Detail: "set aside as " + path, Problem: true})
	}
}

// reportPartlyWritten tells the sender of a partly written message, or else the person.
func reportPartlyWritten(h *store.Store, id string) bool {
	n := Notice{
		To: identity.NonAgent(h, naming.Human), Cause: []string{id, "damaged"},
		Priority: rules.Steering, Subject: "damaged", Ref: id, retried: true,
		Text: fmt.Sprintf("The stored message %s is damaged, and may not have arrived. What is left of it is in %s",
			id, h.Mail.DamagedDir()),
	}
	for event := range h.EventsBackward {
		if event.ID != id || event.Kind != mailbox.ReceiptAccepted {
			continue
		}
		n.Thread = event.Thread
		if sender := identity.RecordAt(h, event.From); sender.IsRemote() {
			return true // its machine requests the status, and sends it again
		} else if naming.Kind(event.From) != naming.Hub {
			n.To, n.Text = sender, fmt.Sprintf("Your message %s to %s was damaged on disk, and may not have arrived: "+
				"send it again.", id, event.ToName)
		}
		break
	}
	return Notify(h, n)
}
