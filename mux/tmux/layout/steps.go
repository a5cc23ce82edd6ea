package layout

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
	"panetalk/mux/tmux/syntax"
)

// A Step is a command that changes the layout, or else an [Uncertainty].
type Step struct {
	syntax.Command
	Starts      [][]string // the programs of a pane that it starts
	Uncertainty Uncertainty
}

// An Uncertainty is a step that is not a command, and makes part of the layout unknown.
type Uncertainty int

// The kinds of uncertainty.
const (
	// OtherClient: what follows is run by a client that may be in any session.
	OtherClient Uncertainty = iota + 1
	// AnyTarget: the current target may be any pane.
	AnyTarget
	// Later: what follows runs at an unknown time, when any window may be in front.
	Later
	// UnknownCommands: commands may have run that are not in the steps.
	UnknownCommands
)

// Apply changes the layout as a step will. It returns false if the command is
// sure to fail.
func (l *Layout) Apply(step Step) bool {
	if step.Uncertainty != 0 {
		l.applyUncertainty(step.Uncertainty)
		return true
	}
	c := step.Command
	switch c.Name {
	case "set-option", "set-window-option":
		l.synchronize(c)
		return true
	case "new-session":
		return l.newSession(step)
	case "new-window":
		return l.newWindow(step)
	case "link-window":
		return l.linkWindow(c)
	case "move-window", "break-pane":
		if c.Flags.Has("r") {
			return l.renumber()
		}
		return l.moveWindow(c)
	case "attach-session", "switch-client":
		return l.attach(c)
	case "swap-pane", "join-pane", "move-pane":
		l.moved = true
	}
	at, ok := l.one(c.Flags['t'], c.RequiredTarget)
	if l.lost && step.Role == syntax.Spawns { // a pane's id may yet lead to it
		l.newPane(&window{}, 0, step.Starts)
	}
	if !ok {
		return l.lost
	}
	switch c.Name {
	case "select-window", "next-window", "previous-window", "last-window":
		return l.selectWindow(c, at)
	case "select-pane", "last-pane":
		return l.selectPane(c, at)
	case "rename-window":
		at.window.name = l.name(c.Arg(0), "#")
	case "rename-session":
		at.session.name = l.name(c.Arg(0), "#:.")
	case "split-window", "new-pane":
		l.split(step, at)
	case "respawn-pane", "respawn-window":
		l.respawn(step, at)
	case "kill-pane", "kill-window", "kill-session":
		l.kill(c, at)
	case "swap-pane", "swap-window":
		return l.swap(c, at)
	case "join-pane", "move-pane":
		return l.join(c, at)
	case "select-layout", "next-layout", "previous-layout", "resize-pane", "resize-window":
		at.window.reshaped = true
	case "rotate-window":
		at.window.reshaped, at.window.shuffled, at.window.active, at.window.last = true, true, nil, nil
		l.cursor = &resolvedTarget{at.session, at.window, nil}
	default:
		l.lost = true
	}
	return true
}

// Finds reports whether a target may be found.
func (l *Layout) Finds(target string, kind syntax.Kind) bool {
	targets, known := l.find(target, kind)
	return !known || len(targets) > 0
}

// one resolves the target of a step. If it has several possible results, it sets l.lost.
func (l *Layout) one(target string, kind syntax.Kind) (resolvedTarget, bool) {
	targets, known := l.find(target, kind)
	if kind == 0 || !known || len(targets) > 1 || len(targets) == 1 && targets[0].session == nil {
		l.lost = true
	}
	if l.lost || len(targets) == 0 {
		return resolvedTarget{}, false
	}
	return targets[0], true
}

// name returns a new name unchanged, and sets l.lost if tmux would alter it.
func (l *Layout) name(name, special string) string {
	l.lost = l.lost || strings.ContainsAny(name, special+"\\\t\n"+string(typing.UnknownText))
	return name
}

func (l *Layout) applyUncertainty(uncertainty Uncertainty) {
	l.cursor, l.home, l.anyTarget = nil, nil, uncertainty != OtherClient
	l.lost = l.lost || uncertainty == UnknownCommands
	if uncertainty == Later {
		for _, s := range l.sessions {
			s.forgetFront()
		}
	}
}

func (l *Layout) attach(c syntax.Command) bool {
	if target := c.Flags['t']; strings.ContainsAny(target, ":.%@") {
		l.lost = true
	} else if targets, _ := l.find(target, sessionKind); target != "" && len(targets) == 1 && c.Name == "attach-session" {
		l.cursor = &targets[0]
	} else {
		l.applyUncertainty(AnyTarget)
	}
	return true
}

func (l *Layout) selectWindow(c syntax.Command, at resolvedTarget) bool {
	s, to := at.session, at.window
	relative := ""
	switch {
	case c.Flags.Has("a"):
		l.lost = true
	case c.Name == "next-window" || c.Flags.Has("n"):
		relative = "+"
	case c.Name == "previous-window" || c.Flags.Has("p"):
		relative = "-"
	case c.Name == "last-window" || c.Flags.Has("l"):
		relative = "!"
	case c.Flags.Has("T") && (to == s.current || s.current == nil):
		l.lost = true
	}
	if relative != "" {
		search := search{Layout: l}
		to = search.windowIn(s, relative)
		l.lost = l.lost || search.unsure
		if to == nil || to == s.current {
			return l.lost
		}
	}
	switch {
	case s.current == nil: // tmux moves the current target only if the window was not in front
		s.bringForward(to)
		l.applyUncertainty(AnyTarget)
	case to != s.current:
		s.bringForward(to)
		l.cursor = &resolvedTarget{s, to, to.active}
	}
	return true
}

func (s *session) bringForward(w *window) { s.current, s.last, s.noLast = w, s.current, false }

func (l *Layout) selectPane(c syntax.Command, at resolvedTarget) bool {
	w, to := at.window, at.pane
	last := c.Name == "last-pane" || c.Flags.Has("l")
	switch {
	case last && len(w.panes) == 1:
		return false
	case !last && c.Flags.Has("mM"):
		l.lost = l.lost || to == nil
		if c.Flags.Has("M") || l.marked == to {
			to = nil
		}
		l.marked = to
		return true
	case c.Flags.Has("de") || !last && c.Flags.Has("gT"):
		return true
	case last:
		to = w.last
		if to == nil && len(w.panes) == 2 && w.active != nil {
			to = around(w.panes, slices.Index(w.panes, w.active)+1)
		}
	case c.Flags.Has("LRUD"):
		if len(w.panes) == 1 {
			return true
		}
		to = beside(c.Flags, at)
	}
	switch {
	case to == nil || w.active == nil: // tmux moves the current target only if the pane was not active
		w.active, w.last = to, nil
		if targets, _ := l.find("", paneKind); len(targets) == 1 && targets[0].window == w {
			l.cursor = &resolvedTarget{at.session, w, nil}
		} else {
			l.applyUncertainty(AnyTarget)
		}
	case to != w.active:
		l.activate(at.session, to)
	}
	return true
}

// beside is the pane that select-pane -L, -R, -U or -D goes to. It is known
// only between two panes, and is nil otherwise.
func beside(flags syntax.Flags, at resolvedTarget) *pane {
	w := at.window
	switch {
	case w.reshaped || len(w.panes) != 2 || at.pane == nil:
		return nil
	case flags.Has("LR") == (w.panes[0].top == w.panes[1].top):
		return around(w.panes, slices.Index(w.panes, at.pane)+1)
	}
	return w.active
}

func (l *Layout) activate(s *session, p *pane) {
	w := p.window
	w.active, w.last = p, w.active
	l.cursor = &resolvedTarget{s, w, p}
}

// synchronize records a change to synchronize-panes. A toggle counts as on.
func (l *Layout) synchronize(c syntax.Command) {
	value := "on"
	switch word := strings.ToLower(c.Arg(1)); {
	case c.Flags.Has("U"):
		l.synchronized[anywhere] = value
	case c.Flags.Has("u"):
		value = ""
	case (word == "off" || word == "0" || word == "no") && !c.Flags.Has("o"):
		value = "off"
	}
	kind := paneKind
	if c.Name == "set-window-option" {
		kind = windowKind
	}
	targets, _ := l.find(c.Flags['t'], kind)
	switch {
	case c.Flags.Has("g") && !c.Flags.Has("p"):
		l.synchronized[""] = value
	case len(targets) == 1 && !c.Flags.Has("p"):
		l.synchronized[targets[0].window.id] = value
	case len(targets) == 1 && targets[0].pane != nil:
		l.synchronized[targets[0].pane.Pane.Pane] = value
	case value != "off": // tmux also sets it when it finds only part of the target
		l.synchronized[anywhere] = "on"
	}
}
