package resolve

import (
	"slices"
	"strings"

	"panetalk/place"
	"panetalk/resolve/internal/evidence"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A resolver is a directory as one caller sees it. Agents go by their position in
// agents, which is ordered by address so that the directory's own order never shows.
type resolver struct {
	evidence.Matcher
	agents []*Agent
	from   Agent
	// harnesses are those in the directory, folded.
	harnesses map[string]bool
}

func newResolver(directory []Agent, from Agent) *resolver {
	w := &resolver{agents: make([]*Agent, len(directory)), from: from}
	for i := range directory {
		w.agents[i] = &directory[i]
	}
	slices.SortFunc(w.agents, func(a, b *Agent) int {
		if order := strings.Compare(a.Address, b.Address); order != 0 || a.offline() == b.offline() {
			return order
		} else if a.offline() {
			return 1
		}
		return -1
	})
	// An agent that is listed twice is one agent, and does not tie with itself.
	w.agents = slices.CompactFunc(w.agents, func(a, b *Agent) bool { return a.Address == b.Address && a.Address != "" })
	w.harnesses = map[string]bool{words.Fold(from.Harness): true}
	for _, a := range w.agents {
		w.harnesses[words.Fold(a.Harness)] = true
	}
	w.Index = labels.New(len(w.agents), w.value, w.moreValues)
	w.Caller = w.from.value
	return w
}

func (w *resolver) value(i int, field labels.Field) string { return w.label(w.agents[i], field) }

// label gives the text of an agent's field. A multiplexer names a window after a program
// in it, so a window that is called like a harness says nothing of its other panes.
func (w *resolver) label(a *Agent, field labels.Field) string {
	value := a.value(field)
	if field == labels.WindowName && w.harnesses[words.Fold(value)] {
		return ""
	}
	return value
}

func (w *resolver) isCaller(i int) bool {
	return w.from.Address != "" && w.agents[i].Address == w.from.Address
}

// list copies agents out of the world. It is never nil, so that JSON shows [].
func (w *resolver) list(agents []int) []Agent {
	list := make([]Agent, len(agents))
	for k, i := range agents {
		list[k] = *w.agents[i]
	}
	return list
}

// where gives the agents that pass a test.
func (w *resolver) where(test func(agent int) bool) (agents []int) {
	for i := range w.agents {
		if test(i) {
			agents = append(agents, i)
		}
	}
	return agents
}

func (a *Agent) offline() bool { return strings.EqualFold(strings.TrimSpace(a.State), "offline") }

// moreValues gives what a field holds besides its value: other names, and the other places that show the pane.
func (w *resolver) moreValues(i int, field labels.Field) (values []string) {
	a := w.agents[i]
	if field == labels.Name {
		return []string{a.HarnessName, a.Alias}
	}
	if !field.Is(labels.Mux | labels.Session | labels.WindowName | labels.Coordinates) {
		return nil
	}
	for _, p := range a.Positions() {
		shown := Agent{Place: place.Place{Mux: p.Mux, Session: p.Session, Window: p.Window, WindowName: p.WindowName}}
		if value := w.label(&shown, field); value != a.value(field) {
			values = append(values, value)
		}
	}
	return values
}

func (a *Agent) value(field labels.Field) string {
	switch field {
	case labels.Address:
		return a.Address
	case labels.Name:
		return a.Name
	case labels.Role:
		return a.Role
	case labels.Project:
		return a.Project
	case labels.Machine:
		return a.Machine
	case labels.Harness:
		return a.Harness
	case labels.Mux:
		return a.Mux
	case labels.Session:
		return a.Session
	case labels.WindowName:
		return a.WindowName
	case labels.Branch:
		return a.Branch
	case labels.Folder:
		return a.Cwd
	case labels.State:
		return a.State
	case labels.Title:
		return a.Title
	case labels.Coordinates:
		if a.Session == "" || a.Window == "" {
			return ""
		}
		return a.Session + ":" + a.Window
	case labels.Pane:
		return a.Pane
	case labels.Window:
		return a.Window
	default:
		return ""
	}
}
