package membership

import (
	"os"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// TakeOver makes the shell from which a person typed this command theirs again, after an
// agent started it or typed into it. Jobs that are already running stay the agent's.
func TakeOver(h *store.Store) error {
	ancestry := place.Ancestry(os.Getpid())
	agent, shared := identity.NearestAgent(h, ancestry)
	var problem string
	switch {
	case agent != nil && agent.Harness == directory.ScriptHarness && !agent.StartedByRun:
		problem = "this shell has joined as " + identity.Label(h, agent) + ": run panetalk leave"
	case agent != nil || shared.PID != 0:
		problem = "this command runs inside an agent: use a terminal of your own"
	case !identity.TypedAtShell(ancestry):
		problem = "a script cannot: type the command yourself, at the shell's prompt"
	}
	if problem != "" {
		identity.LogAccessDenied(h, identity.Identify(h).Address(), "", "takeover is a person's control")
		return errs.NotAPerson.New("only a person may take over a shell, and %s", problem)
	}
	err := h.Launches().TakeOver(ancestry[1].ID)
	if err == nil && !h.Agents.OutsideSandbox() {
		err = h.Agents.MakeHome()
	}
	if err != nil {
		return h.Wrap(err)
	}
	h.Log(store.Event{Kind: "takeover", From: identity.NonAgent(h, naming.Human).Address, Detail: "a shell"})
	return nil
}

// FreeName records a person's statement that an agent which cannot be checked from here has ended.
func FreeName(c *identity.Caller, words string) (profile.Agent, error) {
	if err := c.RequirePerson("takeover"); err != nil {
		return profile.Agent{}, err
	}
	r, err := roster.Recipient(c, words)
	if err != nil {
		return profile.Agent{}, err
	}
	if !r.IsAgent() || r.IsRemote() || r.Life() == place.Alive {
		return profile.Agent{}, errs.NameHeld.New("%s is running, or is not this hub's agent: end it where it runs",
			identity.Label(c.Store, r))
	}
	if r, err = identity.Update(c.Store, r, func(r *directory.Record) { r.Process = place.ID{} }); err != nil {
		return profile.Agent{}, err
	}
	c.Store.Log(store.Event{Kind: "takeover", From: c.Self.Address, To: r.Address, ToName: identity.Label(c.Store, r)})
	return identity.Describe(c.Store, r), nil
}
