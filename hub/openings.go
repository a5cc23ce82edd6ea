package hub

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/keystrokes"
	"panetalk/place"
)

// openingMemory is how long after the call that starts it a harness may take to join.
const openingMemory = 2 * time.Minute

// addOpenings notes the arguments of harnesses that a call starts, each of which may become a first prompt.
func addOpenings(entry *keystrokes.Entry, arguments []string) {
	for _, argument := range arguments {
		fingerprint := keystrokes.Strong(argument)
		entry.Arguments = append(entry.Arguments, fingerprint)
		if len(strings.Fields(argument)) > 1 {
			entry.Sentences = append(entry.Sentences, fingerprint)
		}
	}
}

func joinedSoonAfter(r *record, entry keystrokes.Entry) bool {
	wait := entry.At.Age() - r.Joined.Age()
	return wait >= 0 && wait < openingMemory
}

// openedByProgram reports whether a prompt came from a command line with which
// an agent had a harness started. Only an agent that joined after that call can
// be that harness.
//
// Where the call did not show the text, the first prompt of each agent that
// joined just after it counts. That prompt is noted, so that the next does not.
func (h *Hub) openedByProgram(panes []keystrokes.Pane, r *record, prompt string) bool {
	var unseen, noted bool
	for _, pane := range panes {
		for _, entry := range pane.Entries {
			own := entry.To != "" && owns(r, entry.To)
			if len(entry.Arguments) == 0 || !own && (entry.To != "" || entry.At.Age() < r.Joined.Age()) {
				continue
			}
			if slices.ContainsFunc(entry.Arguments, func(f keystrokes.Fingerprint) bool { return f.Is(prompt) }) ||
				slices.ContainsFunc(entry.Sentences, func(f keystrokes.Fingerprint) bool { return f.In(prompt) }) {
				return true
			}
			noted = noted || own
			unseen = unseen || joinedSoonAfter(r, entry) &&
				slices.ContainsFunc(entry.Arguments, func(f keystrokes.Fingerprint) bool { return f.Length == 0 })
		}
	}
	if !unseen || noted {
		return false
	}
	// If this fails, the next prompt is not taken for a person's either.
	_ = h.keystrokes().Change(place.Place{}, h.patience, func(pane *keystrokes.Pane) {
		first := []keystrokes.Fingerprint{keystrokes.Strong(prompt)}
		pane.Entries = append(pane.Entries, keystrokes.Entry{At: clock.Now(), To: r.Address, Arguments: first})
	})
	return true
}
