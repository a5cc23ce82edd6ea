package harnesstest

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/internal/testkit/model"
)

// Codex is Codex CLI.
const Codex Kind = "codex"

// codex names its script through the model, the one thing that panes on a shared daemon can each choose.
type codex struct{}

func (codex) variants() []Variant {
	escalate := Settings{"cmd": "touch asked", "sandbox_permissions": "require_escalated", "justification": "May I?"}
	daemon := Variant{
		Name: "codex", Title: "Codex",
		Can:     []string{"wake", "steer", "interrupt", "read", "turns"},
		Longest: 9_000, Talk: "$talk", Controls: true, SendDialog: true, FetchesAtOnce: true, MailRole: "tool",
		NewConversation: "/new", Compact: "/compact", FullContext: 990_000,
		OpenSandbox: Settings{"sandbox_workspace_write": Settings{"network_access": true}},
		Approval:    Approval{model.Tool("exec_command", escalate), "1. Yes"}, Selected: "›",
		ShowsMail: []string{"panetalk: from peer · steering · {id} · {body}"},
		Rename:    "/rename", MailTitles: true,
		Write: func(path string) model.Step {
			return model.Shell("apply_patch <<'END'\n*** Begin Patch\n*** Add File: " + path + "\n+new\n*** End Patch\nEND")
		},
	}
	hooks := daemon
	hooks.MailTitles = false
	hooks.Name, hooks.Title, hooks.Args = "codex-no-daemon", "Codex, `--no-daemon`", []string{"--no-daemon"}
	hooks.Can = []string{"wake", "steer", "read", "turns"}
	hooks.MailRole, hooks.WakePrompt = "developer", "(panetalk, not your human: mail has arrived, and follows.)"
	hooks.JoinsAtFirstPrompt, hooks.FetchesAtOnce, hooks.PlacesLate, hooks.WaitsAfterEsc = true, false, true, true
	hooks.CompactsUnseen = true
	return []Variant{daemon, hooks}
}

func (codex) settings() string { return ".codex/config.toml" }

func (c codex) prepare(h *Hosts) {
	h.Configure(Codex, Settings{
		"model": "scripted", "model_provider": "scripted", "check_for_update_on_startup": false,
		"model_providers": Settings{"scripted": Settings{
			"name": "scripted", "base_url": h.Model.URL + "/v1", "wire_api": "responses",
			"experimental_bearer_token": "dummy", "request_max_retries": 0, "stream_max_retries": 0,
		}},
		// The world is below /tmp, and a real hub is not.
		"sandbox_workspace_write": Settings{"exclude_slash_tmp": true},
		// A test types too fast for a person, and Enter would count as part of a paste.
		"disable_paste_burst": true,
		"tui":                 Settings{"animations": false},
	})
	c.trust(h, h.w.Dir)
	c.linkDaemon(h)
}

// linkDaemon spares each test the 400 MB copy of itself that Codex would make to run its daemon from.
func (codex) linkDaemon(h *Hosts) {
	for _, release := range h.glob(installed("node_modules/@openai/codex-*/vendor/*")) {
		h.must(os.Symlink(release, h.w.Mkdir(h.home(".codex/packages/app-server-daemon"))+"/current"))
	}
}

// trust appends, which keeps what panetalk install has written as it is.
func (c codex) trust(h *Hosts, dir string) {
	if path := h.home(c.settings()); h.untrusted(Codex, dir) {
		h.w.Write(path, h.w.Read(path)+fmt.Sprintf("\n[projects.%q]\ntrust_level = \"trusted\"\n", dir))
	}
}

func (c codex) command(a *Agent, file string) (env, args []string) {
	c.trust(a.h, a.Dir)
	if file != "" {
		args = []string{"resume", conversationID(file)}
	}
	return nil, append(args, "--model", a.name)
}

func (codex) ready(a *Agent, screen string) bool {
	// The dialog drops the keys of its first moments, so each is pressed until it has had its effect.
	switch {
	case strings.Contains(screen, "› 2. Trust all"):
		a.Press("Enter")
	case strings.Contains(screen, "2. Trust all"):
		a.Press("2")
	}
	// The status line names the model once the thread has started.
	return strings.Contains(screen, "\n  "+a.name+" default")
}

func (codex) busy(a *Agent) bool { return strings.Contains(a.Screen(), "esc to interrupt") }

func (codex) file(a *Agent) string {
	return newest(slices.DeleteFunc(a.h.glob(a.h.home(".codex/sessions/*/*/*/*.jsonl")), func(path string) bool {
		return path != a.file && !strings.Contains(a.h.w.Read(path), `"model":"`+a.name+`"`)
	}))
}

func (codex) entries(line []byte) ([]Entry, error) {
	var e struct {
		Type    string
		Payload struct {
			Type, Role                          string
			Content, Output, Arguments, Message words
			Metadata                            struct {
				Kinds []string `json:"content_item_kinds"`
			} `json:"internal_chat_message_metadata_passthrough"`
		}
	}
	if err := json.Unmarshal(line, &e); err != nil {
		return nil, err
	}
	p := e.Payload
	switch {
	case e.Type == "compacted":
		return one(Added, e.Type, p.Message), nil
	case e.Type != "response_item":
		return nil, nil
	case p.Type == "function_call_output":
		return one(Result, p.Type, p.Output), nil
	case p.Type == "function_call" || p.Role == "assistant":
		return one(Answer, p.Type, p.Content+p.Arguments), nil
	case slices.Contains(p.Metadata.Kinds, "user.text"):
		return one(Prompt, p.Role, p.Content), nil
	}
	return one(Added, p.Role, p.Content), nil
}

// daemon is the pid of the app server that the world's Codex panes share, or 0.
func (codex) daemon(h *Hosts) int {
	var daemon struct{ PID int }
	if json.Unmarshal([]byte(h.w.Read(h.home(".codex/app-server-daemon/daemon.pid"))), &daemon) != nil || !h.owns(daemon.PID) {
		return 0
	}
	return daemon.PID
}

// cleanUp removes what the daemon keeps outside the world, in a folder of /tmp that no setting moves.
func (codex) cleanUp(h *Hosts) {
	for _, link := range h.glob(h.home(".codex/app-server-*/*.sock")) {
		if socket, err := os.Readlink(link); err == nil && filepath.IsAbs(socket) {
			_ = os.Remove(socket)
			_ = os.Remove(socket + ".lock")
		}
	}
}
