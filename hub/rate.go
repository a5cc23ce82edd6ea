package hub

import (
	"cmp"
	"encoding/binary"
	"slices"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/rules"
	"panetalk/place"
)

// A sender's lock keeps its latest sends as fixed-size entries: the time since
// boot, then a token for boot and recipient.
const sendEntry = 8 + 2*ident.Length

func sendToken(to *record) string {
	return ident.Derived(place.Boot()) + ident.Derived(ident.Box(to.Address))
}

// sentAt is when this message was sent, which for one from afar may be long
// ago: a backlog that arrives all at once is no flood. It is never before the last one.
func (s *sending) sentAt() time.Duration {
	now := clock.Now().Up
	if s.age == 0 {
		return now
	}
	if note := s.lock.Note(); len(note) >= sendEntry {
		if last := time.Duration(binary.BigEndian.Uint64(note[len(note)-sendEntry:])); last <= now {
			return max(now-s.age, last)
		}
	}
	return now - s.age
}

// recentSends returns the entries that still count.
func (s *sending) recentSends() (entries [][]byte, ages []time.Duration) {
	now, boot := s.sentAt(), ident.Derived(place.Boot())
	for entry := range slices.Chunk(s.lock.Note(), sendEntry) {
		if len(entry) == sendEntry && string(entry[8:8+ident.Length]) == boot {
			if age := now - time.Duration(binary.BigEndian.Uint64(entry)); age >= 0 && age < rules.RateWindow {
				entries, ages = append(entries, entry), append(ages, age)
			}
		}
	}
	return entries, ages
}

func (s *sending) limited() bool {
	limits := s.hub.rules().Limits
	return !isPerson(s.from) && !s.spoken && cmp.Or(limits.PerMinute, limits.PerPair) > 0
}

// rate judges this send by the earlier ones. Reports to the human are counted
// apart, so that an agent that has run into a limit can still say so.
func (s *sending) rate(to *record) rules.Decision {
	if !s.limited() {
		return rules.Decision{}
	}
	token, human := sendToken(to), sendToken(&record{Address: ident.Human + "://"})
	entries, ages := s.recentSends()
	var earlier []rules.Earlier
	for i, entry := range entries {
		if other := string(entry[8:]); (other == human) == (token == human) {
			earlier = append(earlier, rules.Earlier{Age: ages[i], SameRecipient: other == token})
		}
	}
	return s.hub.rules().Rate(earlier)
}

func (s *sending) countSent(to *record) {
	if s.limited() {
		entries, _ := s.recentSends()
		entry := append(binary.BigEndian.AppendUint64(nil, uint64(s.sentAt())), sendToken(to)...)
		_ = s.lock.SetNote(slices.Concat(append(entries, entry)...)) // a counter may lag
	}
}
