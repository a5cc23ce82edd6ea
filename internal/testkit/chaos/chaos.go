// Package chaos runs a real agent of each harness on two linked machines while things break, and judges what became of their mail.
//
// chaos.sh calls [Run]. The verdict rests on the conversation files and on what
// the model was sent. The hub's own word is printed only in a violation's story.
// A seed fixes the messages and the faults, but not how they fall together in time.
package chaos

import (
	"fmt"
	"math/rand/v2"
	"os"
	"sync"
	"testing"
	"time"
)

// Options say what to run.
type Options struct {
	For  time.Duration // how long mail is sent and things break
	Seed uint64
	// OuterMounts names the mount namespace of whoever started the run, as
	// /proc/self/ns/mnt does. Disks are filled only in another one.
	OuterMounts string
}

type run struct {
	Options
	t        *testing.T
	sites    []*site
	seats    []*seat
	ledger   *ledger
	end      time.Time
	canFill  bool
	lastDice uint64
}

// Run sets the machines up, breaks things for a while, lets all come to rest,
// and prints its report. It fails the test on any violation.
func Run(t *testing.T, options Options) {
	r := &run{Options: options, t: t, ledger: newLedger(), canFill: hasOwnMounts(options.OuterMounts)}
	fmt.Printf("chaos: seed %d, for %v\n", r.Seed, r.For)
	r.setUp()
	r.storm()
	r.settle()
	r.checkRosters()
	for _, s := range r.seats {
		r.ledger.stored(s.party, s.conversations())
	}
	violations := r.ledger.judge()
	r.report(os.Stdout, violations)
	if len(violations) > 0 || t.Failed() {
		t.Errorf("%d violations. The conversations and screens are kept in %s", len(violations), r.keepEvidence())
	}
}

// dice returns a source of its own for each lane, so that one lane's pace cannot change another's choices.
func (r *run) dice() *rand.Rand {
	r.lastDice++
	return rand.New(rand.NewPCG(r.Seed, r.lastDice))
}

func (r *run) storm() {
	r.ledger.start = time.Now()
	r.end = r.ledger.start.Add(r.For)
	var lanes sync.WaitGroup
	for _, m := range r.sites {
		mail, faults := r.dice(), r.dice()
		lanes.Go(func() { r.write(m, mail) })
		lanes.Go(func() { r.breakSite(m, faults) })
	}
	for _, s := range r.seats {
		s.Model.Answer((&mind{seat: s, dice: r.dice()}).answer)
		faults := r.dice()
		lanes.Go(func() { r.breakSeat(s, faults) })
	}
	for r.pause(time.Minute) {
		fmt.Println(r.ledger.progress())
	}
	lanes.Wait()
}

// pause waits, and reports whether the storm is still on.
func (r *run) pause(length time.Duration) bool {
	time.Sleep(min(length, time.Until(r.end)))
	return time.Now().Before(r.end)
}

func between(dice *rand.Rand, least, most time.Duration) time.Duration {
	return least + time.Duration(dice.Int64N(int64(most-least)))
}

func oneOf[T any](dice *rand.Rand, choices ...T) T { return choices[dice.IntN(len(choices))] }
