// Package relay passes a long task along a chain of fresh agents. Each agent (a runner) does one part of it (a leg).
//
// A packet is a folder with a charter (the goal and limits), a status and a log. A person approves the charter; each
// runner does one leg, updates the other two files, and calls [Relay.Next]. That hands off exactly once, however often it
// is repeated or killed: a leg is recorded before its spawn begins, and counts only if the hub says that the spawn was
// committed.
package relay

import (
	"fmt"
	"math/rand/v2"
	"os"
	"strconv"
	"strings"
	"time"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/store/disk"
	"panetalk/internal/spawn"
	"panetalk/internal/textutil"
)

// The states of a relay.
const (
	Unapproved   = "needs-approval"
	Ready        = "ready" // for its next leg to be started
	Running      = "running"
	Broken       = "broken" // its runner ended without handing off
	Intervention = "needs-human"
	Complete     = "complete"
	Limit        = "limit"
	Stopped      = "stopped"
)

// lockTimeout outlasts a spawn, so that a repeat waits for the first call's outcome.
const lockTimeout = spawn.DefaultTimeout + 30*time.Second

// A Relay is one packet, as one caller uses it.
type Relay struct {
	Packet string

	caller *hub.Caller
	store  ledgerDir

	ledger     ledger
	charter    string
	settings   Settings
	charterErr error // what is wrong with the charter, which then counts as not approved
}

// A Report describes a relay's state.
type Report struct {
	Packet   string     `json:"packet"`
	State    string     `json:"state"`
	Detail   string     `json:"detail"`
	Next     string     `json:"next"` // what to do about it, if anything
	Leg      int        `json:"leg"`  // the latest; 0 before the first
	Runner   *hub.Agent `json:"runner"`
	Runs     []Run      `json:"runs"`
	Settings Settings   `json:"settings"`
	Started  bool       `json:"started"` // this very call started the runner
}

// A Run is one runner's attempt at a leg.
type Run struct {
	Leg       int       `json:"leg"`
	Runner    string    `json:"runner"`
	StartedAt time.Time `json:"started_at"`
	Finished  bool      `json:"finished"`
}

// Open finds a packet. See locate for the default when path is empty.
func Open(caller *hub.Caller, path string) (*Relay, error) {
	packet, err := locate(path)
	if err != nil {
		return nil, err
	}
	return open(caller, packet), nil
}

func open(caller *hub.Caller, packet string) *Relay {
	return &Relay{Packet: packet, caller: caller, store: ledgerDir{caller.Hub().Store().RelayDir(digest(packet))}}
}

// load reads the ledger and the charter. A run whose spawn is not committed is left out: under the lock it never will be
// committed, and without the lock it is not yet.
func (r *Relay) load() (err error) {
	if r.ledger, err = r.store.load(); err != nil {
		return err
	}
	if last := r.ledger.current(); last != nil && last.Runner == "" {
		if agent, kept := spawn.Spawned(r.caller.Hub().Store(), last.Token); kept {
			last.Runner = agent.Address
		} else {
			r.ledger.Runs = r.ledger.Runs[:len(r.ledger.Runs)-1]
		}
	}
	r.charter, r.charterErr = r.read(charterFile)
	if r.charterErr == nil {
		if r.settings, err = parseSettings(r.Packet, r.charter); err != nil {
			r.charterErr = errs.BadCharter.New("%s: %s", r.file(charterFile), textutil.Escape(err.Error()))
		}
	}
	return nil
}

// locked takes the relay's lock, loads it, and runs a change.
func (r *Relay) locked(change func() error) error {
	release, err := r.store.lock(lockTimeout)
	if err != nil {
		return err
	}
	defer release()
	if err := r.load(); err != nil {
		return err
	}
	return change()
}

// approvedText is what a person approves before the relay may start agents.
func (r *Relay) approvedText() string { return r.ledger.ID + "\n" + r.charter }

// approved reports whether a person has approved the charter as it stands.
func (r *Relay) approved() bool {
	text, err := os.ReadFile(r.caller.Hub().Store().CharterFile(r.Packet))
	return r.charterErr == nil && err == nil && string(text) == r.approvedText()
}

func (r *Relay) runner(one *run) hub.Agent {
	agent, known := spawn.Spawned(r.caller.Hub().Store(), one.Token)
	if !known { // its history has been pruned
		agent.Address, agent.State = one.Runner, hub.Offline
	}
	return agent
}

func (r *Relay) isCaller(one *run) bool {
	return one != nil && r.runner(one).Address == r.caller.Address()
}

// Status reports the relay's state. It changes nothing, and waits for no lock.
func (r *Relay) Status() (Report, error) {
	if err := r.load(); err != nil {
		return Report{}, err
	}
	return r.report(), r.charterErr
}

func (r *Relay) report() Report {
	report := Report{Packet: r.Packet, Settings: r.settings, Runs: []Run{}}
	for _, one := range r.ledger.Runs {
		report.Runs = append(report.Runs, Run{one.Leg, one.Runner, one.At, one.Finished})
	}
	last := r.ledger.current()
	if last != nil {
		runner := r.runner(last)
		report.Leg, report.Runner = last.Leg, &runner
	}
	switch halt := r.ledger.Halt; {
	case halt != nil:
		report.State, report.Detail, report.Next = halt.State, halt.Detail, r.nextStep(halt.State)
	case !r.approved():
		report.State, report.Next = Unapproved, fmt.Sprintf("a person reads %s, then runs: %s",
			r.file(charterFile), r.command("approve"))
		if r.ledger.ID != "" {
			report.Detail = "the charter has changed since it was approved"
		}
	case last == nil || last.Finished:
		report.State, report.Next = Ready, fmt.Sprintf("start leg %d with: %s", report.Leg+1, r.command("next"))
	case report.Runner.State == hub.Offline:
		report.State, report.Detail = Broken, fmt.Sprintf("the runner of leg %d ended without handing off", last.Leg)
		report.Next = "give that leg to a new runner with: " + r.command("next")
	default:
		report.State = Running
	}
	return report
}

func (r *Relay) nextStep(state string) string {
	resume := fmt.Sprintf("%s && %s", r.command("approve"), r.command("next"))
	switch state {
	case Complete:
		return "the runner reported this, so check the work: see " + r.file(statusFile)
	case Intervention:
		return fmt.Sprintf("to go on, a person puts the answer in place of that line in %s, then runs: %s",
			r.file(statusFile), resume)
	case Limit:
		return fmt.Sprintf("to go on, a person raises max_legs in %s, then runs: %s", r.file(charterFile), resume)
	}
	return "to go on, a person runs: " + resume
}

// Approve is a person's permission to run the charter as it stands. It also lets a stopped relay go on.
func (r *Relay) Approve() (Report, error) {
	err := r.locked(func() error {
		if r.charterErr != nil {
			return r.charterErr
		} else if err := isFolder(r.settings.Dir); err != nil {
			return errs.BadCharter.New("%s: %v: correct dir", r.file(charterFile), err)
		}
		if r.ledger.ID == "" {
			r.ledger.ID = strconv.FormatUint(rand.Uint64(), 36)
		}
		if err := r.caller.Identity().RequirePerson("relay approve"); err != nil {
			return err
		}
		h := r.caller.Hub().Store()
		if err := disk.Write(h.CharterFile(r.Packet), []byte(r.approvedText())); err != nil {
			return h.Wrap(err)
		}
		h.Log(hub.Event{Kind: "relay-approved", From: r.caller.Address(), Detail: r.Packet})
		if strings.Contains(r.charter, noGoal) {
			h.Warnf("this approves a charter that states no goal; if you write one in, approve it again")
		}
		if r.ledger.Halt != nil {
			due, err := r.due()
			r.ledger.Halt = due
			if err != nil {
				return err
			} else if due != nil {
				due.Told = true // by this command's report
			}
		}
		return r.store.save(r.ledger)
	})
	return r.report(), err
}

// Stop starts no further leg, and tells the runner and the person.
func (r *Relay) Stop(reason string) (Report, error) {
	err := r.locked(func() error {
		me, isAgent := r.caller.Agent()
		last := r.ledger.current()
		if isAgent && !r.isCaller(last) && me.Address != r.ledger.Starter {
			return errs.NotYours.New("only a person, a script, its runner or the agent that started it can stop this relay: " +
				"tell your user")
		}
		if r.ledger.Halt == nil {
			r.ledger.Halt = &halt{State: Stopped, At: time.Now().UTC(), Detail: "stopped by " + me.Label()}
			if reason != "" {
				r.ledger.Halt.Detail += ": " + textutil.Escape(fmt.Sprintf("%.500s", reason))
			}
		}
		if err := r.announceHalt(); err != nil {
			return err
		}
		if r.ledger.Halt.State == Stopped && last != nil && !last.Finished && !r.isCaller(last) &&
			r.runner(last).State != hub.Offline {
			r.tell(r.runner(last).Address, r.ledger.Halt.At.String(), fmt.Sprintf("This relay was %s\nEnd your leg at a safe "+
				"point, and update the status and the log. No further leg will start.", r.ledger.Halt.Detail))
		}
		return nil
	})
	return r.report(), err
}
