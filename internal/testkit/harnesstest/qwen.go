package harnesstest

import (
	"encoding/json"
	"net/url"
	"path/filepath"
	"strings"

	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// Qwen is Qwen Code.
const Qwen Kind = "qwen"

// qwen names its script as its model, and keeps each agent's conversations in a folder of their own.
type qwen struct{}

func (qwen) variants() []Variant {
	return []Variant{{
		Name: "qwen", Title: "Qwen Code", UnderRun: true,
		Settings: Settings{"permissions": Settings{"ask": []string{"Bash(touch asked)"}}},
		Can:      []string{"wake", "steer", "read", "turns"},
		Longest:  9_000, Talk: "/talk", Controls: true, Retries: true, AnnouncesMail: true,
		NewConversation: "/clear", Compact: "/compress", FullContext: 230_000, Print: []string{"--yolo", "-p"},
		Approval: Approval{model.Shell("touch asked"), "Yes, allow once"}, Selected: "›",
		Write: writeFile, WritesAbsolute: true, Rename: "/rename",
		ShowsMail: []string{"you have mail from peer", "{body}"},
	}}
}

func writeFile(path string) model.Step {
	return model.Tool("write_file", Settings{"file_path": path, "content": "new\n"})
}

func (qwen) settings() string { return ".qwen/settings.json" }

func (qwen) prepare(h *Hosts) {
	h.Configure(Qwen, Settings{
		"security":  Settings{"auth": Settings{"selectedType": "openai", "apiKey": "dummy", "baseUrl": h.Model.URL + "/v1"}},
		"model":     Settings{"name": "scripted"},
		"general":   Settings{"enableAutoUpdate": false},
		"privacy":   Settings{"usageStatisticsEnabled": false},
		"telemetry": Settings{"enabled": false},
		// Each of these would call the model as a step of the conversation does.
		"ui":          Settings{"enableFollowupSuggestions": false, "hideTips": true},
		"memory":      Settings{"enableManagedAutoMemory": false, "enableManagedAutoDream": false, "enableAutoSkill": false},
		"tools":       Settings{"approvalMode": "auto-edit", "useRipgrep": false},
		"permissions": Settings{"allow": []string{"Bash"}},
	})
}

func (q qwen) command(a *Agent, file string) (env, args []string) {
	args = []string{"--model", a.name}
	if file != "" {
		args = append(args, "--resume", conversationID(file))
	}
	keepsOutput := url.URL{Scheme: "file", Path: filepath.Join(rig.Checkout(), "internal/testkit/harnesstest/qwen-terminal.mjs")}
	return []string{"QWEN_RUNTIME_DIR=" + q.runtime(a), "NODE_OPTIONS=--import=" + keepsOutput.String()}, args
}

func (qwen) runtime(a *Agent) string { return a.h.home(".qwen/" + a.name) }

func (qwen) ready(a *Agent, screen string) bool {
	starting := strings.Contains(screen, "Initializing") || strings.Contains(screen, "Connecting to MCP")
	if starting || !strings.Contains(screen, "Type your message") {
		return false
	}
	awaitTalkCommand(a, ".qwen")
	return true
}

// awaitTalkCommand waits for /talk among the completions, if it is installed in that folder of HOME. Qwen Code and
// Gemini CLI read their extensions' commands only after they show the prompt, and until then call them unknown.
func awaitTalkCommand(a *Agent, folder string) {
	if len(a.h.glob(a.h.home(folder+"/extensions/panetalk/commands/talk.*"))) > 0 {
		a.Type("/talk")
		a.WaitFor("Write to another")
		a.Press("C-u")
		a.WaitDraft("")
	}
}

func (qwen) busy(a *Agent) bool { return strings.Contains(a.Screen(), "esc to cancel") }

func (q qwen) file(a *Agent) string {
	return newest(a.h.glob(q.runtime(a) + "/projects/*/chats/*.jsonl"))
}

// esc also clears the stopped prompt, which Qwen Code puts back as a draft.
func (qwen) esc(a *Agent) {
	call := len(a.Model.Requests()) - 1
	a.Press("Escape")
	a.Wait("the call to end", func() bool { return a.Model.Requests()[call].Outcome != model.Pending })
	a.Press("C-e", "C-u")
	a.WaitDraft("")
}

// beforeEnter waits for the footer. Completions for the start of a command stand in its place for a moment, and would take the Enter.
func (qwen) beforeEnter(a *Agent) {
	if draft := a.Draft(); strings.HasPrefix(draft, "/") && strings.Contains(draft, " ") {
		a.WaitFor("➜ ")
	}
}

func (qwen) draft(lines []string, _, _ int) string { return draftAfterSign(lines) }

// draftAfterSign reads the prompt of Qwen Code and Gemini CLI: the last line that starts with ">" or "*", down to a rule.
// A line that is indented further is no prompt: Qwen Code marks the selected completion with the same sign.
func draftAfterSign(lines []string) string {
	var draft []string
	open := false
	for _, line := range lines {
		indented := strings.HasPrefix(line, "  ")
		line = strings.TrimSpace(strings.ReplaceAll(line, "\u200b", ""))
		if sign, rest, _ := strings.Cut(line, " "); !indented && (sign == ">" || sign == "*") {
			draft, open, line = nil, true, rest
		}
		open = open && !strings.HasPrefix(line, "──") && !strings.HasPrefix(line, "▀▀")
		if open && !strings.Contains(line, "Type your message") {
			draft = append(draft, strings.Fields(line)...)
		}
	}
	return strings.Join(draft, " ")
}

// parts is a message's content in the layout of Google's API.
type parts []struct {
	Text             string
	Thought          bool
	FunctionCall     json.RawMessage
	FunctionResponse *struct {
		Response struct{ Output, Error string }
	}
}

// entries gives each part its source. A hook's text is a part of its own, between tags.
func (p parts) entries(source Source, kind string) (all []Entry) {
	for _, part := range p {
		switch {
		case part.FunctionResponse != nil:
			all = append(all, one(Result, kind, words(part.FunctionResponse.Response.Output+part.FunctionResponse.Response.Error))...)
		case source == Prompt && strings.HasPrefix(part.Text, "<"):
			all = append(all, one(Added, kind, words(part.Text))...)
		default:
			all = append(all, one(source, kind, words(part.Text+string(part.FunctionCall)))...)
		}
	}
	return all
}

func (qwen) entries(line []byte) ([]Entry, error) {
	var e struct {
		Type, Subtype string
		Message       struct{ Parts parts }
		SystemPayload struct{ DisplayText words }
	}
	err := json.Unmarshal(line, &e)
	switch {
	case e.Type == "assistant":
		return e.Message.Parts.entries(Answer, e.Type), err
	case e.Subtype == "mid_turn_user_message":
		return one(Prompt, e.Subtype, e.SystemPayload.DisplayText), err
	case e.Type == "user" && e.Subtype == "":
		return e.Message.Parts.entries(Prompt, e.Type), err
	}
	return e.Message.Parts.entries(Added, e.Type), err
}
