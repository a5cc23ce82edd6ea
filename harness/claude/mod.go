package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"panetalk/harness/hook"
	"panetalk/harness/talk"
	"panetalk/hub"
)

// modLimit keeps one delivery to a part of the model's context; the mod itself would pass more.
const modLimit = 100_000

// modFields are the parts of an event that only the mod sends. Its script, hub.ts, has the same in types.
type modFields struct {
	Do      string          `json:"do"`
	ByHand  bool            `json:"typed"`
	Least   string          `json:"least"`
	Again   bool            `json:"again"` // nothing handed over is still on its way
	State   string          `json:"state"`
	IDs     []string        `json:"ids"`
	Text    string          `json:"text"`
	Request json.RawMessage `json:"input"`
}

// A letter is a message as the mod handles it.
type letter struct {
	ID    string `json:"id"`
	Wakes bool   `json:"wakes"`
	Text  string `json:"text"` // for the model; none if the conversation has it already
	Shown string `json:"shown"`
}

// fromMod answers the mod.
func (s *session) fromMod() any {
	s.noteMod()
	if s.reopen(true) != nil {
		return nil
	}
	switch s.Do {
	case "prompt":
		human, _ := s.Prompt(s.Text, s.ByHand)
		return map[string]bool{"human": human}
	case "state":
		s.set(s.State)
	case "take":
		return map[string]any{"letters": s.letters(), "nudge": nudge}
	case "resume":
		s.recall(0)
		return map[string]any{"letters": lettersOf(s.unread(), false), "nudge": nudge}
	case "read":
		s.transcript.Confirm(s.Conversation, flush)
		_ = s.Seen(s.IDs...)
	case "failed":
		s.transcript.Confirm(s.Conversation, flush)
		_ = s.Failed(s.failure(), s.IDs...)
	case "talk":
		return map[string]any{"result": s.withDialogs().Command(s.Text, s.ByHand)}
	case "complete":
		return map[string]any{"completions": s.withDialogs().Complete(s.Text)}
	case "tool":
		_ = s.withDialogs().Call(context.Background(), strings.TrimPrefix(s.Tool, toolPrefix+"__"), s.Request, func(result talk.Result) error {
			return json.NewEncoder(s.out).Encode(map[string]any{"result": result})
		})
	}
	return nil
}

func (s *session) letters() []letter {
	if s.Again {
		s.recall(0)
	}
	if s.Least == "" && !hub.Wakes(s.Urgency()) { // at rest, all waits for mail that wakes
		return nil
	}
	taken, _ := s.Take(cmp.Or(s.Least, hub.Info), modLimit) // what cannot be taken stays queued
	return lettersOf(taken, true)
}

func lettersOf(messages []hub.Message, withText bool) (letters []letter) {
	for _, message := range messages {
		one := letter{ID: message.ID, Wakes: hub.Wakes(message.Priority)}
		if withText {
			one.Text, one.Shown = message.Text(modLimit), shown(message)
		}
		letters = append(letters, one)
	}
	return letters
}

func (s *session) withDialogs() talk.Session {
	session := talk.Session{Caller: s.Caller, Conversation: s.Conversation, Limit: modLimit}
	if attended() {
		session.Choose = s.choose
	}
	return session
}

// choose has the mod show a dialog. A mod cannot write to a running child, so
// it puts the number of the choice in a file; -1 if the dialog was dismissed.
func (s *session) choose(title string, options []string) (int, bool) {
	file := hook.File(s.hub, fmt.Sprintf("claude-answer-%d-%d", os.Getpid(), time.Now().UnixNano()))
	defer os.Remove(file)
	defer s.set(s.state())
	s.set(hub.Waiting)
	hook.Print(s.out, map[string]any{"question": map[string]any{"title": title, "options": options, "file": file}})
	for parent := os.Getppid(); os.Getppid() == parent; time.Sleep(tick / 5) {
		answer, _ := os.ReadFile(file)
		if choice, err := strconv.Atoi(string(answer)); err == nil {
			return choice, choice >= 0 && choice < len(options)
		}
	}
	return 0, false
}
