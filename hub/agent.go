package hub

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"

	"panetalk/hub/internal/directory"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/hub/internal/rules"
	"panetalk/place"
	"panetalk/resolve"
)

// An Agent is an entry of the roster. [Caller.Where] uses it for people and scripts too.
type Agent struct {
	resolve.Agent
	Where   string   `json:"place"`   // the place, as people read it
	Guarded bool     `json:"guarded"` // the guards are first on its PATH
	Can     []string `json:"can"`     // what its host can do: see [Host]
	Paused  bool     `json:"paused"`
	Mail    int      `json:"mail"` // messages waiting for it; counted by the roster alone
	PID     int      `json:"pid"`  // 0 if it has no process on this machine
}

// The states of an agent.
const (
	Idle    = "idle"
	Busy    = "busy"
	Waiting = "waiting" // at a dialog
	Offline = "offline"
	Unknown = "unknown" // its life cannot be checked, or no plugin tells what it does
)

// What a host can do.
const (
	CanWake      = "wake"
	CanSteer     = "steer"
	CanInterrupt = "interrupt"
	CanRead      = "read"  // it can prove that a model call completed with a message
	CanTurns     = "turns" // it can tell a person's prompt from any other
)

// scriptHarness is the harness of any program that is not a known one.
const scriptHarness = "script"

// record is short for the stored form of an agent. People and scripts get one that is never stored.
type record = directory.Record

// Label returns the shortest words by which people know the agent, safe to show.
func (a Agent) Label() string { return Inert(cmp.Or(a.Name, a.Role, a.WindowName, a.Address)) }

func (h *Hub) agent(r *record) Agent {
	agent := Agent{
		Agent: resolve.Agent{Address: r.Address, Harness: r.Harness, Name: r.Name, Place: r.Place, State: h.state(r)},
		Where: r.Place.String(), Guarded: r.Guarded, Can: append([]string{}, r.Can...), Paused: h.paused(r),
	}
	agent.Role, _ = h.role(r)
	if agent.State != Offline {
		agent.PID = r.Process.PID
	}
	return agent
}

func (h *Hub) label(r *record) string { return partyLabel(h.party(r)) }

func partyLabel(p mail.Party) string {
	return Agent{Agent: resolve.Agent{Address: p.Address, Name: p.Name, Role: p.Role, Place: p.Place}}.Label()
}

func (h *Hub) party(r *record) mail.Party {
	role, _ := h.role(r)
	return mail.Party{Address: r.Address, Name: r.Name, Role: role, Place: r.Place, Peer: r.Peer}
}

// recordOf returns a party as it is now; as it was, if it has been forgotten.
func (h *Hub) recordOf(p mail.Party) *record {
	if ident.Kind(p.Address) == ident.Agent {
		if r := h.agents.ByAddress(p.Address); r != nil && (p.Peer == "" || r.Peer == p.Peer) {
			return r
		}
	}
	if ident.Kind(p.Address) == ident.Human {
		p.Peer = "" // the person is on every linked machine
	}
	return &record{Address: p.Address, Place: p.Place, Peer: p.Peer}
}

func isAgent(r *record) bool { return ident.Kind(r.Address) == ident.Agent }

func isPerson(r *record) bool { return ident.Kind(r.Address) == ident.Human }

func can(r *record, ability string) bool { return slices.Contains(r.Can, ability) }

// owns reports whether an address's mail is r's.
func owns(r *record, address string) bool {
	return ident.Box(address) == ident.Box(r.Address) || slices.Contains(r.Former, address)
}

func (h *Hub) state(r *record) string {
	if !isAgent(r) {
		return Unknown
	}
	switch life := r.Life(); {
	case life == place.Dead:
		return Offline
	case life == place.Unknown:
		return Unknown
	case isRemote(r):
		return r.Mirror.State
	case r.Harness == scriptHarness:
		return Idle
	}
	return cmp.Or(h.activity(r).State, Unknown)
}

// role returns an agent's role, and whether it earns grants. A person's word
// beats the role map, which beats the agent's own.
func (h *Hub) role(r *record) (role string, vouched bool) {
	if !isAgent(r) || (r.Role != "" && r.Role == r.GivenRole) {
		return r.Role, true
	}
	if mapped := h.rules().MappedRole(func(field string) []string { return h.spellings(r, field) }); mapped != "" {
		return mapped, true
	}
	return r.Role, false
}

func (h *Hub) hasRole(r *record, word string) bool {
	role, _ := h.role(r)
	return strings.EqualFold(role, word)
}

// spellings returns a roster field in each way that the role map may write it.
func (h *Hub) spellings(r *record, field string) []string {
	switch field {
	case "state":
		return []string{h.state(r)}
	case "guarded":
		return []string{strconv.FormatBool(r.Guarded)}
	case "can":
		return r.Can
	case "cwd":
		if rest, ok := strings.CutPrefix(r.Place.Cwd, os.Getenv("HOME")); ok {
			return []string{r.Place.Cwd, "~" + rest}
		}
	}
	return []string{map[string]string{
		"address": r.Address, "harness": r.Harness, "name": r.Name, "project": r.Place.Project,
		"machine": r.Place.Machine, "mux": r.Place.Mux, "session": r.Place.Session, "window": r.Place.Window,
		"window_name": r.Place.WindowName, "pane": r.Place.Pane, "cwd": r.Place.Cwd, "branch": r.Place.Branch,
		"place": r.Place.String(),
	}[field]}
}

// side tells the rules about a sender or recipient. An agent cannot slip out of
// a deny by taking another role, or by starting another agent in its shell.
func (h *Hub) side(r *record) rules.Side {
	role, vouched := h.role(r)
	side := rules.Side{Person: isPerson(r), Agent: isAgent(r), Roles: []string{role, r.Role, r.GivenRole}, Project: r.Place.Project}
	if vouched {
		side.Vouched = role
	}
	if host := h.hostOf(r); host != r {
		hostRole, _ := h.role(host)
		side.Roles = append(side.Roles, hostRole, host.GivenRole)
	}
	side.Roles = append(side.Roles, r.BoundRoles...)
	if slices.Contains(r.BoundRoles, directory.AnyRole) {
		for _, deny := range h.rules().Deny {
			side.Roles = append(side.Roles, deny.From, deny.To)
		}
	}
	return side
}

// hostOf returns the agent that r was started by, and acts for, or else r.
func (h *Hub) hostOf(r *record) *record {
	if r.Within != "" {
		if host := h.agents.ByAddress(r.Within); host != nil {
			return host
		}
	}
	return r
}
