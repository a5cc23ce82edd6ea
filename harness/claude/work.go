package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"slices"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
)

// A toolCall is one of the calls that PostToolBatch lists.
type toolCall struct {
	Tool  string `json:"tool_name"`
	Input struct {
		File     any `json:"file_path"` // any, since another tool's argument of that name may not be a string
		Notebook any `json:"notebook_path"`
	} `json:"tool_input"`
	Response json.RawMessage `json:"tool_response"`
}

// editedFiles returns the files that a batch of tools has changed. The event has no success flag, so it goes by the tools' output.
func (e event) editedFiles() (files []string) {
	for _, call := range e.ToolCalls {
		says := func(words string) bool { return bytes.Contains(call.Response, []byte(words)) }
		file, _ := call.Input.File.(string)
		notebook, _ := call.Input.Notebook.(string)
		if slices.Contains([]string{"Write", "Edit", "MultiEdit", "NotebookEdit"}, call.Tool) && !says("<tool_use_error>") &&
			slices.ContainsFunc([]string{"successfully", "has been updated", " cell "}, says) {
			files = append(files, cmp.Or(file, notebook))
		}
	}
	return files
}

// names returns the event that reports a session's name or title. It ignores a name that Claude Code derived from the folder.
func (r registration) names() engine.Event {
	switch r.NameSource {
	case "", "user":
		return engine.Event{Kind: engine.Update, Name: r.Name}
	case "auto":
		return engine.Event{Kind: engine.Update, Title: r.Name}
	}
	return engine.Event{Kind: engine.Update}
}

// titled adds the title for the resume list to a prompt hook's answer, unless the conversation has one.
func (s *session) titled(answer hook.Answer, action engine.Action) hook.Answer {
	if answer.Output != nil && s.Name == "UserPromptSubmit" && s.Title == "" {
		answer.Output.Title = action.Title
	}
	return answer
}
