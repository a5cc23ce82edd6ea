package hub

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/mail"
	"panetalk/place"
)

// whyWaiting tells the sender what stands between the message and its reader, if anything does.
func (h *Hub) whyWaiting(to *record, heard bool) string {
	switch {
	case isRemote(to) && h.agents.Reach(to.Peer) != place.Alive:
		return h.unreachable(to.Peer)
	case !isAgent(to):
		return ""
	case h.paused(to):
		return h.label(to) + " is paused: the message waits until a person resumes it"
	case h.state(to) == Offline:
		return h.label(to) + " is offline: the message waits for its return"
	case !heard && len(to.Can) == 0 && to.Harness != scriptHarness:
		return h.label(to) + " has no panetalk plugin running: the message waits until one joins, or it runs panetalk inbox"
	}
	return ""
}

func joinNotes(notes ...string) string {
	return strings.Join(slices.DeleteFunc(notes, func(note string) bool { return note == "" }), "; ")
}

// awaitReaders gives listening readers a moment, so that "delivered" can be said and be true.
func (s *sending) awaitReaders() (refusal error) {
	const moment = 300 * time.Millisecond
	start := time.Now()
	for _, i := range s.heard {
		delivery := &s.sent.Deliveries[i]
		if isRemote(s.hub.recordOf(mail.Party{Address: delivery.To})) {
			refusal = cmp.Or(refusal, s.hub.awaitRemote(delivery, start.Add(moment)))
			continue
		}
		for pause := 100 * time.Microsecond; ; pause = min(2*pause, 10*time.Millisecond) {
			if entry, found := s.hub.mail.Find(delivery.ID); found {
				delivery.Outcome = outcomeOf(entry.State)
			}
			if delivery.Outcome != Queued || time.Since(start) > moment {
				break
			}
			time.Sleep(pause)
		}
	}
	return refusal
}

// outcomeNow is outcomeOf for a message that may be on its way to another machine.
func outcomeNow(message *mail.Message) string {
	if underWay(message) {
		return Queued
	}
	return outcomeOf(message.Entry.State)
}

func outcomeOf(state mail.State) string {
	switch state {
	case mail.New:
		return Queued
	case mail.Expired, mail.Cancelled, mail.Refused:
		return NotDelivered
	default:
		return Delivered
	}
}
