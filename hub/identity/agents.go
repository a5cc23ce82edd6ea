package identity

import (
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/place"
	"panetalk/resolve"
)

// Describe returns an agent as the roster shows it.
func Describe(h *store.Store, r *directory.Record) profile.Agent {
	agent := profile.Agent{
		Agent: resolve.Agent{Address: r.Address, Harness: r.Harness, Name: r.Name, Place: r.Place},
		Where: r.Place.String(), Guarded: r.Guarded, Can: append([]string{}, r.Can...), Paused: h.Paused(r), Files: []string{},
	}
	agent.State, agent.Since = StateSince(h, r)
	agent.Role, _ = RoleOf(h, r)
	if agent.State != profile.Offline {
		agent.PID = r.Process.PID
	}
	return agent
}

// Label returns the shortest words by which people know someone, safe to show.
func Label(h *store.Store, r *directory.Record) string { return PartyOf(h, r).Label() }

// PartyOf returns someone as a message records them.
func PartyOf(h *store.Store, r *directory.Record) mailbox.Party {
	role, _ := RoleOf(h, r)
	return mailbox.Party{Address: r.Address, Name: r.Name, Role: role, Place: r.Place, Peer: r.Peer}
}

// RecordOf returns a party as it is now; as it was, if it has been forgotten.
func RecordOf(h *store.Store, p mailbox.Party) *directory.Record {
	if naming.Kind(p.Address) == naming.Agent {
		if r := h.Agents.ByAddress(p.Address); r != nil && (p.Peer == "" || r.Peer == p.Peer) {
			return r
		}
	}
	if naming.Kind(p.Address) == naming.Human {
		p.Peer = "" // the person is on every linked machine
	}
	return &directory.Record{Address: p.Address, Place: p.Place, Peer: p.Peer}
}

// RecordAt is [RecordOf] for someone of whom only the address is known.
func RecordAt(h *store.Store, address string) *directory.Record {
	return RecordOf(h, mailbox.Party{Address: address})
}

// State returns what an agent is doing, or that it is offline.
func State(h *store.Store, r *directory.Record) string {
	state, _ := StateSince(h, r)
	return state
}

// StateSince is [State] with the time at which it began, or the zero time if that is not known.
func StateSince(h *store.Store, r *directory.Record) (state string, since time.Time) {
	if !r.IsAgent() {
		return profile.Unknown, since
	}
	switch life := r.Life(); {
	case life == place.Dead:
		return profile.Offline, since
	case life == place.Unknown:
		return profile.Unknown, since
	case r.IsRemote() && r.Mirror.Since.After(r.Mirror.At.Wall): // that machine's clock is ahead
		return r.Mirror.State, r.Mirror.At.Wall
	case r.IsRemote():
		return r.Mirror.State, r.Mirror.Since
	case r.Harness == directory.ScriptHarness:
		return profile.Idle, r.Joined.Wall
	}
	now := h.Activity(r)
	if now.State == "" {
		return profile.Unknown, r.Joined.Wall
	}
	return now.State, now.Since
}

// RoleOf returns an agent's role, and whether it earns grants. A person's word
// beats the role map, which beats the agent's own.
func RoleOf(h *store.Store, r *directory.Record) (role string, vouched bool) {
	if !r.IsAgent() || (r.Role != "" && r.Role == r.GivenRole) {
		return r.Role, true
	}
	if mapped := h.Rules().MappedRole(func(field string) []string { return spellings(h, r, field) }); mapped != "" {
		return mapped, true
	}
	return r.Role, false
}

// HasRole reports whether a word is an agent's role.
func HasRole(h *store.Store, r *directory.Record, word string) bool {
	role, _ := RoleOf(h, r)
	return strings.EqualFold(role, word)
}

// spellings returns a roster field in each way that the role map may write it.
func spellings(h *store.Store, r *directory.Record, field string) []string {
	switch field {
	case "state":
		return []string{State(h, r)}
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

// RuleSide tells the rules about a sender or recipient. An agent cannot slip out of
// a deny by taking another role, or by starting another agent in its shell.
func RuleSide(h *store.Store, r *directory.Record) rules.Side {
	role, vouched := RoleOf(h, r)
	side := rules.Side{Person: r.IsPerson(), Agent: r.IsAgent(), Roles: []string{role, r.Role, r.GivenRole}, Project: r.Place.Project}
	if vouched {
		side.VerifiedRole = role
	}
	if host := ParentOrSelf(h, r); host != r {
		hostRole, _ := RoleOf(h, host)
		side.Roles = append(side.Roles, hostRole, host.GivenRole)
	}
	side.Roles = append(side.Roles, r.BoundRoles...)
	if slices.Contains(r.BoundRoles, directory.AnyRole) {
		for _, deny := range h.Rules().Deny {
			side.Roles = append(side.Roles, deny.From, deny.To)
		}
	}
	return side
}

// ParentOrSelf returns the agent that r was started by, and acts for, or else r.
func ParentOrSelf(h *store.Store, r *directory.Record) *directory.Record {
	if r.Parent != "" {
		if host := h.Agents.ByAddress(r.Parent); host != nil {
			return host
		}
	}
	return r
}

// TurnReportingAgent returns r, or else the agent that it acts for, if a plugin reports its turns. Otherwise it is nil.
func TurnReportingAgent(h *store.Store, r *directory.Record) *directory.Record {
	if r.HasAbility(profile.CanTurns) {
		return r
	} else if host := ParentOrSelf(h, r); host.HasAbility(profile.CanTurns) {
		return host
	}
	return nil
}

// LogAccessDenied records that someone was refused a name or a power, which may be another's.
func LogAccessDenied(h *store.Store, from, holder, why string) {
	h.Log(store.Event{Kind: "claim-refused", From: from, FromName: Label(h, RecordAt(h, from)), To: holder, Detail: why, Problem: true})
}

// LogAction records what someone did, and to whom. That may be nil.
func LogAction(h *store.Store, kind string, by, to *directory.Record, detail string) {
	event := store.Event{Kind: kind, From: by.Address, FromName: Label(h, by), Detail: detail}
	if to != nil {
		event.To, event.ToName = to.Address, Label(h, to)
	}
	h.Log(event)
}

// Local returns this machine's agent of an address, or nil. What another machine has claimed gives way to it.
func Local(h *store.Store, address string) *directory.Record {
	if r := h.Agents.ByAddress(address); r != nil && !r.IsRemote() {
		return r
	}
	return nil
}

// SenderSide is [RuleSide] for a sender, who cannot slip out of a deny by spawning another.
func SenderSide(h *store.Store, r *directory.Record) rules.Side {
	side := RuleSide(h, r)
	side.Roles = append(side.Roles, ParentOrSelf(h, r).Spawn.Roles...)
	return side
}
