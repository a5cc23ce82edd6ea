// Package resolve works out which agent a free-form phrase means.
//
// Call [Phrase] with the text and a list of agents. The outcome is match, group, tie, none or unsure, with the
// reasons. It never guesses, because a message to the wrong agent cannot be taken back.
//
// A phrase goes through four stages, each a package under internal: words splits it into tokens; sentence separates the
// recipient from the message; description parses the recipient into conditions; evidence matches those against each agent's
// labels (the values of its fields: name, role, project and so on). This package makes the decision.
//
// The package reads no files and no clock: equal inputs give equal answers.
package resolve

import (
	"errors"
	"fmt"
	"strings"
	"unicode/utf8"

	"panetalk/place"
	"panetalk/resolve/internal/sentence"
)

// MaxPhrase is the length in bytes of the longest phrase that [Phrase] reads.
const MaxPhrase = 64 << 10

// An Agent is one entry of the agent list. Its JSON form is that of a roster entry.
type Agent struct {
	Address string `json:"address"`
	Harness string `json:"harness"`
	Role    string `json:"role"`
	Name    string `json:"name"`
	place.Place
	State string `json:"state"`
	// Title says what the agent is working on. It is matched more weakly than any other field.
	Title string `json:"title"`
	// HarnessName is the name that its person gave it in the harness. Like the multiplexer's Alias, it is matched as a name.
	HarnessName string `json:"harness_name,omitempty"`
}

// An Outcome says whether a phrase may be acted on.
type Outcome string

// The outcomes. Only a Match or a Group may be sent to.
const (
	Match Outcome = "match" // exactly one agent is meant
	Group Outcome = "group" // several are meant, and the phrase said so
	Tie   Outcome = "tie"   // several match: ask which
	None  Outcome = "none"  // no agent matches
	// Unsure is for a sentence that is not wholly understood. Its candidates are the agents that it mentions.
	Unsure Outcome = "unsure"
)

// A Result says how one phrase was resolved.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Candidates are the agents of a match, group or tie, ordered by address.
	Candidates []Agent `json:"candidates"`
	// Draft is set when the person wants to see the text before it is sent.
	Draft bool `json:"draft"`
	// Handover is set when the sentence passes work to the recipient.
	Handover bool `json:"handover"`
	// Compose is set when the recipient is certain, but the caller's model must write the message: the text
	// refers to the conversation, or the caller may have to wait before sending it.
	Compose bool `json:"compose"`
	// SendableAsTyped is set with Compose for "tell X that …" and "tell X to …". If there is no
	// conversation to refer to, Message may be sent as typed.
	SendableAsTyped bool `json:"plain"`
	// Message is the phrase without the words that address it, otherwise as typed.
	// On Unsure it is the text to offer for confirmation, with Guess.
	Message string `json:"message"`
	// Guess is, on Unsure, the likeliest recipient or group, if there is one.
	// It is for a person to confirm.
	Guess []Agent `json:"guess"`
	// Ambiguous holds, on Unsure, the mentions that each match several agents.
	Ambiguous []Mention `json:"ambiguous"`
	// UnknownMachine is, on None, a word used as a machine's name ("on X", "role@X") that matches nothing in the agent list.
	UnknownMachine string `json:"unknown_machine"`
	// Nearest holds, on None, up to three agents that match some of the words.
	// They are for display only, never for sending to.
	Nearest []Agent `json:"nearest"`

	reasons *reasons
}

// A Mention is a part of a sentence, and the agents that it matches.
type Mention struct {
	Words  string  `json:"words"`
	Agents []Agent `json:"agents"`
}

// Phrase resolves a description of a recipient, or a whole sentence, against a list of agents.
//
// The caller, from, is never a candidate, and is what "here" and "this project" refer to; pass the zero Agent when it is
// unknown. The error is only for a phrase that is empty, longer than [MaxPhrase] or not UTF-8.
func Phrase(phrase string, agents []Agent, from Agent) (Result, error) {
	if err := check(phrase); err != nil {
		return Result{}, err
	}
	return newResolver(agents, from).read(phrase), nil
}

// Recipient is [Phrase] for words that only say who is meant, such as a
// command's argument. The outcome is never Unsure, and there is no message.
func Recipient(phrase string, agents []Agent, from Agent) (Result, error) {
	if err := check(phrase); err != nil {
		return Result{}, err
	}
	res := newResolver(agents, from)
	if exact := res.byAddressOrPlace(strings.TrimSpace(phrase)); exact != nil {
		return res.result(*exact), nil
	}
	return res.result(res.decideRecipient(phrase, sentence.New(phrase, res.Index).Text, nil)), nil
}

func check(phrase string) error {
	switch {
	case len(phrase) > MaxPhrase:
		return fmt.Errorf("the phrase is %d bytes, over the limit of 64 KiB: send long text with `panetalk send TO --file F`", len(phrase))
	case !utf8.ValidString(phrase):
		return errors.New("the phrase is not UTF-8: set the terminal's encoding to UTF-8 and type it again")
	case strings.TrimSpace(phrase) == "":
		return errors.New(`the phrase is empty: say who is meant, as in "the billing reviewer"`)
	}
	return nil
}
