package claude

// This file answers the mod, which is Claude Code's word for a plugin's script that runs inside it.

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/harness/talk"
	"panetalk/hub/plugin"
)

const (
	// modLimit keeps one delivery to a part of the model's context; the mod itself would pass more.
	modLimit = 100_000
	// modVersion is the version of the mod's calls. A mod of another version keeps /talk and its tools, and the command hooks deliver.
	modVersion = 2
)

// modFields are the parts of an event that only the mod sends. Its script, hub.ts, declares the same types.
type modFields struct {
	Version int             `json:"version"`
	Do      string          `json:"do"`
	Report  engine.Event    `json:"event"`
	ByHand  bool            `json:"typed"`
	Text    string          `json:"text"`
	Request json.RawMessage `json:"input"`
}

// A modAction is an action as the mod gets it.
type modAction struct {
	engine.Action
	Mail  []modMessage `json:"mail"`
	Nudge string       `json:"nudge"`
	Sent  string       `json:"sent"` // for the person: what the model has sent
}

type modMessage struct {
	ID    string `json:"id"`
	Text  string `json:"text"`  // for the model
	Shown string `json:"shown"` // for the person
}

// fromMod answers the mod.
func (s *session) fromMod() any {
	if s.Version == modVersion {
		s.recordMod()
	}
	if s.reopen(s.Version == modVersion) != nil {
		return nil
	}
	switch s.Do {
	case "report":
		return map[string]any{"action": s.reportFromMod()}
	case "ping":
		s.AnswerPing(plugin.FromHarness)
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

func (s *session) reportFromMod() modAction {
	due, _ := s.engine(modLimit).Handle(s.Report) // the next event tries again
	action := modAction{Action: due, Mail: []modMessage{}, Nudge: wakePrompt}
	for _, message := range due.Mail {
		action.Mail = append(action.Mail, modMessage{message.ID, message.Text(modLimit), summaryLine(message)})
	}
	if s.Report.Kind == engine.ToolsFinished || s.Report.Kind == engine.TurnEnded {
		action.Sent = talk.Outgoing(s.Conversation)
	}
	return action
}

func (s *session) withDialogs() talk.Session {
	session := talk.Session{Caller: s.Caller, Conversation: s.Conversation, Limit: modLimit}
	if isInteractive() {
		session.Choose = s.choose
	}
	return session
}

// choose has the mod show a dialog. A mod cannot write to a running child, so
// it puts the number of the choice in a file; -1 if the dialog was dismissed.
func (s *session) choose(title string, options []string) (int, bool) {
	file := s.hub.Store().PluginFile(fmt.Sprintf("claude-answer-%d-%d", os.Getpid(), time.Now().UnixNano()))
	defer os.Remove(file)
	defer s.become(s.state())
	s.report(engine.Event{Kind: engine.Dialog, Asks: title})
	hook.Print(s.out, map[string]any{"question": map[string]any{"title": title, "options": options, "file": file}})
	for parent := os.Getppid(); os.Getppid() == parent; time.Sleep(tick / 5) {
		answer, _ := os.ReadFile(file)
		if choice, err := strconv.Atoi(string(answer)); err == nil {
			return choice, choice >= 0 && choice < len(options)
		}
	}
	return 0, false
}
