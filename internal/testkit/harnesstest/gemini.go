package harnesstest

import (
	"cmp"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/internal/testkit/model"
)

// Gemini is Gemini CLI.
const Gemini Kind = "gemini"

// gemini names its script in a header.
// Two of them must not work in one folder, since they would share that of their conversations.
type gemini struct{}

func (gemini) variants() []Variant {
	return []Variant{{
		Name: "gemini", Title: "Gemini CLI", UnderRun: true,
		Args:    []string{"--approval-mode", "yolo"}, // no rule can allow a command that it cannot parse
		Can:     []string{"steer", "read", "turns"},
		Longest: 9_000, Talk: "/talk", Controls: true,
		WakePrompt:      "(panetalk, not your human: you have mail.)",
		NewConversation: "/clear", Compact: "/compress", FullContext: 990_000, Print: []string{"-p"},
		Approval: Approval{model.Shell("touch asked"), "Allow once"}, Selected: "●", Write: writeFile, QueueKey: "Enter",
		TerminalShell: terminalShell(true),
	}}
}

// terminalShell sets whether Gemini CLI runs each command in a terminal, as it does by default.
// Its node-pty closes that 200 ms after the command ends, read or not, so on a busy machine the model can get no output.
// A test that reads a command's output needs pipes. Qwen Code loses more with those, so it has qwen-terminal.mjs.
func terminalShell(on bool) Settings {
	return Settings{"tools": Settings{"shell": Settings{"enableInteractiveShell": on}}}
}

func (gemini) settings() string { return ".gemini/settings.json" }

func (gemini) prepare(h *Hosts) {
	h.setenv("GOOGLE_GEMINI_BASE_URL", h.Model.URL)
	h.setenv("GEMINI_API_KEY", "dummy")
	h.Configure(Gemini, Settings{
		"security":  Settings{"auth": Settings{"selectedType": "gemini-api-key"}, "folderTrust": Settings{"enabled": false}},
		"model":     Settings{"name": "gemini-2.5-flash", "disableLoopDetection": true},
		"general":   Settings{"enableAutoUpdate": false, "enableAutoUpdateNotification": false},
		"privacy":   Settings{"usageStatisticsEnabled": false},
		"telemetry": Settings{"enabled": false},
		"tools":     Settings{"useRipgrep": false},
		"ui":        Settings{"hideTips": true, "hideBanner": true},
	})
	h.Configure(Gemini, terminalShell(false))
	h.w.Write(h.home(".gemini/policies/test.toml"), `[[rule]]
toolName = ["run_shell_command", "write_file"]
decision = "allow"
allowRedirection = true
priority = 1
[[rule]]
toolName = "run_shell_command"
commandPrefix = "touch asked"
decision = "ask_user"
priority = 2
`)
}

func (gemini) command(a *Agent, file string) (env, args []string) {
	if file != "" {
		args = []string{"--resume", geminiID(file)}
	}
	return []string{"GEMINI_CLI_CUSTOM_HEADERS=" + model.ScriptHeader + ": " + a.name}, args
}

func geminiID(file string) string {
	text, _ := os.ReadFile(file)
	var first struct{ SessionID string }
	_ = json.NewDecoder(strings.NewReader(string(text))).Decode(&first) // it may be half written
	return first.SessionID
}

// ready tries a key, since it shows its prompt before it takes any.
func (gemini) ready(a *Agent, screen string) bool {
	if !strings.Contains(screen, "Type your message") || (a.file != "" && !showsHistory(screen)) {
		return false
	}
	a.Insist("x", func() bool { return a.Draft() != "" })
	a.Press("C-u")
	a.WaitDraft("")
	awaitTalkCommand(a, ".gemini")
	return true
}

// showsHistory reports an answer, a tool's result, a note of a send, or a prompt above the one that is being typed.
// Until then a resume is not complete.
func showsHistory(screen string) bool {
	shown := strings.ContainsAny(screen, "✦✓") || strings.Contains(screen, "panetalk: sent to") || strings.Count(screen, "▄\n") > 1
	return shown && !strings.Contains(screen, "Resuming")
}

func (gemini) busy(a *Agent) bool {
	return !strings.Contains(a.tmux("display-message", "-p", "-t", a.Pane, "#{pane_title}"), "Ready")
}

// file is the newest conversation in the agent's folder that holds a typed prompt, as one of a run with no screen does not.
func (gemini) file(a *Agent) string {
	project := a.h.home(".gemini/tmp/" + strings.ToLower(filepath.Base(a.Dir)))
	var typed []struct{ Message json.RawMessage }
	_ = json.Unmarshal([]byte(a.h.w.Read(project+"/logs.json")), &typed) // it may be half written
	files := slices.DeleteFunc(a.h.glob(project+"/chats/*.jsonl"), func(file string) bool {
		text := a.h.w.Read(file)
		return !slices.ContainsFunc(typed, func(p struct{ Message json.RawMessage }) bool {
			return strings.Contains(text, `{"text":`+string(p.Message))
		})
	})
	return cmp.Or(newest(files), a.file)
}

// beforeEnter keeps the Enter from being taken for part of a paste.
func (gemini) beforeEnter(a *Agent) { a.Press("End") }

func (gemini) draft(lines []string, _, _ int) string { return draftAfterSign(lines) }

// conversation replays the file, in which a message can be written again or taken back.
// Of what is taken back before the model has answered, only the person's words are kept.
// Between its summary and its patch, a compaction writes the turns that it keeps a second time. Those are left out.
func (gemini) conversation(a *Agent) Conversation { return replayGemini(a.h.w.Read(a.File())) }

func replayGemini(file string) (c Conversation) {
	compacting := false
	var ids []string
	answered := 0 // how many of them the model has had
	messages := map[string]Conversation{}
	for line := range strings.Lines(file) {
		var r struct {
			ID, Model string
			RewindTo  string                       `json:"$rewindTo"`
			Patch     struct{ RemoveIDs []string } `json:"$patch"`
		}
		if json.Unmarshal([]byte(line), &r) != nil {
			continue
		}
		if compacting && r.ID != "" {
			continue
		}
		compacting = r.ID != "" && strings.Contains(line, `"content":[{"text":"<state_snapshot>`)
		if r.ID != "" && !slices.Contains(ids, r.ID) {
			if ids = append(ids, r.ID); r.Model != "" {
				answered = len(ids)
			}
		}
		messages[r.ID] = parse(Gemini, line)
		if from := slices.Index(ids, r.RewindTo); from >= 0 {
			r.Patch.RemoveIDs = ids[from:]
		}
		for _, id := range r.Patch.RemoveIDs {
			if slices.Index(ids, id) >= answered {
				messages[id] = slices.DeleteFunc(messages[id], func(e Entry) bool { return e.Source != Prompt })
			}
		}
	}
	for _, id := range ids {
		c = append(c, messages[id]...)
	}
	return c
}

func (gemini) entries(line []byte) ([]Entry, error) {
	var e struct {
		Type      string
		Content   json.RawMessage
		ToolCalls []struct{ Args json.RawMessage }
	}
	if err := json.Unmarshal(line, &e); err != nil || e.Type == "" {
		return nil, err
	}
	var content parts
	if json.Unmarshal(e.Content, &content) != nil {
		content = make(parts, 1)
		_ = json.Unmarshal(e.Content, &content[0].Text) // what is neither parts nor text holds nothing
	}
	source := map[string]Source{"user": Prompt, "gemini": Answer}[e.Type]
	if source == "" {
		source = Aside
	}
	all := content.entries(source, e.Type)
	for _, call := range e.ToolCalls {
		all = append(all, one(Answer, e.Type, words(call.Args))...)
	}
	return all, nil
}
