package relay

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"slices"
	"time"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/shellword"
	"panetalk/internal/spawn"
)

// maxRunners is how many runners may try a leg before only a person can retry it.
const maxRunners = 3

// Next advances the relay by at most one runner. Called by the current runner, it ends that leg; called by anyone else, it
// starts a leg that has no running runner. where gives only the multiplexer and the timeout.
func (r *Relay) Next(where spawn.Options) (Report, error) {
	started := false
	err := r.locked(func() error {
		leg, err := r.nextLeg()
		if err != nil || leg == 0 {
			return err
		}
		err = r.start(leg, where)
		started = err == nil
		return err
	})
	report := r.report()
	report.Started = started
	return report, err
}

// nextLeg returns the leg that this call is to start, or 0.
func (r *Relay) nextLeg() (int, error) {
	last := r.ledger.current()
	mine := r.isCaller(last)
	if !mine && slices.ContainsFunc(r.ledger.Runs, func(one run) bool { return r.isCaller(&one) }) {
		return 0, nil // it has handed off already
	}
	if mine && !last.Finished {
		if err := r.finish(last); err != nil {
			return 0, err
		}
	}
	if r.ledger.Halt != nil {
		return 0, cmp.Or(r.announceHalt(), r.refuseUnless(mine, errs.RelayStopped))
	}
	if !r.approved() {
		if mine {
			r.tellHuman(r.charter)
		}
		return 0, cmp.Or(r.charterErr, r.refuseUnless(false, errs.NotApproved))
	}
	if last != nil && !last.Finished && r.runner(last).State != hub.Offline {
		return 0, nil // its runner is at work
	}
	due, err := r.due()
	r.ledger.Halt = due
	if err != nil {
		return 0, err
	} else if due != nil {
		return 0, r.announceHalt()
	}
	return r.openLeg()
}

// openLeg returns the first leg that is not finished.
func (r *Relay) openLeg() (int, error) {
	last := r.ledger.current()
	if last == nil {
		return 1, nil
	} else if last.Finished {
		return last.Leg + 1, nil
	}
	tries := len(r.ledger.Runs) - slices.IndexFunc(r.ledger.Runs, func(one run) bool { return one.Leg == last.Leg })
	if tries >= maxRunners && !r.byPerson() {
		return 0, errs.KeepsFailing.New("nothing was started: leg %d has lost %d runners, so only a person can try it again, "+
			"with: %s", last.Leg, tries, r.command("next"))
	}
	return last.Leg, nil
}

func (r *Relay) refuseUnless(expected bool, code errs.Code) error {
	if expected {
		return nil
	}
	report := r.report()
	return code.New("nothing was started: %s\n%s", cmp.Or(report.Detail, "no person has approved the charter"), report.Next)
}

// finish accepts a runner's leg, once it has updated both files.
func (r *Relay) finish(last *run) error {
	status, err := r.read(statusFile)
	if err != nil {
		return err
	}
	log, err := r.readLog()
	if err != nil {
		return err
	}
	before, _ := os.ReadFile(r.store.LogCopyFile()) // without the copy there is nothing to compare the log with
	const again = "then run this again"
	switch {
	case digest(status) == last.Status:
		return errs.StatusUnchanged.New("nothing was handed off: %s is as you found it: rewrite it for the next runner, %s",
			r.file(statusFile), again)
	case !bytes.HasPrefix(log, bytes.TrimRight(before, "\r\n")):
		return errs.LogRewritten.New("nothing was handed off: the log is append-only, "+
			"and earlier entries have changed. Restore it with: cp %s %s\nappend your entry with >>, %s",
			shellword.Quote(r.store.LogCopyFile()), shellword.Quote(r.file(logFile)), again)
	case len(bytes.TrimSpace(log[min(len(log), last.LogSize):])) == 0:
		return errs.LogUnchanged.New("nothing was handed off: %s has no entry for leg %d: append one with >>, %s",
			r.file(logFile), last.Leg, again)
	}
	last.Finished = true
	return r.store.save(r.ledger)
}

// due returns why no further leg may start, or nil.
func (r *Relay) due() (*halt, error) {
	status, err := r.read(statusFile)
	if err != nil {
		return nil, err
	}
	now, last := time.Now().UTC(), r.ledger.current()
	if line := signalled(status, r.settings.Signal, false); line != "" {
		return &halt{State: Intervention, At: now, Detail: "the status says: " + line}, nil
	} else if line := signalled(status, r.settings.Done, true); line != "" {
		return &halt{State: Complete, At: now, Detail: "the status says: " + line}, nil
	} else if last != nil && last.Finished && last.Leg >= r.settings.MaxLegs {
		return &halt{State: Limit, At: now, Detail: fmt.Sprintf("the work is not complete after leg %d, the charter's limit",
			last.Leg)}, nil
	}
	return nil, nil
}

// start spawns the runner of a leg.
func (r *Relay) start(leg int, options spawn.Options) error {
	status, err := r.read(statusFile)
	if err != nil {
		return err
	}
	log, err := r.readLog()
	if err != nil {
		return err
	}
	last, s := r.ledger.current(), r.settings
	options.Request = spawn.Request{
		Name: fmt.Sprintf("%s-%d", s.Name, leg), Role: s.Role, Dir: s.Dir, Argv: s.Command,
		Env: map[string]string{packetVariable: r.Packet}, Relay: r.Packet,
		Task: hub.Letter{Body: r.task(leg, last != nil && last.Leg == leg), Subject: fmt.Sprintf("relay %s, leg %d", s.Name, leg), Ref: s.Name},
	}
	options.Before = func(token string) error {
		r.ledger.Starter = cmp.Or(r.ledger.Starter, r.caller.Address())
		r.ledger.Runs = append(r.ledger.Runs,
			run{Leg: leg, Token: token, At: time.Now().UTC(), Status: digest(status), LogSize: len(log)})
		if err := r.store.copyLog(log); err != nil {
			return err
		}
		return r.store.save(r.ledger)
	}
	result, err := spawn.Start(r.caller, options)
	if err != nil {
		if r.load() == nil && r.isCaller(r.ledger.current()) {
			r.tell("human", "failed"+r.ledger.current().Token,
				fmt.Sprintf("Leg %d of the relay %s could not be started: %v\nTry again with: %s",
					leg, s.Name, err, r.command("next")))
		}
		return err
	}
	r.ledger.current().Runner = result.Address
	_ = r.store.save(r.ledger) // the next command would learn the same from the hub
	return nil
}
