package layout

import (
	"slices"

	"panetalk/mux/tmux/syntax"
)

// swap exchanges two panes, or two windows of one session. Which of them ends
// up in front differs between versions, and is left unknown.
func (l *Layout) swap(c syntax.Command, to resolvedTarget) bool {
	if c.Flags['s'] == "" || c.Flags.Has("UD") {
		l.lost = true
	}
	from, ok := l.one(c.Flags['s'], c.RequiredTarget)
	switch s, a, b := to.session, from.pane, to.pane; {
	case !ok:
		return l.lost
	case c.Name == "swap-window" && from.session == s && len(l.sessions) == 1:
		i, j := s.position(from.window), s.position(to.window)
		s.links[i].window, s.links[j].window = to.window, from.window
		s.forgetFront()
		l.lost = l.marked != nil
	case c.Name == "swap-pane" && a != nil && b != nil:
		i, j := slices.Index(a.window.panes, a), slices.Index(b.window.panes, b)
		a.window.panes[i], b.window.panes[j] = b, a
		a.window, b.window = b.window, a.window
		a.synchronized = a.synchronized || b.synchronized
		b.synchronized = a.synchronized
		for _, w := range []*window{a.window, b.window} {
			w.active, w.last, w.reshaped = nil, nil, true
		}
		l.lost = l.marked != nil
	default:
		l.lost = true
	}
	l.applyUncertainty(AnyTarget)
	return true
}

// join moves a pane into another window.
func (l *Layout) join(c syntax.Command, to resolvedTarget) bool {
	l.lost = c.Flags['s'] == "" || l.marked != nil || c.Flags.Has("PXYz") // those move a floating pane
	from, ok := l.one(c.Flags['s'], paneKind)
	if !ok {
		return l.lost
	}
	l.lost = from.pane == nil || from.window == to.window
	if l.lost {
		return true
	}
	l.takeOut(from.pane)
	l.putIn(from.pane, to.window)
	to.window.shuffled = true
	if !c.Flags.Has("d") {
		to.window.active, to.window.last = from.pane, nil
		to.session.forgetFront()
	}
	l.applyUncertainty(AnyTarget)
	return true
}

// moveWindow gives a window, or a pane that is broken out of one, a new index.
func (l *Layout) moveWindow(c syntax.Command) bool {
	kind := windowKind
	if c.Name == "break-pane" {
		kind = paneKind
	}
	l.lost = l.lost || c.Flags.Has("abk") || l.marked != nil
	from, found := l.one(c.Flags['s'], kind)
	to, index, ok := l.slot(c.Flags['t'])
	if !found || !ok {
		return l.lost
	}
	s, w := to.session, from.window
	switch {
	case s.shuffled || s.windows != from.session.windows || s.renumbers || kind == paneKind && (from.pane == nil || len(w.panes) == 1):
		l.lost = true
		return true
	case index >= 0 && s.at(index) != nil:
		return s.at(index) == w && kind == windowKind
	case index < 0:
		index = s.firstFree(s.base)
	}
	if kind == paneKind {
		// Without -n it is named after its program, which is not known here.
		w = &window{id: "window-of-" + from.pane.Pane.Pane, name: l.name(c.Flags['n'], "#"), base: w.base, active: from.pane}
		l.takeOut(from.pane)
		l.putIn(from.pane, w)
		l.lost, l.newIDs = l.lost || w.name == "", true
	}
	s.links = slices.DeleteFunc(s.links, func(l link) bool { return l.window == w })
	s.link(index, w)
	s.forgetFront()
	l.applyUncertainty(AnyTarget)
	return true
}

// linkWindow shows a window in a second session.
func (l *Layout) linkWindow(c syntax.Command) bool {
	l.lost = l.lost || c.Flags.Has("abk") || l.marked != nil
	from, found := l.one(c.Flags['s'], windowKind)
	to, index, ok := l.slot(c.Flags['t'])
	if !found || !ok {
		return l.lost
	}
	s := to.session
	l.lost = l.lost || s.shuffled || s.position(from.window) >= 0 || s.at(index) != nil
	if l.lost {
		return true
	}
	if index < 0 {
		index = s.firstFree(s.base)
	}
	s.link(index, from.window)
	s.forgetFront()
	l.applyUncertainty(AnyTarget)
	return true
}

// renumber is move-window -r, after which windows keep only their names and ids.
func (l *Layout) renumber() bool {
	for _, s := range l.sessions {
		s.shuffled = true
	}
	return true
}

// takeOut removes a pane from its window, and removes the window if that was its last pane.
func (l *Layout) takeOut(p *pane) {
	w := p.window
	w.panes = slices.DeleteFunc(w.panes, func(other *pane) bool { return other == p })
	if w.active == p {
		w.active = w.last
	}
	w.last, w.reshaped = nil, true
	if len(w.panes) == 0 {
		for _, s := range slices.Clone(l.sessions) {
			l.dropWindow(s, w)
		}
	}
}

func (l *Layout) putIn(p *pane, w *window) {
	p.window, p.synchronized = w, p.synchronized || slices.ContainsFunc(w.panes, func(p *pane) bool { return p.synchronized })
	w.panes, w.reshaped = append(w.panes, p), true
}

func (s *session) forgetFront() { s.current, s.last, s.noLast = nil, nil, false }
