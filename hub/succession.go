package hub

import (
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/place"
)

// A restriction outlives a restart, and a permission does not. This file holds that rule.

// resumeNamesake lets a new agent follow the last one of its name, if that has ended. A program
// with no conversation is the same agent, with its address and mail. Any other takes over only the restrictions.
func (h *Hub) resumeNamesake(r *record, name string) error {
	if name == "" {
		return nil
	}
	namesakes := slices.DeleteFunc(h.agents.ByName(name), func(old *record) bool { return isRemote(old) || old.Address == r.Address })
	last := lastJoined(namesakes)
	if last == nil || last.Life() != place.Dead {
		return nil
	}
	if !stored(r) && last.Harness == r.Harness && last.Conversation == "" && !harness.Lookup(r.Harness).Plugin {
		r.Address, r.Role = last.Address, last.Role
		r.BoundRoles = union(r.BoundRoles, last.BoundRoles, []string{last.GivenRole})
		return h.saveGrants(r, nil)
	}
	return h.inheritRestrictions(r, last)
}

// inheritRestrictions extends to r the person's denies and pause of the agent that it follows.
func (h *Hub) inheritRestrictions(r, before *record) error {
	if h.pausedByName(before) {
		if _, err := h.pause([]*record{r}); err != nil {
			return err
		}
	}
	names, err := disk.Names(h.file("pairs"))
	for _, name := range names {
		var p pair
		if !strings.HasSuffix(name, ".json") || disk.ReadJSON(h.file("pairs", name), &p) != nil || p.State != pairDenied {
			continue
		}
		if owns(before, p.To) {
			p.From, p.To = p.To, p.From
		}
		other := h.recordOf(mail.Party{Address: p.To})
		if !owns(before, p.From) || owns(r, p.To) || h.standing(before, other) != pairDenied {
			continue
		}
		if err := h.setStanding(r, other, pairDenied, true); err != nil {
			return err
		}
	}
	return err
}

// reportStranded tells the senders of the mail that waits for a conversation which its process has left.
func (h *Hub) reportStranded(left *record) {
	messages, _ := h.load(left, false, func(e mail.Entry) bool { return !e.State.Final() }) // else the sweep reports them
	for _, message := range messages {
		h.noteStuck(message)
	}
}

// stranded reports mail that waits for a conversation which its process has left.
func (h *Hub) stranded(message *mail.Message) bool {
	return message.Entry.State.Waiting() && ident.Kind(message.To.Address) == ident.Agent &&
		ident.Kind(message.From.Address) != ident.Hub && h.recordOf(message.To).ReplacedBy != ""
}
