package plugin

import (
	"panetalk/hub"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/work"
	"panetalk/internal/textutil"
)

// maxQuestion is how many characters of a dialog's question are kept.
const maxQuestion = 300

// ShowDialog records that the agent waits for its person, and what it asks them, if that is known.
func (c *Conversation) ShowDialog(asks string) error {
	return c.store.UpdateActivity(c.id.Self, func(a *store.Activity) {
		a.State = hub.Waiting
		if asks != "" {
			a.Asks = textutil.OneLine(asks, maxQuestion)
		}
	})
}

// TakeBetweenSteps is [Conversation.Take] for steering mail, and for the notices of edit conflicts, which wake nobody.
func (c *Conversation) TakeBetweenSteps(limit int) ([]hub.Message, error) {
	if !work.ConflictDue(c.store, c.id.Self) {
		return c.Take(hub.Steering, limit)
	}
	return c.take(hub.Info, limit, func(m *mailbox.Message) bool { return rules.Wakes(m.Priority) || work.IsConflict(m) })
}
