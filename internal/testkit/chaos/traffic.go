package chaos

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"panetalk/hub"
)

// pace is the time between two of the person's messages on one machine. With what follows from them, some three a second are sent.
const pace = 1200 * time.Millisecond

// The ways in which a letter comes about.
const (
	byPerson = "from the person"
	byRelay  = "relayed"
	byReply  = "reply"
)

// A party is a sender or a reader.
type party struct{ name, address string }

// A letter is a message that the seed has planned.
type letter struct {
	token    string // begins its body, and is its key
	way      string
	priority string
	from, to party
	crosses  bool    // from one machine to the other
	next     *letter // what its reader's model sends on seeing it
}

func (l *letter) body() string {
	return fmt.Sprintf("%s for %s.\nIt ends here: %[1]s", l.token, l.to.name)
}

func (l *letter) String() string {
	return fmt.Sprintf("%s (%s, %s, %s → %s)", l.token, l.way, l.priority, l.from.name, l.to.name)
}

func priority(dice *rand.Rand) string {
	return oneOf(dice, hub.Interrupt, hub.Interrupt, hub.Steering, hub.Steering, hub.Steering, hub.Steering, hub.Advisory, hub.Info)
}

// plan makes a letter from the person, and the chain of relays and replies that follows from it.
func (r *run) plan(m *site, number int, dice *rand.Rand) *letter {
	var from *seat
	to := oneOf(dice, r.seats...)
	first := &letter{way: byPerson, from: m.person, crosses: to.site != m}
	for l, hop := first, 0; ; l, hop = l.next, hop+1 {
		l.token, l.priority, l.to = fmt.Sprintf("chaos-%s-%d-%d", m.Name, number, hop), priority(dice), to.party
		r.ledger.plan(l)
		if dice.IntN(100) >= 50 {
			return first
		}
		way, next := byReply, from
		if from == nil || dice.IntN(3) == 0 {
			way, next = byRelay, oneOf(dice, slices.DeleteFunc(slices.Clone(r.seats), func(s *seat) bool { return s == to })...)
		}
		from, to = to, next
		l.next = &letter{way: way, from: from.party, crosses: from.site != to.site}
	}
}

// write is the person at one machine.
func (r *run) write(m *site, dice *rand.Rand) {
	for number := 1; r.pause(time.Until(r.ledger.start.Add(time.Duration(number) * pace))); number++ {
		l := r.plan(m, number, dice)
		sent, result := m.send(l)
		// An unknown outcome is tried again under the same key, as the command says to.
		for tries := 0; sent.Outcome == hub.MaybeSent && tries < 10; tries++ {
			time.Sleep(time.Second)
			sent, result = m.send(l)
		}
		r.ledger.sent(l, sent, result)
	}
}

func (m *site) send(l *letter) (sent hub.Sent, printed string) {
	result := m.Person().Run("panetalk", "send", "--json", "--key", l.token, "--priority", l.priority, l.to.address, l.body())
	_ = json.Unmarshal([]byte(result.Stdout), &sent) // with no outcome, the ledger holds what was printed against it
	return sent, strings.TrimSpace(result.Stdout + result.Stderr)
}
