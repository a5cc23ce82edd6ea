package spawn

import (
	"bytes"
	"cmp"
	"encoding/json"
	"os"
	"slices"
	"syscall"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/membership"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/place"
	"panetalk/resolve"
)

const (
	ticketPollInterval = 25 * time.Millisecond
	spawnKeys          = "spawn"        // the sender name under which committed spawns are recorded
	spawnMemory        = 24 * time.Hour // for at least this long, it is known whether a spawn was committed
)

// A Request describes an agent to be started.
type Request struct {
	Name  string            `json:"name"`
	Role  string            `json:"role,omitempty"` // it earns grants only if a person makes the request
	Dir   string            `json:"dir"`            // an absolute path
	Argv  []string          `json:"argv"`
	Env   map[string]string `json:"env,omitempty"`
	Nudge bool              `json:"nudge,omitempty"`
	// Resumes is the address of the offline agent whose conversation Argv reopens. No new agent is made then.
	Resumes string `json:"resumes,omitempty"`
	// Task is its first mail, if it has a body. It names no recipient.
	Task mail.Letter `json:"-"`
	// Relay names the relay that the agent is to do one step of. A person has approved its plan, so it needs no other permission.
	Relay string `json:"-"`
}

// A ticket is a spawn in progress. It is stored in a lock file that the spawner holds, so it is void once the spawner is gone.
type ticket struct {
	Request      Request         `json:"order"`
	Spawn        directory.Spawn `json:"spawn"`
	RoleVerified bool            `json:"vouched,omitempty"`
}

// A Pending is an agent being started. The process that is to be that agent calls [LaunchArgs.registerAgent]; the spawner
// waits for it, then calls [Pending.Commit]. If the spawner closes it or dies before that, [awaitCommit] undoes the spawn.
type Pending struct {
	Token   string
	caller  *identity.Caller
	request Request
	lock    *disk.Lock
}

// begin checks a request against the rules, and reserves its name and a slot within the spawn limit.
func begin(c *identity.Caller, request Request) (*Pending, error) {
	h := c.Store
	if problem := request.check(); problem != nil {
		return nil, problem
	}
	from, err := identity.EnsureRecord(h, c.Current())
	if err != nil {
		return nil, err
	}
	lock, err := disk.Acquire(h.TicketsLockFile(), h.Timeout)
	if err != nil {
		return nil, h.Wrap(err)
	}
	defer lock.Release()
	if err := authorizeSpawn(h, from, request); err != nil {
		h.Log(store.Event{Kind: "refused", From: from.Address, FromName: identity.Label(h, from), ToName: request.Name,
			Detail: err.Code + ": " + err.Message, Problem: true})
		return nil, err
	}
	t := ticket{Request: request, Spawn: directory.Spawn{Token: naming.Random(), ByAgent: from.IsAgent()}}
	if request.Relay == "" {
		t.RoleVerified, t.Spawn.Roles = from.IsPerson(), identity.Union(identity.SenderSide(h, from).Roles)
		if from.IsAgent() {
			t.Spawn.By, t.Spawn.Lead, t.Spawn.LeadProcess = identity.Lineage(from), from.Address, from.Process
		}
	}
	for _, arg := range request.Argv[1:] {
		t.Spawn.Prompts = append(t.Spawn.Prompts, turns.PromptDigest(arg))
	}
	s := &Pending{Token: t.Spawn.Token, caller: c, request: request}
	if s.lock, err = disk.Acquire(h.TicketFile(s.Token), h.Timeout); err != nil {
		return nil, h.Wrap(err)
	}
	if err := s.lock.SetData(disk.JSON(t)); err != nil {
		s.Close()
		return nil, h.Wrap(err)
	}
	return s, nil
}

// authorizeSpawn frees the name if it can, and checks the request. A relay's next agent waits a moment for a name that is taken:
// a killed hand-off releases its locks one by one, and the agent that it started may join meanwhile.
func authorizeSpawn(h *store.Store, from *directory.Record, request Request) *errs.Error {
	for start := time.Now(); ; time.Sleep(ticketPollInterval) {
		evictAbandoned(h, request.Name)
		problem := maySpawn(h, from, request)
		if !errs.NameHeld.Matches(problem) || request.Relay == "" || time.Since(start) > h.Timeout.OneHolder/2 {
			return problem
		}
	}
}

// readTicket returns a spawn that is under way, or nil.
func readTicket(h *store.Store, token string) *ticket {
	data, _ := os.ReadFile(h.TicketFile(token))
	_, lockData, _ := bytes.Cut(data, []byte{'\n'})
	var t ticket
	if json.Unmarshal(lockData, &t) != nil || !disk.Held(h.TicketFile(token)) {
		return nil
	}
	return &t
}

func voidTicket() error {
	return errs.NoSuchSpawn.New("the spawn that opened this window was cancelled")
}

// registerAgent is [membership.RegisterSelf] for the process that a spawn has started. Its pane makes that process look
// like a person, so its identity and rights come only from the request.
func (b LaunchArgs) registerAgent(c *identity.Caller, harness string, can ...string) (profile.Agent, error) {
	t := readTicket(c.Store, b.Token)
	if t == nil || len(c.Ancestry) == 0 {
		return profile.Agent{}, voidTicket()
	}
	if t.Request.Resumes != "" { // its plugin reuses the existing record
		return profile.Agent{Agent: resolve.Agent{Address: t.Request.Resumes}}, nil
	}
	evictAbandoned(c.Store, t.Request.Name)
	r := membership.Newcomer(cmp.Or(harness, directory.ScriptHarness), c.Ancestry[0].ID)
	r.StartedByRun, r.Can, r.Spawn = true, can, t.Spawn
	r.Spawn.Process, r.Spawn.At = r.Process, clock.Now()
	if t.RoleVerified {
		r.GivenRole = t.Request.Role
	}
	c.Self = identity.NonAgent(c.Store, naming.Script)
	return membership.Register(c, r, t.Request.Name, t.Request.Role)
}

// Agent returns the new agent, or the zero value unless it has registered and is alive. joined says that the program
// itself has joined since, as a harness does through its plugin. window is the process of its pane.
func (s *Pending) Agent(window place.ID) (agent profile.Agent, joined bool) {
	r := s.record()
	if r == nil {
		return profile.Agent{}, false
	}
	joined = r.Spawn.Joined
	if s.request.Resumes != "" { // somebody else may have resumed it meanwhile
		joined = identity.IsSharedDaemon(r.Process) ||
			slices.ContainsFunc(place.Ancestry(r.Process.PID), func(p place.Process) bool { return p.ID == window })
	}
	return identity.Describe(s.caller.Store, r), joined
}

func (s *Pending) record() *directory.Record {
	if r := s.caller.Store.Agents.ByAddress(s.request.Resumes); s.request.Resumes != "" && r != nil && r.Life() != place.Dead {
		return r
	}
	for _, r := range s.caller.Store.Agents.ByName(s.request.Name) {
		if r.Spawn.Token == s.Token && r.Life() != place.Dead {
			return r
		}
	}
	return nil
}

// Commit hands the agent its task, which makes the spawn permanent. One rename decides both: no agent is kept without its
// task, nor a task without its agent.
func (s *Pending) Commit() (task *mail.Delivery, err error) {
	h, from, r := s.caller.Store, s.caller.Current(), s.record()
	if r == nil {
		return nil, errs.Exited.New("%s ended before it had its task", s.request.Name)
	}
	if from.IsAgent() && policy.LacksConsent(h, from, r) != nil { // a person asked for this spawn, or approved its relay
		err = policy.SetConsent(h, from, r, policy.PairApproved, false)
	}
	var sent mail.Sent
	if letter := s.request.Task; err == nil && letter.Body != "" {
		letter.To = []string{r.Address}
		sent, err = mail.SendAs(s.caller, mailbox.Prefix+s.Token, letter, s.request.Relay != "")
	} else if err == nil {
		err = h.Mail.BindKey(spawnKeys, s.Token, r.Address)
	}
	if _, kept := Spawned(h, s.Token); !kept {
		return nil, h.Wrap(err)
	}
	if len(sent.Deliveries) > 0 {
		task = &sent.Deliveries[0]
		_ = h.Mail.BindKey(spawnKeys, s.Token, r.Address) // a second record, in case the task's file is damaged
	}
	kind := "spawned"
	if s.request.Resumes != "" {
		kind = "restored"
	}
	identity.LogAction(h, kind, from, r, r.Place.String())
	return task, nil
}

// Close ends the spawn. If it was not committed, its agent is ended too.
func (s *Pending) Close() {
	s.lock.Release()
	awaitCommit(s.caller.Store, s.Token)
}

// awaitCommit waits until the spawner is done or dead, and reports whether the spawn was committed. If not, its agent is
// killed, and its name is forgotten.
func awaitCommit(h *store.Store, token string) (kept bool) {
	for disk.Held(h.TicketFile(token)) {
		time.Sleep(ticketPollInterval)
	}
	disk.Discard(h.TicketFile(token))
	if _, kept := Spawned(h, token); kept {
		return true
	}
	records, _ := h.Records()
	for _, r := range records {
		if r.Spawn.Token == token && !r.Spawn.At.OlderThan(spawnMemory) {
			abandon(h, r)
		}
	}
	return false
}

func abandon(h *store.Store, r *directory.Record) {
	for start := time.Now(); r.Spawn.Process.Liveness() == place.Alive && time.Since(start) < h.Timeout.OneHolder; time.Sleep(time.Millisecond) {
		_ = syscall.Kill(-r.Spawn.Process.PID, syscall.SIGKILL) // a pane's process leads its group
	}
	r = h.Agents.ByAddress(r.Address)
	if r == nil || h.WaitingCount(r) > 0 {
		return
	}
	// Otherwise mail to the name would wait for an agent that never started.
	_, _ = identity.Update(h, r, func(now *directory.Record) {
		if now.Spawn.Token == r.Spawn.Token && now.Life() == place.Dead {
			now.Name, now.Role = "", ""
		}
	})
}

// evictAbandoned frees a name from a spawn that was given up and has yet to be undone.
func evictAbandoned(h *store.Store, name string) {
	for _, r := range h.Agents.ByName(name) {
		if token := r.Spawn.Token; token != "" && r.Spawn.Process.Liveness() == place.Alive && !disk.Held(h.TicketFile(token)) {
			awaitCommit(h, token)
		}
	}
}

// Spawned returns the agent of a spawn that was committed, for as long as history lasts.
func Spawned(h *store.Store, token string) (profile.Agent, bool) {
	party := mailbox.Party{Address: h.Mail.Key(spawnKeys, token)}
	if task, err := h.Mail.Get(mailbox.Prefix+token, false); err == nil {
		party = task.To
	} else if party.Address == "" {
		return profile.Agent{}, false
	}
	r := identity.RecordOf(h, party)
	if r.Life() == place.Dead { // its process may have gone on to a new conversation
		r = cmp.Or(h.Agents.ByProcess(r.Spawn.Process), r)
	}
	return identity.Describe(h, r), true
}
