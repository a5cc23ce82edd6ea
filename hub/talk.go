package hub

import (
	"cmp"

	"panetalk/resolve"
)

// Talk sends a sentence that holds both recipient and message. If the letter
// names recipients, as it does once a tie has been settled, they are used.
//
// For a draft, nothing is sent. Nor is anything for a sentence that is not wholly
// understood: the error's code is then "unsure", and [Sent.Guess] has what a person may confirm.
func (c *Caller) Talk(sentence string, letter Letter) (Sent, error) {
	sent := Sent{Key: letter.Key}
	result, to, err := c.Addressees(sentence, letter.All)
	problem := asError(err)
	switch {
	case result.Outcome == resolve.Unsure && len(letter.To) == 0:
		sent.Guess = &Draft{To: addressesOf(result.Guess), Body: cmp.Or(result.Message, sentence)}
		return sent.finish(err)
	case problem != nil && (len(letter.To) == 0 || problem.Kind == BadInput || problem.Kind == Broken):
		return sent.finish(err)
	case len(letter.To) == 0:
		letter.To = to
	}
	switch {
	case result.Draft:
		sent.Draft = &Draft{To: letter.To, Body: result.Message}
		return sent.finish(nil)
	case result.Outcome == resolve.Unsure, result.Compose && !result.Plain:
		sent.Guess = &Draft{To: letter.To, Body: cmp.Or(result.Message, sentence)}
		return sent.finish(failure(Tie, "unsure", "nothing was sent: %.200q may not be meant to go as typed, and not at once", sentence))
	}
	letter.Body = result.Message
	if sent, err = c.Send(letter); sent.Outcome != NotDelivered || len(sent.Deliveries) > 1 {
		sent.Body = letter.Body
	}
	return sent, err
}

func addressesOf(agents []resolve.Agent) []string {
	addresses := []string{}
	for _, agent := range agents {
		addresses = append(addresses, agent.Address)
	}
	return addresses
}
