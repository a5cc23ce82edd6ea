package hub

import (
	"path/filepath"
	"slices"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
)

// outgoingDir holds an empty file for each message whose text an agent's person has yet to be shown.
func (h *Hub) outgoingDir(r *record) string { return h.mail.BoxFile(ident.Box(r.Address), "outgoing") }

// noteOutgoing lists a message for [Conversation.Outgoing], if a person attends its sender.
func (h *Hub) noteOutgoing(from *record, id string) {
	for _, r := range []*record{from, h.hostOf(from)} {
		if can(r, CanTurns) {
			_ = disk.Replace(filepath.Join(h.outgoingDir(r), id), nil) // the message has gone; the log has it in any case
			return
		}
	}
}

// Outgoing returns what the model, or a program that it ran, has sent since the
// last call, oldest first. A plugin shows these to the person.
func (c *Conversation) Outgoing() (sent []Message) {
	dir := c.hub.outgoingDir(c.self)
	ids, _ := disk.Names(dir)
	for _, id := range ids {
		if message, err := c.hub.mail.Get(id, true); err == nil {
			sent = append(sent, messageOf(message))
		}
		disk.Discard(filepath.Join(dir, id))
	}
	slices.SortFunc(sent, func(a, b Message) int { return a.SentAt.Compare(b.SentAt) })
	return sent
}
