package mcp_test

import (
	"context"
	"errors"
	"io"
	"strings"
	"testing"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"panetalk/harness/mcp"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/hub/policy"
	"panetalk/internal/testkit/rig"
)

// attended connects to a server in this process, as a client whose person gives these answers in turn.
// "decline" is a client that shows no form, and "error" one that fails to.
func attended(t *testing.T, version string, answers ...string) client {
	t.Helper()
	serverIn, clientOut := io.Pipe()
	clientIn, serverOut := io.Pipe()
	options := mcp.Options{Name: "editor", Warn: func(string) {}}
	options.InteractiveConversation = func(c *hub.Caller) *plugin.Conversation { return plugin.Of(c.Hub(), c.Identity()) }
	go func() { _ = serverOut.CloseWithError(mcp.Serve(t.Context(), serverIn, serverOut, options)) }()
	host := sdk.NewClient(&sdk.Implementation{Name: "test"}, &sdk.ClientOptions{
		ElicitationHandler: func(context.Context, *sdk.ElicitRequest) (*sdk.ElicitResult, error) {
			if len(answers) == 0 || answers[0] == "error" {
				return nil, errors.New("no form could be shown")
			}
			answer := answers[0]
			if answers = answers[1:]; answer == "decline" {
				return &sdk.ElicitResult{Action: answer}, nil
			}
			return &sdk.ElicitResult{Action: "accept", Content: map[string]any{"answer": answer}}, nil
		},
	})
	transport := &sdk.IOTransport{Reader: clientIn, Writer: clientOut}
	session, err := host.Connect(t.Context(), transport, &sdk.ClientSessionOptions{ProtocolVersion: version})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	if got := session.InitializeResult().ProtocolVersion; got != version {
		t.Fatalf("the two speak %s", got)
	}
	return client{session, t}
}

func TestAFirstContactIsPutToThePersonInBothVersionsOfMCP(t *testing.T) {
	for version, unanswered := range map[string]string{"2025-11-25": "error", "2026-07-28": "decline"} {
		t.Run(version, func(t *testing.T) {
			w := rig.New(t)
			workers := []*rig.Agent{w.Join("lane-1", "--role", "worker"), w.Join("lane-2", "--role", "worker")}
			stranger := w.Join("stranger")
			w.Write(w.Hub+"/rules.toml", `first_contact = "ask"`)
			w.Enter()
			c := attended(t, version, "Yes, for now", "Yes, and remember", "Not now", unanswered)
			c.call("talk_send", `{"to":"worker","all":true,"text":"once each"}`, false, "lane-2")
			for _, worker := range workers {
				if mail := worker.Run("panetalk", "inbox").OK().Stdout; strings.Count(mail, "> once each") != 1 {
					t.Errorf("a worker got:\n%s", mail)
				}
			}
			h, err := hub.Open(hub.Options{})
			if err != nil {
				t.Fatal(err)
			}
			for _, open := range []int{0, 1} { // only a question that got no answer waits for the person
				c.call("talk_send", `{"to":"stranger","text":"hello"}`, true, "approval-required")
				if approvals := policy.Approvals(h.Store()); len(approvals) != open {
					t.Errorf("want %d open questions: %+v", open, approvals)
				}
			}
			if mail := stranger.Run("panetalk", "inbox").OK().Stdout; strings.Contains(mail, "hello") {
				t.Errorf("the stranger got:\n%s", mail)
			}
		})
	}
}
