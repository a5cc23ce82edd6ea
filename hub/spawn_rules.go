package hub

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

func (o *SpawnOrder) check() *Error {
	switch info, err := os.Stat(o.Dir); {
	case o.Name == "" || len(o.Argv) == 0:
		return failure(BadInput, "usage", "a new agent needs a name and a command")
	case err != nil || !info.IsDir() || !filepath.IsAbs(o.Dir):
		return failure(BadInput, "bad-dir", "%s is not a folder: name a project's folder or a worktree that exists", Inert(o.Dir))
	}
	if problem := cmp.Or(checkName("name", o.Name), checkName("role", o.Role)); problem != nil || o.Task.Body == "" {
		return problem
	}
	task := o.Task
	task.To = []string{o.Name}
	return task.check()
}

// maySpawn returns why a caller may not start this agent now, or nil.
func (c *Caller) maySpawn(from *record, order SpawnOrder) *Error {
	h := c.hub
	if problem := h.checkPin(from, &record{Address: address("new", order.Name), Name: order.Name}); problem != nil {
		return problem
	}
	switch {
	case order.Charter != nil && !h.Approved(*order.Charter):
		return failure(Refused, "not-approved", "nothing was started: no person has approved this charter")
	case order.Charter == nil:
		if problem := c.mayOrder(from, order); problem != nil {
			return problem
		}
	}
	if holder := h.liveHolder(order.Name, &record{}); holder != nil {
		return failure(Refused, "name-held", "nothing was started: the name %q is held by %s at %s: choose another, or write to that agent", order.Name, holder.Address, Inert(holder.Place.String()))
	}
	spawned := map[string]bool{}
	tokens, _ := disk.Names(h.file("spawns"))
	for _, token := range tokens {
		switch t := h.ticket(token); {
		case t == nil:
			disk.Discard(h.ticketFile(token))
		case strings.EqualFold(t.Order.Name, order.Name):
			return failure(Refused, "name-held", "nothing was started: an agent named %q is being started already", order.Name)
		case t.Spawn.ByAgent:
			spawned[token] = true
		}
	}
	return h.withinSpawnLimit(from, spawned)
}

func (h *Hub) withinSpawnLimit(from *record, spawned map[string]bool) *Error {
	limit := h.rules().Limits.Spawned
	if limit == 0 || !isAgent(from) {
		return nil
	}
	records, err := h.records()
	for _, r := range records {
		if r.Spawn.ByAgent && r.Spawn.Process.Life() != place.Dead {
			spawned[r.Spawn.Token] = true
		}
	}
	if len(spawned) >= limit {
		return failure(Refused, "spawn-limit", "nothing was started: %d agents that agents started are live, which is the limit (%s): wait until one has ended, or tell your person",
			len(spawned), h.cite(rules.Source{Key: "limits.spawned"}))
	}
	return asError(err)
}

// mayOrder judges a spawn as a message to the new agent, by agent_send and the
// denies alone: leave to write to someone is no leave to start them.
func (c *Caller) mayOrder(from *record, order SpawnOrder) *Error {
	h := c.hub
	to := &record{Address: address("new", order.Name), Name: order.Name, Role: order.Role}
	to.Place = place.Place{Machine: h.Machine(), WindowName: order.Name, Cwd: order.Dir}
	to.Place.Project, to.Place.Branch = place.Project(order.Dir)
	facts, strict := h.ruling(from, to), *h.rules()
	facts.Granted, facts.Hops, strict.Allow = "", h.activity(from).chain()+1, nil
	const instead = "tell your person, who can run panetalk spawn or ask you to"
	switch decision := strict.Decide(facts); {
	case decision.Code != "":
		return failure(Refused, decision.Code, "nothing was started, since spawning follows the rules for sending: %s\n%s", joinNotes(Inert(decision.Reason), h.cite(decision.Source)), instead)
	case !isAgent(from):
		return nil
	case strict.FirstContact == "ask" && !facts.Asked:
		return failure(Refused, "approval-required", "nothing was started: a person must approve each new contact (%s)\n%s", h.cite(rules.Source{Key: "first_contact"}), instead)
	case to.Place.Project == "" && !within(order.Dir, from.Place.Cwd):
		return failure(Refused, "not-a-project", "nothing was started: %s is in no git repository, nor below your own folder: name a project's folder or a worktree", Inert(order.Dir))
	}
	return nil
}

func within(dir, top string) bool {
	dir, _ = filepath.EvalSymlinks(dir)
	rest, err := filepath.Rel(top, dir)
	return top != "" && err == nil && filepath.IsLocal(rest)
}

// senderSide is [Hub.side] for a sender, who cannot slip out of a deny by spawning another.
func (h *Hub) senderSide(r *record) rules.Side {
	side := h.side(r)
	side.Roles = append(side.Roles, h.hostOf(r).Spawn.Roles...)
	return side
}

func promptDigest(text string) string { return ident.Derived(strings.Join(strings.Fields(text), "")) }

// givenAtLaunch reports whether a prompt may have come from the command line of
// a spawn. A host may build its first prompt out of arguments and files, so
// where an agent chose those, any prompt that follows the start at once counts.
func givenAtLaunch(r *record, prompt string) bool {
	return len(r.Spawn.Prompts) > 0 && (slices.Contains(r.Spawn.Prompts, promptDigest(prompt)) ||
		(r.Spawn.ByAgent && len(r.Former) > 0 && !r.Joined.Past(enterMemory)))
}

// A Charter is what a person approves before a relay may start agents.
type Charter struct {
	Relay string // names the relay; it has one approved text at a time
	Text  string
}

func (h *Hub) charterFile(charter Charter) string {
	return h.file("charters", ident.Derived(charter.Relay))
}

// Approve lets a relay start agents for as long as its charter has this text. Only a person may.
func (c *Caller) Approve(charter Charter) error {
	if err := c.requirePerson("relay approve"); err != nil {
		return err
	}
	if err := disk.Write(c.hub.charterFile(charter), []byte(charter.Text)); err != nil {
		return c.hub.fault(err)
	}
	c.hub.log(Event{Kind: "relay-approved", From: c.self.Address, Detail: charter.Relay})
	return nil
}

// Approved reports whether a person has approved a charter as it stands.
func (h *Hub) Approved(charter Charter) bool {
	text, err := os.ReadFile(h.charterFile(charter))
	return err == nil && string(text) == charter.Text
}
