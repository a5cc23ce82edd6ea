package harnesstest

import (
	"cmp"
	"encoding/json"
	"path/filepath"
	"strconv"
	"strings"

	"panetalk/internal/testkit/model"
	"panetalk/place"
)

// Claude is Claude Code.
const Claude Kind = "claude"

// claude names its script in a header, since a model name that it does not know would change its behaviour.
type claude struct{}

func (claude) variants() []Variant {
	hooks := Variant{
		Name: "claude-no-mods", Title: "Claude Code, mods off",
		// The policy by which an organization keeps people's own mods from loading.
		Args: []string{
			"--managed-settings", `{"pluginConfigs":{"cc-plugin-sec-default@builtin":{"options":{"allowManagedModsOnly":true}}}}`,
		},
		Settings: Settings{"permissions": Settings{"ask": []string{"Bash(touch asked)"}}},
		Can:      []string{"wake", "steer", "read", "turns"},
		Longest:  9_500, Talk: "/talk", Retries: true,
		NewConversation: "/clear", Compact: "/compact", FullContext: 990_000, Print: []string{"-p"},
		Approval: Approval{model.Shell("touch asked"), "1. Yes"}, Selected: "❯", ShowsQueued: "queued messages",
		Rename: "/rename", MailTitles: true,
		Write: func(path string) model.Step {
			return model.Tool("Write", Settings{"file_path": path, "content": "new\n"})
		},
	}
	mod := hooks
	mod.Name, mod.Title, mod.Args = "claude", "Claude Code", nil
	mod.Can, mod.Longest = []string{"wake", "steer", "interrupt", "read", "turns"}, 100_000
	mod.Controls, mod.Chooser, mod.SendDialog, mod.AdvisoryStartsTurn, mod.ModelSeesCommands = true, true, true, true, true
	mod.QueuedCountsAtOnce, mod.WaitsAfterEsc, mod.ShowsEscWait = true, true, "waits for your next prompt"
	return []Variant{mod, hooks}
}

func (claude) settings() string { return ".claude/settings.json" }

func (c claude) prepare(h *Hosts) {
	h.setenv("ANTHROPIC_BASE_URL", h.Model.URL)
	h.setenv("ANTHROPIC_AUTH_TOKEN", "dummy")
	h.setenv("CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC", "1")
	h.merge(".claude.json", Settings{"hasCompletedOnboarding": true})
	c.trust(h, h.w.Dir)
}

func (claude) trust(h *Hosts, dir string) {
	if h.untrusted(Claude, dir) {
		h.merge(".claude.json", Settings{"projects": Settings{dir: Settings{"hasTrustDialogAccepted": true}}})
	}
}

func (c claude) command(a *Agent, file string) (env, args []string) {
	c.trust(a.h, a.Dir)
	if file != "" {
		args = []string{"--resume", conversationID(file)}
	}
	return []string{"ANTHROPIC_CUSTOM_HEADERS=" + model.ScriptHeader + ": " + a.name}, args
}

type claudeSession struct{ SessionID, Tmux, Status string }

// session is what the live Claude Code in the agent's pane says about itself.
func (claude) session(a *Agent) claudeSession {
	for _, file := range a.h.glob(a.h.home(".claude/sessions/*.json")) {
		var s claudeSession
		pid, _ := strconv.Atoi(strings.TrimSuffix(filepath.Base(file), ".json"))
		if json.Unmarshal([]byte(a.h.w.Read(file)), &s) != nil || (pid != a.PID && !strings.HasSuffix(s.Tmux, "."+a.Pane)) {
			continue
		}
		if process, err := place.Find(pid); err == nil && process.Liveness() == place.Alive { // a kill leaves the file
			return s
		}
	}
	return claudeSession{}
}

func (c claude) ready(a *Agent, screen string) bool {
	return strings.Contains(screen, "─\n❯") && c.session(a).Status != ""
}

// busy also reads the screen, since the status is written a little late.
func (c claude) busy(a *Agent) bool {
	status := c.session(a).Status
	return status == "busy" || status == "waiting" || strings.Contains(a.Screen(), "esc to interrupt")
}

func (c claude) file(a *Agent) string {
	id := c.session(a).SessionID
	if id == "" {
		return a.file
	}
	return newest(a.h.glob(a.h.home(".claude/projects/*/" + id + ".jsonl")))
}

func (claude) entries(line []byte) ([]Entry, error) {
	type origin struct{ Kind string }
	var e struct {
		Type, Subtype     string
		Origin            origin
		Content, Rendered words
		ToolUseResult     any
		Message           struct{ Content words }
		Attachment        struct {
			Type            string
			Origin          origin
			Prompt, Content words
		}
	}
	if err := json.Unmarshal(line, &e); err != nil {
		return nil, err
	}
	switch {
	case e.Type == "assistant":
		return one(Answer, e.Type, e.Message.Content), nil
	case e.Type == "user" && e.ToolUseResult != nil:
		return one(Result, "tool_result", e.Message.Content), nil
	case e.Type == "user" && e.Origin.Kind == "human":
		return one(Prompt, e.Type, e.Message.Content), nil
	case e.Type == "user":
		return one(Added, cmp.Or(e.Origin.Kind, e.Type), e.Message.Content), nil
	case e.Attachment.Origin.Kind == "human": // typed during a turn
		return one(Prompt, e.Attachment.Type, e.Attachment.Prompt), nil
	case e.Type == "attachment" && e.Rendered != "":
		return one(Added, e.Attachment.Type, e.Rendered), nil
	case e.Type == "system" && e.Content != "":
		return one(Aside, e.Subtype, e.Content), nil
	}
	return nil, nil
}
