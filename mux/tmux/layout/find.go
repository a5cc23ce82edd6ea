package layout

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"panetalk/mux/tmux/syntax"
)

const paneKind, windowKind, sessionKind = syntax.Pane, syntax.Window, syntax.Session

// A target is a tmux target (session:window.pane), split as tmux splits it.
type target struct {
	session, window, pane string
	// A part whose position is fixed by a colon or a dot is not tried as another kind.
	windowOnly, paneOnly bool
}

func split(text string, kind syntax.Kind) target {
	var t target
	rest := text
	if before, after, found := strings.Cut(text, ":"); found {
		t.session, rest, t.windowOnly = before, after, true
	}
	t.window, t.pane, t.paneOnly = strings.Cut(rest, ".")
	if t.windowOnly || t.paneOnly || text == "" || text[0] == '@' {
		return t
	}
	switch {
	case text[0] == '%' || kind == paneKind && text[0] != '$':
		return target{pane: text}
	case text[0] == '$' || kind == sessionKind:
		return target{session: text}
	}
	return t
}

// find resolves a target, once for each session that the client may be in.
func (l *Layout) find(text string, kind syntax.Kind) (targets []resolvedTarget, known bool) {
	if l.lost {
		return nil, false
	}
	homes := l.sessions
	if l.home != nil {
		homes = []*session{l.home}
	}
	for _, home := range homes {
		s := search{Layout: l, from: resolvedTarget{session: home, window: home.current}}
		switch {
		case l.cursor != nil:
			s.from = *l.cursor
		case l.anyTarget:
			s.from.window = nil
		case home.current != nil:
			s.from.pane = home.current.active
		}
		at := s.target(text, kind)
		if s.unsure {
			return nil, false
		}
		if at.window != nil && !slices.Contains(targets, at) {
			targets = append(targets, at)
		}
	}
	return targets, true
}

// A search mirrors tmux's cmd-find.c, starting from one current target. A result with no window means that nothing was found.
type search struct {
	*Layout
	from   resolvedTarget
	unsure bool
}

// sure returns w, and sets s.unsure if it is nil.
func (s *search) sure(w *window) *window {
	s.unsure = s.unsure || w == nil
	return w
}

func (s *search) target(text string, kind syntax.Kind) resolvedTarget {
	switch text {
	case "~", "{marked}":
		return s.holding(s.marked, nil)
	case "=", "{mouse}", "@", "{active}", "{current}":
		s.unsure = true
		return resolvedTarget{}
	}
	t := split(text, kind)
	in := s.from.session
	if strings.TrimPrefix(t.session, "=") != "" {
		in = s.session(t.session)
		if in == nil {
			return resolvedTarget{}
		}
	} else if t.window == "" || t.window == "=" {
		return s.paneAlone(t)
	} else if t.window[0] == '@' {
		in = nil
	}
	if t.window == "" && isID(t.pane, '%') {
		return s.holding(s.paneByID(t.pane), in)
	}
	at := s.window(in, t.window, t.windowOnly)
	if at.window != nil && t.pane != "" {
		return s.pane(at, t.pane)
	}
	return at
}

func (s *search) paneAlone(t target) resolvedTarget {
	switch {
	case isID(t.pane, '%'):
		return s.holding(s.paneByID(t.pane), nil)
	case t.pane == "":
		s.sure(s.from.window)
		return s.from
	case namesPane(t.pane) && s.sure(s.from.window) != nil:
		if at := s.pane(s.from, t.pane); at.window != nil {
			// If it may not be there, tmux may go on to try it as a window.
			s.unsure = s.unsure || at.pane == nil && !t.paneOnly && shortForm(t.pane) == "!"
			return at
		}
	}
	if t.paneOnly || t.pane[0] == '=' {
		return resolvedTarget{}
	}
	return s.window(s.from.session, t.pane, false)
}

func (s *search) paneByID(id string) *pane {
	s.unsure = s.unsure || s.panes[id] == nil && s.newIDs
	return s.panes[id]
}

// holding finds a pane in the given session or, if that is nil, in whichever session has it.
func (s *search) holding(p *pane, in *session) resolvedTarget {
	if p == nil {
		return resolvedTarget{}
	}
	at := s.linked(in, func(w *window) bool { return w == p.window })
	at.pane = p
	return at
}

// linked finds a window. If several sessions have it, the result has no session.
func (s *search) linked(in *session, is func(*window) bool) (at resolvedTarget) {
	for _, session := range s.sessions {
		i := slices.IndexFunc(session.links, func(l link) bool { return is(l.window) })
		if i < 0 || in != nil && in != session {
			continue
		}
		if at.window != nil {
			return resolvedTarget{nil, at.window, at.pane}
		}
		at = targetOf(session, session.links[i].window)
	}
	return at
}

func targetOf(in *session, w *window) resolvedTarget {
	if w == nil {
		return resolvedTarget{session: in}
	}
	return resolvedTarget{in, w, w.active}
}

func (s *search) session(name string) *session {
	name, exact := strings.CutPrefix(name, "=")
	if strings.HasPrefix(name, "$") {
		at := slices.IndexFunc(s.sessions, func(s *session) bool { return s.id == name })
		if at < 0 {
			s.unsure = s.unsure || isID(name, '$') && s.newIDs
			return nil
		}
		return s.sessions[at]
	}
	return byName(s, s.sessions, func(s *session) string { return s.name }, name, exact)
}

func (s *search) window(in *session, name string, only bool) resolvedTarget {
	switch {
	case name == "" || name == "=":
		return targetOf(in, s.sure(in.current))
	case name[0] == '@':
		at := s.linked(in, func(w *window) bool { return w.id == name })
		s.unsure = s.unsure || at.window == nil && s.newIDs
		return at
	case in == nil:
		s.unsure = true
	default:
		if w := s.windowIn(in, name); w != nil {
			return targetOf(in, w)
		}
		if !only {
			if named := s.session(strings.TrimPrefix(name, "=")); named != nil {
				return targetOf(named, s.sure(named.current))
			}
		}
	}
	return resolvedTarget{}
}

func (s *search) windowIn(in *session, name string) *window {
	name, exact := strings.CutPrefix(name, "=")
	name = shortForm(name)
	index, err := strconv.ParseUint(name, 10, 31)
	step, isOffset := offset(name)
	if !exact && (isOffset || name == "^" || name == "$") || err == nil {
		s.unsure = s.unsure || in.shuffled
	}
	switch {
	case err == nil && in.at(int(index)) != nil:
		return in.at(int(index))
	case exact:
	case isOffset:
		if s.sure(in.current) == nil {
			return nil
		}
		return around(in.links, in.position(in.current)+step).window
	case name == "!":
		s.unsure = s.unsure || in.last == nil && !in.noLast
		return in.last
	case name == "^":
		return in.links[0].window
	case name == "$":
		return in.links[len(in.links)-1].window
	}
	return byName(s, in.links, func(l link) string { return l.name }, name, exact).window
}

// pane finds a pane in a known window. The result has no pane if it could be any of the window's.
func (s *search) pane(at resolvedTarget, name string) resolvedTarget {
	w := at.window
	name = shortForm(name)
	index, err := strconv.Atoi(name)
	step, isOffset := offset(name)
	at.pane = nil
	switch {
	case isID(name, '%'):
		at.pane = s.paneByID(name)
		if at.pane == nil || at.pane.window != w {
			return resolvedTarget{}
		}
	case !namesPane(name):
		return resolvedTarget{}
	case (isOffset || strings.HasSuffix(name, "-of}")) && w != s.from.window:
		s.unsure = true // older versions start from the current pane, in whatever window
	case isOffset:
		if w.active != nil && !w.shuffled {
			at.pane = around(w.panes, slices.Index(w.panes, w.active)+step)
		}
	case err == nil:
		index -= w.base
		if index < 0 || index >= len(w.panes) {
			return resolvedTarget{}
		} else if !w.shuffled {
			at.pane = w.panes[index]
		}
	case name == "!" && w.last != nil:
		at.pane = w.last
	case name == "!" && len(w.panes) == 1:
		return resolvedTarget{}
	case name != "!" && !strings.HasSuffix(name, "-of}") && !w.reshaped:
		at.pane = s.panes[s.server.PaneID(w.id+"."+name)]
		if at.pane == nil {
			return resolvedTarget{}
		}
	}
	return at
}

// byName matches a whole name, then a prefix, then a pattern. An ambiguous match counts as none.
func byName[T any](s *search, all []T, nameOf func(T) string, name string, exact bool) (found T) {
	for i, matches := range []func(string) bool{
		func(candidate string) bool { return candidate == name },
		func(candidate string) bool { return strings.HasPrefix(candidate, name) },
		func(candidate string) bool {
			matched, _ := path.Match(name, strings.ReplaceAll(candidate, "/", "\x00"))
			return matched
		},
	} {
		if i > 0 && exact {
			break
		}
		matching := slices.DeleteFunc(slices.Clone(all), func(one T) bool { return !matches(nameOf(one)) })
		if len(matching) == 1 {
			return matching[0]
		} else if len(matching) > 1 {
			break
		}
		// It may be a client's terminal, or a pattern that Go and tmux read differently.
		s.unsure = s.unsure || i == 1 && (strings.ContainsAny(name, `/[\`) || strings.HasPrefix(name, "client-") || strings.HasPrefix(name, "tty"))
	}
	return found
}

func shortForm(name string) string {
	for i, long := range []string{"{start}", "{end}", "{last}", "{next}", "{previous}"} {
		if name == long {
			return "^$!+-"[i : i+1]
		}
	}
	return name
}

func offset(name string) (step int, ok bool) {
	if name == "" || name[0] != '+' && name[0] != '-' {
		return 0, false
	}
	if len(name) == 1 {
		name += "1"
	}
	step, _ = strconv.Atoi(name) // tmux also treats a bad number as 0
	return step % (1 << 31), true
}

func around[T any](ring []T, i int) T { return ring[(i%len(ring)+len(ring))%len(ring)] }

// namesPane reports whether a word can pick a pane within a window.
func namesPane(name string) bool {
	const positions = " top bottom left right top-left top-right bottom-left bottom-right up-of down-of left-of right-of "
	name = shortForm(name)
	_, err := strconv.ParseUint(name, 10, 31)
	_, isOffset := offset(name)
	return err == nil || isOffset || name == "!" || strings.Contains(positions, " "+strings.ToLower(strings.Trim(name, "{}"))+" ")
}
