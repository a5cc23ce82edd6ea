package engine

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"panetalk/hub"
)

// maxTries is how often a message is handed to a harness that keeps dropping it for no known reason.
const maxTries = 3

// A delivery is a message that has been handed over, and is not known to be read.
type delivery struct {
	hub.Message
	placed bool // its sender has the receipt which says that it is saved in the conversation
	status Status
}

func (d delivery) isStored() bool { return d.status == Stored || d.status == Summarized }

// hasNoEvidence reports that there is no stored conversation to look for it in.
func (d delivery) hasNoEvidence() bool { return d.status == Unsaved || d.status == Unknown }

// isRead needs evidence of the message itself. That the model has answered is not enough.
func (d delivery) isRead(e Event) bool {
	inContext := d.status == Stored || (d.hasNoEvidence() && slices.Contains(e.InContext, d.ID))
	return d.status == Read || (e.Kind == ModelResponded && e.appliesTo(d.ID) && inContext)
}

func filter(all []delivery, keep func(delivery) bool) []delivery {
	return slices.DeleteFunc(slices.Clone(all), func(d delivery) bool { return !keep(d) })
}

func messages(all []delivery) (list []hub.Message) {
	for _, d := range all {
		list = append(list, d.Message)
	}
	return list
}

// updateReceipts updates the hub to match the evidence. It returns what is still in flight, and what is now read.
func (s *Session) updateReceipts(e Event) (open []delivery, read []hub.Message, err error) {
	all, err := s.inFlightStatuses(e)
	for _, d := range all {
		switch {
		case d.isRead(e):
			failure := s.MarkRead(d.ID)
			if err = cmp.Or(err, failure); failure == nil {
				s.forget(d.ID)
				read = append(read, d.Message)
			}
		case s.isDropped(e, d):
			d.Repeat = d.status == Unknown
			_ = os.Remove(s.wakeFile(d.ID)) // there is none unless it woke the agent
			err = cmp.Or(err, s.PutBack(d.Message))
		default:
			err = cmp.Or(err, s.recordInFlight(e, &d))
			open = append(open, d)
		}
	}
	return open, read, err
}

// isDropped reports whether mail is to go back in the queue. After too many tries it is reported instead.
func (s *Session) isDropped(e Event, d delivery) bool {
	switch {
	case d.placed || d.isStored():
		return false
	case slices.Contains(e.Refused, d.ID):
		return true
	case !e.NoMailInTransit || !e.appliesTo(d.ID) || d.status == Pending || slices.Contains(e.Held, d.ID):
		return false
	case (e.Stopped && s.tries(d.ID) <= maxTries) || s.retry(d.ID):
		return true
	}
	s.ReportStuck(d.ID, "its reader's harness was given it several times, and did not store it; resuming that agent tries again")
	return false
}

// recordInFlight updates the receipts of mail that stays in flight.
func (s *Session) recordInFlight(e Event, d *delivery) (err error) {
	if !d.placed && d.isStored() {
		d.placed, err = true, s.MarkPlaced(d.ID)
	}
	if e.appliesTo(d.ID) && (e.Kind == Failed || e.Stopped) {
		s.recordWake(d.ID) // it waits for the next turn
	}
	if e.appliesTo(d.ID) && e.Kind == Failed && (d.placed || d.status == Stored || d.hasNoEvidence()) {
		err = cmp.Or(err, s.MarkFailed(e.Error, d.ID))
	}
	if e.appliesTo(d.ID) && e.Kind == ModelResponded && d.hasNoEvidence() {
		s.giveUp(d.ID) // the model has most likely read it, and another copy would prove no more
		s.ReportStuck(d.ID, "its reader's harness was given it, and stores no conversation that could show whether it arrived")
	}
	return err
}

// inFlightStatuses returns the mail in flight, with what the evidence shows of it.
func (s *Session) inFlightStatuses(e Event) (all []delivery, err error) {
	unplaced, unread, err := s.InFlight()
	if len(unplaced)+len(unread) == 0 {
		return nil, err
	}
	ids := IDs(slices.Concat(unplaced, unread))
	if e.Kind == Started {
		for _, id := range ids {
			s.forget(id)
		}
	}
	// Wait only when a message's absence would decide something. What was delivered before a start is either stored or lost.
	decisive := e.Kind == ModelResponded || e.Kind == Failed || (e.NoMailInTransit && e.Kind != Started)
	expected := func(id string) bool {
		tries := s.tries(id)
		awaited := e.appliesTo(id) && (e.Kind == ModelResponded || e.Kind == Failed || !slices.Contains(e.Held, id))
		return awaited && tries <= maxTries && (tries > 1 || slices.Contains(ids[:len(unplaced)], id))
	}
	found := s.Evidence.Find(ids, decisive && slices.ContainsFunc(ids, expected))
	for i, message := range slices.Concat(unplaced, unread) {
		all = append(all, delivery{message, i >= len(unplaced), cmp.Or(found[message.ID], Pending)})
	}
	return all, err
}

// The engine's state for a message is in two files, which concurrent hooks can share without a lock.

// wakeFile exists once unread mail has had its wake, or is to have none.
func (s *Session) wakeFile(id string) string { return s.Hub().Store().PluginFile(id + ".woke") }

// triesFile has a byte for each time that the harness has dropped a message.
func (s *Session) triesFile(id string) string { return s.Hub().Store().PluginFile(id + ".tries") }

func (s *Session) woke(id string) bool {
	_, err := os.Stat(s.wakeFile(id))
	return err == nil
}

func (s *Session) recordWake(id string) (first bool) {
	file, err := create(s.wakeFile(id), os.O_EXCL)
	return err == nil && file.Close() == nil
}

// tries returns the number of the try that is under way.
func (s *Session) tries(id string) int {
	if info, err := os.Stat(s.triesFile(id)); err == nil {
		return int(info.Size()) + 1
	}
	return 1
}

// retry counts a try as failed, and reports whether another is allowed. On a full disk it always is.
func (s *Session) retry(id string) bool {
	tries := s.tries(id)
	if tries > maxTries {
		return false
	}
	if file, err := create(s.triesFile(id), os.O_APPEND); err == nil {
		_, _ = file.WriteString(".")
		_ = file.Close()
	}
	return tries < maxTries
}

// giveUp allows a message no further wake or try, until the conversation is resumed.
func (s *Session) giveUp(id string) {
	s.recordWake(id)
	_ = os.WriteFile(s.triesFile(id), make([]byte, maxTries), 0o600) // on a full disk it is tried again
}

func (s *Session) forget(id string) {
	_, _ = os.Remove(s.wakeFile(id)), os.Remove(s.triesFile(id)) // most mail has neither
}

func create(path string, flag int) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return nil, err
	}
	return os.OpenFile(path, os.O_WRONLY|os.O_CREATE|flag, 0o600)
}
