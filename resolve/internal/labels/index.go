// Package labels searches a list of agents for typed words. A label is the value of an agent's field,
// such as its name, role, project or machine. A word may match all or part of one, exactly or
// approximately. The package reports every match and does not rank them.
package labels

import (
	"math"
	"strings"

	"panetalk/resolve/internal/words"
)

// A Field is one thing that is known about an agent, or a set of such.
type Field uint32

// The fields.
const (
	Address Field = 1 << iota
	Name
	Role
	Project
	Machine
	Harness
	Mux
	Session
	WindowName
	Branch
	Folder
	State
	Title       // what the agent is working on
	Coordinates // session and window number: "lab:1"
	Pane
	Window // the window's number

	// Identity holds the fields that somebody chose in order to tell agents apart.
	Identity = Name | Role | Project | Machine | Harness
)

// String names the first field of the set.
func (f Field) String() string {
	for i, name := range [...]string{
		"address", "name", "role", "project", "machine", "harness", "multiplexer", "session",
		"window", "branch", "folder", "state", "title", "coordinates", "pane", "window number",
	} {
		if f&(1<<i) != 0 {
			return name
		}
	}
	return ""
}

// Is reports whether the two sets share a field.
func (f Field) Is(other Field) bool { return f&other != 0 }

// Values gives the text of one agent's field.
type Values func(agent int, field Field) string

// A label is one value of one field, as words. Agents that share the value share
// the label, so a word is compared once however many agents have it.
type label struct {
	first  int32 // its first word in Index.words
	holder int32 // the head of its list of agents, in Index.holders
	length uint8
	field  Field
}

// A holder is a node in the linked list of the agents that have a label. The list ends at -1.
type holder struct{ agent, next int32 }

// An Index holds the labels of an agent list, split into words.
type Index struct {
	Agents  int
	Value   Values
	labels  []label
	holders []holder
	words   []string
	seen    map[string]occurrences
	terms   map[termKey]Term
}

// New indexes the given number of agents.
// more returns a field's additional values: an agent's aliases are names too.
func New(agents int, value Values, more func(agent int, field Field) []string) *Index {
	const fields, usualLabels, usualWords = 13, 3, 8 // for each agent
	x := &Index{
		Agents: agents, Value: value, seen: map[string]occurrences{}, terms: map[termKey]Term{},
		labels: make([]label, 0, agents*usualLabels), holders: make([]holder, 0, agents*fields),
		words: make([]string, 0, agents*usualWords),
	}
	known := make(map[string]int32, agents)
	for field := Name; field <= Pane; field <<= 1 {
		clear(known)
		for agent := range agents {
			x.add(int32(agent), field, value(agent, field), known)
			for _, other := range more(agent, field) {
				x.add(int32(agent), field, other, known)
			}
		}
	}
	return x
}

func (x *Index) add(agent int32, field Field, value string, known map[string]int32) {
	if value == "" {
		return
	}
	id, ok := known[value]
	if !ok {
		first := len(x.words)
		x.words = words.Split(x.words, value)
		x.words = x.words[:min(len(x.words), first+math.MaxUint8)]
		id = int32(len(x.labels))
		known[value] = id
		x.labels = append(x.labels, label{int32(first), -1, uint8(len(x.words) - first), field})
	}
	x.holders = append(x.holders, holder{agent, x.labels[id].holder})
	x.labels[id].holder = int32(len(x.holders) - 1)
}

func (x *Index) wordsOf(l label) []string { return x.words[l.first:][:l.length] }

// occurrences are the positions in labels where a match for a typed word may begin.
type occurrences struct {
	starts []start
	exact  bool // some label has exactly this word
}

type start struct{ label, word int32 }

func (x *Index) occurrencesOf(typed string) occurrences {
	found, ok := x.seen[typed]
	if ok || typed == "" {
		return found
	}
	states := statesFor(typed)
	for i, l := range x.labels {
		for j, word := range x.wordsOf(l) {
			if l.field == State && states.Has(word) || l.field != State && mayBegin(typed, word) {
				found.starts = append(found.starts, start{int32(i), int32(j)})
				found.exact = found.exact || typed == word && l.field != Title
			}
		}
	}
	x.seen[typed] = found
	return found
}

func mayBegin(typed, word string) bool {
	if word == "" || typed[0] != word[0] && typed[len(typed)-1] != word[len(word)-1] {
		return false // most words: not even a typo changes both ends
	}
	return strings.HasPrefix(typed, word) || strings.HasPrefix(word, typed) || words.Compare(typed, word) != words.Different
}

// statesFor lists the states that a word describes.
func statesFor(word string) words.List {
	for _, row := range [...]struct{ said, states words.List }{
		{"idle free available unoccupied resting", "idle"},
		{"busy occupied", "busy"},
		{"waiting blocked", "waiting"},
		{"offline dead disconnected exited", "offline"},
		{"live online alive active connected", "idle busy waiting"},
	} {
		if row.said.Has(word) {
			return row.states
		}
	}
	return ""
}

// IsState reports whether a word describes a state, whether or not anybody is in it.
func IsState(word string) bool { return statesFor(word) != "" }
