package resolve_test

import (
	"fmt"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
	"panetalk/resolve"
)

// commonWords are labels that people choose and that the grammar also has a use for.
const commonWords = `main draft send ping page prod alert contact message notes mail update report check test build
	release deploy watch relay dispatch forward post signal ship share answer query call next last remote home work state
	project branch window session tab agent bot team box node host space terminal checkout path role user operator ready
	done preview plan issue task todo spare bar save skip max will may hello go run`

// asides are common words that say when or why after a preposition ("in brief",
// "for review"). They are labels only where somebody has them.
const asides = "all review note brief help reply order first second local status name idle busy later today morning well news summary context time night"

// inSentences resolves a description in each of the places that it can have.
func inSentences(t *testing.T, description string, agents []resolve.Agent, want string) {
	t.Helper()
	for _, frame := range []string{"%s", "tell %s that the seam is cracked", "send the logs to %s", "%s: the seam is cracked"} {
		phrase := fmt.Sprintf(frame, description)
		if got := label(mustResolve(t, phrase, agents, agents[3])); got != want {
			t.Errorf("%q gives %s, want %s", phrase, got, want)
		}
	}
}

// Whatever an agent's labels are, a phrase that spells out where they stand finds it.
func TestACommonWordCanBeAnyLabel(t *testing.T) {
	rig.SkipIfShort(t, "it resolves a great many phrases")
	for _, field := range []struct {
		set   func(*resolve.Agent, string)
		forms []string
	}{
		{func(a *resolve.Agent, s string) { a.Name = s }, []string{"%s", "the agent named %s", "%s on desk"}},
		{func(a *resolve.Agent, s string) { a.Machine = s }, []string{"the welder on %s", "welder@%s"}},
		{func(a *resolve.Agent, s string) { a.Project = s }, []string{"the welder in %s", "the %s welder", "the welder in the %s project"}},
		{func(a *resolve.Agent, s string) { a.Branch = s }, []string{"the welder on branch %s", "the welder on the %s branch"}},
		{func(a *resolve.Agent, s string) { a.WindowName = s }, []string{"the %s window"}},
		{func(a *resolve.Agent, s string) { a.Session = s }, []string{"the welder in session %s"}},
	} {
		for word := range strings.FieldsSeq(commonWords + " " + asides) {
			agents := yard()
			field.set(&agents[0], word)
			for _, form := range field.forms {
				inSentences(t, fmt.Sprintf(form, word), agents, "match a")
			}
		}
	}
}

// There is one painter, so a qualifier that is passed over shows as a match.
func TestAnUnknownLabelIsNeverPassedOver(t *testing.T) {
	for word := range strings.FieldsSeq(commonWords) {
		for _, form := range []string{"on %s", "in %s", "in the %s project", "on branch %s", "named %s", "in session %s"} {
			inSentences(t, "the painter "+fmt.Sprintf(form, word), yard(), "none")
		}
		inSentences(t, "painter@"+word, yard(), "none")
	}
}

// yard is two welders that differ in little, a painter, and a caller.
func yard() []resolve.Agent {
	agent := func(id, role, name, window string) resolve.Agent {
		return resolve.Agent{Address: "agent://pi/" + id, Harness: "pi", Role: role, Name: name, State: "waiting", Place: place.Place{
			Machine: "desk", Mux: "tmux", Session: "yard" + id, Window: window, WindowName: "hull", Project: "ferry", Branch: "trunk",
		}}
	}
	return []resolve.Agent{agent("a", "welder", "anna", "2"), agent("b", "welder", "bert", "2"), agent("c", "painter", "cleo", "3"), agent("d", "foreman", "dirk", "4")}
}
