package hub

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"unicode"

	"panetalk/harness"
	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/mux/muxes"
	"panetalk/place"
)

const maxName = 64

// Join gives the calling agent a name and a role; an empty one is left as it is.
// A shell or script that is no agent yet becomes one.
func (c *Caller) Join(name, role string) (Agent, error) {
	left := c.self.Harness == scriptHarness && c.self.Process == place.ID{} // and is known by its mark alone
	if isAgent(c.self) && !left && !c.launched {
		return c.join(c.self, name, role)
	}
	// These only pass a command on, and end with it.
	passers := []string{"timeout", "time", "xargs", "nohup", "stdbuf", "strace"}
	for _, process := range c.ancestry[min(1, len(c.ancestry)):] {
		if process.PID <= 1 || slices.Contains(passers, process.Name) {
			continue
		}
		r := newcomer(scriptHarness, process.ID)
		if left && !c.launched {
			*r = *c.self
			r.Process = process.ID
		} else {
			c.hub.startedBy(r, c.current())
		}
		return c.join(r, name, role)
	}
	return Agent{}, failure(BadInput, "no-process", "no shell or script is calling that could be the agent: use panetalk run -- COMMAND")
}

// Become makes this very process a new agent, for one that is about to run a
// program or to serve one. harness is "" if the program is no known
// one; can is what this process will do for it.
func (c *Caller) Become(name, role, harness string, can ...string) (Agent, error) {
	if len(c.ancestry) == 0 {
		return Agent{}, failure(Broken, "no-process", "this process cannot be read: is /proc mounted?")
	}
	r := newcomer(cmp.Or(harness, scriptHarness), c.ancestry[0].ID)
	r.Wraps, r.Can = true, can
	c.hub.startedBy(r, c.current())
	return c.join(r, name, role)
}

func newcomer(harness string, id place.ID) *record {
	return &record{Address: processAddress(harness, id), Harness: harness, Process: id}
}

func (c *Caller) join(start *record, name, role string) (Agent, error) {
	h, r := c.hub, *start
	if err := cmp.Or(checkName("name", name), checkName("role", role)); err != nil {
		h.logClaim(c.self.Address, "", err.Message)
		return Agent{}, err
	}
	where := h.locate(place.Ancestry(r.Process.PID))
	lock, err := h.agents.Lock(h.patience)
	if err != nil {
		return Agent{}, h.fault(err)
	}
	defer lock.Release()
	if known := h.agents.ByAddress(r.Address); known != nil && stored(start) {
		r = *known
		if r.Harness == scriptHarness {
			r.Process = start.Process
		}
		r.Spawn.Joined = r.Spawn.Token != ""
	}
	asked := name
	name = cmp.Or(name, r.Name) // one that was away may have lost its own
	if holder := h.liveHolder(name, &r); holder != nil {
		err := nameHeld(name, holder)
		h.logClaim(c.self.Address, holder.Address, err.Message)
		return Agent{}, err
	}
	if !strings.EqualFold(asked, r.Name) {
		if err := h.resumeNamesake(&r, asked); err != nil {
			return Agent{}, h.fault(err)
		}
	}
	r.Name, r.Role, r.Joined = name, cmp.Or(role, r.Role), clock.Now()
	switch {
	case role != "" && isPerson(c.self):
		r.GivenRole, r.BoundRoles = role, nil
	case start.Wraps && !stored(start): // its starter chose the role
		r.BoundRoles = union(r.BoundRoles, []string{role})
	}
	holds := c.descendsFrom(r.Process) && !isShared(r.Process)
	if holds {
		r.Place, r.Guarded = where, r.Guarded || guardsFirst(os.Getenv("PATH"))
	}
	if err := h.agents.Save(&r, holds); err != nil {
		return Agent{}, h.fault(err)
	}
	c.self, c.launched = &r, false
	h.agents.ShowAlive()
	h.log(Event{Kind: "joined", From: r.Address, FromName: h.label(&r), Detail: r.Place.String()})
	return h.agent(&r), nil
}

func nameHeld(name string, holder *record) *Error {
	next := "choose another, or end that agent first"
	if holder.Life() == place.Unknown {
		next = "choose another. It cannot be checked from here; if it has ended, a person can run: panetalk takeover " + holder.Address
	}
	return failure(Refused, "name-held", "the name %q is held by %s at %s: %s", name, holder.Address, Inert(holder.Place.String()), next)
}

// liveHolder returns whoever else on this machine has a name and is not known to be gone.
func (h *Hub) liveHolder(name string, claimant *record) *record {
	if name == "" {
		return nil
	}
	for _, r := range h.agents.ByName(name) {
		if r.Address != claimant.Address && !isRemote(r) && r.Life() != place.Dead {
			return r
		}
	}
	return nil
}

func lastJoined(records []*record) *record {
	if len(records) == 0 {
		return nil
	}
	return slices.MaxFunc(records, func(a, b *record) int {
		if isRemote(a) {
			return a.Joined.Wall.Compare(b.Joined.Wall) // by that machine's clock
		}
		return cmp.Compare(b.Joined.Age(), a.Joined.Age())
	})
}

func isShared(id place.ID) bool {
	process, err := place.Find(id.PID)
	return err == nil && process.ID == id && harness.Shared(process)
}

// checkName keeps names to what cannot be mistaken for an address, a flag or a part of a header.
func checkName(what, name string) *Error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.+/ ", r)
	}
	switch {
	case ident.Reserved(name):
		return failure(Refused, "reserved", "the %s %q is reserved: choose another", what, name)
	case len([]rune(name)) > maxName, strings.ContainsFunc(name, odd), strings.HasPrefix(name, "-"), name != strings.TrimSpace(name):
		return failure(BadInput, "bad-name", "%.80q cannot be a %s: use up to %d letters, digits and - _ . + /, and start with a letter or digit", name, what, maxName)
	}
	return nil
}

// Leave takes the calling agent out of the roster; its mail waits for its
// return. A harness is an agent while it runs, so it only gives up its name and role.
func (c *Caller) Leave() (Agent, error) {
	if c.launched {
		return Agent{}, failure(NotFound, "not-joined", "this has not joined, but was started by %s. If you are the person, type: panetalk takeover",
			c.hub.label(c.self))
	}
	if !isAgent(c.self) {
		return Agent{}, failure(NotFound, "not-joined", "this is %s, which has not joined: there is nothing to leave", c.self.Address)
	}
	left, err := c.hub.amend(c.self, func(r *record) {
		if r.Harness == scriptHarness && r.Spawn.Token == "" { // with its pane's terminal, one that was spawned would be a person
			r.Process = place.ID{}
		} else {
			r.Name, r.Role = "", ""
		}
	})
	if err != nil {
		return Agent{}, err
	}
	c.hub.log(Event{Kind: "left", From: left.Address, FromName: c.hub.label(c.self)})
	c.self = left
	return c.hub.agent(left), nil
}

// amend changes an agent's record under the directory's lock, and stores it if it was only sighted.
func (h *Hub) amend(r *record, change func(*record)) (*record, error) {
	lock, err := h.agents.Lock(h.patience)
	if err != nil {
		return nil, h.fault(err)
	}
	defer lock.Release()
	amended := *cmp.Or(h.own(r.Address), r)
	first := !stored(&amended)
	if first {
		amended.Joined = clock.Now()
	}
	change(&amended)
	claim := first && amended.Life() == place.Alive && !isShared(amended.Process) && h.agents.ByProcess(amended.Process) == nil
	return &amended, h.fault(h.agents.Save(&amended, claim))
}

// keep stores a sighted agent, so that mail and rules have a record to go by.
func (h *Hub) keep(r *record) (*record, error) {
	if !isAgent(r) || stored(r) || isRemote(r) {
		return r, nil
	}
	where := r.Place
	if where.Cwd == "" && r.Life() == place.Alive && !isShared(r.Process) {
		where = h.locate(place.Ancestry(r.Process.PID))
	}
	return h.amend(r, func(r *record) { r.Place = where })
}

func (h *Hub) locate(ancestry []place.Process) place.Place {
	where := muxes.All.Locate(ancestry)
	where.Machine = h.Machine()
	return where
}

// guardsFirst reports whether a PATH leads to the guards before any multiplexer.
func guardsFirst(path string) bool {
	for dir := range strings.SplitSeq(path, ":") {
		for _, name := range muxes.All.Names() {
			if _, err := os.Stat(dir + "/" + name); err == nil {
				return isGuardsFolder(dir)
			}
		}
	}
	return false
}

func isGuardsFolder(dir string) bool {
	return strings.HasSuffix(strings.TrimRight(dir, "/"), "/panetalk/shims")
}

// guardsFolder returns the guards' folder, wherever on a PATH it is, or "".
func guardsFolder(path string) string {
	for dir := range strings.SplitSeq(path, ":") {
		if isGuardsFolder(dir) {
			return dir
		}
	}
	return ""
}
