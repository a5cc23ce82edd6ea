// Package herdrfake stands in for herdr 0.8 in tests, since no package
// registry has the real one.
//
// [Start] serves herdr's socket protocol for panes that the test describes or opens, and
// [Program] puts a herdr on the world's PATH that only records its calls.
// Neither draws a screen nor types: tests look at what was asked for.
package herdrfake

import (
	"bufio"
	"encoding/json"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"testing"

	"panetalk/internal/testkit/rig"
)

// A Pane is one terminal of the server.
type Pane struct {
	ID     string // such as "w1:p2"
	Tab    int    // its tab's number: 1 unless given
	PID    int    // the process that herdr started in it
	Agent  string // the kind of agent that herdr sees there
	Name   string // that agent's name in herdr
	Status string // "unknown" unless given

	terminal string
	oldIDs   []string
	tokens   map[string]any
}

// A Request is one call on the socket.
type Request struct {
	Method string
	Params map[string]any
}

// An Error is an error reply, by its code.
type Error string

func (e Error) Error() string { return string(e) }

// A Handler answers one method with a result or an [Error].
type Handler func(Request) (any, error)

// A Server is one herdr session.
type Server struct {
	Socket string

	world    *rig.World
	mu       sync.Mutex
	panes    []Pane
	labels   map[string]string
	handlers map[string]Handler
	requests []Request
	hung     bool
	focused  string
	opened   atomic.Int32
}

// Start serves a session, "default" or another, where herdr would put its socket.
func Start(t testing.TB, w *rig.World, session string) *Server {
	t.Helper()
	dir := filepath.Join(w.Home, ".config", "herdr")
	if config := w.Getenv("XDG_CONFIG_HOME"); config != "" {
		dir = filepath.Join(config, "herdr")
	}
	if session != "default" {
		dir = filepath.Join(dir, "sessions", session)
	}
	s := &Server{
		Socket: filepath.Join(w.Mkdir(dir), "herdr.sock"), world: w,
		labels: map[string]string{}, handlers: map[string]Handler{},
	}
	s.handlers["pane.report_metadata"], s.handlers["layout.apply"] = s.report, s.openTab
	for _, method := range []string{"pane.read", "pane.focus", "pane.close", "agent.rename"} {
		s.handlers[method] = s.act
	}
	listener, err := net.Listen("unix", s.Socket)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go func() {
		for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
			go s.serve(conn, t.Context().Done())
		}
	}()
	return s
}

// Env gives the variables that herdr sets in a pane.
func (s *Server) Env(pane string) []string {
	return []string{"HERDR_ENV=1", "HERDR_SOCKET_PATH=" + s.Socket, "HERDR_PANE_ID=" + pane}
}

// Agent starts a stand-in as the process of a new pane.
func (s *Server) Agent(pane Pane, standIn rig.StandIn) *rig.Agent {
	standIn.Env = append(s.Env(pane.ID), standIn.Env...)
	agent := s.world.Agent(standIn)
	pane.PID = agent.PID
	s.Add(pane)
	return agent
}

// Add opens a pane, and its tab and workspace if they are new.
func (s *Server) Add(pane Pane) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.add(pane)
}

func (s *Server) add(pane Pane) {
	pane.terminal, pane.tokens = Terminal(pane.ID), map[string]any{}
	pane.Tab = max(pane.Tab, 1)
	if pane.Status == "" {
		pane.Status = "unknown"
	}
	s.panes = append(s.panes, pane)
}

// Remove closes a pane, if it is there.
func (s *Server) Remove(id string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.panes = slices.DeleteFunc(s.panes, func(p Pane) bool { return p.ID == id })
}

// Move gives a pane a new id, as a move to another workspace does.
func (s *Server) Move(from, to string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pane := &s.panes[slices.IndexFunc(s.panes, func(p Pane) bool { return p.ID == from })]
	pane.ID, pane.oldIDs = to, append(pane.oldIDs, from)
}

// Label names a workspace ("w1") or a tab ("w1:t2").
func (s *Server) Label(id, label string) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.labels[id] = label
}

// Handle adds a method, or replaces one. The handler may call the server's methods.
func (s *Server) Handle(method string, handler Handler) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.handlers[method] = handler
}

// Hang makes the server take connections and never answer.
func (s *Server) Hang() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.hung = true
}

// Requests returns what was asked since the last call.
func (s *Server) Requests() []Request {
	s.mu.Lock()
	defer s.mu.Unlock()
	requests := s.requests
	s.requests = nil
	return requests
}

// serve answers one request and closes, as herdr does.
func (s *Server) serve(conn net.Conn, testOver <-chan struct{}) {
	defer conn.Close()
	var request struct {
		ID *string
		Request
	}
	line, _ := bufio.NewReader(conn).ReadBytes('\n')
	if json.Unmarshal(line, &request) != nil || request.ID == nil || request.Params == nil {
		_ = json.NewEncoder(conn).Encode(failure("", Error("invalid_request")))
		return
	}
	s.mu.Lock()
	s.requests = append(s.requests, request.Request)
	handler, hung := s.handlers[request.Method], s.hung
	s.mu.Unlock()
	if hung {
		<-testOver
		return
	}
	if handler == nil {
		handler = s.read
	}
	result, err := handler(request.Request)
	reply := object{"id": request.ID, "result": result}
	if err != nil {
		reply = failure(*request.ID, err)
	}
	_ = json.NewEncoder(conn).Encode(reply)
}

func failure(id string, err error) object {
	return object{"id": id, "error": object{"code": err.Error(), "message": "the stand-in says no"}}
}
