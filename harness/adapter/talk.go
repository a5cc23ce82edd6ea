package adapter

import (
	"strings"

	"panetalk/harness/hook"
	"panetalk/harness/talk"
)

// OnHubError tells a person why their /talk did nothing. Any other prompt goes on untouched.
func (e Event) OnHubError(err error) any {
	if _, isCommand := command(e.Prompt); isCommand && e.Continued == nil {
		return hook.Block("panetalk: " + err.Error())
	}
	return nil
}

// command returns what follows a leading /talk.
func command(prompt string) (line string, found bool) { return hook.TalkLine(prompt, "/talk") }

// talk runs a /talk line, which the model usually never sees. typed is that line as it came from the keyboard, if it did.
func (s *session) talk(e Event, typed string) hook.Answer {
	line, isTyped := command(typed)
	if isTyped {
		_, person := s.CallersForTypedInput(typed) // keys sent by a program are recorded with the /talk prefix
		isTyped = person != s.Caller
	} else {
		line, _ = command(e.Prompt)
	}
	s.Since = e.At
	result := talk.Session{Caller: s.Caller, Conversation: s.Conversation, Limit: Limit}.Command(line, isTyped)
	text := "panetalk:\n" + strings.TrimSpace(result.Text)
	if result.Prompt == "" {
		return hook.Block(text)
	}
	s.begin(e)
	s.Unshown = append(s.Unshown, text)
	return hook.Context(e.Name, result.Prompt)
}
