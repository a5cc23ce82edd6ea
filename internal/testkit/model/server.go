// Package model is a scripted language model on loopback, for tests with real harnesses.
//
// Call [Start], point a harness at [Server.URL], and give its [Script] some
// steps. The server speaks OpenAI's chat completions (Pi), Anthropic's messages
// (Claude Code), OpenAI's responses (Codex) and Google's API (Gemini CLI),
// and records each call as one [Request], so that a test can judge by what the model was really sent.
package model

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
)

// ScriptHeader names a request's script. Without it, the request's model name does.
const ScriptHeader = "X-Script"

// An api translates between one provider's wire format and ours.
type api interface {
	parse(body []byte) (Request, error)
	// shell is the call that runs a command in the harness that speaks this API.
	shell(command string) call
	write(out *stream, r reply)
}

// A Server answers for any number of agents, each from its own script.
type Server struct {
	// URL is the address to give a harness, without "/v1".
	URL string

	t       testing.TB
	mu      sync.Mutex
	scripts map[string]*Script
}

// Start serves until the test ends.
func Start(t testing.TB) *Server {
	s := &Server{t: t, scripts: map[string]*Script{}}
	mux := http.NewServeMux()
	mux.Handle("POST /v1/chat/completions", s.handler(chat{}))
	mux.Handle("POST /v1/messages", s.handler(anthropic{}))
	mux.Handle("POST /v1/responses", s.handler(responses{}))
	mux.Handle("POST /v1beta/models/{call}", s.handler(gemini{}))
	server := httptest.NewServer(mux)
	t.Cleanup(func() {
		_ = server.Listener.Close()
		server.CloseClientConnections() // ends the calls that are still held
		server.Close()
	})
	s.URL = server.URL
	return s
}

// Script returns the script of that name, making it if need be.
// The script named "" gets the requests that name no other.
func (s *Server) Script(name string) *Script {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.scripts[name] == nil {
		s.scripts[name] = &Script{stalled: map[string]Step{}}
	}
	return s.scripts[name]
}

// route returns the first of the named scripts that exists.
func (s *Server) route(names ...string) *Script {
	s.mu.Lock()
	for _, name := range names {
		if script := s.scripts[name]; script != nil && name != "" {
			s.mu.Unlock()
			return script
		}
	}
	s.mu.Unlock()
	return s.Script("")
}

func (s *Server) handler(a api) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return // the harness was killed while it sent
		}
		request, err := a.parse(body)
		if err != nil {
			s.t.Errorf("model: cannot read a request to %s: %v", r.URL.Path, err)
			refuse(w, http.StatusBadRequest)
			return
		}
		request.Raw = body
		request.streamed = request.streamed || r.URL.Query().Get("alt") == "sse"
		request.unescape()
		script := s.route(r.Header.Get(ScriptHeader), request.model)
		step := script.stall(a, request, script.take(&request))
		outcome := s.play(w, r, a, request, step)
		script.finish(&request, outcome)
		if step.cut {
			panic(http.ErrAbortHandler) // net/http's way to drop a connection
		}
	}
}

func (s *Server) play(w http.ResponseWriter, r *http.Request, a api, request Request, step Step) Outcome {
	if step.gate != nil && !step.gate.pass(r.Context()) {
		return Abandoned
	}
	if step.status != 0 {
		refuse(w, step.status)
		return Failed
	}
	answer, err := step.reply(a, request)
	if err != nil {
		s.t.Errorf("model: %v", err)
		refuse(w, http.StatusBadRequest)
		return Failed
	}
	out := &stream{w: w}
	a.write(out, answer)
	switch {
	case step.cut:
		return Failed
	case out.err != nil:
		return Abandoned
	}
	return Completed
}

// refuse writes an error in a shape that all three providers' clients read.
func refuse(w http.ResponseWriter, status int) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	// The harnesses decide from the type whether to retry.
	kind := map[int]string{400: "invalid_request_error", 401: "authentication_error", 429: "rate_limit_error"}[status]
	detail := object{"code": status, "type": cmp.Or(kind, "api_error"), "message": fmt.Sprintf("scripted failure %d", status)}
	_ = json.NewEncoder(w).Encode(object{"type": "error", "error": detail})
}

type object = map[string]any

// A stream writes server-sent events, and keeps the first error.
type stream struct {
	w   http.ResponseWriter
	err error
}

// event writes an event whose data repeats its name under "type".
func (s *stream) event(name string, data object) {
	data["type"] = name
	s.send("text/event-stream", "event: "+name+"\ndata: "+encode(data)+"\n\n")
}

func (s *stream) data(text string) {
	s.send("text/event-stream", "data: "+text+"\n\n")
}

func (s *stream) send(contentType, text string) {
	if s.err != nil {
		return
	}
	s.w.Header().Set("Content-Type", contentType)
	if _, s.err = io.WriteString(s.w, text); s.err == nil {
		s.err = http.NewResponseController(s.w).Flush()
	}
}

func encode(value any) string {
	text, err := json.Marshal(value)
	if err != nil {
		panic(fmt.Sprintf("model: %v is not JSON: %v", value, err))
	}
	return string(text)
}
