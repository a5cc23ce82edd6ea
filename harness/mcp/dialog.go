package mcp

import (
	"cmp"
	"context"
	"regexp"
	"slices"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
)

// inputRequiredSince is the version of MCP from which a server sends no requests. It puts its
// question in a call's result instead, and the client repeats the call with the answer.
const inputRequiredSince = "2026-07-28"

// addressPattern finds the address that ends a question about an agent.
var addressPattern = regexp.MustCompile(`agent://\S+$`)

// A dialog has the MCP client ask its person, during one tool call.
type dialog struct {
	request *sdk.CallToolRequest
	pending sdk.InputRequestMap // the question that the call's result must carry
}

// available reports whether the client can show a form.
func (d *dialog) available() bool {
	can := d.request.ClientCapabilities()
	return can != nil && can.Elicitation != nil && (can.Elicitation.Form != nil || can.Elicitation.URL == nil)
}

// choose returns the person's choice, or false if the client returned none. While the
// question is pending it returns the first option, which must do nothing.
func (d *dialog) choose(ctx context.Context, title string, options []string) (int, bool) {
	// A required field with no default, so that a client which accepts forms automatically chooses nothing.
	form := &sdk.ElicitParams{Mode: "form", Message: title, RequestedSchema: map[string]any{
		"type": "object", "required": []string{"answer"},
		"properties": map[string]any{"answer": map[string]any{"type": "string", "title": "Your answer", "enum": options}},
	}}
	// An answer applies only to the agent that it was given for. The rest of a title, such as a state, may change meanwhile.
	id, params := cmp.Or(addressPattern.FindString(title), title), d.request.Params
	answer, _ := params.InputResponses[id].(*sdk.ElicitResult)
	switch {
	case d.request.ProtocolVersion() < inputRequiredSince:
		answer, _ = d.request.Session.Elicit(ctx, form) // an error counts as unanswered
	case answer == nil && (params.RequestState == "" || len(params.InputResponses) > 0):
		d.pending = sdk.InputRequestMap{id: form}
		return 0, true
	}
	if answer == nil || answer.Action != "accept" {
		return 0, false
	}
	chosen, _ := answer.Content["answer"].(string)
	choice := slices.Index(options, chosen)
	return choice, choice >= 0
}
