package relay

import (
	"os"

	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
)

// An approval is what a person approves before a relay may start agents.
type approval struct {
	Relay string // names the relay; it has one approved text at a time
	Text  string
}

// approveCharter lets a relay start agents for as long as its charter has this text. Only a person may.
func approveCharter(c *identity.Caller, charter approval) error {
	if err := c.RequirePerson("relay approve"); err != nil {
		return err
	}
	if err := disk.Write(c.Store.CharterFile(charter.Relay), []byte(charter.Text)); err != nil {
		return c.Store.Wrap(err)
	}
	c.Store.Log(store.Event{Kind: "relay-approved", From: c.Self.Address, Detail: charter.Relay})
	return nil
}

// isApproved reports whether a person has approved a charter as it stands.
func isApproved(h *store.Store, charter approval) bool {
	text, err := os.ReadFile(h.CharterFile(charter.Relay))
	return err == nil && string(text) == charter.Text
}
