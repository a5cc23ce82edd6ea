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

// Label returns someone's short display name, safe to show.
func Label(h *store.Store, r *directory.Record) string { return PartyOf(h, r).Label() }

// PartyOf returns someone as a message records them.
func PartyOf(h *store.Store, r *directory.Record) mailbox.Party {
	role, _ := RoleOf(h, r)
	return mailbox.Party{Address: r.Address, Name: r.Name, Role: role, Place: r.Place, Peer: r.Peer}
}

// RecordOf returns a party's current record, or one built from the party if the record has been removed.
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

// RoleOf returns an agent's role, and whether it is verified, so that allow rules apply to it. A role that a
// person gave overrides the role map, which overrides the role that the agent chose.
func RoleOf(h *store.Store, r *directory.Record) (role string, verified bool) {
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

// RuleSide describes a sender or recipient for the rules. An agent cannot evade a deny by
// taking another role, or by starting another agent in its shell.
func RuleSide(h *store.Store, r *directory.Record) rules.Side {
	role, verified := RoleOf(h, r)
	side := rules.Side{Person: r.IsPerson(), Agent: r.IsAgent(), Roles: []string{role, r.Role, r.GivenRole}, Project: r.Place.Project}
	if verified {
		side.VerifiedRole = role
	}
	if parent := ParentOrSelf(h, r); parent != r {
		parentRole, _ := RoleOf(h, parent)
		side.Roles = append(side.Roles, parentRole, parent.GivenRole)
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
		if parent := h.Agents.ByAddress(r.Parent); parent != nil {
			return parent
		}
	}
	return r
}

// TurnReportingAgent returns r, or else the agent that it acts for, if a plugin reports its turns. Otherwise it is nil.
func TurnReportingAgent(h *store.Store, r *directory.Record) *directory.Record {
	if r.HasAbility(profile.CanTurns) {
		return r
	} else if parent := ParentOrSelf(h, r); parent.HasAbility(profile.CanTurns) {
		return parent
	}
	return nil
}

// LogAccessDenied logs that someone was refused a name or an operation. holder is the agent that it belongs to, if any.
func LogAccessDenied(h *store.Store, from, holder, why string) {
	h.Log(store.Event{Kind: "claim-refused", From: from, FromName: Label(h, RecordAt(h, from)), To: holder, Detail: why, Problem: true})
}

// LogAction logs what someone did, and to whom. to may be nil.
func LogAction(h *store.Store, kind string, by, to *directory.Record, detail string) {
	event := store.Event{Kind: kind, From: by.Address, FromName: Label(h, by), Detail: detail}
	if to != nil {
		event.To, event.ToName = to.Address, Label(h, to)
	}
	h.Log(event)
}

// Local returns this machine's agent at an address, or nil. It ignores a record that another machine has sent for that address.
func Local(h *store.Store, address string) *directory.Record {
	if r := h.Agents.ByAddress(address); r != nil && !r.IsRemote() {
		return r
	}
	return nil
}

// SenderSide is [RuleSide] for a sender, who cannot evade a deny by spawning another agent.
func SenderSide(h *store.Store, r *directory.Record) rules.Side {
	side := RuleSide(h, r)
	side.Roles = append(side.Roles, ParentOrSelf(h, r).Spawn.Roles...)
	return side
}
