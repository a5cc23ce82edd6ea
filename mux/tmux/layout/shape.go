package layout

import (
	"path"
	"slices"
	"strconv"

	"panetalk/mux/tmux/syntax"
)

func (l *Layout) newPane(w *window, position int, starts [][]string) *pane {
	p := &pane{Pane: l.blank.Pane, window: w}
	p.PID, p.Agent, p.Starts = 0, "", starts
	p.Session, p.Window, p.WindowName = "", "", w.name
	p.Pane.Pane = "new-" + strconv.Itoa(len(l.fresh)+1)
	p.synchronized = slices.ContainsFunc(w.panes, func(p *pane) bool { return p.synchronized })
	w.panes, w.reshaped = slices.Insert(w.panes, position, p), true
	l.fresh, l.newIDs = append(l.fresh, p), true
	return p
}

// freshWindow makes a window with one pane, named by -n or after its program.
func (l *Layout) freshWindow(step Step) *window {
	w := &window{id: "new-window-" + strconv.Itoa(len(l.fresh)), name: l.name(step.Flags['n'], "#"), base: l.blank.PaneBaseIndex}
	if !step.Flags.Has("n") && len(step.Starts) > 0 {
		w.name = path.Base(step.Starts[0][0])
	}
	w.active = l.newPane(w, 0, step.Starts)
	return w
}

func (l *Layout) newSession(step Step) bool {
	name := l.name(step.Flags['s'], "#:.")
	if slices.ContainsFunc(l.sessions, func(s *session) bool { return s.name == name && name != "" }) {
		return step.Flags.Has("A") && l.attach(syntax.Command{Spec: syntax.Lookup("attach"), Flags: syntax.Flags{'t': "=" + name}})
	}
	l.lost = l.lost || step.Flags.Has("A") && name == ""
	s := &session{name: name, windows: &windows{}, current: l.freshWindow(step), noLast: true, base: l.blank.BaseIndex}
	s.link(s.base, s.current)
	if step.Flags.Has("t") { // it shares another session's windows, and is named after that one unless -s is given
		shared, found := l.one(step.Flags['t'], sessionKind)
		l.lost = !found || name == "" || !step.Flags.Has("d")
		if l.lost {
			return true
		}
		s.windows, s.renumbers = shared.session.windows, shared.session.renumbers
		s.forgetFront()
	}
	l.sessions = append(l.sessions, s)
	if l.client == nil {
		l.home = nil
	}
	if !step.Flags.Has("d") {
		l.cursor = &resolvedTarget{s, s.current, s.current.active}
	}
	return true
}

func (l *Layout) newWindow(step Step) bool {
	w := l.freshWindow(step)
	at, index, ok := l.slot(step.Flags['t'])
	if !ok {
		return l.lost
	}
	s := at.session
	reused := step.Flags.Has("S") && slices.ContainsFunc(s.links, func(l link) bool { return l.name == w.name })
	switch {
	case reused && step.Flags.Has("n") && index < 0: // it only selects that window
		if !step.Flags.Has("d") {
			s.forgetFront()
			l.applyUncertainty(AnyTarget)
		}
		return true
	case reused, step.Flags.Has("k") && s.at(index) != nil,
		s.shuffled && index >= 0:
		l.lost = true
	case step.Flags.Has("ab") && (index < 0 || s.at(index) != nil):
		index = s.links[s.position(at.window)].index
		if !step.Flags.Has("b") {
			index++
		}
		for i, free := 0, s.firstFree(index); i < len(s.links); i++ {
			if index <= s.links[i].index && s.links[i].index < free {
				s.links[i].index++
			}
		}
	case index < 0:
		index = s.firstFree(s.base)
	case s.at(index) != nil:
		return false
	}
	if s.link(index, w); !step.Flags.Has("d") {
		s.bringForward(w)
		l.cursor = &resolvedTarget{s, w, w.active}
	}
	return true
}

// slot reads the target of new-window: a window, and the index that the new one is to have, or -1 for the first free index.
func (l *Layout) slot(target string) (at resolvedTarget, index int, ok bool) {
	t := split(target, windowKind)
	number, err := strconv.ParseUint(t.window, 10, 31)
	if _, isOffset := offset(shortForm(t.window)); isOffset || t.pane != "" {
		l.lost = true
	}
	if err == nil {
		at, ok = l.one(t.session+":", windowKind)
		if ok && at.session.at(int(number)) != nil {
			at.window = at.session.at(int(number))
		}
		return at, int(number), ok
	}
	if at, ok = l.one(target, windowKind); !ok || t.window == "" {
		return at, -1, ok
	}
	if !t.windowOnly && !l.Finds(":"+t.window, windowKind) && t.window[0] != '@' { // it named a session
		return at, -1, true
	}
	return at, at.session.links[at.session.position(at.window)].index, true
}

func (l *Layout) split(step Step, at resolvedTarget) {
	w := at.window
	position := slices.Index(w.panes, at.pane) + 1
	if step.Flags.Has("b") {
		position = max(position-1, 0)
	}
	w.shuffled = w.shuffled || at.pane == nil || step.Flags.Has("f") || step.Name == "new-pane"
	if p := l.newPane(w, position, step.Starts); !step.Flags.Has("d") {
		l.activate(at.session, p)
	}
}

// respawn keeps the pane's old process in the layout, since the command may fail, or start the same program again.
func (l *Layout) respawn(step Step, at resolvedTarget) {
	for _, p := range at.window.panes {
		if p == at.pane || at.pane == nil || step.Name == "respawn-window" {
			p.Starts = append(slices.Clip(p.Starts), step.Starts...)
		}
	}
	if step.Name == "respawn-window" {
		l.lost = len(at.window.panes) > 1
		if at.window != at.session.current {
			at.session.forgetFront() // it comes to the front, unless the command fails
		}
	}
}

func (l *Layout) kill(c syntax.Command, at resolvedTarget) {
	w := at.window
	switch {
	case c.Flags.Has("Cfg") || c.Name == "kill-pane" && at.pane == nil:
		l.lost = true
	case c.Flags.Has("a"):
		l.killOthers(c, at)
		return
	case c.Name == "kill-session":
		l.dropSession(at.session)
	case c.Name == "kill-window":
		w.panes = nil
		for _, s := range slices.Clone(l.sessions) {
			l.dropWindow(s, w)
		}
	default:
		l.takeOut(at.pane)
	}
	if p := l.client; p != nil && (!slices.Contains(p.window.panes, p) || l.home == nil) {
		l.client, l.home = nil, nil
	}
	if l.marked != nil && !slices.Contains(l.marked.window.panes, l.marked) {
		l.marked = nil
	}
	if l.cursor != nil && (l.cursor.window == w || l.cursor.session == at.session && c.Name == "kill-session") {
		l.applyUncertainty(AnyTarget)
	}
}

// killOthers is kill with -a: it kills all but the target.
func (l *Layout) killOthers(c syntax.Command, keep resolvedTarget) {
	var others []resolvedTarget
	switch c.Name {
	case "kill-pane":
		for _, p := range keep.window.panes {
			others = append(others, resolvedTarget{keep.session, keep.window, p})
		}
	case "kill-window":
		for _, link := range keep.session.links {
			others = append(others, targetOf(keep.session, link.window))
		}
	default:
		for _, s := range l.sessions {
			others = append(others, targetOf(s, s.current))
		}
	}
	for _, other := range others {
		if kept := other.session == keep.session && (c.Name == "kill-session" ||
			other.window == keep.window && (c.Name == "kill-window" || other.pane == keep.pane)); !kept {
			l.kill(syntax.Command{Spec: c.Spec}, other)
		}
	}
}

func (l *Layout) dropWindow(s *session, w *window) {
	s.shuffled = s.shuffled || s.renumbers && s.position(w) >= 0
	s.links = slices.DeleteFunc(s.links, func(l link) bool { return l.window == w })
	if s.current == w {
		s.current, s.last, s.noLast = s.last, nil, false
	} else if s.last == w {
		s.last = nil
	}
	if len(s.links) == 0 {
		l.dropSession(s)
	}
}

func (l *Layout) dropSession(s *session) {
	l.sessions = slices.DeleteFunc(l.sessions, func(other *session) bool { return other == s })
	if l.home == s {
		l.home = nil
	}
}
