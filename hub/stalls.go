package hub

import (
	"fmt"

	"panetalk/hub/delivery"
	"panetalk/hub/policy"
	"panetalk/hub/rules"
)

// Stalls lists the agents whose last message was refused for want of a person's word, oldest first.
func (h *Hub) Stalls() []Stall { return policy.Stalls(h.store) }

// Lift lets the message of a stall through: it allows one, starts a rate that was reached anew,
// and wakes the agent to send it again. It says what holds afterwards. Only a person may.
func (c *Caller) Lift(id string) (string, error) {
	stall, from, err := policy.FindStall(c.id, id)
	if err != nil {
		return "", err
	}
	agents := []string{stall.From.Address, stall.To.Address}
	done, err := c.Steer(Control{Verb: "allow", Agents: agents, ResetRate: stall.Code == rules.CodeRate})
	if err != nil {
		return "", err
	}
	told := delivery.Notify(c.hub.store, delivery.Notice{
		To: from, Cause: []string{stall.ID, stall.At.String()}, Priority: Steering, Subject: "lifted",
		Text: fmt.Sprintf("Your user has lifted the refusal of your message to %s. If it is still needed, send it again.",
			stall.To.Label()),
	})
	if !told {
		return done + ", but it could not be told so: prompt it yourself", nil
	}
	return done + ", and is told so", nil
}

// Dismiss ends a stall and allows nothing. Only a person may.
func (c *Caller) Dismiss(id string) error {
	_, from, err := policy.FindStall(c.id, id)
	if err == nil {
		policy.EndStall(c.hub.store, from)
	}
	return err
}
