package herdrfake

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"syscall"

	"github.com/charmbracelet/x/ansi"
	"github.com/creack/pty"

	"panetalk/harness"
	"panetalk/place"
)

var agentName = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,31}$`)

// unknownKinds are the harnesses that panetalk knows and herdr does not.
var unknownKinds = []string{"aider", "crush", "goose"}

// openTab runs a command on a terminal of its own, as a new tab that closes when the command ends.
func (s *Server) openTab(request Request) (any, error) {
	var argv []string
	root, _ := request.Params["root"].(object)
	words, _ := root["command"].([]any)
	for _, word := range words {
		argv = append(argv, fmt.Sprint(word))
	}
	workspace, _ := request.Params["workspace_id"].(string)
	number := int(s.opened.Add(1)) + 1
	pane := Pane{ID: fmt.Sprintf("%s:p%d", cmp.Or(workspace, "w1"), number), Tab: number}
	cmd := exec.Command("/usr/bin/env", argv...)
	cmd.Env = append(s.world.Environ(), s.Env(pane.ID)...)
	env, _ := root["env"].(object)
	for name, value := range env {
		cmd.Env = append(cmd.Env, fmt.Sprint(name, "=", value))
	}
	screen, err := os.Create(s.screenFile(pane.ID))
	if err != nil {
		return nil, err
	}
	s.mu.Lock() // the command may ask for its pane at once
	defer s.mu.Unlock()
	terminal, err := pty.StartWithSize(cmd, &pty.Winsize{Rows: 40, Cols: 120})
	if err != nil {
		return nil, err
	}
	pane.PID = cmd.Process.Pid
	s.add(pane)
	s.labels[pane.tab()] = fmt.Sprint(request.Params["tab_label"])
	go func() { _, _ = io.Copy(screen, terminal); _ = screen.Close() }() // ends in an error when the terminal is closed
	go func() { _ = cmd.Wait(); s.Remove(pane.ID); _ = terminal.Close() }()
	return object{"layout": object{"root": object{"pane_id": pane.ID}}}, nil
}

func (s *Server) screenFile(pane string) string { return s.Socket + "-" + pane }

// act answers the methods that concern one pane, and do more than describe it.
func (s *Server) act(request Request) (any, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	pane, err := s.pane(cmp.Or(request.Params["pane_id"], request.Params["target"]))
	if err != nil {
		return nil, err
	}
	switch request.Method {
	case "pane.read":
		return object{"read": object{"text": ansi.Strip(s.world.Read(s.screenFile(pane.ID)))}}, nil
	case "pane.focus":
		s.focused = pane.ID
	case "pane.close":
		_ = syscall.Kill(-pane.PID, syscall.SIGKILL) // it may have ended; under nohup it would ignore a hang-up
	case "agent.rename":
		agents, name := harness.Agents(place.ProcessTree(pane.PID)), fmt.Sprint(request.Params["name"])
		if len(agents) == 0 || slices.Contains(unknownKinds, harness.Of(agents[0])) {
			return nil, Error("agent_not_found")
		} else if !agentName.MatchString(name) {
			return nil, Error("invalid_agent_name")
		}
		named := &s.panes[slices.IndexFunc(s.panes, func(p Pane) bool { return p.ID == pane.ID })]
		named.Agent, named.Name = harness.Of(agents[0]), name
	}
	return object{"type": "ok"}, nil
}

// Focused returns the pane that is in front: the first, until another is asked for.
func (s *Server) Focused() string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.front()
}

func (s *Server) front() string { return cmp.Or(s.focused, s.panes[0].ID) }
