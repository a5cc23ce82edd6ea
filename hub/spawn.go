package hub

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"syscall"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/directory"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/place"
)

const (
	spawnPatrol = 25 * time.Millisecond
	spawnKeys   = "spawn"        // stands for the sender under whom kept spawns are noted
	spawnMemory = 24 * time.Hour // within which it is surely still known whether a spawn was kept
)

// A SpawnOrder describes an agent to be started.
type SpawnOrder struct {
	Name  string            `json:"name"`
	Role  string            `json:"role,omitempty"` // it earns grants only if a person gives the order
	Dir   string            `json:"dir"`            // an absolute path
	Argv  []string          `json:"argv"`
	Env   map[string]string `json:"env,omitempty"`
	Nudge bool              `json:"nudge,omitempty"`
	// Task is its first mail, if it has a body. It names no recipient.
	Task Letter `json:"-"`
	// Charter is set for a leg of a relay, which needs a person's approval and no other leave.
	Charter *Charter `json:"-"`
}

// A ticket is a spawn under way: the note of a lock that the spawner holds, so it is void once that is gone.
type ticket struct {
	Order   SpawnOrder      `json:"order"`
	Spawn   directory.Spawn `json:"spawn"`
	Vouched bool            `json:"vouched,omitempty"`
}

// A Spawn is an agent being started. The process that is to be that agent calls
// [Caller.Arrive]; the spawner waits for it, then calls [Spawn.Commit]. A spawn
// whose maker closes it, or dies, before that is undone by [Hub.SettleSpawn].
type Spawn struct {
	Token  string
	caller *Caller
	order  SpawnOrder
	lock   *disk.Lock
}

// BeginSpawn judges an order under the rules, and holds its name and its place within the limit.
func (c *Caller) BeginSpawn(order SpawnOrder) (*Spawn, error) {
	h := c.hub
	if problem := order.check(); problem != nil {
		return nil, problem
	}
	from, err := h.keep(c.current())
	if err != nil {
		return nil, err
	}
	lock, err := disk.Acquire(h.file("spawns.lock"), h.patience)
	if err != nil {
		return nil, h.fault(err)
	}
	defer lock.Release()
	if err := c.clearSpawn(from, order); err != nil {
		h.log(Event{Kind: "refused", From: from.Address, FromName: h.label(from), ToName: order.Name, Detail: err.Code + ": " + err.Message, Problem: true})
		return nil, err
	}
	t := ticket{Order: order, Vouched: isPerson(from) && order.Charter == nil, Spawn: directory.Spawn{Token: ident.Random(), ByAgent: isAgent(from)}}
	if order.Charter == nil {
		t.Spawn.Roles = slices.Compact(slices.Sorted(slices.Values(h.senderSide(from).Roles)))
		if isAgent(from) {
			t.Spawn.By = lineage(from)
		}
	}
	for _, arg := range order.Argv[1:] {
		t.Spawn.Prompts = append(t.Spawn.Prompts, promptDigest(arg))
	}
	s := &Spawn{Token: t.Spawn.Token, caller: c, order: order}
	if s.lock, err = disk.Acquire(h.ticketFile(s.Token), h.patience); err != nil {
		return nil, h.fault(err)
	}
	if err := s.lock.SetNote(disk.JSON(t)); err != nil {
		s.Close()
		return nil, h.fault(err)
	}
	return s, nil
}

// clearSpawn frees the name if it can, and judges the order. A relay's leg waits a moment for a
// held name: a killed hand-off lets go of its locks one by one, and its runner may join meanwhile.
func (c *Caller) clearSpawn(from *record, order SpawnOrder) *Error {
	for start := time.Now(); ; time.Sleep(spawnPatrol) {
		c.hub.evictAbandoned(order.Name)
		problem := c.maySpawn(from, order)
		if problem == nil || problem.Code != "name-held" || order.Charter == nil || time.Since(start) > c.hub.patience/2 {
			return problem
		}
	}
}

func (h *Hub) ticketFile(token string) string { return h.file("spawns", ident.FileName(token)) }

// ticket returns a spawn that is under way, or nil.
func (h *Hub) ticket(token string) *ticket {
	data, _ := os.ReadFile(h.ticketFile(token))
	_, note, _ := bytes.Cut(data, []byte{'\n'})
	var t ticket
	if json.Unmarshal(note, &t) != nil || !disk.Held(h.ticketFile(token)) {
		return nil
	}
	return &t
}

func voidTicket() error {
	return failure(NotFound, "no-such-spawn", "the spawn that opened this window has been given up")
}

// SpawnOrder returns the order of a spawn that is under way.
func (h *Hub) SpawnOrder(token string) (SpawnOrder, error) {
	if t := h.ticket(token); t != nil {
		return t.Order, nil
	}
	return SpawnOrder{}, voidTicket()
}

// Arrive is [Caller.Become] for the process that a spawn has started. Its pane
// makes that process look like a person, so all its standing comes from the order.
func (c *Caller) Arrive(token, harness string, can ...string) (Agent, error) {
	t := c.hub.ticket(token)
	if t == nil || len(c.ancestry) == 0 {
		return Agent{}, voidTicket()
	}
	c.hub.evictAbandoned(t.Order.Name)
	r := newcomer(cmp.Or(harness, scriptHarness), c.ancestry[0].ID)
	r.Wraps, r.Can, r.Spawn = true, can, t.Spawn
	r.Spawn.Process, r.Spawn.At = r.Process, clock.Now()
	if t.Vouched {
		r.GivenRole = t.Order.Role
	}
	c.self = c.hub.nonAgent(ident.Script)
	return c.join(r, t.Order.Name, t.Order.Role)
}

// Agent returns the new agent, or the zero one unless it has arrived and lives. Joined
// says that the program itself has joined since, as a harness does through its plugin.
func (s *Spawn) Agent() (agent Agent, joined bool) {
	if r := s.record(); r != nil {
		return s.caller.hub.agent(r), r.Spawn.Joined
	}
	return Agent{}, false
}

func (s *Spawn) record() *record {
	for _, r := range s.caller.hub.agents.ByName(s.order.Name) {
		if r.Spawn.Token == s.Token && r.Life() != place.Dead {
			return r
		}
	}
	return nil
}

// Commit hands the agent its task, and so makes the spawn last. One rename
// decides both: no agent is kept without its task, nor a task without its agent.
func (s *Spawn) Commit() (sent Sent, err error) {
	h, from, r := s.caller.hub, s.caller.current(), s.record()
	if r == nil {
		return sent.finish(failure(NotFound, "exited", "%s ended before it had its task", s.order.Name))
	}
	if isAgent(from) && h.lacksConsent(from, r) != nil { // a person asked for this spawn, or approved its relay
		err = h.setStanding(from, r, pairApproved, false)
	}
	if task := s.order.Task; err == nil && task.Body != "" {
		task.To = []string{r.Address}
		sent, err = (&sending{Letter: task, id: mail.Prefix + s.Token, chartered: s.order.Charter != nil}).run(s.caller)
	} else if err == nil {
		err = h.mail.BindKey(spawnKeys, s.Token, r.Address)
	}
	if _, kept := h.Spawned(s.Token); !kept {
		return sent, h.fault(err)
	}
	if s.order.Task.Body != "" {
		_ = h.mail.BindKey(spawnKeys, s.Token, r.Address) // a second witness, should the task's file be damaged
	}
	h.log(Event{Kind: "spawned", From: from.Address, FromName: h.label(from), To: r.Address, ToName: h.label(r), Detail: r.Place.String()})
	return sent, nil
}

// Close ends the spawn. If it was not committed, its agent is ended too.
func (s *Spawn) Close() {
	s.lock.Release()
	s.caller.hub.SettleSpawn(s.Token)
}

// SettleSpawn waits until a spawn's maker is done or dead, and reports whether
// it was committed. If not, its agent is killed, and its name is forgotten.
func (h *Hub) SettleSpawn(token string) (kept bool) {
	for disk.Held(h.ticketFile(token)) {
		time.Sleep(spawnPatrol)
	}
	disk.Discard(h.ticketFile(token))
	if _, kept := h.Spawned(token); kept {
		return true
	}
	records, _ := h.records()
	for _, r := range records {
		if r.Spawn.Token == token && !r.Spawn.At.Past(spawnMemory) {
			h.abandon(r)
		}
	}
	return false
}

func (h *Hub) abandon(r *record) {
	for start := time.Now(); r.Spawn.Process.Life() == place.Alive && time.Since(start) < h.patience; time.Sleep(time.Millisecond) {
		_ = syscall.Kill(-r.Spawn.Process.PID, syscall.SIGKILL) // a pane's process leads its group
	}
	if r = h.agents.ByAddress(r.Address); r == nil || h.waitingCount(r) > 0 {
		return
	}
	// Else mail to the name would wait for an agent that never was.
	_, _ = h.amend(r, func(now *record) {
		if now.Spawn.Token == r.Spawn.Token && now.Life() == place.Dead {
			now.Name, now.Role = "", ""
		}
	})
}

// evictAbandoned frees a name from a spawn that was given up and has yet to be undone.
func (h *Hub) evictAbandoned(name string) {
	for _, r := range h.agents.ByName(name) {
		if token := r.Spawn.Token; token != "" && r.Spawn.Process.Life() == place.Alive && !disk.Held(h.ticketFile(token)) {
			h.SettleSpawn(token)
		}
	}
}

// Spawned returns the agent of a spawn that was committed, for as long as history lasts.
func (h *Hub) Spawned(token string) (Agent, bool) {
	party := mail.Party{Address: h.mail.Key(spawnKeys, token)}
	if task, err := h.mail.Get(mail.Prefix+token, false); err == nil {
		party = task.To
	} else if party.Address == "" {
		return Agent{}, false
	}
	r := h.recordOf(party)
	if r.Life() == place.Dead { // its process may have gone on to a new conversation
		r = cmp.Or(h.agents.ByProcess(r.Spawn.Process), r)
	}
	return h.agent(r), true
}
