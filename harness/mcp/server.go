// Package mcp serves the talk tools to any MCP client.
package mcp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"io"
	"slices"
	"sync"

	sdk "github.com/modelcontextprotocol/go-sdk/mcp"

	"panetalk/harness"
	"panetalk/harness/plugins"
	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/membership"
	"panetalk/hub/plugin"
	"panetalk/place"
)

// Options say how the server's agent is known, and how much its harness accepts.
type Options struct {
	Name, Role string
	Limit      int  // bytes of one result that the harness passes on to its model; 0 is no limit
	TextOnly   bool // leaves out the structured part, for a harness that would show its model both
	Version    string
	Warn       func(string)
	// InteractiveConversation returns the caller's conversation if the client is known to be the
	// harness itself, whose dialogs a person answers. It may be nil, or return nil.
	InteractiveConversation func(*hub.Caller) *plugin.Conversation
}

type server struct {
	Options
	out     *receipts
	calls   sync.WaitGroup
	joining sync.Mutex
	joined  bool
	agent   place.ID // the process of the agent that it last served, or of the shared daemon that runs it
}

// Serve speaks MCP until in ends. Only protocol goes to out. A broken hub fails
// each call, with the reason, and never the server.
func Serve(ctx context.Context, in io.ReadCloser, out io.Writer, options Options) error {
	s := &server{Options: options, out: &receipts{out: out}}
	defer s.calls.Wait()
	defer s.out.Close()
	if _, err := s.session(""); err != nil {
		options.Warn(err.Error())
	}
	protocol := sdk.NewServer(&sdk.Implementation{Name: "panetalk", Version: options.Version}, &sdk.ServerOptions{Instructions: talk.Guidance})
	for _, tool := range talk.Tools() {
		protocol.AddTool(&sdk.Tool{
			Name: tool.Name, Description: tool.Description, InputSchema: tool.Schema,
			Annotations: &sdk.ToolAnnotations{ReadOnlyHint: tool.ReadOnly, DestructiveHint: &tool.Confirm, OpenWorldHint: &tool.Confirm},
		}, s.handle)
	}
	if err := protocol.Run(ctx, &sdk.IOTransport{Reader: in, Writer: s.out}); !errors.Is(err, io.EOF) {
		return err
	}
	return nil
}

// session finds out who is calling. A harness that panetalk does not know must never be mistaken for
// the person at its terminal, so there the server itself joins. A server left over from a killed agent
// must not become a new agent, free of the old one's rules.
func (s *server) session(thread string) (talk.Session, error) {
	h, err := hub.Open(hub.Options{Warn: s.Warn})
	if err != nil {
		return talk.Session{}, err
	}
	s.joining.Lock()
	defer s.joining.Unlock()
	caller := h.As(identity.InConversation(h.Store(), thread))
	ancestry := caller.Identity().Ancestry
	if daemon := slices.IndexFunc(ancestry, harness.IsSharedDaemon); daemon >= 0 {
		s.joined, s.agent = true, ancestry[daemon].ID
		return talk.Session{Caller: caller, Limit: s.Limit}, nil
	}
	switch _, isAgent := caller.Agent(); {
	case s.agent.Liveness() == place.Dead && (!isAgent || !caller.Identity().Self.Stored()):
		return talk.Session{}, errs.Exited.New("nothing was done: the agent that this server works for has exited. Start it again")
	case !isAgent:
		_, err = membership.RegisterSelf(caller.Identity(), s.Name, s.Role, "")
	case !s.joined && s.Name+s.Role != "":
		_, err = caller.Join(s.Name, s.Role)
	}
	s.joined, s.agent = err == nil, caller.Identity().Self.Process
	return talk.Session{Caller: caller, Limit: s.Limit}, err
}

func (s *server) handle(ctx context.Context, request *sdk.CallToolRequest) (*sdk.CallToolResult, error) {
	thread, _ := request.Params.Meta["threadId"].(string)
	session, err := s.session(thread)
	if err != nil {
		return s.answer(talk.Result{Text: err.Error(), Failed: true}), nil
	}
	if !slices.Contains(talk.Unconfirmed(), request.Params.Name) {
		me, _ := session.Caller.Agent()
		session.RunsUnasked = plugins.RunsUnasked(me.Harness, request.Params.Name)
	}
	form := &dialog{request: request}
	if s.InteractiveConversation != nil {
		session.Conversation = s.InteractiveConversation(session.Caller)
	}
	if session.Conversation != nil && form.available() {
		session.Choose = func(title string, options []string) (int, bool) {
			// No hook reports this dialog. If the state cannot be recorded, the question is still worth asking.
			_ = session.Conversation.ShowDialog(title)
			choice, answered := form.choose(ctx, title, options)
			if form.pending == nil && ctx.Err() == nil {
				_ = session.Conversation.SetState(hub.Busy)
			}
			return choice, answered
		}
	}
	session.Key = request.Params.RequestState // a call that is repeated with an answer must not send twice to a part of a group
	// The SDK writes the answer after this returns, and only then is mail in it placed.
	results := make(chan talk.Result)
	s.calls.Go(func() {
		_ = session.Call(ctx, request.Params.Name, request.Params.Arguments, func(result talk.Result) error {
			mail, _ := result.Data.(talk.Mail)
			if len(mail.Messages) == 0 {
				results <- result
				return nil
			} else if ctx.Err() != nil { // the client has stopped listening for this answer
				results <- talk.Result{Text: "cancelled", Failed: true}
				return ctx.Err()
			}
			written := s.out.expect(mail.Messages[0].ID)
			results <- result
			return written()
		})
	})
	result := <-results
	if form.pending != nil {
		sent, _ := result.Data.(hub.Sent)
		return &sdk.CallToolResult{InputRequests: form.pending, RequestState: cmp.Or(sent.Key, rand.Text())}, nil
	}
	return s.answer(result), nil
}

// answer gives the text in the structured part too, since some harnesses show their model only that.
// Mail is there as text alone, so that no body comes without its header, or beyond the harness's limit.
func (s *server) answer(result talk.Result) *sdk.CallToolResult {
	answer := &sdk.CallToolResult{Content: []sdk.Content{&sdk.TextContent{Text: result.Text}}, IsError: result.Failed}
	if s.TextOnly {
		return answer
	}
	structured := map[string]any{}
	if _, isMail := result.Data.(talk.Mail); !isMail && result.Data != nil {
		data, _ := json.Marshal(result.Data) // each is one of the hub's own objects
		_ = json.Unmarshal(data, &structured)
	}
	structured["text"] = result.Text
	answer.StructuredContent = structured
	return answer
}
