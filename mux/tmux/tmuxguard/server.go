package tmuxguard

import (
	"errors"
	"math/rand/v2"
	"os"
	"slices"
	"strconv"
	"strings"

	"panetalk/guard/typing"
	"panetalk/mux/tmux"
	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
	"panetalk/place"
)

// A server answers queries about the state before the call. It is reached with the call's own flags and
// environment, so tmux itself picks the socket.
type server struct {
	// send runs a chain of commands, and returns what they printed.
	send    func(input string, commands ...[]string) (string, error)
	answers map[string]answer
	found   map[string]finding // by target
	silent  bool
	// separator separates the fields of a row. It is random, since a name could contain any fixed string.
	separator string
}

type answer struct {
	text string
	err  error
}

// A finding is where a target leads: nowhere if the row is nil.
type finding struct {
	row *layout.Row
	err error
}

func newServer(send func(string, ...[]string) (string, error)) *server {
	return &server{send: send, answers: map[string]answer{}, found: map[string]finding{}, separator: "|" + nonce() + "|"}
}

func nonce() string { return strconv.FormatUint(rand.Uint64(), 36) }

// ask runs read-only commands, and caches the answer for this call of the guard.
func (s *server) ask(commands ...[]string) (string, error) {
	key := syntax.Quote(commands...)
	got, asked := s.answers[key]
	if !asked && s.silent {
		return "", errSilent
	}
	if !asked {
		got.text, got.err = s.send("", commands...)
		s.answers[key], s.silent = got, errors.Is(got.err, errSilent)
	}
	return got.text, got.err
}

// value asks for one value. It is empty if there is no such thing, and unknownText if the query fails.
func (s *server) value(command ...string) string {
	text, err := s.ask(command)
	if err != nil && !absent(err) {
		return unknownText
	}
	return strings.TrimSuffix(text, "\n")
}

// absent reports whether err is tmux saying that a server, or something on it, does not exist.
func absent(err error) bool {
	return slices.ContainsFunc([]string{
		"can't find ", "no server running", "error connecting to ", "no current ", "no marked target",
		"no mouse target", "no such ", "no buffer", "unknown variable", "invalid option", "unknown option",
	}, func(start string) bool { return strings.HasPrefix(err.Error(), start) })
}

// rejects reports whether tmux would run none of a chain because it does not parse. With -n, source-file only parses.
func (s *server) rejects(commands [][]string) bool {
	if s.silent {
		return false
	}
	text, err := s.send(syntax.Quote(commands...)+"\n", []string{"source-file", "-n", "-"})
	if err != nil {
		text += err.Error()
	}
	return strings.HasPrefix(text, "-:1: ") && !strings.Contains(text, "syntax error") || strings.Contains(text, "usage: tmux [")
}

const rowFields = "#{pane_id} #{?pane_dead,0,#{pane_pid}} #{pid} #{socket_path} #{session_name} #{window_index} #{window_name} " +
	"#{session_id} #{window_id} #{session_group} #{window_active} #{window_last_flag} #{pane_active} #{pane_last} " +
	"#{pane_marked} #{pane_synchronized} #{renumber-windows} #{base-index} #{pane-base-index} #{pane_top} " +
	"#{pane_in_mode}#{pane_input_off}#{?pane_active,0,#{window_zoomed_flag}} #{pane_input_off} #{pane_mode}"

func (s *server) rowFormat() string {
	return s.separator + strings.ReplaceAll(rowFields, " ", s.separator) + s.separator
}

func (s *server) rows(text string) []layout.Row {
	var rows []layout.Row
	number := func(text string) int { n, _ := strconv.Atoi(text); return n }
	machine, size := place.Machine(), strings.Count(rowFields, " ")+2
	for f := strings.Split(text, s.separator)[1:]; len(f) >= size; f = f[size:] {
		rows = append(rows, layout.Row{
			Pane: typing.Pane{
				Place: place.Place{
					Machine: machine, Mux: tmux.Name, Pane: f[0], Server: f[3], Session: f[4], Window: f[5], WindowName: f[6],
				},
				PID:      number(f[1]),
				RootPIDs: []int{number(f[2])},
			},
			SessionID: f[7], WindowID: f[8], Group: f[9], CurrentWindow: f[10] == "1", LastWindow: f[11] == "1",
			Active: f[12] == "1", Last: f[13] == "1", Marked: f[14] == "1", Synchronized: f[15] == "1",
			Renumbers: f[16] == "1", BaseIndex: number(f[17]), PaneBaseIndex: number(f[18]), Top: number(f[19]),
			SkipsSyncedKeys: f[20] != "000", InputOff: f[21] == "1", Scrolling: f[22] == "copy-mode" || f[22] == "view-mode",
		})
	}
	return rows
}

// resolve has tmux find several targets in one go. display-message alone would
// fall back on another pane; capture-pane fails just as send-keys would.
func (s *server) resolve(targets ...string) {
	const mostAtOnce = 16 // tmux limits the length of a command line
	targets = targets[:min(len(targets), mostAtOnce)]
	var commands [][]string
	for _, target := range targets {
		commands = append(commands,
			[]string{"capture-pane", "-p", "-S0", "-E0", "-t", target},
			[]string{"display-message", "-p", "-t", target, s.rowFormat()})
	}
	text, err := s.ask(commands...)
	rows := s.rows(text)
	for i := range rows[:min(len(rows), len(targets))] {
		s.found[targets[i]] = finding{row: &rows[i]}
	}
	if len(rows) < len(targets) {
		if err == nil {
			err = errors.New("its answer could not be read")
		} else if absent(err) {
			err = nil
		}
		s.found[targets[len(rows)]] = finding{err: err}
	}
}

func (s *server) find(target string) (*layout.Row, error) {
	if _, known := s.found[target]; !known {
		s.resolve(target)
	}
	return s.found[target].row, s.found[target].err
}

// panes lists the panes that keys for a target reach in the current layout. Unless the command is alone, another may first end the
// zoom or mode that shields a pane. If copies is false the text is pasted or piped, which no mode stops.
func (s *server) panes(target string, copies, alone bool) ([]typing.Pane, error) {
	row, err := s.find(target)
	if row == nil {
		return nil, err
	}
	if alone && copies && (row.InputOff || row.Scrolling) {
		return nil, nil
	}
	if !copies || !row.Synchronized {
		return []typing.Pane{row.Pane}, nil
	}
	text, err := s.ask([]string{"list-panes", "-t", row.Pane.Pane, "-F", s.rowFormat()})
	var panes []typing.Pane
	for _, sibling := range s.rows(text) {
		if sibling.Synchronized && (!alone || !sibling.SkipsSyncedKeys || sibling.Pane.Pane == row.Pane.Pane) {
			panes = append(panes, sibling.Pane)
		}
	}
	return panes, err
}

// snapshot copies the server, which has no sessions if it is not running.
func (s *server) snapshot() (*layout.Layout, error) {
	text, err := s.ask([]string{"display-message", "-p", "#{session_id}"}, []string{"list-panes", "-a", "-F", s.rowFormat()})
	if err != nil && !absent(err) {
		return nil, err
	}
	home, _, _ := strings.Cut(text, "\n")
	return layout.New(s, s.rows(text), home, os.Getenv("TMUX_PANE")), nil
}

// itself returns a [typing.Pane] that names only the server.
func (s *server) itself() typing.Pane {
	pane := typing.Pane{Place: place.Place{Machine: place.Machine(), Mux: tmux.Name}}
	switch row, err := s.find(""); {
	case row != nil:
		pane.Server, pane.RootPIDs = row.Server, row.RootPIDs
	case err == nil:
		pane.Server, pane.RootPIDs = notRunning, []int{0}
	}
	return pane
}

// notRunning stands for the socket of a server that the call itself would start.
const notRunning = "(not running)"

// inView drops a pane's pids unless they mean the same here as they do to the server. In a sandbox they do not, and only tmux's
// name for the pane's program is left.
func (s *server) inView(pane typing.Pane) typing.Pane {
	if len(pane.RootPIDs) == 0 { // a pane of a server that the call itself would start
		if pane.Server == "" && pane.Pane != "" {
			pane.Mux, pane.Server, pane.RootPIDs = tmux.Name, notRunning, []int{0}
		}
		return pane
	}
	if pane.RootPIDs[0] == 0 {
		return pane
	}
	if process, err := place.Find(pane.PID); err == nil && process.Parent == pane.RootPIDs[0] {
		return pane
	}
	if process, err := place.Find(pane.RootPIDs[0]); err == nil && strings.Contains(process.Name, "tmux") {
		pane.PID = 0
		return pane
	}
	if pane.PID != 0 {
		command := s.value("display-message", "-p", "-t", pane.Pane, "#{pane_current_command}")
		pane.Starts = append(slices.Clip(pane.Starts), []string{command})
		switch strings.TrimRight(command, "0123456789.") {
		case "node", "bun", "deno", "python", unknownText: // most harnesses show as their interpreter
			pane.Agent = "possible"
		}
	}
	pane.PID, pane.RootPIDs = 0, nil
	return pane
}

// PaneID implements [layout.Server].
func (s *server) PaneID(target string) string {
	if row, _ := s.find(target); row != nil {
		return row.Pane.Pane
	}
	return ""
}

// Synchronized implements [layout.Server].
func (s *server) Synchronized(scope, id string) string {
	return s.value("show-options", "-qv", scope, "-t", id, "synchronize-panes")
}
