package harnesstest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// Copilot is GitHub Copilot CLI.
const Copilot Kind = "copilot"

// copilot names its script through the model. Its agents share one folder of sessions, and each locks its own.
type copilot struct{}

func (copilot) variants() []Variant {
	return []Variant{{
		Name: "copilot", Title: "Copilot CLI",
		Can:     []string{"wake", "steer", "interrupt", "read", "turns"},
		Longest: 16_000, Talk: "/talk", Controls: true, Chooser: true, NoCompletion: true, SendDialog: true, ShowReceipts: true,
		FetchesAtOnce: true, ShowsMailAtOnce: true, CompactsOutOfTurn: true, ToolsProveRead: true, Retries: true,
		NewConversation: "/new", Compact: "/compact", Print: []string{"-p"},
		Approval: Approval{Step: model.Shell("touch asked; ls /etc/passwd"), Yes: "1. Yes"}, Selected: "❯",
		ShowsMail: []string{"← peer · server · tmux lab:", "│ {body}"}, ShowsQueued: "[pending",
		Rename: "/rename", QueueKey: "C-q",
	}}
}

func (copilot) settings() string { return ".copilot/settings.json" }

func (copilot) prepare(h *Hosts) {
	// The program itself, as its own installer gives it. That spares each start a Node.
	h.w.Link("copilot", newest(h.glob(installed("node_modules/@github/copilot-*/copilot"))))
	h.setenv("COPILOT_PROVIDER_BASE_URL", h.Model.URL+"/v1")
	h.setenv("COPILOT_PROVIDER_API_KEY", "dummy")
	h.setenv("COPILOT_PROVIDER_MAX_PROMPT_TOKENS", "200000")
	h.setenv("COPILOT_PROVIDER_MAX_OUTPUT_TOKENS", "8000")
	h.setenv("COPILOT_MODEL", "scripted")
	h.setenv("COPILOT_OFFLINE", "true")
	h.setenv("COPILOT_AUTO_UPDATE", "false")
	h.setenv("COPILOT_ALLOW_ALL", "1") // tools, but a path outside the folder still asks
	// Its first start unpacks the program, which takes ten seconds. All tests share that copy.
	h.setenv("COPILOT_PKG_CACHE_HOME", filepath.Join(rig.Cache(), "copilot"))
	h.merge(".copilot/config.json", Settings{"trustedFolders": []string{h.w.Root}})
	h.Configure(Copilot, Settings{"banner": "never"})
}

func (copilot) command(a *Agent, file string) (env, args []string) {
	if file != "" {
		args = []string{"--resume", filepath.Base(filepath.Dir(file))}
	}
	return []string{"COPILOT_MODEL=" + a.name}, args
}

func (copilot) ready(a *Agent, screen string) bool {
	return strings.Contains(screen, " "+a.name) && !strings.Contains(screen, "Loading:")
}

func (copilot) busy(a *Agent) bool {
	lines := strings.Split(strings.TrimSpace(a.Screen()), "\n")
	footer := strings.TrimSpace(lines[len(lines)-1])
	return strings.IndexAny(footer, "●◉◎○╰") == 0
}

// esc presses Escape twice at once, until the model's call is cut off. Copilot ignores that in a turn's first moments.
func (copilot) esc(a *Agent) {
	last, draft := len(a.Model.Requests())-1, a.Draft()
	var pressed time.Time
	a.Wait("Escape to be taken", func() bool {
		if last < 0 || a.Model.Requests()[last].Outcome != model.Pending {
			return true
		}
		if time.Since(pressed) > 4*time.Second {
			a.Press("Escape")
			time.Sleep(200 * time.Millisecond) // two that come together are read as one with Alt
			a.Press("Escape")
			pressed = time.Now()
		}
		return false
	})
	// A prompt that the model has not answered comes back into the editor.
	for until := time.Now().Add(3 * time.Second); draft == "" && time.Now().Before(until); time.Sleep(100 * time.Millisecond) {
		if a.Draft() != "" {
			a.Press("C-e", "C-u")
			a.WaitDraft("")
			break
		}
	}
}

// file is that of the newest session that the agent's process has locked.
func (copilot) file(a *Agent) string {
	var locks []string
	for _, process := range place.ProcessTree(a.PID) {
		locks = append(locks, a.h.glob(a.h.home(".copilot/session-state/*/inuse."+strconv.Itoa(process.PID)+".lock"))...)
	}
	if len(locks) == 0 {
		return a.file
	}
	file := filepath.Join(filepath.Dir(newest(locks)), "events.jsonl")
	if _, err := os.Stat(file); err != nil {
		return ""
	}
	return file
}

func (copilot) entries(line []byte) ([]Entry, error) {
	var e struct {
		Type string
		Data json.RawMessage
	}
	var data struct {
		Source                                               string
		Content, TransformedContent, Message, SummaryContent words
		ToolRequests, Result                                 words
		Error                                                struct{ Message words }
	}
	err := json.Unmarshal(line, &e)
	if e.Type == "session.compaction_complete" { // its error is a string
		err = json.Unmarshal(e.Data, &struct{ SummaryContent *words }{&data.SummaryContent})
	} else if err == nil && !strings.HasPrefix(e.Type, "model.") {
		err = json.Unmarshal(e.Data, &data)
	}
	switch e.Type {
	case "user.message":
		if data.Source != "" {
			return one(Added, data.Source, cmp.Or(data.TransformedContent, data.Content)), err
		}
		return one(Prompt, e.Type, data.Content), err
	case "assistant.message":
		return one(Answer, e.Type, data.Content+data.ToolRequests), err
	case "tool.execution_complete":
		return one(Result, e.Type, data.Result+data.Error.Message), err
	case "session.compaction_complete":
		return one(Added, e.Type, data.SummaryContent), err
	case "session.info":
		return one(Aside, e.Type, data.Message), err
	}
	return nil, nil
}
