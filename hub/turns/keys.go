package turns

import (
	"slices"
	"strings"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/keystrokes"
	"panetalk/internal/textutil"
	"panetalk/place"
)

const (
	enterMemory = 5 * time.Second // a prompt this soon after a program's Enter was submitted by it
	keptLines   = 32              // of what one call types into a pane with no agent
)

// Keys are keystrokes that a program, and no person, aimed at a pane.
type Keys struct {
	To   profile.Agent // zero if the pane has no agent, or has none yet
	Pane place.Place   // its Pane is empty if not known, and starts with "new-" if not made yet
	// Anywhere is whether they may land in any pane of the server.
	Anywhere bool
	Text     string // what they print, with a line feed for each Enter
	// Draft is the pane's unfinished line once they are typed, and Launch the harness that they start there, if any.
	Draft, Launch string
	Words         bool // they type words, and do more than repair the pane's input
	Refused       bool
	Reason        string
	// LaunchArgs are the arguments of harnesses that are about to be started, each
	// of which may become a prompt. An empty one stands for text that is not known.
	LaunchArgs []string
}

// RecentKeys is what the last few calls left in a pane: see [Keys].
type RecentKeys struct {
	Draft, Launch     string
	Drafted, Launched time.Time
	Refused           time.Time // when typed words were last refused
}

// Recent returns what is known of a pane from earlier calls.
func Recent(h *store.Store, where place.Place) RecentKeys {
	pane := h.Keystrokes().Get(where)
	when := func(moment clock.Moment) time.Time { return time.Now().Add(-moment.Age()) }
	return RecentKeys{
		Draft: pane.DraftText(), Drafted: when(pane.Draft.At),
		Launch: pane.Launch, Launched: when(pane.Launched), Refused: when(pane.Refused),
	}
}

// RecordKeys logs the guard's verdict on keys. Call it before they are sent: unless it fails,
// a prompt that they make is then never mistaken for a person's.
func RecordKeys(c *identity.Caller, keys Keys) (err error) {
	h, where := c.Store, keys.Pane
	if strings.HasPrefix(where.Pane, "new-") {
		where.Pane = ""
	}
	event := store.Event{
		Kind: "keys-refused", From: c.Self.Address, FromName: identity.Label(h, c.Self), To: keys.To.Address, ToName: keys.To.Label(),
		Detail: textutil.JoinNotes(keys.Reason, textutil.Escape(keys.Pane.Pane)), Problem: keys.Refused,
	}
	switch {
	case !keys.Refused:
		event.Kind = "keys-allowed"
		err = h.Keystrokes().Change(where, h.Timeout, keys.addTo)
	case keys.Words:
		err = h.Keystrokes().Change(where, h.Timeout, func(pane *keystrokes.Pane) { pane.Refused = clock.Now() })
	}
	if err != nil {
		event.Detail, event.Problem = textutil.JoinNotes(event.Detail, "not recorded: "+err.Error()), true
	}
	h.Log(event)
	return h.Wrap(err)
}

func (keys Keys) addTo(pane *keystrokes.Pane) {
	entry := keystrokes.Entry{At: clock.Now(), To: keys.To.Address, Enter: strings.Contains(keys.Text, "\n"), Anywhere: keys.Anywhere}
	switch {
	case strings.TrimSpace(keys.Text) == "":
	case keys.To.Address != "" || keys.Anywhere:
		entry.Texts = []keystrokes.Fingerprint{keystrokes.Strong(keys.Text)}
	case entry.Enter || keys.Words: // a password that comes a letter at a time leaves no trace of each letter
		for line := range strings.Lines(keys.Text) {
			entry.Texts = append(entry.Texts, keystrokes.Weak(line))
		}
		entry.Texts = entry.Texts[:min(len(entry.Texts), keptLines)]
	}
	addInitialPrompts(&entry, keys.LaunchArgs)
	if entry.Enter || entry.Texts != nil || entry.Arguments != nil {
		pane.Entries = append(pane.Entries, entry)
	}
	if pane.ID == "" {
		return
	}
	pane.SetDraft(keys.Draft)
	if starting := keys.To.Harness != "" && keys.To.Address == ""; !starting {
		pane.Launch, pane.Launched = keys.Launch, entry.At
	}
}

// TypedByProgram reports whether recorded keys made or submitted a prompt. Keys count only for the pane that got them.
func TypedByProgram(h *store.Store, r *directory.Record, prompt string) bool {
	if givenAtLaunch(r, prompt) {
		return true
	}
	panes := h.Keystrokes().All()
	return slices.ContainsFunc(panes, func(pane keystrokes.Pane) bool { return typedIn(h, pane, r, prompt) }) ||
		openedByProgram(h, panes, r, prompt)
}

func typedIn(h *store.Store, pane keystrokes.Pane, r *directory.Record, prompt string) bool {
	process := identity.ProcessAddress(r.Harness, r.Process)
	onServer := pane.Server == r.Place.Server || pane.Server == "" || r.Place.Server == ""
	inPane := pane.ID != "" && pane.ID == r.Place.Pane && pane.Server == r.Place.Server
	var texts []keystrokes.Fingerprint
	for _, entry := range pane.Entries {
		toAgent := entry.To == process || entry.To != "" && r.Owns(entry.To) || identity.MayBeClientOf(h, r, entry.To)
		reached := toAgent || inPane || entry.Anywhere && onServer
		// A pane that the call itself made has no id yet, but only an agent that joins just afterwards can be in it.
		inNewPane := pane.ID == "" && entry.To == "" && onServer && joinedSoonAfter(r, entry)
		if !reached && !inNewPane {
			continue
		}
		if slices.ContainsFunc(entry.Texts,
			func(text keystrokes.Fingerprint) bool { return text.In(prompt) || text.IsLineOf(prompt) }) {
			return true
		}
		if !reached {
			continue
		}
		texts = append(texts, entry.Texts...)
		if entry.Enter && !entry.At.OlderThan(enterMemory) || keystrokes.MatchesConcatenation(texts, prompt) {
			return true
		}
	}
	return false
}
