package hub

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/clock"
)

// openingMemory is how long after the call that starts it a harness may take to join.
const openingMemory = 2 * time.Minute

// opening is the stored form of a prompt, or of an argument that may become one.
func opening(text string) string {
	return fmt.Sprintf("%.*s", keptText, strings.Join(strings.Fields(text), " "))
}

// openedByProgram reports whether a prompt came from a command line with which
// an agent had a harness started. Only an agent that joined after that call can
// be that harness.
//
// Where the call did not show the text, the first prompt of each agent that
// joined just after it counts. That prompt is noted, so that the next does not.
func (h *Hub) openedByProgram(r *record, prompt string) bool {
	prompt = opening(prompt)
	isPrompt := func(arg string) bool {
		return arg != "" && (arg == prompt || strings.Contains(arg, " ") && strings.Contains(prompt, arg))
	}
	opened := false
	for entry := range h.recentKeys(keysMemory) {
		if len(entry.Openings) == 0 || entry.To != "" && !owns(r, entry.To) {
			continue
		}
		opened = opened || entry.To != ""
		switch wait := entry.At.Age() - r.Joined.Age(); {
		case wait < 0 && entry.To == "":
		case slices.ContainsFunc(entry.Openings, isPrompt):
			return true
		case !opened && wait < openingMemory && slices.Contains(entry.Openings, ""):
			h.remember(typed{At: clock.Now(), To: r.Address, Openings: []string{prompt}})
			return true
		}
	}
	return false
}
