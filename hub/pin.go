package hub

import (
	"slices"
	"strings"
)

// Errand is [Conversation.Prompt] for a typed command that has the model write a
// message whose recipients are settled. Until the agent rests or its person
// types again it can start a message to nobody else, and for a draft to nobody.
func (c *Conversation) Errand(text string, to []string, draft bool) error {
	if _, err := c.Prompt(text, true); err != nil {
		return err
	}
	return c.hub.act(c.self, func(a *activity) { a.Only, a.Draft = strings.Join(to, " "), draft })
}

// offErrand returns why a new message is not the one that the person ordered, or nil.
func (a activity) offErrand(to *record) error {
	switch {
	case a.Draft:
		return failure(Refused, "draft", "nothing was sent: your person asked to see a draft first, so show it in your answer and wait for their word")
	case a.Only != "" && !isPerson(to) && !slices.ContainsFunc(strings.Fields(a.Only), func(address string) bool { return owns(to, address) }):
		return failure(Refused, "other-recipient", "nothing was sent: your person chose the recipient, so send it to %s", a.Only)
	}
	return nil
}
