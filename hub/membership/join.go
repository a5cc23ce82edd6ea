// Package membership is how a process becomes an agent and stops being one: [Join], [RegisterSelf] and [Leave].
package membership

import (
	"cmp"
	"os"
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// Join gives the calling agent a name and a role; an empty one is left as it is.
// A shell or script that is not yet an agent becomes one.
func Join(c *identity.Caller, name, role string) (profile.Agent, error) {
	left := c.Self.Harness == directory.ScriptHarness && c.Self.Process == place.ID{} // and is known only by naming.AgentEnvVar
	if c.Self.IsAgent() && !left && !c.Launched {
		return Register(c, c.Self, name, role)
	}
	// These only pass a command on, and end with it.
	passers := []string{"timeout", "time", "xargs", "nohup", "stdbuf", "strace"}
	for _, process := range c.Ancestry[min(1, len(c.Ancestry)):] {
		if process.PID <= 1 || slices.Contains(passers, process.Name) {
			continue
		}
		r := Newcomer(directory.ScriptHarness, process.ID)
		if left && !c.Launched {
			*r = *c.Self
			r.Process = process.ID
		} else {
			identity.InheritFromStarter(c.Store, r, c.Current())
		}
		return Register(c, r, name, role)
	}
	return profile.Agent{}, errs.NoProcess.New("found no calling shell or script to make an agent: use panetalk run -- COMMAND")
}

// RegisterSelf makes the current process a new agent, for a process that is about to run a program or to serve one. harness is
// "" if the program is not a known harness; can lists the abilities that this process provides for it.
func RegisterSelf(c *identity.Caller, name, role, harness string, can ...string) (profile.Agent, error) {
	if len(c.Ancestry) == 0 {
		return profile.Agent{}, errs.NoProcess.With(errs.Broken).New("this process cannot be read: is /proc mounted?")
	}
	r := Newcomer(cmp.Or(harness, directory.ScriptHarness), c.Ancestry[0].ID)
	r.StartedByRun, r.Can = true, can
	identity.InheritFromStarter(c.Store, r, c.Current())
	return Register(c, r, name, role)
}

// Newcomer returns the record of a process that is about to become an agent.
func Newcomer(harness string, id place.ID) *directory.Record {
	return &directory.Record{Address: identity.ProcessAddress(harness, id), Harness: harness, Process: id}
}

// Register stores the caller as an agent with a name and a role, starting from a record.
func Register(c *identity.Caller, start *directory.Record, name, role string) (profile.Agent, error) {
	h, r := c.Store, *start
	if err := cmp.Or(identity.CheckName("name", name), identity.CheckName("role", role)); err != nil {
		identity.LogAccessDenied(h, c.Self.Address, "", err.Message)
		return profile.Agent{}, err
	}
	where := identity.Locate(h, place.Ancestry(r.Process.PID))
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return profile.Agent{}, h.Wrap(err)
	}
	defer lock.Release()
	if known := h.Agents.ByAddress(r.Address); known != nil && start.Stored() {
		r = *known
		if r.Harness == directory.ScriptHarness {
			r.Process = start.Process
		}
		r.Spawn.Joined = r.Spawn.Token != ""
	}
	asked := name
	name = cmp.Or(name, r.Name) // an agent that was offline may have lost its name
	if holder := identity.LiveHolder(h, name, &r); holder != nil {
		err := identity.NameHeld(name, holder)
		identity.LogAccessDenied(h, c.Self.Address, holder.Address, err.Message)
		return profile.Agent{}, err
	}
	if !strings.EqualFold(asked, r.Name) {
		if err := resumeNamesake(h, &r, asked); err != nil {
			return profile.Agent{}, h.Wrap(err)
		}
	}
	r.Name, r.Role, r.Joined = name, cmp.Or(role, r.Role), clock.Now()
	switch {
	case role != "" && c.Self.IsPerson():
		r.GivenRole, r.BoundRoles = role, nil
	case start.StartedByRun && !start.Stored(): // its starter chose the role
		r.BoundRoles = identity.Union(r.BoundRoles, []string{role})
	}
	holds := c.DescendsFrom(r.Process) && !identity.IsSharedDaemon(r.Process)
	if holds {
		r.Place, r.Guarded = where, r.Guarded || identity.GuardsFirst(os.Getenv("PATH"))
	}
	if err := h.Agents.Save(&r, holds); err != nil {
		return profile.Agent{}, h.Wrap(err)
	}
	c.Self, c.Launched = &r, false
	h.Agents.ShowAlive()
	identity.LogAction(h, "joined", &r, nil, r.Place.String())
	return identity.Describe(h, &r), nil
}

// Leave takes the calling agent out of the roster; its mail waits for its
// return. A harness is an agent while it runs, so it only gives up its name and role.
func Leave(c *identity.Caller) (profile.Agent, error) {
	if c.Launched {
		return profile.Agent{}, errs.NotJoined.New("this shell has not joined, but was started by %s. If you are the user, type: "+
			"panetalk takeover",
			identity.Label(c.Store, c.Self))
	}
	if !c.Self.IsAgent() {
		return profile.Agent{}, errs.NotJoined.New("this is %s, which has not joined: there is nothing to leave", c.Self.Address)
	}
	left, err := identity.Update(c.Store, c.Self, func(r *directory.Record) {
		// a spawned script has its pane's terminal, so it would be mistaken for a person
		if r.Harness == directory.ScriptHarness && r.Spawn.Token == "" {
			r.Process = place.ID{}
		} else {
			r.Name, r.Role = "", ""
		}
	})
	if err != nil {
		return profile.Agent{}, err
	}
	identity.LogAction(c.Store, "left", c.Self, nil, "")
	c.Self = left
	return identity.Describe(c.Store, left), nil
}

// resumeNamesake makes a new agent the successor of the last one with its name, if that has ended. A program
// with no conversation is the same agent, with its address and mail. Any other inherits only the
// restrictions: a restriction survives a restart, and a permission does not.
func resumeNamesake(h *store.Store, r *directory.Record, name string) error {
	if name == "" {
		return nil
	}
	namesakes := slices.DeleteFunc(h.Agents.ByName(name),
		func(old *directory.Record) bool { return old.IsRemote() || old.Address == r.Address })
	last := identity.LastJoined(namesakes)
	if last == nil || last.Life() != place.Dead {
		return nil
	}
	// The command may differ, as when aider is started through a script.
	hasPlugin := harness.Lookup(r.Harness).Plugin || harness.Lookup(last.Harness).Plugin
	if !r.Stored() && last.Conversation == "" && !hasPlugin {
		r.Address, r.Role = last.Address, last.Role
		r.BoundRoles = identity.Union(r.BoundRoles, last.BoundRoles, []string{last.GivenRole})
		return policy.SaveGrants(h, r, nil)
	}
	return policy.InheritRestrictions(h, r, last)
}

// ReplaceRecord stores r in the place of the record that its process had, which may be nil.
func ReplaceRecord(h *store.Store, r, before *directory.Record, claim bool) error {
	if before != nil {
		r.Name, r.Parent, r.Spawn = cmp.Or(before.Name, r.Name), cmp.Or(before.Parent, r.Parent), before.Spawn
		r.Spawn.Joined = r.Spawn.Token != ""
		if before.Role != "" {
			r.Role, r.GivenRole = before.Role, before.GivenRole
		}
		if before.Conversation == "" && before.GivenRole != "" { // a person has just set its role
			r.BoundRoles = nil
		}
		r.BoundRoles, r.Starters = identity.Union(r.BoundRoles, before.BoundRoles), identity.Union(r.Starters, before.Starters)
		switch {
		case before.Conversation != "": // its mail and approvals stay its own
			if err := policy.InheritRestrictions(h, r, before); err != nil {
				return err
			}
			before.Name, before.Role, before.Process, before.ReplacedBy = "", "", place.ID{}, r.Address
		case before.MovedTo == "":
			before.MovedTo = r.Address
			forgotten := func(address string) bool {
				_, err := h.Agents.Read(naming.MailboxName(address))
				return err != nil
			}
			r.Former = append(slices.DeleteFunc(r.Former, forgotten), before.Address)
		}
	}
	if holder := identity.LiveHolder(h, r.Name, r); holder != nil && (before == nil || holder.Address != before.Address) {
		h.Warnf("the name %q is now held by %s, so this agent has none: give it one with panetalk join --name",
			r.Name, holder.Address)
		r.Name = ""
	}
	if err := h.Agents.Save(r, claim); err != nil || before == nil {
		return err
	}
	return h.Agents.Save(before, false)
}
