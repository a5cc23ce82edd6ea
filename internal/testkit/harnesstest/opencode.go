package harnesstest

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/internal/testkit/model"
)

// OpenCode is the OpenCode coding agent.
const OpenCode Kind = "opencode"

// opencode names its script through the model, and keeps each agent's sessions in an SQLite file of their own.
// A conversation's "file" is that file's path, a slash, and the session's id.
type opencode struct{}

func (opencode) variants() []Variant {
	return []Variant{{
		Name: "opencode", Title: "OpenCode",
		Settings: Settings{"permission": Settings{"bash": Settings{"touch asked": "ask"}}},
		Can:      []string{"wake", "steer", "interrupt", "read", "turns"},
		Longest:  48 << 10, Talk: "/talk", Controls: true, Chooser: true, NoCompletion: true, SendDialog: true, ShowReceipts: true,
		Retries: true, MovesAtFirstTurn: true, ToolsProveRead: true,
		NewConversation: "/new", Compact: "/compact", FullContext: 199_000, Print: []string{"run"},
		Approval:  Approval{Step: model.Shell("touch asked"), Yes: "Allow once"},
		ShowsMail: []string{"← peer · server · tmux lab:", "│ {body}"}, ShowsQueued: "QUEUED",
		Write: func(path string) model.Step {
			return model.Tool("write", Settings{"filePath": path, "content": "new\n"})
		},
	}}
}

func (opencode) settings() string { return ".config/opencode/opencode.json" }

func (o opencode) prepare(h *Hosts) {
	for _, feature := range []string{"AUTOUPDATE", "MODELS_FETCH", "LSP_DOWNLOAD", "DEFAULT_PLUGINS", "CLAUDE_CODE", "EXTERNAL_SKILLS"} {
		h.setenv("OPENCODE_DISABLE_"+feature, "1")
	}
	// With these it takes the package of plugin types for installed, and asks no registry.
	h.w.Mkdir(h.home(".config/opencode/node_modules"))
	h.w.Write(h.home(".config/opencode/package-lock.json"), `{"packages":{"":{"dependencies":{"@opencode-ai/plugin":"*"}}}}`)
	h.w.Write(h.home(".local/state/opencode/kv.json"), `{"animations_enabled":false,"sidebar":"hide","tips_hidden":true}`)
	h.Configure(OpenCode, Settings{
		"$schema": "https://opencode.ai/config.json", // or it adds that itself
		"model":   "scripted/scripted", "enabled_providers": []string{"scripted"}, "autoupdate": false, "share": "disabled", "snapshot": false,
		"provider": Settings{"scripted": Settings{
			"npm": "@ai-sdk/openai-compatible", "options": Settings{"baseURL": h.Model.URL + "/v1", "apiKey": "dummy"},
		}},
	})
	o.addModel(h, "scripted")
}

func (opencode) addModel(h *Hosts, name string) {
	limits := Settings{"name": name, "limit": Settings{"context": 200_000, "output": 8000}}
	h.Configure(OpenCode, Settings{"provider": Settings{"scripted": Settings{"models": Settings{name: limits}}}})
}

func (o opencode) command(a *Agent, file string) (env, args []string) {
	if file == "" {
		o.addModel(a.h, a.name)
	}
	args = []string{"--model", "scripted/" + a.name}
	if file != "" {
		args = append(args, "--session", filepath.Base(file))
	}
	return []string{"OPENCODE_DB=" + o.database(a)}, args
}

func (opencode) database(a *Agent) string { return filepath.Join(a.h.w.Root, a.name, "opencode.db") }

func (opencode) ready(a *Agent, screen string) bool {
	return strings.Contains(screen, "· "+a.name+" scripted")
}

func (opencode) busy(a *Agent) bool {
	screen := a.Screen()
	return strings.Contains(screen, "esc interrupt") || strings.Contains(screen, "esc again") || strings.Contains(screen, "Allow once")
}

// draft reads the prompt's box, from its upper edge to the cursor's line.
func (opencode) draft(lines []string, cursorX, cursorY int) string {
	var words []string
	for row := min(cursorY, len(lines)-1); row >= 0; row-- {
		margin, text, inBox := strings.Cut(lines[row], "┃")
		if !inBox || strings.TrimSpace(text) == "" {
			break
		}
		if row == cursorY && cursorX <= len([]rune(margin+"┃  ")) && strings.Contains(text, "Ask anything") {
			return ""
		}
		words = append(strings.Fields(text), words...)
	}
	return strings.Join(words, " ")
}

// esc takes two presses, of which the first must be seen to have come.
func (o opencode) esc(a *Agent) {
	if o.busy(a) {
		a.Insist("Escape", func() bool { return strings.Contains(a.Screen(), "esc again") })
	}
	a.Press("Escape")
}

// pick uses the dialog's filter, since only a colour shows the selected line. A permission's dialog has none, and begins at "Allow once".
func (opencode) pick(a *Agent, words string) {
	if strings.Contains(a.Screen(), "Search") {
		a.tmux("send-keys", "-t", a.Pane, "-l", words)
		a.Wait("the filter", func() bool { return strings.Count(a.Screen(), words) > 1 && !strings.Contains(a.Screen(), "Search") })
	}
}

// dumpSession prints the id of the session that was written last, and then its parts, one a line.
const dumpSession = `const db = new (require("node:sqlite").DatabaseSync)(process.argv[1], {readOnly: true, timeout: 10000});
const id = db.prepare("select id from session where parent_id is null order by time_updated desc").get()?.id ?? "";
const rows = db.prepare("select m.data as message, p.data as part from part p join message m on m.id = p.message_id " +
	"where m.session_id = ? order by m.time_created, m.id, p.id").all(id);
console.log([id, ...rows.map((row) => '{"message":' + row.message + ',"part":' + row.part + "}")].join("\n"));`

// load reads the database with Node, whenever it has changed.
func (o opencode) load(a *Agent) (id, parts string) {
	stamp := "none"
	for _, file := range []string{o.database(a), o.database(a) + "-wal"} {
		if info, err := os.Stat(file); err == nil {
			stamp += fmt.Sprint(info.Size(), info.ModTime())
		}
	}
	if stamp != a.stamp {
		// That fails until the tables are made.
		if out, err := exec.Command(installed("bin/node"), "-e", dumpSession, o.database(a)).Output(); err == nil {
			a.stamp, a.parsed, a.entries = stamp, string(out), nil
		}
	}
	id, parts, _ = strings.Cut(a.parsed, "\n")
	return id, parts
}

func (o opencode) file(a *Agent) string {
	if id, _ := o.load(a); id != "" {
		return o.database(a) + "/" + id
	}
	return ""
}

func (o opencode) conversation(a *Agent) Conversation {
	if _, parts := o.load(a); a.entries == nil {
		a.entries = parse(OpenCode, parts)
	}
	return slices.Clone(a.entries)
}

func (opencode) entries(line []byte) ([]Entry, error) {
	var e struct {
		Message struct {
			Role    string
			Summary any
		}
		Part struct {
			Type               string
			Text               words
			Synthetic, Ignored bool
			State              struct {
				Input         json.RawMessage
				Output, Error words
			}
		}
	}
	if err := json.Unmarshal(line, &e); err != nil {
		return nil, err
	}
	switch part := e.Part; {
	case part.Type == "tool":
		return append(one(Answer, "tool", words(part.State.Input)), one(Result, "tool", part.State.Output+part.State.Error)...), nil
	case part.Type != "text":
		return nil, nil
	case part.Ignored:
		return one(Aside, "ignored", part.Text), nil
	case part.Synthetic, e.Message.Summary == true:
		return one(Added, "synthetic", part.Text), nil
	case e.Message.Role == "assistant":
		return one(Answer, "assistant", part.Text), nil
	}
	return one(Prompt, "user", e.Part.Text), nil
}
