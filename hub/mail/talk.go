package mail

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/roster"
	"panetalk/resolve"
)

// Talk sends a sentence that holds both recipient and message. If the letter
// names recipients, as it does once a tie has been settled, they are used.
//
// For a draft, nothing is sent. Nor is anything for a sentence that is not wholly
// understood: the error's code is then "unsure", and [Sent.Guess] has what a person may confirm.
func Talk(c *identity.Caller, sentence string, letter Letter) (Sent, error) {
	sent := Sent{Key: letter.Key}
	result, to, err := roster.Addressees(c, sentence, letter.All)
	problem := errs.As(err)
	switch {
	case result.Outcome == resolve.Unsure && len(letter.To) == 0:
		sent.Guess = &Draft{To: addressesOf(result.Guess), Body: cmp.Or(result.Message, sentence)}
		return Finish(sent, err)
	case problem != nil && (len(letter.To) == 0 || problem.Kind == errs.BadInput || problem.Kind == errs.Broken):
		return Finish(sent, err)
	case len(letter.To) == 0:
		letter.To = to
	}
	switch {
	case result.Draft:
		sent.Draft = &Draft{To: letter.To, Body: result.Message}
		return Finish(sent, nil)
	case result.Outcome == resolve.Unsure, result.Compose && !result.SendableAsTyped:
		sent.Guess = &Draft{To: letter.To, Body: cmp.Or(result.Message, sentence)}
		return Finish(sent, errs.Unsure.New("nothing was sent: %.200q may depend on a conversation, or be meant for later", sentence))
	}
	letter.Body, letter.WakeOnReply = result.Message, letter.WakeOnReply || Asks(sentence, result)
	if sent, err = Send(c, letter); sent.Outcome != NotDelivered || len(sent.Deliveries) > 1 {
		sent.Body = letter.Body
	}
	return sent, err
}

// Asks reports whether a sentence asks its recipient, as "ask ops to …" does, so that the automatic reply is awaited.
func Asks(sentence string, result resolve.Result) bool {
	if !result.Compose && result.Outcome != resolve.Unsure {
		sentence = strings.Replace(sentence, result.Message, " ", 1) // only the addressing words count
	}
	words := " " + strings.Join(strings.Fields(strings.ToLower(sentence)), " ") + " "
	verbs := []string{" ask ", " check with ", " find out "}
	return slices.ContainsFunc(verbs, func(verb string) bool { return strings.Contains(words, verb) })
}

func addressesOf(agents []resolve.Agent) []string {
	addresses := []string{}
	for _, agent := range agents {
		addresses = append(addresses, agent.Address)
	}
	return addresses
}
