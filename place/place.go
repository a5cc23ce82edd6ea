// Package place says where a process is, and who started it.
//
// Start with [Ancestry], which reads the process tree. A [Place] holds machine,
// panes and project; package mux fills in the panes, and [Project] the rest.
// What cannot be known is left empty.
package place

import (
	"os"
	"strings"

	"panetalk/internal/textutil"
)

// A Place is where a process runs. Parts that are unknown are empty.
// Mux, Session, Window, WindowName, Pane and Server describe its innermost pane.
type Place struct {
	Machine    string `json:"machine"`
	Mux        string `json:"mux"`
	Session    string `json:"session"` // or workspace
	Window     string `json:"window"`  // the number of the window or tab
	WindowName string `json:"window_name"`
	Pane       string `json:"pane"`
	Cwd        string `json:"cwd"`
	Project    string `json:"project"`
	Branch     string `json:"branch"`
	Server     string `json:"server"` // the multiplexer's socket; pane ids repeat between servers

	// Alias is the multiplexer's own name for the agent in the pane.
	Alias string `json:"alias,omitempty"`
	// Linked lists the same pane's position in each other session that shows it.
	Linked Positions `json:"linked,omitzero"`
	// Outer has the panes in which the pane's multiplexer is shown, innermost first.
	Outer Positions `json:"outer,omitzero"`
}

// String gives the place as people read it, with the home folder as "~":
//
//	server · MUX lab:1 'billing-review'
//	desk · MUX review (w2:p1) · ~/src/shop
//	desk · ~/src/shop
//
// Control characters in a name are shown as escapes, so the result is one line.
func (p Place) String() string {
	switch {
	case p.Mux == "":
		return textutil.Escape(join(" · ", p.Machine, tilde(p.Cwd)))
	case !p.ByPaneID():
		return textutil.Escape(join(" · ", p.Machine, join(" ", p.Mux, p.window())))
	case p.WindowName == "":
		p.Window = ""
	}
	return textutil.Escape(join(" · ", p.Machine, join(" ", p.Mux, p.window(), enclose("(", p.Pane, ")")), tilde(p.Cwd)))
}

// ByPaneID reports whether the pane's id is a complete address, such as "w2:p1". People then use that id,
// rather than the number of an unnamed window.
func (p Place) ByPaneID() bool { return strings.Contains(p.Pane, ":") }

func (p Place) window() string {
	return join(" ", join(":", p.Session, p.Window), enclose("'", p.WindowName, "'"))
}

// Machine names this machine: PANETALK_MACHINE, else the short host name.
func Machine() string {
	if name := strings.TrimSpace(os.Getenv("PANETALK_MACHINE")); name != "" {
		return name
	}
	host, _ := os.Hostname()
	if short, _, _ := strings.Cut(host, "."); short != "" {
		return short
	}
	return "localhost"
}

// join is strings.Join without the empty parts.
func join(separator string, parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part != "" {
			kept = append(kept, part)
		}
	}
	return strings.Join(kept, separator)
}

func enclose(before, text, after string) string {
	if text == "" {
		return ""
	}
	return before + text + after
}

func tilde(dir string) string {
	home := strings.TrimSuffix(os.Getenv("HOME"), "/")
	if rest, ok := strings.CutPrefix(dir, home); ok && home != "" && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return dir
}
