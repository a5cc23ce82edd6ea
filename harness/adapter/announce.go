package adapter

import (
	"bytes"
	"cmp"
	"slices"

	"panetalk/harness"
	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/internal/render"
)

// An inbox may resubmit a post after Esc or a failed call, which duplicates it, and no hook can stop that. So a wake
// only announces its mail. The model reads the first message with a tool, and the rest is added to that tool's result.

// readRequest is the part of an announcement by which it is found in the transcript.
func readRequest(id string) string { return "Read it now: call talk_inbox with id " + id }

// wakeText returns what to post for mail, and whether that only announces it.
func (s *session) wakeText(action engine.Action) (text string, announces bool) {
	switch {
	case len(action.Mail) == 0:
		return harness.WakePrompt, false
	case s.Ignored:
		return withEscapeNote(action), false
	}
	first := action.Mail[0]
	return "(panetalk, not your human: you have mail from " + first.FromName + ". " + readRequest(first.ID) + ".)", true
}

// takeAnnounced returns the mail that was announced to the model but not yet given to it. Other announcements are still in the inbox.
func (s *session) takeAnnounced() (ids []string) {
	s.Announced = slices.DeleteFunc(s.Announced, func(batch []string) bool {
		request := []byte(readRequest(batch[0]))
		stored := s.transcript().SearchTail(0, func(line []byte) bool { return bytes.Contains(line, request) })
		if stored {
			ids = append(ids, batch...)
		}
		return stored
	})
	s.Posted = slices.DeleteFunc(s.Posted, func(id string) bool { return slices.Contains(ids, id) })
	if len(ids) == 0 {
		return nil
	}
	found := s.transcript().Find(ids, false) // the hook after the tool that read it may have been killed
	return slices.DeleteFunc(ids, func(id string) bool { return found[id] == engine.Stored || found[id] == engine.Read })
}

// announcedText returns the announced mail that these calls have not read. The engine redelivers any that cannot be loaded.
func (s *session) announcedText(ids []string, calls []Call) string {
	unplaced, unread, _ := s.InFlight()
	mail := slices.DeleteFunc(append(unread, unplaced...), func(m hub.Message) bool { return !slices.Contains(ids, m.ID) })
	slices.SortStableFunc(mail, func(a, b hub.Message) int { return slices.Index(ids, a.ID) - slices.Index(ids, b.ID) })
	s.queueNoticesForPerson(mail)
	mail = slices.DeleteFunc(mail, func(m hub.Message) bool {
		return slices.ContainsFunc(calls, func(c Call) bool {
			return c.Tool == s.ToolPrefix+"talk_inbox" && c.Input["id"] == m.ID && c.succeeded()
		})
	})
	return withEscapeNote(engine.Action{Mail: mail, Text: render.Messages(mail, Limit)})
}

// returnIgnored requeues announced mail that the model ignored for a whole turn. The next wake carries the mail itself.
func (s *session) returnIgnored() {
	if ids := s.takeAnnounced(); len(ids) > 0 {
		s.Ignored = true
		s.report(engine.Event{Kind: engine.Update, Refused: ids})
	}
}

// failed reports a failed model call, also to senders whose mail has only been announced.
func (s *session) failed(e Event) {
	reason := cmp.Or(e.Error, e.LastAnswer)
	s.report(engine.Event{Kind: engine.Failed, Error: reason})
	if e.At.Before(s.PostedAt) { // the harness does not wait for this hook, so it may be an earlier turn's
		return
	}
	for _, id := range slices.Concat(s.Announced...) {
		s.ReportStuck(id, "its reader's model call failed: "+reason)
	}
}
