// Package resolve works out which agent a loose phrase means.
//
// Call [Phrase] with the words and a directory. The answer is a match, a
// group, a tie, none or unsure, with the reasons. It never guesses,
// because a message to the wrong agent cannot be taken back.
//
// A phrase goes through four stages, each a package under internal: words
// makes tokens; sentence parts the addressing words from the message;
// description turns those into qualifiers; evidence fits them to each agent.
// The decision is made here.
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

// An Agent is one entry of a directory, with the JSON of a roster entry.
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
	Tie   Outcome = "tie"   // several fit: ask which
	None  Outcome = "none"  // nobody fits
	// Unsure is for a sentence that is not wholly understood. Its candidates are the agents that it mentions.
	Unsure Outcome = "unsure"
)

// A Result is the reading of one phrase.
type Result struct {
	Outcome Outcome `json:"outcome"`
	// Candidates are the agents of a match, group or tie, ordered by address.
	Candidates []Agent `json:"candidates"`
	// Draft is set when the person wants to see the text before it is sent.
	Draft bool `json:"draft"`
	// Handover is set when the sentence passes work to the recipient.
	Handover bool `json:"handover"`
	// Compose is set when the recipient is sure, but Message must not go as typed:
	// the words point at the conversation, or wait on the asker.
	Compose bool `json:"compose"`
	// Plain is set with Compose for "tell X that …" and "tell X to …". Where there
	// is no conversation to point at, Message may go as typed.
	Plain bool `json:"plain"`
	// Message is the phrase less its addressing words, otherwise as typed.
	// On Unsure it is the text to offer for confirmation, with Guess.
	Message string `json:"message"`
	// Guess is, on Unsure, the likeliest recipient or group, if there is one.
	// It is for a person to confirm.
	Guess []Agent `json:"guess"`
	// Ambiguous are, on Unsure, the mentions that each fit several agents.
	Ambiguous []Mention `json:"ambiguous"`
	// UnknownMachine is, on None, a word used as a machine's name ("on X",
	// "role@X") that nothing in the directory goes by.
	UnknownMachine string `json:"unknown_machine"`
	// Nearest are, on None, up to three agents that fit some of the words.
	// They are for showing, never for sending to.
	Nearest []Agent `json:"nearest"`

	reasons *reasons
}

// A Mention is some words of a sentence, and the agents that they fit.
type Mention struct {
	Words  string  `json:"words"`
	Agents []Agent `json:"agents"`
}

// Phrase reads a bare phrase or a whole sentence against a directory.
//
// The caller, from, is never a candidate, and is what "here" and "this
// project" refer to; pass the zero Agent when it is unknown. The error is only
// for a phrase that is empty, longer than [MaxPhrase] or not UTF-8.
func Phrase(phrase string, directory []Agent, from Agent) (Result, error) {
	if err := check(phrase); err != nil {
		return Result{}, err
	}
	return newResolver(directory, from).read(phrase), nil
}

// Recipient is [Phrase] for words that only say who is meant, such as a
// command's argument. The outcome is never Unsure, and there is no message.
func Recipient(phrase string, directory []Agent, from Agent) (Result, error) {
	if err := check(phrase); err != nil {
		return Result{}, err
	}
	w := newResolver(directory, from)
	if exact := w.byAddressOrPlace(strings.TrimSpace(phrase)); exact != nil {
		return w.result(*exact), nil
	}
	return w.result(w.decideRecipient(phrase, sentence.New(phrase, w.Index).Text, nil)), nil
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
