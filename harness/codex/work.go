package codex

import (
	"bytes"
	"encoding/json"
	"maps"
	"slices"
	"strings"

	"panetalk/harness/engine"
	"panetalk/hub/store/disk"
)

// maxLines limits each scan of one of Codex's files, so that a long file costs no more than a short one.
const maxLines = 200

// A toolInput is a tool's arguments. A tool that takes plain text has none, and must not fail the whole event.
type toolInput map[string]any

func (in *toolInput) UnmarshalJSON(data []byte) error {
	_ = json.Unmarshal(data, (*map[string]any)(in))
	return nil
}

// patchedFiles returns the files that a call of the tool apply_patch has changed, as the model wrote them.
func (e event) patchedFiles() (files []string) {
	patch, _ := e.ToolInput["command"].(string)
	if e.Tool != "apply_patch" || !bytes.Contains(e.ToolResponse, []byte("Success. Updated the following files")) {
		return nil
	}
	for line := range strings.Lines(patch) {
		for _, header := range [...]string{"*** Add File: ", "*** Update File: ", "*** Delete File: ", "*** Move to: "} {
			if path, isHeader := strings.CutPrefix(line, header); isHeader {
				files = append(files, strings.TrimSpace(path))
			}
		}
	}
	return files
}

// changedInLastStep returns the files that the transcript shows the last step to have changed.
// A patch that the model gives to the shell command apply_patch fires no hook, and shows only there.
func changedInLastStep(transcript string) (files []string) {
	lines, pastCall := 0, false
	for line := range disk.Backward(transcript) {
		head := line[:min(len(line), 400)]
		has := func(text string) bool { return bytes.Contains(head, []byte(text)) }
		lines++
		if lines > maxLines || has(`"type":"task_started"`) || (pastCall && has(`_call_output"`)) {
			break
		}
		pastCall = pastCall || has(`"type":"function_call"`) || has(`"type":"custom_tool_call"`)
		var entry struct {
			Payload struct {
				Item struct {
					Status  string
					Changes map[string]struct {
						MovePath string `json:"move_path"`
					}
				}
			}
		}
		if !has(`"type":"FileChange"`) || json.Unmarshal(line, &entry) != nil || entry.Payload.Item.Status != "completed" {
			continue
		}
		changes := entry.Payload.Item.Changes
		for _, path := range slices.Sorted(maps.Keys(changes)) {
			files = append(files, path, changes[path].MovePath)
		}
	}
	return files
}

// WithThreadName adds a thread's name to an event. Codex stores the title that it makes from a first prompt as it stores a /rename.
// So a thread's first name counts as the person's only if it is one word that is not capitalized, which no such title is.
// Where it could make no title it stores the start of the prompt, which is neither.
func WithThreadName(e engine.Event, thread, transcript string) engine.Event {
	var names []string // the latest first
	lines := 0
	for line := range disk.Backward(Home("session_index.jsonl")) {
		var entry struct {
			ID   string `json:"id"`
			Name string `json:"thread_name"`
		}
		if bytes.Contains(line, []byte(thread)) && json.Unmarshal(line, &entry) == nil && entry.ID == thread && entry.Name != "" {
			names = append(names, entry.Name)
		}
		if lines++; lines == maxLines {
			break
		}
	}
	names = slices.Compact(names)
	switch {
	case len(names) == 0, len(names) == 1 && beginsFirstPrompt(transcript, names[0]):
	case len(names) > 1, !strings.Contains(names[0], " ") && strings.ContainsAny(names[0][:1], "abcdefghijklmnopqrstuvwxyz0123456789"):
		e.Name = names[0]
	default:
		e.Title = names[0]
	}
	return e
}

func beginsFirstPrompt(transcript, name string) (begins bool) {
	lines := 0
	Transcript(transcript).Search(0, 0, func(line []byte) bool {
		var entry struct {
			Payload struct {
				Item struct{ Content []struct{ Text string } }
			}
		}
		lines++
		if !bytes.Contains(line, []byte(`"type":"UserMessage"`)) || json.Unmarshal(line, &entry) != nil {
			return lines == maxLines
		}
		for _, part := range entry.Payload.Item.Content {
			begins = begins || strings.HasPrefix(strings.Join(strings.Fields(part.Text), " "), strings.TrimSuffix(name, "…"))
		}
		return true
	})
	return begins
}
