package hub

import (
	"encoding/json"
	"fmt"
	"os"
	"strings"
	"time"

	"panetalk/harness"
	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

const (
	keysMemory  = time.Hour       // a host may hold a queued prompt this long
	enterMemory = 5 * time.Second // a prompt this soon after an agent's Enter was submitted by it
	keptText    = 200             // characters of what was typed
	tellingText = 8               // text this long is not in a person's prompt by chance
	maxKeysFile = 256 << 10
)

// GuardRules is the [guard] table of the rules.
type GuardRules struct {
	Mode    string // "refuse", "warn" or "off"
	Trusted []string
	Agents  []string
	Answers bool
}

// GuardRules returns the settings in force for the guards.
func (h *Hub) GuardRules() GuardRules { return GuardRules(h.rules().Guard) }

// AskedToType reports whether the caller is in a human turn whose prompt named
// a multiplexer, with no other mail placed since.
func (c *Caller) AskedToType() bool {
	now := c.hub.activity(c.self)
	return now.AskedBy != "" && now.NamesMux
}

// Occupant returns the agent among a pane's processes, which come parents first.
func (h *Hub) Occupant(processes []place.Process) (Agent, bool) {
	if harnesses := harness.Agents(processes, h.rules().Guard.Agents...); len(harnesses) > 0 {
		if r, _ := h.nearest(place.Ancestry(harnesses[0].PID)); r != nil {
			return h.agent(r), true
		}
	}
	for _, process := range processes {
		if r := h.agents.ByProcess(process.ID); r != nil {
			return h.agent(h.agents.Follow(r)), true
		}
	}
	return Agent{}, false
}

// Instead returns what the caller should do to reach an agent. It ends with a
// command that will work: its own, or where the rules forbid that, its person's.
func (c *Caller) Instead(to Agent) string {
	h := c.hub
	r := h.agents.ByAddress(to.Address)
	if r == nil {
		r = &record{Address: to.Address, Harness: to.Harness, Place: to.Place}
	}
	send := fmt.Sprintf("panetalk send %s 'your message'", to.Address)
	facts := h.ruling(c.self, r)
	facts.Hops = h.activity(c.self).chain() + 1
	switch decision := h.rules().Decide(facts); {
	case decision.Code == rules.CodeDenied, decision.Code == rules.CodeBroken:
		return fmt.Sprintf("the rules forbid a message too: %s; %s\nto tell your person: panetalk send human 'your message'",
			Inert(decision.Reason), h.nextStep(decision, c.self, r))
	case decision.Code != "":
		return fmt.Sprintf("answer its mail with panetalk reply; a new message is not allowed now (%s)\n%s", decision.Reason, h.nextStep(decision, c.self, r))
	case h.lacksConsent(c.self, r) != nil:
		return fmt.Sprintf("a person must first run: panetalk approve %s %s\nthen send the words: %s", c.self.Address, to.Address, send)
	}
	return "send them instead: " + send
}

// Keys are keystrokes that a program, and no person, aimed at a pane.
type Keys struct {
	To      Agent       // zero if the pane has no agent, or has none yet
	Pane    place.Place // its Pane is empty if not known, and starts with "new-" if not made yet
	Text    string      // what they print, with a line feed for each Enter
	Words   bool        // they are more than a repair
	Refused bool
	Reason  string
	// Openings are the arguments of harnesses that are about to be started, each
	// of which may become a prompt. An empty one stands for text that is not known.
	Openings []string
}

// typed is the stored form of [Keys].
type typed struct {
	At      clock.Moment `json:"at"`
	To      string       `json:"to,omitempty"`
	Pane    string       `json:"pane,omitempty"`
	Text    string       `json:"text,omitempty"`
	Enter   bool         `json:"enter,omitempty"`
	Refused bool         `json:"refused,omitempty"` // words were

	Openings []string `json:"openings,omitempty"`
}

func paneName(pane place.Place) string { return ident.Derived(pane.Mux, pane.Server, pane.Pane) }

// RecordKeys logs a verdict on keys. Call it before they are sent: a prompt that
// they make is then never taken for a person's. It takes no lock.
func (c *Caller) RecordKeys(keys Keys) {
	h := c.hub
	entry := typed{At: clock.Now(), To: keys.To.Address, Refused: keys.Refused && keys.Words}
	if keys.Pane.Pane != "" && !strings.HasPrefix(keys.Pane.Pane, "new-") {
		entry.Pane = paneName(keys.Pane)
	}
	event := Event{
		Kind: "keys-refused", From: c.self.Address, FromName: h.label(c.self), To: keys.To.Address, ToName: keys.To.Label(),
		Detail: joinNotes(keys.Reason, Inert(keys.Pane.Pane)), Problem: keys.Refused,
	}
	if !keys.Refused {
		event.Kind = "keys-allowed"
		entry.Text, entry.Enter = fmt.Sprintf("%.*s", keptText, strings.TrimSpace(keys.Text)), strings.Contains(keys.Text, "\n")
	}
	for _, arg := range keys.Openings {
		entry.Openings = append(entry.Openings, opening(arg))
	}
	if entry.Refused || entry.Enter || entry.Text != "" || entry.Openings != nil {
		h.remember(entry)
	}
	h.log(event)
}

func (h *Hub) remember(entry typed) {
	if info, err := os.Stat(h.file("keys")); err == nil && info.Size() > maxKeysFile {
		_ = os.Rename(h.file("keys"), h.file("keys.old"))
	}
	_ = disk.Append(h.file("keys"), disk.JSON(entry))
}

// recentKeys yields what was recorded within some time, newest first.
func (h *Hub) recentKeys(within time.Duration) func(func(typed) bool) {
	return func(yield func(typed) bool) {
		for _, name := range [...]string{"keys", "keys.old"} {
			for line := range disk.Backward(h.file(name)) {
				var entry typed
				if json.Unmarshal(line, &entry) == nil && (entry.At.Past(within) || !yield(entry)) {
					return
				}
			}
		}
	}
}

// LastRefusal returns when words were refused for a pane, if that was in the last few seconds.
func (h *Hub) LastRefusal(pane place.Place) time.Time {
	name := paneName(pane)
	for entry := range h.recentKeys(2 * enterMemory) {
		if entry.Refused && entry.Pane == name {
			return time.Now().Add(-entry.At.Age())
		}
	}
	return time.Time{}
}

// typedByProgram reports whether recorded keys made or submitted a prompt.
func (h *Hub) typedByProgram(r *record, prompt string) bool {
	if givenAtLaunch(r, prompt) || h.openedByProgram(r, prompt) {
		return true
	}
	squeeze := func(text string) string { return strings.Join(strings.Fields(text), "") }
	prompt = squeeze(prompt)
	process, pane, spelt := processAddress(r.Harness, r.Process), paneName(r.Place), ""
	for entry := range h.recentKeys(keysMemory) {
		text := squeeze(entry.Text)
		mine := entry.To == process || (entry.To != "" && owns(r, entry.To)) || (r.Place.Pane != "" && entry.Pane == pane) ||
			h.mayBeFaceOf(r, entry.To)
		if (mine || entry.To+entry.Pane == "") && len(text) >= tellingText && strings.Contains(prompt, text) {
			return true
		}
		if !mine {
			continue
		}
		spelt = text + spelt
		if (entry.Enter && !entry.At.Past(enterMemory)) || (text != "" && (prompt == text || prompt == spelt)) {
			return true
		}
	}
	return false
}
