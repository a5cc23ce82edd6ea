package hook

// Question words what a dialog about a tool call asks: the tool, and the argument that says most about the call.
func Question(tool string, input map[string]any) string {
	if questions, _ := input["questions"].([]any); len(questions) > 0 {
		input, _ = questions[0].(map[string]any)
	}
	for _, key := range [...]string{"question", "command", "cmd", "file_path", "notebook_path", "path", "url", "query", "plan", "description"} {
		if text, _ := input[key].(string); text != "" {
			return tool + ": " + text
		}
	}
	return tool
}
