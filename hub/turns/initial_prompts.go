package turns

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/keystrokes"
	"panetalk/place"
)

// initialPromptTTL is how long after the call that starts it a harness may take to join.
const initialPromptTTL = 2 * time.Minute

// addInitialPrompts records the arguments of harnesses that a call starts, each of which may become an initial prompt.
func addInitialPrompts(entry *keystrokes.Entry, arguments []string) {
	for _, argument := range arguments {
		fingerprint := keystrokes.Strong(argument)
		entry.Arguments = append(entry.Arguments, fingerprint)
		if len(strings.Fields(argument)) > 1 {
			entry.Sentences = append(entry.Sentences, fingerprint)
		}
	}
}

func joinedSoonAfter(r *directory.Record, entry keystrokes.Entry) bool {
	wait := entry.At.Age() - r.Joined.Age()
	return wait >= 0 && wait < initialPromptTTL
}

// openedByProgram reports whether a prompt came from a command line with which
// an agent had a harness started. Only an agent that joined after that call can
// be that harness.
//
// If the call did not show the text, the first prompt of each agent that joined just after it
// counts. That prompt is recorded, so that the next one does not count.
func openedByProgram(h *store.Store, panes []keystrokes.Pane, r *directory.Record, prompt string) bool {
	var unknownText, recorded bool
	for _, pane := range panes {
		for _, entry := range pane.Entries {
			own := entry.To != "" && r.Owns(entry.To)
			if len(entry.Arguments) == 0 || !own && (entry.To != "" || entry.At.Age() < r.Joined.Age()) {
				continue
			}
			if slices.ContainsFunc(entry.Arguments, func(f keystrokes.Fingerprint) bool { return f.Is(prompt) }) ||
				slices.ContainsFunc(entry.Sentences, func(f keystrokes.Fingerprint) bool { return f.In(prompt) }) {
				return true
			}
			recorded = recorded || own
			unknownText = unknownText || joinedSoonAfter(r, entry) &&
				slices.ContainsFunc(entry.Arguments, func(f keystrokes.Fingerprint) bool { return f.Length == 0 })
		}
	}
	if !unknownText || recorded {
		return false
	}
	// If this fails, the next prompt is not treated as a person's either.
	_ = h.Keystrokes().Change(place.Place{}, h.Timeout, func(pane *keystrokes.Pane) {
		first := []keystrokes.Fingerprint{keystrokes.Strong(prompt)}
		pane.Entries = append(pane.Entries, keystrokes.Entry{At: clock.Now(), To: r.Address, Arguments: first})
	})
	return true
}

// PromptDigest is the same for prompts that differ only in white space.
func PromptDigest(text string) string { return naming.HashID(strings.Join(strings.Fields(text), "")) }

// givenAtLaunch reports whether a prompt may have come from the command line of a spawn. A harness may build its initial prompt
// out of arguments and files, so if an agent chose those, any prompt right after the start counts.
func givenAtLaunch(r *directory.Record, prompt string) bool {
	return len(r.Spawn.Prompts) > 0 && (slices.Contains(r.Spawn.Prompts, PromptDigest(prompt)) ||
		(r.Spawn.ByAgent && len(r.Former) > 0 && !r.Joined.OlderThan(enterMemory)))
}
