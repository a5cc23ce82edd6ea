package model_test

import (
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"panetalk/internal/testkit/model"
)

// The same conversation in each API. Package harness tests the answers, on the real clients.
var bodies = map[string]string{
	"/v1/chat/completions": `{"model": "mine", "tools": [{"function": {"name": "mcp__hub__send"}}], "messages": [
		{"role": "system", "content": "rules"},
		{"role": "user", "content": [{"type": "text", "text": "mail"}]},
		{"role": "assistant", "content": null, "tool_calls": [{"function": {"name": "mcp__hub__send", "arguments": "\"mail\""}}]},
		{"role": "tool", "content": "sent"}]}`,
	"/v1/messages": `{"model": "mine", "stream": true, "system": "rules", "tools": [{"name": "mcp__hub__send"}], "messages": [
		{"role": "user", "content": "mail"},
		{"role": "assistant", "content": [{"type": "tool_use", "name": "mcp__hub__send", "input": "mail"}]},
		{"role": "user", "content": [{"type": "tool_result", "content": [{"type": "text", "text": "sent"}]}]}]}`,
	"/v1/responses": `{"model": "mine", "instructions": "rules", "tools": [{"name": "mcp__hub", "tools": [{"name": "send"}]}], "input": [
		{"type": "message", "role": "user", "content": [{"type": "input_text", "text": "mail"}]},
		{"type": "function_call", "namespace": "mcp__hub", "name": "send", "arguments": "\"mail\""},
		{"type": "function_call_output", "output": "sent"}]}`,
}

// post returns the status and the body, or the status 0 if the connection broke.
func post(url, body string) (int, string) {
	response, err := http.Post(url, "application/json", strings.NewReader(body))
	if err != nil {
		return 0, err.Error()
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return 0, string(text)
	}
	return response.StatusCode, string(text)
}

func TestEveryAPIGivesOneShape(t *testing.T) {
	want := []model.Message{
		{Role: "system", Text: "rules"},
		{Role: "user", Text: "mail"},
		{Role: "assistant", Call: "mcp__hub__send", Text: `"mail"`},
		{Role: "tool", Text: "sent"},
	}
	for path, body := range bodies {
		server := model.Start(t)
		script := server.Script("mine")
		post(server.URL+path, body)
		r := script.Requests()[0]
		if diff := cmp.Diff([]any{want, []string{"mcp__hub__send"}, []string{"sent"}, 1, body},
			[]any{r.Messages, r.Tools, r.Results(), r.Count("mail"), string(r.Raw)}); diff != "" {
			t.Errorf("%s: %s", path, diff)
		}
	}
}

func TestStepsPlayInOrder(t *testing.T) {
	for path, body := range bodies {
		server := model.Start(t)
		script := server.Script("mine")
		script.Queue(model.Tool("send", map[string]any{"to": "billing"}), model.Fail(503), model.Cut("half"), model.Say("big").Using(125000))
		script.Answer(func(r model.Request) model.Step { return model.Say("saw " + r.Results()[0]) })
		for _, want := range []struct {
			status  int
			text    string
			outcome model.Outcome
		}{
			{200, "billing", model.Completed},
			{503, "scripted failure 503", model.Failed},
			{0, "half", model.Failed},
			{200, `_tokens":125000`, model.Completed},
			{200, "saw sent", model.Completed},
		} {
			status, text := post(server.URL+path, body)
			got := script.Drain()
			if status != want.status || !strings.Contains(text, want.text) || len(got) != 1 || got[0].Outcome != want.outcome {
				t.Errorf("%s: want %v, got %d %s, recorded as %v", path, want, status, text, got)
			}
		}
	}
}

func TestSideRequestsTakeNoStep(t *testing.T) {
	server := model.Start(t)
	script := server.Script("")
	script.Queue(model.Say("kept"))
	const title = `{"text": {"format": {}}}`
	post(server.URL+"/v1/responses", title)
	script.AnswerSide(func(model.Request) (model.Step, bool) { return model.Fail(401), true })
	if status, _ := post(server.URL+"/v1/responses", title); status != http.StatusUnauthorized {
		t.Errorf("AnswerSide was not used: status %d", status)
	}
	_, text := post(server.URL+"/v1/responses", bodies["/v1/responses"])
	if !strings.Contains(text, "kept") || len(script.SideRequests()) != 2 || len(script.Requests()) != 1 {
		t.Errorf("got %s after side requests %v", text, script.SideRequests())
	}
}
