package policy

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// A sender's lock keeps its latest sends as fixed-size entries: the time since
// boot, then a token for boot and recipient.
const sendEntry = 8 + 2*naming.Length

func sendToken(to *directory.Record) string {
	return naming.HashID(place.Boot()) + naming.HashID(naming.MailboxName(to.Address))
}

// sentAt returns when this message was sent, which for one from another machine may be long ago: a backlog
// that arrives all at once is not a flood. It is never earlier than the previous send.
func (s *Sender) sentAt() time.Duration {
	now := clock.Now().Up
	if s.Age == 0 {
		return now
	}
	if data := s.Lock.Data(); len(data) >= sendEntry {
		if last := time.Duration(binary.BigEndian.Uint64(data[len(data)-sendEntry:])); last <= now {
			return max(now-s.Age, last)
		}
	}
	return now - s.Age
}

// recentSends returns the entries that still count.
func (s *Sender) recentSends() (entries [][]byte, ages []time.Duration) {
	now, boot := s.sentAt(), naming.HashID(place.Boot())
	for entry := range slices.Chunk(s.Lock.Data(), sendEntry) {
		if len(entry) == sendEntry && string(entry[8:8+naming.Length]) == boot {
			if age := now - time.Duration(binary.BigEndian.Uint64(entry)); age >= 0 && age < rules.RateWindow {
				entries, ages = append(entries, entry), append(ages, age)
			}
		}
	}
	return entries, ages
}

func (s *Sender) limited() bool {
	limits := s.Store.Rules().Limits
	return !s.From.IsPerson() && !s.TypedByUser && !s.Auto && cmp.Or(limits.PerMinute, limits.PerPair) > 0
}

// rate checks this send against the rate limits. Reports to the human are counted
// separately, so that an agent that has hit a limit can still say so.
func (s *Sender) rate(to *directory.Record) rules.Decision {
	if !s.limited() {
		return rules.Decision{}
	}
	token, human := sendToken(to), sendToken(&directory.Record{Address: naming.Human + "://"})
	entries, ages := s.recentSends()
	var earlier []rules.Earlier
	for i, entry := range entries {
		if other := string(entry[8:]); (other == human) == (token == human) {
			earlier = append(earlier, rules.Earlier{Age: ages[i], SameRecipient: other == token})
		}
	}
	return s.Store.Rules().Rate(earlier)
}

// resetRate forgets a sender's latest sends.
func resetRate(h *store.Store, from *directory.Record) error {
	lock, err := h.LockSender(from)
	if err != nil {
		return err
	}
	defer lock.Release()
	return lock.SetData(nil)
}

// CountSent counts a message against the sender's rate limits. If a refusal to write to that recipient had stalled it, that ends.
func (s *Sender) CountSent(to *directory.Record) {
	if !s.Auto {
		endStallWith(s.Store, s.From, to)
	}
	if s.limited() {
		entries, _ := s.recentSends()
		entry := append(binary.BigEndian.AppendUint64(nil, uint64(s.sentAt())), sendToken(to)...)
		_ = s.Lock.SetData(slices.Concat(append(entries, entry)...)) // a counter may lag
	}
}
