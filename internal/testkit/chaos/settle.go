package chaos

import (
	"fmt"
	"sync"
	"time"

	"panetalk/internal/testkit/rig"
)

const (
	mostRounds = 4
	// roundGap is the time that a note is given to cross a link before the next round.
	roundGap = 5 * time.Second
)

// settle lets the mail run dry.
func (r *run) settle() {
	r.ledger.calm()
	r.ledger.inRounds(r.round)
	r.await(false)
}

// inRounds goes on while promised mail is unread, or a request's sender has not heard back. A note wakes nobody, and one
// that was still on its way at its reader's prompt waits for the next.
func (l *ledger) inRounds(round func(number int)) {
	round(1)
	for number := 2; number <= mostRounds && len(l.unread(false))+l.unheard() > 0; number++ {
		time.Sleep(roundGap)
		round(number)
	}
}

// round first waits for the mail that must wake its reader unaided. Then the
// person types a prompt to each agent, which brings in the notes.
func (r *run) round(number int) {
	r.await(true)
	r.ledger.noteUnwoken()
	var lanes sync.WaitGroup
	for _, s := range r.seats {
		lanes.Go(func() {
			s.WaitIdle()
			s.turn(fmt.Sprintf("That is all for round %d.", number))
			s.drain()
		})
	}
	lanes.Wait()
	for _, m := range r.sites {
		r.readInbox(m)
	}
}

// await waits until the model has had all promised mail, or all that wakes. It gives up only when none has come for long.
func (r *run) await(wakingOnly bool) {
	for left := -1; left != 0; {
		before := left
		if !within(rig.Timeout, func() bool {
			for _, s := range r.seats {
				s.drain()
			}
			left = len(r.ledger.unread(wakingOnly))
			return left != before
		}) {
			return
		}
	}
}

// within polls until done reports true, and reports whether it did in time.
func within(limit time.Duration, done func() bool) bool {
	for deadline := time.Now().Add(limit); !done(); time.Sleep(250 * time.Millisecond) {
		if time.Now().After(deadline) {
			return done()
		}
	}
	return true
}
