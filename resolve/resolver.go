package resolve

import (
	"slices"
	"strings"

	"panetalk/place"
	"panetalk/resolve/internal/evidence"
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A resolver is an agent list as one caller sees it. An agent is identified by its index in agents, which
// is sorted by address so that the order of the input never affects the result.
type resolver struct {
	evidence.Matcher
	agents []*Agent
	from   Agent
	// harnesses holds the harness names of the agents and the caller, normalized by words.Fold.
	harnesses map[string]bool
}

func newResolver(agents []Agent, from Agent) *resolver {
	res := &resolver{agents: make([]*Agent, len(agents)), from: from}
	for i := range agents {
		res.agents[i] = &agents[i]
	}
	slices.SortFunc(res.agents, func(a, b *Agent) int {
		if order := strings.Compare(a.Address, b.Address); order != 0 || a.offline() == b.offline() {
			return order
		} else if a.offline() {
			return 1
		}
		return -1
	})
	// An agent that is listed twice is one agent, and does not tie with itself.
	res.agents = slices.CompactFunc(res.agents, func(a, b *Agent) bool { return a.Address == b.Address && a.Address != "" })
	res.harnesses = map[string]bool{words.Fold(from.Harness): true}
	for _, a := range res.agents {
		res.harnesses[words.Fold(a.Harness)] = true
	}
	res.Index = labels.New(len(res.agents), res.value, res.moreValues)
	res.Caller = res.from.value
	return res
}

func (res *resolver) value(i int, field labels.Field) string { return res.label(res.agents[i], field) }

// label returns the text of an agent's field. A multiplexer names a window after a program in it, so a window
// named after a harness says nothing about its other panes, and that name is ignored.
func (res *resolver) label(a *Agent, field labels.Field) string {
	value := a.value(field)
	if field == labels.WindowName && res.harnesses[words.Fold(value)] {
		return ""
	}
	return value
}

func (res *resolver) isCaller(i int) bool {
	return res.from.Address != "" && res.agents[i].Address == res.from.Address
}

// list returns copies of the agents at the given indexes. It is never nil, so that JSON shows [].
func (res *resolver) list(agents []int) []Agent {
	list := make([]Agent, len(agents))
	for k, i := range agents {
		list[k] = *res.agents[i]
	}
	return list
}

// where gives the agents that pass a test.
func (res *resolver) where(test func(agent int) bool) (agents []int) {
	for i := range res.agents {
		if test(i) {
			agents = append(agents, i)
		}
	}
	return agents
}

func (a *Agent) offline() bool { return strings.EqualFold(strings.TrimSpace(a.State), "offline") }

// moreValues returns a field's additional values: the agent's other names, and the other places that show its pane.
func (res *resolver) moreValues(i int, field labels.Field) (values []string) {
	a := res.agents[i]
	if field == labels.Name {
		return []string{a.HarnessName, a.Alias}
	}
	if !field.Is(labels.Mux | labels.Session | labels.WindowName | labels.Coordinates) {
		return nil
	}
	for _, p := range a.Positions() {
		shown := Agent{Place: place.Place{Mux: p.Mux, Session: p.Session, Window: p.Window, WindowName: p.WindowName}}
		if value := res.label(&shown, field); value != a.value(field) {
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
