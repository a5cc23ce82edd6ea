package plugin

import (
	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/hub/store"
)

// EndTurn sends the closing words of the turn that has ended: see [mail.EndTurn]. Call it before the
// state turns idle, so that whoever sees the agent at rest finds them.
func (c *Conversation) EndTurn(end mail.Ending) error {
	r := c.id.Current()
	if err := mail.EndTurn(c.store, r, end); err != nil || end.Answer == "" || end.Stopped {
		return err
	}
	return c.store.UpdateActivity(r, func(a *store.Activity) { a.Unprompted = true })
}

// ResumeClosing finishes closing words that were held up: see [mail.ResumeClosing].
func (c *Conversation) ResumeClosing(betweenTurns bool) error {
	err := mail.ResumeClosing(c.store, c.id.Current(), betweenTurns)
	if err != nil || !betweenTurns {
		return err
	}
	return c.store.UpdateActivity(c.id.Self, func(a *store.Activity) { a.Unprompted = a.Unprompted || a.State == hub.Idle })
}
