package harnesstest

import (
	"encoding/json"
	"strings"
	"time"

	"panetalk/internal/testkit/model"
)

// Pi is the Pi coding agent.
const Pi Kind = "pi"

// pi names its script through the provider, and keeps each agent's conversations in a folder of their own.
type pi struct{}

func (pi) variants() []Variant {
	return []Variant{{
		Name: "pi", Title: "Pi",
		Settings: Settings{"compaction": Settings{"keepRecentTokens": 20}, "retry": Settings{"baseDelayMs": 10}},
		Can:      []string{"wake", "steer", "interrupt", "read", "turns"},
		Longest:  50 << 10, Talk: "/talk", Controls: true, Chooser: true, SendDialog: true, ShowReceipts: true,
		Retries: true, ToolsProveRead: true,
		NewConversation: "/new", Compact: "/compact", FullContext: 125_000, Print: []string{"-p"},
		Selected: "→", ShowsMail: []string{"← peer · server · tmux lab:", "│ {body}"},
		Rename: "/name", MailTitles: true,
		Write: func(path string) model.Step { return model.Tool("write", Settings{"path": path, "content": "new\n"}) },
	}}
}

func (pi) settings() string { return ".pi/agent/settings.json" }

func (p pi) prepare(h *Hosts) {
	h.setenv("PI_OFFLINE", "1")
	p.addModel(h, "scripted")
	h.Configure(Pi, Settings{"defaultProvider": "scripted", "defaultModel": "scripted"})
}

func (pi) addModel(h *Hosts, name string) {
	h.merge(".pi/agent/models.json", Settings{"providers": Settings{name: Settings{
		"baseUrl": h.Model.URL + "/v1", "api": "openai-completions", "apiKey": "dummy", "models": []Settings{{"id": name}},
	}}})
}

func (p pi) command(a *Agent, file string) (env, args []string) {
	p.addModel(a.h, a.name)
	args = []string{"--model", a.name + "/" + a.name, "--session-dir", p.sessions(a)}
	if file != "" {
		args = append(args, "--session", file)
	}
	return nil, args
}

func (pi) sessions(a *Agent) string { return a.h.home(".pi/agent/sessions/" + a.name) }

// ready waits for the warning about tmux's keys, the last thing that a start prints.
// A wake for waiting mail can push that off the screen, and shows as well that the start is over.
// Pi gives no warning if tmux takes two seconds to answer it, so a footer that has stood longer will do.
func (pi) ready(a *Agent, screen string) bool {
	if a.drawn.IsZero() && strings.Contains(screen, "("+a.name+")") {
		a.drawn = time.Now()
	}
	return strings.Contains(screen, "tmux extended-keys is off") || len(a.Model.Requests()) > a.called ||
		(!a.drawn.IsZero() && time.Since(a.drawn) > 15*time.Second)
}

func (pi) busy(a *Agent) bool {
	// Every state that is not rest (working, retrying, compacting) has a braille spinner.
	return strings.ContainsAny(a.Screen(), "⠋⠙⠹⠸⠼⠴⠦⠧⠇⠏")
}

func (p pi) file(a *Agent) string { return newest(a.h.glob(p.sessions(a) + "/*.jsonl")) }

func (pi) entries(line []byte) ([]Entry, error) {
	var e struct {
		Type, CustomType string
		Content, Summary words
		Data             json.RawMessage
		Message          struct {
			Role    string
			Content words
		}
	}
	if err := json.Unmarshal(line, &e); err != nil {
		return nil, err
	}
	switch e.Type {
	case "custom_message":
		return one(Added, e.CustomType, e.Content), nil
	case "custom":
		return one(Aside, e.CustomType, words(e.Data)), nil
	case "compaction":
		return one(Added, e.Type, e.Summary), nil
	}
	if source := (map[string]Source{"user": Prompt, "assistant": Answer, "toolResult": Result})[e.Message.Role]; source != "" {
		return one(source, e.Message.Role, e.Message.Content), nil
	}
	return nil, nil
}
