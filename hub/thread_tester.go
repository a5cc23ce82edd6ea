package hub

import (
	"slices"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
)

// AsTester returns the tester, for a script, if the rules have one. All that the
// tester sends is in a thread of its own. It sees no other, and nothing that it
// sets going reaches the human's inbox.
func (c *Caller) AsTester() (*Caller, error) {
	h := c.hub
	var problem *Error
	switch {
	case !h.rules().Tester:
		problem = failure(Refused, "tester-off", "the tester is turned off (%s): a person can set tester = true in %s", h.cite(rules.Source{Key: "tester"}), h.rulesFile)
	case isPerson(c.self):
		problem = failure(Refused, "not-a-script", "only a script can be the tester, and this is a person's terminal: start the script with none, as setsid -w does")
	case isAgent(c.self):
		problem = failure(Refused, "not-a-script", "only a script can be the tester, and this is the agent %s: leave out --tester", c.self.Address)
	default:
		return &Caller{hub: h, self: h.nonAgent(ident.Tester), ancestry: c.ancestry}, nil
	}
	h.logClaim(c.self.Address, "", problem.Code+": "+problem.Message)
	return nil, problem
}

func isTester(r *record) bool { return ident.Kind(r.Address) == ident.Tester }

// fence keeps the tester's threads and the human apart, and all other mail from the tester.
func fence(header *mail.Header) error {
	from, to := ident.Kind(header.From.Address), ident.Kind(header.To.Address)
	header.Tester = header.Tester || from == ident.Tester
	switch {
	case header.Tester && to == ident.Human:
		return keptFromHuman(header.Thread)
	case header.Tester && from == ident.Human:
		return failure(Refused, "tester-thread-human", "nothing was sent: %s is the tester's thread, where no answer could reach you: write outside it", Inert(header.Thread))
	case !header.Tester && to == ident.Tester:
		return failure(Refused, "thread-not-owned", "nothing was sent: the tester takes mail only in its own threads, so answer its message with panetalk reply")
	}
	return nil
}

func keptFromHuman(thread string) *Error {
	return failure(Refused, "tester-thread-human", "nothing was sent: this belongs to the tester's thread %s, and nothing from there may reach the human's inbox: say it to the tester, with panetalk reply", Inert(thread))
}

// unasked refuses a first contact in the tester's thread, which nobody may put to the person.
func (h *Hub) unasked(header *mail.Header, from, to *record) error {
	if header.Tester {
		if problem := h.lacksConsent(from, to); problem != nil && problem.Code == "approval-required" {
			return failure(Refused, "tester-thread-human", "nothing was sent: the first contact between %s and %s needs a person's approval, which cannot be asked for from the tester's thread %s: tell the tester",
				h.label(from), h.label(to), Inert(header.Thread))
		}
	}
	return nil
}

func notTestersOwn(what string) *Error {
	return failure(Refused, "thread-not-owned", "%s is not the tester's, and it sees only its own threads: see panetalk thread list --tester", what)
}

// messageFor is [Hub.message] for one who may not see everything.
func (h *Hub) messageFor(r *record, id string, withBody bool) (*mail.Message, error) {
	message, err := h.message(id, withBody)
	if err == nil && !h.sees(r, message.Thread) {
		return nil, notTestersOwn("the thread of that message")
	}
	return message, err
}

func (h *Hub) sees(r *record, thread string) bool {
	if !isTester(r) {
		return true
	}
	_, err := h.threadFor(r, thread)
	return err == nil
}

// noteTester records that the tester's mail now drives an agent. That lasts
// until the agent rests or its person types. Where no plugin tells of those, it
// lasts until the agent reads other mail, or for chainMemory.
func (h *Hub) noteTester(r *record, messages ...*mail.Message) {
	if !isAgent(r) {
		return
	}
	written := func(m *mail.Message) bool { return ident.Kind(m.From.Address) != ident.Hub }
	_ = h.act(r, func(a *activity) { // a hub that cannot write this can store no mail either
		// A notice that has waited for a person's turn does not take it over.
		if i := slices.IndexFunc(messages, func(m *mail.Message) bool { return m.Tester && (written(m) || a.AskedBy == "") }); i >= 0 {
			a.Tester, a.TesterAt = messages[i].Thread, clock.Now()
		} else if slices.ContainsFunc(messages, written) && !a.working() {
			a.Tester, a.TesterAt = "", clock.Moment{}
		}
	})
}

// notePeek is noteTester for mail that an agent's command shows it and leaves
// waiting. The agent's own process only looks in order to nudge.
func (c *Caller) notePeek(message *mail.Message) {
	if r := c.current(); message.Tester && (len(c.ancestry) == 0 || c.ancestry[0].ID != r.Process) {
		c.hub.noteTester(r, message)
	}
}

func (a activity) working() bool { return a.State == Busy || a.State == Waiting }

// testerThread returns the tester's thread that drives an agent, or the agent in whose shell it runs, or "".
func (h *Hub) testerThread(r *record) string {
	for _, driven := range []*record{r, h.hostOf(r)} {
		if a := h.activity(driven); a.Tester != "" && (a.working() || !a.TesterAt.Past(chainMemory)) {
			return a.Tester
		}
	}
	return ""
}
