package english

import (
	"panetalk/resolve/internal/labels"
	"panetalk/resolve/internal/words"
)

// A Noun names a field: the "branch" of "the cart branch".
type Noun struct {
	said words.List
	// Means is the field that it names; Allows adds those that it may stand for.
	Means, Allows labels.Field
}

// paneFields are the fields that "window", "session" or "pane" may refer to. People
// also name those by what runs in them: "the codex tab".
const paneFields = labels.Session | labels.WindowName | labels.Coordinates | labels.Pane | labels.Harness | labels.Mux | labels.Role

var nouns = [...]Noun{
	{"project projects repo repos repository codebase", labels.Project, 0},
	{"machine machines host hosts box computer node vm", labels.Machine, 0},
	{"branch branches", labels.Branch, 0},
	{"folder folders directory dir path cwd worktree checkout working_directory", labels.Folder, 0},
	{"window windows tab tabs", labels.WindowName, paneFields},
	{"session sessions workspace workspaces space", labels.Session, paneFields},
	{"pane panes terminal", labels.Pane, paneFields | labels.Name},
	{"role", labels.Role, 0},
	{"name", labels.Name, 0},
	{"harness", labels.Harness, 0},
	{"multiplexer mux", labels.Mux, 0},
	{"address id", labels.Address, 0},
	{"state status", labels.State, 0},
}

// NounAt returns the field noun at token i and its length in tokens, or 0.
func NounAt(t words.Text, i int) (Noun, int) {
	for _, noun := range &nouns {
		if n := noun.said.MatchLen(t, i); n > 0 {
			return noun, n
		}
	}
	return Noun{}, 0
}

// PrepositionAt returns the fields that the preposition at token i suggests first, and its length in tokens, or 0.
func PrepositionAt(t words.Text, i int) (labels.Field, int) {
	for _, row := range [...]struct {
		said   words.List
		fields labels.Field
	}{
		{OnWords, labels.Machine | labels.Branch},
		{InWords, labels.Project | labels.Session | labels.WindowName | labels.Folder | labels.Mux | labels.Coordinates | labels.Pane},
		{ForWords, labels.Project},
		{WithWords, labels.Branch},
	} {
		if n := row.said.MatchLen(t, i); n > 0 {
			return row.fields, n
		}
	}
	return 0, 0
}
