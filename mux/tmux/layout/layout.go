// Package layout predicts which pane a tmux target will name once the earlier commands of the same call have run.
//
// tmux resolves each command's target as it runs, so after select-window or new-window an answer obtained beforehand is wrong. Nor
// can it be asked afterwards: a refused call must not run in part. So this package replays those commands on a copy of the server's
// sessions, windows and panes. What it cannot work out it reports as unknown. A property test compares it with the real tmux.
package layout

import (
	"maps"
	"slices"
	"strconv"

	"panetalk/guard/typing"
)

// A Row is one pane as list-panes -a gives it.
type Row struct {
	typing.Pane
	SessionID, WindowID, Group    string
	CurrentWindow, LastWindow     bool
	Active, Last, Marked          bool
	SkipsSyncedKeys               bool // it gets no copies of keys: it is in a mode, disabled, or hidden by zoom
	InputOff, Scrolling           bool // it takes no keys itself; in copy mode they only run that mode's bindings
	Synchronized, Renumbers       bool
	BaseIndex, PaneBaseIndex, Top int
}

// A Server answers queries that the rows do not, about the state before the call.
type Server interface {
	// PaneID resolves a target, or gives "".
	PaneID(target string) string
	// Synchronized gives the synchronize-panes option that is set in just this
	// scope (-p, -w or -gw): "on", "off" or "".
	Synchronized(scope, id string) string
}

// A Layout is the predicted state of a server.
type Layout struct {
	server   Server
	blank    Row // what a new pane has in common with all others
	sessions []*session
	panes    map[string]*pane
	fresh    []*pane
	marked   *pane
	newIDs   bool // there are sessions, windows or panes whose ids are not known

	home      *session        // the client's session; nil if it may be any
	client    *pane           // the pane that the client is in, if any; then a new session does not become home
	cursor    *resolvedTarget // where an earlier command left the current target
	anyTarget bool            // the current target may be any pane
	lost      bool            // only pane ids still mean what they did
	moved     bool            // a pane may have changed its window

	synchronized map[string]string // the option's new values, by pane id, window id or ""
}

// In these types nil stands for "not known".
type session struct {
	id, name      string
	*windows      // shared within a group of sessions
	current, last *window
	noLast        bool // there is known to be no last window
	base          int
	renumbers     bool
}

type windows struct {
	links    []link // in order of index
	shuffled bool   // their indexes are not known
}

type link struct {
	index int
	*window
}

type window struct {
	id, name     string
	panes        []*pane
	active, last *pane
	base         int
	reshaped     bool // tmux's present answers about positions no longer hold
	shuffled     bool // the order of the panes is not known
}

type pane struct {
	typing.Pane
	window       *window
	synchronized bool
	top          int
}

// A resolvedTarget is what a target resolves to. With no pane, it is any in the window.
type resolvedTarget struct {
	session *session
	window  *window
	pane    *pane
}

// New copies a server. home is the id of the client's session, and from the
// pane that the client says it is in.
func New(server Server, rows []Row, home, from string) *Layout {
	l := &Layout{server: server, panes: map[string]*pane{}, synchronized: map[string]string{}}
	seen, groups := map[string]*window{}, map[string]*windows{}
	var s *session
	for _, row := range rows {
		if s == nil || s.id != row.SessionID {
			s = &session{id: row.SessionID, name: row.Session, noLast: true, base: row.BaseIndex, renumbers: row.Renumbers}
			s.windows = groups[row.Group]
			if s.windows == nil || row.Group == "" {
				s.windows = &windows{}
				groups[row.Group] = s.windows
			}
			l.sessions = append(l.sessions, s)
		}
		if seen[row.WindowID] == nil {
			seen[row.WindowID] = &window{id: row.WindowID, name: row.WindowName, base: row.PaneBaseIndex}
		}
		l.add(s, seen[row.WindowID], row)
		if s.id == home {
			l.home, l.blank = s, row
		}
	}
	l.client = l.panes[from]
	return l
}

func (l *Layout) add(s *session, w *window, row Row) {
	if index, _ := strconv.Atoi(row.Window); s.at(index) == nil {
		l.lost = l.lost || s.position(w) >= 0 // a window that is in one session twice
		s.link(index, w)
	}
	if row.CurrentWindow {
		s.current = w
	} else if row.LastWindow {
		s.last, s.noLast = w, false
	}
	if l.panes[row.Pane.Pane] != nil {
		return
	}
	p := &pane{Pane: row.Pane, window: w, synchronized: row.Synchronized, top: row.Top}
	l.panes[row.Pane.Pane], w.panes = p, append(w.panes, p)
	if row.Active {
		w.active = p
	} else if row.Last {
		w.last = p
	}
	if row.Marked {
		l.marked = p
	}
}

func (ws *windows) at(index int) *window {
	if i := slices.IndexFunc(ws.links, func(l link) bool { return l.index == index }); i >= 0 {
		return ws.links[i].window
	}
	return nil
}

// position is the window's place among the links, or -1.
func (ws *windows) position(w *window) int {
	return slices.IndexFunc(ws.links, func(l link) bool { return l.window == w })
}

func (ws *windows) link(index int, w *window) {
	at, _ := slices.BinarySearchFunc(ws.links, index, func(l link, index int) int { return l.index - index })
	ws.links = slices.Insert(ws.links, at, link{index, w})
}

func (ws *windows) firstFree(index int) int {
	for ws.at(index) != nil {
		index++
	}
	return index
}

// Panes lists every pane that keys for a target may reach: none if tmux would
// not find it. With copies, it adds the panes that synchronize-panes would copy
// the keys to. If it cannot tell, known is false.
func (l *Layout) Panes(target string, copies bool) (panes []typing.Pane, known bool) {
	var reached []*pane
	if p := l.panes[target]; p != nil {
		reached = []*pane{p}
	} else if isID(target, '%') {
		reached = slices.Clone(l.fresh)
	} else {
		targets, known := l.find(target, paneKind)
		if !known {
			return nil, false
		}
		for _, at := range targets {
			if at.pane != nil {
				reached = append(reached, at.pane)
			} else {
				reached = append(reached, at.window.panes...)
			}
		}
	}
	if copies && l.lost && l.moved && slices.ContainsFunc(slices.Collect(maps.Values(l.panes)), l.copies) {
		return nil, false
	}
	for _, p := range reached {
		if copies && l.copies(p) {
			if l.lost {
				return nil, false
			}
			reached = append(reached, slices.DeleteFunc(slices.Clone(p.window.panes), func(p *pane) bool { return !l.copies(p) })...)
		}
	}
	for i, p := range reached {
		if slices.Index(reached, p) == i {
			panes = append(panes, p.Pane)
		}
	}
	return panes, true
}

// copies reports whether a pane may have synchronize-panes on.
func (l *Layout) copies(p *pane) bool {
	if len(l.synchronized) == 0 {
		return p.synchronized
	}
	for _, in := range [][2]string{{"-p", p.Pane.Pane}, {"-w", p.window.id}, {"-gw", ""}} {
		value, changed := l.synchronized[in[1]]
		if !changed && (in[1] == "" || isID(in[1], '%') || isID(in[1], '@')) {
			value = l.server.Synchronized(in[0], in[1])
		}
		if value != "" {
			return value != "off" || l.synchronized[anywhere] != ""
		}
	}
	return l.synchronized[anywhere] != ""
}

// anywhere is the key for a synchronize-panes that was set in an unknown place.
const anywhere = "*"

func isID(target string, sigil byte) bool {
	if target == "" || target[0] != sigil {
		return false
	}
	_, err := strconv.ParseUint(target[1:], 10, 32)
	return err == nil
}
