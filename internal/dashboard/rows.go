package dashboard

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"

	"panetalk/hub"
	"panetalk/hub/policy"
	"panetalk/hub/work"
	"panetalk/internal/render"
)

// A row is one line of a list, and what the keys act on while it is selected.
type row struct {
	key      string // stays the same for the same item
	cells    []cell
	words    string // text that a filter may match, besides the cells
	agent    string // the address to write to, pause or go to
	message  string // the id to open or answer
	approval *policy.Approval
	stall    *hub.Stall
	event    *hub.Event
}

// isQuestion reports whether y and n answer the row.
func (r row) isQuestion() bool { return r.approval != nil || r.stall != nil }

// A badge is a symbol and a word, so that it can be understood without colour.
type badge struct {
	text  string
	style *lipgloss.Style
}

func (l badge) cell() cell { return styled(l.style, l.text) }

var (
	stateBadges = map[string]badge{
		hub.Busy: {"● busy", &accent}, hub.Idle: {"○ idle", &normal}, hub.Waiting: {"▲ waiting", &urgent},
		hub.Offline: {"× offline", &quiet}, hub.Unknown: {"· unknown", &quiet},
	}
	receiptBadges = map[string]badge{
		"accepted": {"· queued", &normal}, "fetched": {"· fetched", &normal}, "placed": {"✓ placed", &good},
		"read": {"✓ read", &good}, "answered": {"✓ answered", &good}, "stuck": {"! stuck", &bad},
		"failed": {"✗ failed", &bad}, "expired": {"✗ expired", &bad}, "cancelled": {"× cancelled", &quiet},
	}
	// The events that are shown beside messages.
	eventBadges = map[string]badge{
		"refused": {"✗ refused", &bad}, "keys-refused": {"✗ blocked", &bad}, "claim-refused": {"✗ refused", &bad},
		"damaged": {"✗ damaged", &bad}, "allow": {"· allow", &quiet}, "approve": {"· approve", &quiet}, "deny": {"· deny", &quiet},
		"revoke": {"· revoke", &quiet}, "pause": {"· pause", &quiet}, "resume": {"· resume", &quiet},
	}
)

// badgeOf returns the badge for a state, with a fallback for states that are newer than the table.
func badgeOf(badges map[string]badge, state string) badge {
	return cmp.Or(badges[state], badge{"· " + state, &normal})
}

func receiptBadge(t hub.Trace) badge {
	switch {
	case isHuman(t.To) && t.State == "accepted":
		return badge{"◆ unread", &urgent}
	case isHuman(t.To) && t.State == "placed":
		return badge{"✓ seen", &good}
	}
	return badgeOf(receiptBadges, t.State)
}

// who returns the short display name of a sender or recipient.
func who(label, address string) string {
	scheme, rest, _ := strings.Cut(address, "://")
	switch {
	case scheme == "human":
		return "you"
	case scheme == "hub":
		return "panetalk"
	case label != "" && label != address:
		return label
	case scheme == "agent":
		return rest
	}
	return scheme
}

func nameOf(a hub.Agent) string { return who(a.Label(), a.Address) }

// shortPlace is the part of a place that machine and project do not give.
func shortPlace(a hub.Agent) string {
	if a.Mux == "" {
		return ""
	}
	where := a.Session + ":" + a.Window
	if a.ByPaneID() {
		where = cmp.Or(a.Session, a.Pane)
	}
	if a.WindowName != "" && a.WindowName != a.Label() {
		where += " " + a.WindowName
	}
	return where
}

var needColumns = []column{{}, {minWidth: 16}, {minWidth: 30}, {}}

// attentionRows lists what needs the person's attention, starting with whatever blocks an agent.
func (s *snapshot) attentionRows() (rows []row) {
	need := func(l badge, name, text, when string) []cell {
		return []cell{l.cell(), styled(&strong, name), styled(&normal, text), styled(&quiet, when)}
	}
	var said []string
	for _, a := range s.approvals {
		said = append(said, s.noticesOf(a)...)
		cells := need(badge{"? approve", &urgent}, nameOf(a.From), "asks to write to "+nameOf(a.To), clock(a.At))
		rows = append(rows, row{key: approvalKey(a), agent: a.From.Address, approval: &a, words: a.From.Where, cells: cells})
	}
	for _, stall := range s.stalls {
		cells := need(badge{"? stalled", &urgent}, nameOf(stall.From), "may not write to "+nameOf(stall.To)+": "+stall.Reason, clock(stall.At))
		rows = append(rows, row{key: stallKey(stall), agent: stall.From.Address, stall: &stall, words: stall.From.Where, cells: cells})
	}
	for _, a := range s.agents {
		if a.State == hub.Waiting {
			asks := cmp.Or(s.details[a.Address].Asks, "shows a dialog · "+strings.TrimSpace(a.Machine+" "+shortPlace(a)))
			cells := need(stateBadges[hub.Waiting], nameOf(a), asks, render.Age(a.Since))
			rows = append(rows, row{key: "waiting " + a.Address, agent: a.Address, words: a.Where, cells: cells})
		}
	}
	mail := func(n messageSummary, l badge, label, address, text string) row {
		cells := need(l, who(label, address), text, clock(n.SentAt))
		return row{key: "need " + n.ID, agent: address, message: n.ID, words: n.FromPlace, cells: cells}
	}
	for _, asking := range []bool{true, false} {
		for _, n := range s.unread {
			if (n.Report == hub.NeedsInput) == asking && !slices.Contains(said, n.ID) {
				rows = append(rows, mail(n, unreadBadge(n), n.FromName, n.From, n.gist))
			}
		}
	}
	for _, n := range s.stuck {
		rows = append(rows, mail(n, receiptBadges["stuck"], n.ToName, n.To, "has not read: "+n.gist))
	}
	return rows
}

func approvalKey(a policy.Approval) string { return "approve " + a.From.Address + " " + a.To.Address }

func stallKey(stall hub.Stall) string { return "stalled " + stall.ID }

func unreadBadge(n messageSummary) badge {
	switch n.Report {
	case hub.NeedsInput:
		return badge{"◆ asks you", &urgent}
	case hub.Complete:
		return badge{"◆ complete", &urgent}
	}
	return badge{"◆ unread", &urgent}
}

var agentColumns = []column{
	{minWidth: 18}, {minWidth: 20}, {}, {}, {}, // project, name, state, time in it, mail
	{minWidth: 10, dropOrder: 2}, {dropOrder: 1}, {minWidth: 8, dropOrder: 3}, // role, harness, place
	{minWidth: 12, dropOrder: 4}, {minWidth: 24}, // branch, title
}

// agentRows lists agents under their machine and project. One that is offline
// is left out, unless mail waits for it or all are asked for.
func agentRows(agents []hub.Agent, details map[string]work.Details, all bool) (rows []row) {
	several := slices.ContainsFunc(agents, func(a hub.Agent) bool { return a.Machine != agents[0].Machine })
	for _, a := range agents {
		if a.State == hub.Offline && a.Mail == 0 && !all {
			continue
		}
		home, name := homeOf(a, several), &normal
		switch a.State {
		case hub.Waiting:
			name = &strong
		case hub.Offline:
			name = &quiet
		}
		state := badgeOf(stateBadges, a.State)
		if details[a.Address].Finished {
			state, name = badge{"✓ done", &good}, &strong
		}
		rows = append(rows, row{key: a.Address, agent: a.Address, words: a.Where + " " + a.Address, cells: []cell{
			home, styled(name, nameOf(a)), state.cell(), styled(&quiet, render.Age(a.Since)), mailOf(a),
			styled(&quiet, a.Role), styled(&quiet, a.Harness), styled(&quiet, shortPlace(a)),
			styled(&quiet, render.BranchOrFolder(a)), styled(&normal, titleOf(a, details[a.Address])),
		}})
	}
	return rows
}

func homeOf(a hub.Agent, withMachine bool) cell {
	home := a.Project
	if home == "" && a.Cwd != "" {
		home = filepath.Base(a.Cwd)
	}
	if withMachine {
		home = strings.TrimSuffix(a.Machine+" · "+home, " · ")
	}
	c := styled(&accent, cmp.Or(home, "-"))
	c.hideRepeat = true
	return c
}

func mailOf(a hub.Agent) cell {
	switch {
	case a.Paused && a.Mail > 0:
		return styled(&urgent, fmt.Sprintf("paused %d", a.Mail))
	case a.Paused:
		return styled(&urgent, "paused")
	case a.Mail > 0:
		return styled(&normal, fmt.Sprintf("%d mail", a.Mail))
	}
	return styled(&normal, "")
}

var messageColumns = []column{{dropOrder: 1}, {minWidth: 22}, {}, {minWidth: 24}}

func (s *snapshot) messageRows() (rows []row) {
	for _, e := range s.flow {
		parties := who(e.FromName, e.From)
		if e.To != "" {
			parties += " → " + who(e.ToName, e.To)
		}
		r := row{key: fmt.Sprint(e.At.UnixNano(), e.Kind, e.ID, e.To), agent: other(e.From, e.To), words: e.ID}
		l, text := eventBadges[e.Kind], reason(e)
		if n := s.notes[e.ID]; e.Kind == "accepted" {
			l, text, r.message = receiptBadge(n.Trace), n.gist, n.ID
			r.words = strings.Join([]string{n.ID, n.Ref, n.Thread, n.Report, n.FromPlace}, " ")
		} else {
			r.event = &e
		}
		r.cells = []cell{styled(&quiet, clock(e.At)), styled(&normal, parties), l.cell(), styled(&normal, text)}
		rows = append(rows, r)
	}
	return rows
}

// other returns the sender, or if that is the person or the hub, the recipient.
func other(from, to string) string {
	if isHuman(from) || isHub(from) {
		return to
	}
	return from
}

// reason is the first line of an event's detail, without the words that every refusal has.
func reason(e hub.Event) string {
	text, _, _ := strings.Cut(e.Detail, "\n")
	if e.Kind == "keys-refused" {
		return "typing: " + text
	}
	if code, rest, found := strings.Cut(text, "nothing was sent"); found {
		if _, why, found := strings.Cut(rest, ": "); found {
			return code + why
		}
	}
	return text
}

// matching keeps the rows that contain every word of a filter, ignoring case.
func matching(rows []row, filter string) []row {
	words := strings.Fields(strings.ToLower(filter))
	if len(words) == 0 {
		return rows
	}
	return slices.DeleteFunc(rows, func(r row) bool {
		text := r.words
		for _, c := range r.cells {
			text += " " + c.text
		}
		text = strings.ToLower(text)
		return slices.ContainsFunc(words, func(word string) bool { return !strings.Contains(text, word) })
	})
}
