// Package zellijguard parses Zellij's command lines for the guard: it works out which keys a command would send, where they may
// land, and which programs it would start.
//
// Keys with no pane id go to whichever pane has the focus at that moment, which cannot be known. They count as going to every pane
// of the session. Package guard decides what is allowed.
package zellijguard

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/guard"
	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux"
	"panetalk/mux/zellij"
	"panetalk/place"
)

const unknownText = string(typing.UnknownText)

// Grammar is the guard's grammar for Zellij.
type Grammar struct{}

// Driver implements [guard.Grammar].
func (Grammar) Driver() mux.Driver { return zellij.Driver{} }

// PrivateServer implements [guard.Grammar].
func (Grammar) PrivateServer() string {
	return "zellij attach --create-background NAME; zellij --session NAME"
}

// Harmless implements [guard.Grammar].
func (Grammar) Harmless(call guard.Call) bool {
	r := read(call.Args)
	return r.keys == "" && !r.opens
}

// Plan implements [guard.Grammar].
func (Grammar) Plan(call guard.Call) typing.Plan {
	r := read(call.Args)
	var plan typing.Plan
	if r.opens {
		plan = starts(call, r)
	}
	if r.keys != "" {
		for _, server := range servers(call, r.session) {
			plan.Inputs = append(plan.Inputs, paneInputs(server, r)...)
		}
	}
	return plan
}

// starts plans the programs of new panes.
func starts(call guard.Call, r request) (plan typing.Plan) {
	start := typing.Start{Mux: zellij.Name, UsesServerPATH: true}
	for _, argv := range append(r.layoutPrograms(call.Dir), r.program) {
		if len(argv) == 0 {
			continue
		}
		commands := call.Shell.Exec(argv)
		plan.InitialPrompts = append(plan.InitialPrompts, shell.InitialPrompts(commands)...)
		for _, command := range commands {
			start.Commands = append(start.Commands, command.Args)
			if call.Shell.IsMuxOrPanetalk(command.Program()) {
				plan.Launches = append(plan.Launches, typing.Launch{Args: command.Args, PassesForPerson: true, Guessed: command.Guessed})
			}
		}
	}
	plan.Starts = []typing.Start{start}
	return plan
}

// servers returns the sessions that a call may go to: the one that it names; or else the one
// that its variable names; or, if that is gone or not known, any.
func servers(call guard.Call, session string) (found []mux.Server) {
	driver, env := zellij.Driver{}, os.Environ()
	sockets := driver.Sockets(env)
	if call.From.Mux == zellij.Name {
		sockets = append(sockets, call.From.Server)
	}
	if _, changed := call.Variable(zellij.FolderVar); changed { // it may lead to the caller's own
		for _, p := range call.Ancestry {
			sockets = append(sockets, driver.Recognize(p).Sockets...)
		}
	}
	slices.Sort(sockets)
	sockets = slices.Compact(sockets)
	name := session
	if _, changed := call.Variable(zellij.SessionVar); name == "" && !changed && call.From.Pane == "" {
		name = place.Getenv(env, zellij.SessionVar)
	}
	for _, socket := range sockets {
		if filepath.Base(socket) == name {
			found = append(found, mux.Server{Driver: driver, Socket: socket})
		}
	}
	if session != "" && !strings.Contains(session, unknownText) || slices.ContainsFunc(found, isRunning) {
		return found
	}
	found = nil
	for _, socket := range sockets {
		found = append(found, mux.Server{Driver: driver, Socket: socket})
	}
	return found
}

func isRunning(server mux.Server) bool {
	_, err := server.Panes(context.Background())
	return !mux.IsGone(err)
}

// paneInputs returns the input for the request's pane on a server or, if it names no pane, for every pane.
func paneInputs(server mux.Server, r request) (all []typing.PaneInput) {
	panes, err := server.Panes(context.Background())
	if mux.IsGone(err) {
		return nil
	}
	if len(panes) == 0 {
		return []typing.PaneInput{{Keys: r.keys, Pane: typing.Pane{Place: server.Place()}, UnresolvedReason: "the panes of its Zellij session cannot be seen"}}
	}
	for _, pane := range panes {
		input := typing.PaneInput{Keys: r.keys, Pane: typing.Pane{Place: pane.Place, PID: pane.PID}}
		if process, err := place.Find(pane.PID); err == nil {
			input.Pane.RootPIDs = []int{process.Parent}
		}
		switch {
		case r.pane == "":
			input.IndirectReason = "Zellij types into whichever pane has the focus, unless it is given a --pane-id, as it can be from 0.44"
		case r.pane != pane.Pane && !strings.HasPrefix(pane.Pane, mux.UnnamedPanePrefix):
			continue
		}
		all = append(all, input)
	}
	return all
}
