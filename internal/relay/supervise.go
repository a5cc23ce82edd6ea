package relay

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/spawn"
	"panetalk/internal/textutil"
	"panetalk/place"
)

const (
	pollInterval = 500 * time.Millisecond
	// A runner that has been idle this long with its leg open has forgotten it, or its model has failed.
	idleLimit = 2 * time.Minute
)

// Supervise watches a runner for as long as it lives, since there is no daemon to do so. It tells the person if the runner
// dies or stalls, and closes its window once it has handed off and is idle.
func Supervise(caller *hub.Caller, launch spawn.LaunchArgs) {
	r := open(caller, launch.Relay)
	current := func() bool { last := r.ledger.current(); return last != nil && last.Token == launch.Token }
	for worked, told := time.Now(), false; launch.Process.Liveness() == place.Alive; time.Sleep(pollInterval) {
		if r.load() != nil || !slices.ContainsFunc(r.ledger.Runs, func(one run) bool { return one.Token == launch.Token }) {
			return // the relay is gone
		}
		runner, _ := spawn.Spawned(caller.Hub().Store(), launch.Token)
		switch {
		case runner.State != hub.Idle || !slices.Contains(runner.Can, hub.CanTurns): // only a plugin can tell that it is idle
			worked = time.Now()
		case !current():
			if !r.settings.KeepWindows {
				launch.Close()
			}
			return
		case r.ledger.Halt == nil && !told && time.Since(worked) > idleLimit:
			told = r.tell("human", "stalled"+launch.Token, fmt.Sprintf("The relay %s has stalled: %s has ended its turn without "+
				"handing off. Look at it in %s\nSee: %s",
				r.settings.Name, runner.Label(), runner.Where, r.command("status")))
		}
	}
	_ = r.locked(func() error { // there is nobody to report an error to, and `relay status` shows the same
		if r.ledger.Halt != nil {
			return r.announceHalt()
		} else if current() && r.report().State != Running {
			r.tellHuman("ended" + launch.Token)
		}
		return nil
	})
}

func (r *Relay) byPerson() bool { return r.caller.Identity().Self.IsPerson() }

// announceHalt records the halt, and then tells the person, once.
func (r *Relay) announceHalt() error {
	halt := r.ledger.Halt
	halt.Told = halt.Told || r.byPerson() // a person gets this command's report
	if err := r.store.save(r.ledger); err != nil || halt.Told {
		return err
	}
	halt.Told = r.tellHuman(halt.At.String())
	return r.store.save(r.ledger)
}

func (r *Relay) tellHuman(cause string) bool { return r.tell("human", cause, r.report().String()) }

// tell sends one message for each cause, and reports whether it is on its way.
func (r *Relay) tell(to, cause, text string) bool {
	_, err := r.caller.Send(hub.Letter{
		To: []string{to}, Key: "relay-" + digest(r.ledger.ID+to+cause), Body: text, Ref: r.settings.Name,
	})
	if err != nil && !errs.KeyReused.Matches(err) {
		r.caller.Hub().Store().Warnf("%s could not be told: %v", to, err)
		return false
	}
	return true
}

// String formats a report for people and models. It is safe to put on a terminal.
func (report Report) String() string {
	head := fmt.Sprintf("relay %s · %s", report.Settings.Name, report.State)
	if report.Leg > 0 {
		head += fmt.Sprintf(" · leg %d of at most %d", report.Leg, report.Settings.MaxLegs)
	}
	lines := []string{head, report.Detail}
	if report.State == Running {
		lines = append(lines, fmt.Sprintf("runner: %s (%s) · %s", report.Runner.Label(), report.Runner.State, report.Runner.Where))
	} else if report.State == Ready && report.Leg > 0 {
		lines = append(lines, fmt.Sprintf("leg %d is finished, and the next has not started", report.Leg))
	}
	lines = slices.DeleteFunc(append(lines, report.Next), func(line string) bool { return line == "" })
	for i, line := range lines {
		lines[i] = textutil.Escape(line)
	}
	return strings.Join(lines, "\n")
}
