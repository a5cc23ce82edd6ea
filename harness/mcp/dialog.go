package mcp

import (
	"context"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// dialog returns a way to have the host ask its person, or nil if the host has none.
func dialog(ctx context.Context, host *sdk.ServerSession) func(title string, options []string) (int, bool) {
	if hello := host.InitializeParams(); hello == nil || hello.Capabilities == nil || hello.Capabilities.Elicitation == nil {
		return nil
	}
	return func(title string, options []string) (int, bool) {
		// A required field with no default, so that a host which accepts forms unasked chooses nothing.
		answer, err := host.Elicit(ctx, &sdk.ElicitParams{Message: title, RequestedSchema: map[string]any{
			"type": "object", "required": []string{"answer"},
			"properties": map[string]any{"answer": map[string]any{"type": "string", "title": "Your answer", "enum": options}},
		}})
		if err != nil || answer.Action != "accept" {
			return 0, false
		}
		chosen, _ := answer.Content["answer"].(string)
		choice := slices.Index(options, chosen)
		return choice, choice >= 0
	}
}
