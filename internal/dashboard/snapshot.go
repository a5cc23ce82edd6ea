package dashboard

import (
	"cmp"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/hub/overview"
	"panetalk/hub/policy"
	"panetalk/hub/roster"
	"panetalk/hub/work"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
	"panetalk/mux/statusbar"
)

const (
	eventLimit   = 800 // log events read at each refresh
	messageLimit = 200 // of those, shown
	needsLimit   = 200 // unread messages shown, and stuck ones
)

// A snapshot is the hub at one moment.
type snapshot struct {
	agents        []hub.Agent             // offline ones too
	details       map[string]work.Details // by address; empty for anyone but the person
	approvals     []policy.Approval
	stalls        []hub.Stall
	unread, stuck []messageSummary
	moreUnread    int         // beyond needsLimit
	flow          []hub.Event // newest first; a message's is its "accepted"
	notes         map[string]messageSummary
	err           error
}

// A messageSummary is what a list needs of a message. Bodies may be large, and are not kept.
type messageSummary struct {
	hub.Trace
	gist   string
	events int // how many log events it had
}

// A reader makes snapshots, and reads a message again only if the log has new events for it.
type reader struct {
	caller   *hub.Caller
	notes    map[string]messageSummary
	unjoined []hub.Agent // found in panes by the last scan, and not recorded in the hub
}

func (r *reader) read(scan bool) snapshot {
	h := r.caller.Hub()
	s := snapshot{approvals: policy.Approvals(h.Store()), stalls: h.Stalls(), notes: map[string]messageSummary{}}
	s.agents, s.err = r.agents(scan)
	s.details = r.details(s.agents)
	events, _ := r.caller.Log(hub.LogFilter{Limit: eventLimit}) // only a filter by agent can fail
	eventCounts := map[string]int{}
	for _, event := range events {
		eventCounts[event.ID]++
	}
	load := func(ids ...string) (notes []messageSummary) {
		for _, id := range ids[:min(len(ids), needsLimit)] {
			if n, found := r.note(id, eventCounts[id], scan); found {
				s.notes[id], notes = n, append(notes, n)
			}
		}
		return notes
	}
	unread, stuck := overview.Outstanding(h.Store())
	s.unread, s.stuck, s.moreUnread = load(unread...), load(stuck...), max(0, len(unread)-needsLimit)
	slices.SortStableFunc(s.stuck, func(a, b messageSummary) int { return a.SentAt.Compare(b.SentAt) })
	for _, event := range slices.Backward(events) {
		if len(s.flow) == messageLimit {
			break
		}
		if _, worded := eventBadges[event.Kind]; worded || (event.Kind == "accepted" && !isHub(event.From) && load(event.ID) != nil) {
			s.flow = append(s.flow, event)
		}
	}
	r.notes = s.notes
	return s
}

func (r *reader) note(id string, events int, scan bool) (messageSummary, bool) {
	// Being fetched is the one receipt that the log leaves out.
	if n, known := r.notes[id]; known && n.events == events && (!scan || n.State != "accepted") {
		return n, true
	}
	trace, err := r.caller.Trace(id)
	n := messageSummary{Trace: trace, gist: gist(trace.Message), events: events}
	if !isHub(n.From) {
		n.Body = ""
	}
	return n, err == nil
}

// gist is [render.Gist] with room for a wide screen. A notice's subject is only a code.
func gist(m hub.Message) string {
	const longest = 300
	if m.Subject != "" && !isHub(m.From) {
		return render.Gist(m)
	}
	return textutil.OneLine(m.Body, longest)
}

// agents asks the multiplexers for their panes only if scan is set. Between scans, agents found only that way are carried over.
func (r *reader) agents(scan bool) ([]hub.Agent, error) {
	h := r.caller.Hub()
	seen := r.unjoined
	if scan {
		seen, _ = h.Roster(false) // if that fails, so does the next call
	}
	agents, err := roster.Recorded(h.Store(), true)
	r.unjoined = slices.DeleteFunc(seen, func(a hub.Agent) bool {
		return statusbar.Gone(a) || slices.ContainsFunc(agents, func(b hub.Agent) bool { return b.Address == a.Address || b.PID == a.PID })
	})
	agents = append(agents, r.unjoined...)
	slices.SortStableFunc(agents, func(a, b hub.Agent) int {
		away := func(a hub.Agent) bool { return a.Machine != h.Store().Machine() }
		return cmp.Or(order(away(a), away(b)), cmp.Compare(a.Machine, b.Machine),
			order(a.Project == "", b.Project == ""), cmp.Compare(a.Project, b.Project))
	})
	return agents, err
}

func (r *reader) details(agents []hub.Agent) map[string]work.Details {
	details := make(map[string]work.Details, len(agents))
	for _, a := range agents {
		details[a.Address] = work.DetailsFor(r.caller.Identity(), a)
	}
	return details
}

// order puts false before true.
func order(a, b bool) int {
	switch {
	case a == b:
		return 0
	case b:
		return -1
	}
	return 1
}

// agent returns the agent that has an address, or the zero one.
func (s *snapshot) agent(address string) hub.Agent {
	if i := slices.IndexFunc(s.agents, func(a hub.Agent) bool { return a.Address == address }); i >= 0 {
		return s.agents[i]
	}
	return hub.Agent{}
}

// noticesOf returns the hub's unread notices about an approval, which say no more than its row does.
func (s *snapshot) noticesOf(a policy.Approval) (ids []string) {
	for _, n := range s.unread {
		if isHub(n.From) && n.Subject == "approval-required" && strings.Contains(n.Body, a.From.Address+" "+a.To.Address) {
			ids = append(ids, n.ID)
		}
	}
	return ids
}
