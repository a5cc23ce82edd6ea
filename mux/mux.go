// Package mux is the interface between panetalk and terminal multiplexers.
//
// A [Driver] finds a multiplexer's servers and lists their panes. For other features it may also implement [Opener],
// [ScreenReader], [Focuser] and so on. Each driver has a folder below this one, and package muxes lists them. Start with
// [List.Locate], which says where a process runs, or [List.AllPanes], which lists every pane.
//
// The package never guesses. A variable only suggests which server to ask; a
// pane counts when its process is an ancestor. What cannot be known is left
// empty, and a server that hangs costs a bounded wait.
package mux

import (
	"context"

	"panetalk/place"
)

// A Driver speaks to one kind of multiplexer. A server is named by the path of
// its socket. Drivers hold no state, and can be compared.
type Driver interface {
	Spec() Spec
	// SocketFromEnv returns the socket that a pane's environment names, or "".
	SocketFromEnv(env []string) string
	// Sockets lists where this user's servers would listen. It asks none of them.
	Sockets(env []string) []string
	// Recognize says what a process is to this multiplexer. It is called for
	// many processes, so it looks at the name before anything else.
	Recognize(place.Process) Role
	// Panes lists a server's panes, each once. Call it through [Server.Panes].
	Panes(ctx context.Context, socket string) ([]Pane, error)
}

// A Spec holds the facts about a multiplexer.
type Spec struct {
	Name string // of its program, and the value of a place's Mux
	// PaneVar is the variable that holds a pane's id in that pane.
	PaneVar string
	// ServerVars are the variables that lead to its servers.
	ServerVars []string
	// FolderVar is the one of them that moves the folder of its sockets, if any does.
	FolderVar string
	// BinaryVars are the variables from which tools take its program's path instead of searching PATH.
	BinaryVars []string
	// ForcedBinaryVars are the BinaryVars to set even if the person has not: if one is unset, its tool looks in fixed folders.
	ForcedBinaryVars []string
	// Handover is set if a new server can take over running panes, whose processes then have no server as an ancestor.
	Handover bool
	// VersionFlag makes the program print its version as its last word.
	VersionFlag string
	// Oldest and Newest are the range of versions that is tested.
	Oldest, Newest string
}

// A Role says whether a process is a multiplexer's server or client. The zero Role is neither.
type Role struct {
	Server bool // it holds panes
	Client bool // it may show a server's panes, and pass keys on to them
	// Sockets has that server's socket, or else the candidates, likeliest first.
	Sockets []string
}

// A Pane is one terminal in a multiplexer. Its Place has no folder or project:
// those belong to a process.
//
// A driver knows a pane by its pid, its terminal or its variable. It sets PID; or
// TTY, from which [Server.Panes] works out the PID; or it asks [Server.PaneProcesses].
type Pane struct {
	place.Place
	PID int    // the process that was started in it; 0 if that has ended or cannot be seen
	TTY string // the path of its terminal

	Title   string
	Agent   string   // the kind of agent that the multiplexer sees there, if it looks
	Waiting bool     // the multiplexer sees that agent at a dialog
	Clients []Client // those that show it, or can switch to it within its session
}

// A Client is a process through which a person sees a server's panes.
type Client struct {
	PID     int
	Focused bool // keys typed at it go to this pane, or may
}

// An Opener opens and closes windows, for spawn.
type Opener interface {
	// Open starts a program in a new window, without moving the focus. The pid is 0 if it has ended already.
	Open(ctx context.Context, socket string, w Window) (pane string, pid int, err error)
	// Close closes a pane, and ends what runs in it.
	Close(ctx context.Context, socket, pane string) error
}

// A Window is one to be opened.
type Window struct {
	Name    string
	Argv    []string // run with no shell
	Session string   // the whole name of the session to open it in
	Beside  string   // or else a pane of that session; with neither, the multiplexer picks
	Agent   string   // the kind of agent, if it will run on a terminal of its own where the multiplexer cannot see it
}

// A SessionStarter starts a session with nobody attached, and its server too if that is not running.
type SessionStarter interface {
	// StartSession returns the command by which a person attaches to the new session.
	StartSession(ctx context.Context, socket, session string) (attach string, err error)
}

// A ScreenReader reads what a pane shows.
type ScreenReader interface {
	// Screen returns the pane's text without styles. It may begin with lines that have scrolled off.
	Screen(ctx context.Context, socket, pane string) (string, error)
}

// A Keeper can keep a pane open after its program ends, so that its output can be read.
type Keeper interface {
	// Keep turns that on or off. Turning it off closes a pane that only stayed for it.
	Keep(ctx context.Context, socket, pane string, on bool) error
}

// A Focuser brings a pane to the front.
type Focuser interface {
	// Focus returns what is left for the person to do, or "" if they now see the pane.
	Focus(ctx context.Context, socket, pane string) (hint string, err error)
}

// A Notifier shows the person one line of text.
type Notifier interface {
	// Notify shows the text as it is, never as markup.
	Notify(ctx context.Context, socket, text string) error
}

// A Namer has names of its own for agents, which its panes report as their Alias.
type Namer interface {
	// NameAgent names the agent in a pane. It may wait until the multiplexer has noticed that agent.
	NameAgent(ctx context.Context, socket, pane, name string) error
}

// A Finder finds the pane of a process faster than by listing all panes.
type Finder interface {
	// Find returns the pane that the process's variables name. The caller checks that it is the right one.
	Find(ctx context.Context, socket string, p place.Process) (Pane, error)
}

// A Defaulter has a default server, which is preferred when several run.
type Defaulter interface {
	IsDefault(socket string) bool
}
