package hub

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/place"
)

// deferralLifetime is how long a message that a person ordered may wait for its condition.
const deferralLifetime = 48 * time.Hour

// A Pin holds a model to the recipients that its person named in a /talk sentence.
type Pin struct {
	To []string // addresses; with none the turn is an ordinary one
	// Draft means that nothing may be sent in the turn.
	Draft bool
	// Ordered means that the person surely ordered a message. If it has to wait past
	// the turn's end, the model may still send it: once to each recipient.
	Ordered bool
}

// PromptPinned is [Conversation.Prompt] for a typed sentence that is left to the model.
// Until the agent rests or its person types again, neither it nor a program that
// it runs can write to another agent than those pinned, or start one.
func (c *Conversation) PromptPinned(text string, pin Pin) error {
	h := c.hub
	human, err := c.Prompt(text, true)
	if err != nil {
		return err
	}
	if err := h.act(c.self, func(a *activity) { a.Only, a.Draft = strings.Join(pin.To, " "), pin.Draft }); err != nil {
		return err
	}
	// What the person says last about a recipient replaces what they said before.
	return h.changeDeferrals(c.current(), func(all []deferral) []deferral {
		all = slices.DeleteFunc(all, func(d deferral) bool { return slices.Contains(pin.To, d.To) })
		for _, address := range pin.To {
			if human && pin.Ordered && !pin.Draft {
				all = append(all, deferral{To: address, Since: clock.Now(), Process: c.current().Process})
			}
		}
		return all
	})
}

// checkPin returns why a pin keeps a sender from a recipient, or nil. It binds
// replies too, and the programs that the pinned agent has started.
func (h *Hub) checkPin(from, to *record) *Error {
	for _, r := range []*record{from, h.hostOf(from)} {
		now := h.activity(r)
		pinned := slices.ContainsFunc(strings.Fields(now.Only), func(address string) bool { return owns(to, address) })
		switch {
		case now.Draft:
			return failure(Refused, "draft",
				"nothing was sent: your person asked to see a draft first, so show it in your answer and wait for their word")
		case now.Only != "" && !pinned && !isPerson(to):
			return failure(Refused, "other-recipient",
				"nothing was sent: in this turn you may write only to %s, whom your person named. If %s should hear something, tell your person",
				now.Only, h.label(to))
		}
	}
	return nil
}

// A deferral permits one message that a person ordered, and that the model has not sent yet.
// It outlasts the turn, so that the model can wait for a job or for mail, but not a restart.
type deferral struct {
	To      string       `json:"to"`
	Since   clock.Moment `json:"since"`
	Process place.ID     `json:"process"`
}

func (h *Hub) deferralsFile(from *record) string {
	return h.mail.BoxFile(ident.Box(from.Address), "deferred.json")
}

func (h *Hub) deferrals(from *record) (all []deferral) {
	if !can(from, CanTurns) || disk.ReadJSON(h.deferralsFile(from), &all) != nil {
		return nil
	}
	return slices.DeleteFunc(all, func(d deferral) bool { return d.Process != from.Process || d.Since.Past(deferralLifetime) })
}

func (h *Hub) isDeferred(from, to *record) bool {
	return slices.ContainsFunc(h.deferrals(from), func(d deferral) bool { return owns(to, d.To) })
}

func (h *Hub) changeDeferrals(from *record, change func([]deferral) []deferral) error {
	lock, err := h.lockSender(from)
	if err != nil {
		return h.fault(err)
	}
	defer lock.Release()
	before := h.deferrals(from)
	after := change(slices.Clone(before))
	if len(before)+len(after) == 0 {
		return nil
	}
	return h.fault(disk.Write(h.deferralsFile(from), disk.JSON(after)))
}

func (h *Hub) dropDeferral(from, to *record) error {
	return h.changeDeferrals(from, func(all []deferral) []deferral {
		return slices.DeleteFunc(all, func(d deferral) bool { return owns(to, d.To) })
	})
}

// spendDeferral makes a permit use up the deferral for its recipient too. The sender's lock is held.
func (h *Hub) spendDeferral(permit pass, from, to *record) pass {
	before := h.deferrals(from)
	after := slices.DeleteFunc(slices.Clone(before), func(d deferral) bool { return owns(to, d.To) })
	if len(after) == len(before) {
		return permit
	}
	use, giveBack := permit.use, permit.giveBack
	permit.use = func() error {
		if err := disk.Write(h.deferralsFile(from), disk.JSON(after)); err != nil {
			return err
		}
		return use()
	}
	permit.giveBack = func() {
		giveBack()
		_ = disk.Write(h.deferralsFile(from), disk.JSON(before)) // without it the person is asked again
	}
	return permit
}
