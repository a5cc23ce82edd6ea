// Package place says where a process is, and who started it.
//
// Start with [Ancestry], which reads the process tree from the kernel.
// [Locate] turns it into a
// [Place]: machine, multiplexer, window and project. [Servers] and
// [Server.Panes] look the other way, from the multiplexers down.
//
// The package never guesses. A variable such as TMUX only suggests which
// server to ask; a pane counts when its process is an ancestor. What cannot be
// known is left empty, and a server that hangs costs a bounded wait.
package place

import (
	"os"
	"strconv"
	"strings"
	"unicode"
)

// The multiplexers, as [Place.Mux] and [Server.Mux] name them.
const (
	Tmux  = "tmux"
	Herdr = "herdr"
)

// A Place is where a process runs. Parts that are unknown are empty.
type Place struct {
	Machine    string `json:"machine"`
	Mux        string `json:"mux"`
	Session    string `json:"session"` // tmux's session, or herdr's workspace
	Window     string `json:"window"`  // tmux's window index, or herdr's tab number
	WindowName string `json:"window_name"`
	Pane       string `json:"pane"`
	Cwd        string `json:"cwd"`
	Project    string `json:"project"`
	Branch     string `json:"branch"`
	Server     string `json:"server"` // the multiplexer's socket; pane ids repeat between servers
}

// String gives the place as people read it, with the home folder as "~":
//
//	server · tmux lab:1 'billing-review'
//	desk · herdr review (w2:p1) · ~/src/shop
//	desk · ~/src/shop
//
// Control characters in a name are shown as escapes, so the result is one line.
func (p Place) String() string { return inert(p.describe()) }

func (p Place) describe() string {
	switch p.Mux {
	case "":
		return join(" · ", p.Machine, tilde(p.Cwd))
	case Herdr:
		return join(" · ", p.Machine, p.herdrTab(), tilde(p.Cwd))
	default:
		return join(" · ", p.Machine, join(" ", p.Mux, p.window()))
	}
}

func (p Place) window() string {
	return join(" ", join(":", p.Session, p.Window), enclose("'", p.WindowName, "'"))
}

func (p Place) herdrTab() string {
	if p.WindowName == "" {
		p.Window = "" // herdr shows an unnamed tab's position, not its number
	}
	return join(" ", p.Mux, p.window(), enclose("(", p.Pane, ")"))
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

func inert(text string) string {
	var shown strings.Builder
	for _, r := range text {
		if unicode.IsControl(r) {
			shown.WriteString(strings.Trim(strconv.QuoteRune(r), "'"))
		} else {
			shown.WriteRune(r)
		}
	}
	return shown.String()
}

func tilde(dir string) string {
	home := strings.TrimSuffix(os.Getenv("HOME"), "/")
	if rest, ok := strings.CutPrefix(dir, home); ok && home != "" && (rest == "" || rest[0] == '/') {
		return "~" + rest
	}
	return dir
}
