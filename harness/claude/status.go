package claude

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strconv"

	"panetalk/hub"
	"panetalk/internal/install/setup"
)

// A mirror infers the events that Claude Code does not report: the answer to a dialog and, for command
// hooks, Esc. It is given Claude Code's session status at each tick.
type mirror struct {
	byMod  bool
	state  string // the hub's, at the last tick
	name   string // of the session, as last reported
	status string
	ticks  int  // for which the status has been unchanged
	began  bool // the status has shown the turn that the hub knows of
	asked  bool // likewise the dialog
}

// correct returns what the hub's state should be. The status lags behind the hooks, so it counts only once it has been
// stable for a while. The wait is much longer for "idle" in a turn that the status never showed, as when a hook blocked
// the prompt. The same goes for "busy" before it has shown a dialog: that correction would lose the dialog's question.
func (m *mirror) correct(state, status string) string {
	const settled, neverBegan = 2, 20
	if status != m.status || state == hub.Idle || (state == hub.Waiting && m.state != hub.Waiting) {
		m.status, m.ticks = status, 0
	}
	m.state = state
	m.ticks++
	m.began = state != hub.Idle && (m.began || status == hub.Busy || status == hub.Waiting)
	m.asked = status == hub.Waiting || (m.asked && state == hub.Waiting)
	switch {
	case state == hub.Idle, status == "", m.ticks < settled: // background work keeps the status busy after the turn ends
		return state
	case status == hub.Idle && (m.byMod || (!m.began && m.ticks < neverBegan)):
		return state
	case status == hub.Busy && state == hub.Waiting && !m.asked && m.ticks < neverBegan:
		return state
	}
	m.began = status != hub.Idle
	return status
}

// A registration is what `claude agents` would show of a session.
type registration struct{ SessionID, Status, Name, NameSource string }

// registered reads the session's registration from its file. It is empty if that cannot be read.
func registered() (session registration) {
	data, err := os.ReadFile(filepath.Join(configDir(setup.Env{Home: os.Getenv("HOME")}), "sessions", strconv.Itoa(os.Getppid())+".json"))
	if err != nil || json.Unmarshal(data, &session) != nil {
		return registration{}
	}
	return session
}

// state returns the hub's state for the status, or "".
func (r registration) state() string {
	switch r.Status {
	case hub.Idle, "shell": // a command is running in the background
		return hub.Idle
	case hub.Busy, hub.Waiting:
		return r.Status
	}
	return ""
}
