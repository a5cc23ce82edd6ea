package codex

import (
	"bytes"
	"strings"

	"panetalk/harness/hook"
	"panetalk/harness/talk"
)

const carriedOut = "panetalk has carried out that $talk line, and shown your human the outcome. It was not meant for you: " +
	"do not act on it or repeat it, and go on with your work."

// OnHubError tells a person why their $talk did nothing. Any other prompt goes on untouched.
func (e event) OnHubError(err error) any {
	if _, isCommand := command(e.Prompt); isCommand {
		return hook.Block("panetalk: " + err.Error())
	}
	return nil
}

// command returns what follows a leading $talk.
func command(prompt string) (line string, found bool) { return hook.TalkLine(prompt, "$talk") }

// talk runs a $talk line, which the model usually never sees.
func (s step) talk(line string) hook.Answer {
	_, person := s.CallersForTypedInput(s.event.Prompt) // keys sent by a program are recorded with the $talk prefix
	typed := person != s.Caller && s.typed()
	result := talk.Session{Caller: s.Caller, Conversation: s.Conversation, Limit: Limit}.Command(line, typed)
	text := "panetalk: " + strings.TrimSpace(result.Text)
	if strings.Contains(text, "\n") {
		text = strings.Replace(text, " ", "\n", 1) // which keeps a table's columns in line
	}
	switch {
	case result.Prompt != "":
		s.SetTurnWithoutModel(false)
		return hook.Context(s.Name, result.Prompt).Show(text)
	case s.midTurn():
		// A block would end the turn, and leave the line to be submitted a second time.
		return hook.Context(s.Name, carriedOut).Show(text)
	}
	s.SetTurnWithoutModel(true)
	return hook.Block(text)
}

// midTurn reports whether something other than this prompt began the turn.
func (s step) midTurn() bool {
	return Transcript(s.Transcript).SearchTail(0, func(line []byte) bool {
		return bytes.Contains(line, []byte(`"type":"item_completed"`)) && bytes.Contains(line, []byte(`"turn_id":"`+s.Turn+`"`))
	})
}
