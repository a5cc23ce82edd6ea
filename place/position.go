package place

import (
	"cmp"
	"encoding/json"
	"slices"
)

// A Position is a pane in one session of a multiplexer. Its fields are those of a [Place].
type Position struct {
	Mux        string `json:"mux"`
	Session    string `json:"session"`
	Window     string `json:"window"`
	WindowName string `json:"window_name"`
	Pane       string `json:"pane"`
	Server     string `json:"server"`
}

// Positions is a list, and an array in JSON. It is kept encoded, and not as a
// slice, so that places and the agents that hold them can be compared with ==.
type Positions struct{ encoded string }

// ListOf makes a list of positions.
func ListOf(positions ...Position) Positions {
	if len(positions) == 0 {
		return Positions{}
	}
	encoded, _ := json.Marshal(positions) // they hold only strings
	return Positions{string(encoded)}
}

// All returns the positions in the list.
func (l Positions) All() (positions []Position) {
	if l.encoded != "" {
		_ = json.Unmarshal([]byte(l.encoded), &positions) // ListOf wrote it
	}
	return positions
}

// MarshalJSON implements [json.Marshaler].
func (l Positions) MarshalJSON() ([]byte, error) { return []byte(cmp.Or(l.encoded, "[]")), nil }

// UnmarshalJSON implements [json.Unmarshaler].
func (l *Positions) UnmarshalJSON(data []byte) error {
	var positions []Position
	err := json.Unmarshal(data, &positions)
	*l = ListOf(positions...)
	return err
}

// Position returns the innermost pane.
func (p Place) Position() Position {
	return Position{Mux: p.Mux, Session: p.Session, Window: p.Window, WindowName: p.WindowName, Pane: p.Pane, Server: p.Server}
}

// Positions lists every pane that the place is in, innermost first: its own, in
// each of its sessions, and then the outer ones.
func (p Place) Positions() []Position {
	if p.Mux == "" {
		return nil
	}
	return slices.Concat([]Position{p.Position()}, p.Linked.All(), p.Outer.All())
}

// Remote returns the place for use on another machine: with no socket, a bounded
// number of positions, and each text but the machine's name passed through clean.
func (p Place) Remote(clean func(string) string) Place {
	const maxPositions = 16
	cleanAll := func(texts ...*string) {
		for _, text := range texts {
			*text = clean(*text)
		}
	}
	for _, list := range []*Positions{&p.Linked, &p.Outer} {
		positions := list.All()
		positions = positions[:min(len(positions), maxPositions)]
		for i := range positions {
			at := &positions[i]
			at.Server = ""
			cleanAll(&at.Mux, &at.Session, &at.Window, &at.WindowName, &at.Pane)
		}
		*list = ListOf(positions...)
	}
	p.Server = ""
	cleanAll(&p.Mux, &p.Session, &p.Window, &p.WindowName, &p.Pane, &p.Cwd, &p.Project, &p.Branch, &p.Alias)
	return p
}
