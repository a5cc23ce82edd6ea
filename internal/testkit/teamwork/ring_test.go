package teamwork

import (
	"fmt"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// A ringSeat is one harness in the ring.
type ringSeat struct {
	*harnesstest.Agent
	t       *testing.T
	w       *rig.World
	variant harnesstest.Variant
	next    *ringSeat
	typed   []string
}

// Every harness runs in a window of one tmux server. One is given a prompt, and mail moves the others to pass the baton on.
func TestAllHarnessesPassAMessageRoundAndTalk(t *testing.T) {
	w := rig.New(t, "panetalk-mcp")
	hosts := harnesstest.New(t, w)
	w.Run("panetalk", "install", "--yes").OK()
	var ring []*ringSeat
	for _, kind := range harnesstest.Kinds { // one at a time, since a start takes a whole core
		seat := &ringSeat{Agent: hosts.Start(kind, harnesstest.Options{Window: string(kind) + "-desk"}), t: t, w: w, variant: kind.Variants()[0]}
		seat.prompt("Hello.")
		ring = append(ring, seat)
	}
	// One that mail cannot wake begins, so that the baton goes round unaided.
	slices.SortStableFunc(ring, func(a, b *ringSeat) int { return len(a.variant.Can) - len(b.variant.Can) })
	const begin = "Send the baton round."
	cue := begin
	for i, seat := range ring {
		seat.next = ring[(i+1)%len(ring)]
		if i > 0 {
			w.Person().Run("panetalk", "allow", seat.rest(), seat.next.rest()).OK()
		}
		seat.passOn(cue)
		cue = "> " + seat.baton()
	}
	ring[0].prompt(begin)
	for _, seat := range ring {
		seat.next.reads(seat.baton())
	}

	greeting := func(from *ringSeat) string { return fmt.Sprintf("greetings from %s", from.Kind) }
	for _, seat := range ring {
		seat.rest()
		seat.Submit(seat.variant.Talk + " " + seat.next.Window + ": " + greeting(seat))
		seat.next.reads(greeting(seat))
	}

	for _, from := range ring {
		from.next.holdsOnce(from, map[string]string{from.baton(): "another agent's words", greeting(from): "typed by a person"})
	}
}

func (s *ringSeat) baton() string { return fmt.Sprintf("The baton, from %s.", s.Kind) }

// passOn has the model send its baton once, when it has seen the cue.
func (s *ringSeat) passOn(cue string) {
	var sent atomic.Bool
	s.Model.Answer(func(r model.Request) model.Step {
		if r.Count(cue) > 0 && !sent.Swap(true) {
			return model.Tool("talk_send", map[string]any{"to": s.next.Window, "text": s.baton()})
		}
		return model.Say("Noted.")
	})
}

func (s *ringSeat) completed(text string) bool {
	return slices.ContainsFunc(s.Model.Requests(), func(r model.Request) bool { return r.Outcome == model.Completed && r.Count(text) > 0 })
}

func (s *ringSeat) prompt(text string) {
	s.typed = append(s.typed, text)
	s.Submit(text)
	s.Wait("a model call with the prompt", func() bool { return s.completed(text) })
	s.rest()
}

// reads waits until the model has had a message. An agent that mail cannot wake is prompted once that has come.
func (s *ringSeat) reads(body string) {
	if !slices.Contains(s.variant.Can, hub.CanWake) {
		s.Wait("the mail to be sent", func() bool { return strings.Contains(s.w.Person().Run("panetalk", "search", body).Stdout, "m_") })
		s.rest()
		s.prompt(fmt.Sprintf("Is there mail, at prompt %d?", len(s.typed)))
	}
	s.Wait("a completed model call with "+body, func() bool { return s.completed("> " + body) })
}

// rest waits until the agent's plugin has joined and it is at rest, and returns its address.
func (s *ringSeat) rest() (address string) {
	s.Wait("the roster to list it as idle", func() bool {
		var roster []hub.Agent
		s.w.Run("panetalk", "roster", "--json").OK().JSON(&roster)
		return !s.Busy() && slices.ContainsFunc(roster, func(entry hub.Agent) bool {
			address = entry.Address
			return entry.Pane == s.Pane && entry.State == hub.Idle && len(entry.Can) == len(s.variant.Can)
		})
	})
	return address
}

// holdsOnce checks each message, and the words that say whose it is. A further turn brings out any second copy.
func (s *ringSeat) holdsOnce(from *ringSeat, mail map[string]string) {
	const last = "That is all for now."
	s.rest()
	s.prompt(last)
	request, address := s.WaitRequest(last), from.rest()
	for body, whose := range mail {
		shown := request.Find("> " + body)
		if request.Count("> "+body) != 1 {
			s.t.Errorf("%s should show %q to its model once: %v", s.Kind, body, request)
			continue
		}
		for _, part := range []string{"[panetalk · from ", address, "'" + from.Window + "'", whose} {
			if !strings.Contains(shown[0].Text, part) {
				s.t.Errorf("what %s got lacks %q:\n%s", s.Kind, part, shown[0].Text)
			}
		}
	}
	if strays := request.Count("> The baton") + request.Count("> greetings"); strays > len(mail) {
		s.t.Errorf("%s has another's mail: %v", s.Kind, request)
	}
	s.Wait("the last prompt to be stored", func() bool { return len(s.Conversation().With(harnesstest.Prompt, last)) > 0 })
	prompts := slices.DeleteFunc(s.Conversation().Prompts(), func(text string) bool {
		return text == s.variant.WakePrompt || strings.HasPrefix(text, s.variant.Talk+" ")
	})
	if !slices.Equal(prompts, s.typed) {
		s.t.Errorf("%s stores %q as its person's prompts, who typed %q", s.Kind, prompts, s.typed)
	}
}
