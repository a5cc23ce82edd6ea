package engine

import (
	"panetalk/hub"
	"panetalk/hub/naming"
	"panetalk/hub/work"
)

// recordWork passes on the facts that any event may carry. It runs before the event's
// change of state, so that whoever sees the agent idle finds its answer.
func (s *Session) recordWork(e Event) error {
	h, self := s.Hub().Store(), s.Identity().Self
	if e.Kind == TurnEnded {
		if err := work.RecordAnswer(h, self, e.Text); err != nil {
			return err
		}
		if e.Stopped { // the person is present, and the agent has not finished
			_ = work.MarkSeen(h, self.Address, h.Answer(self))
		}
	}
	return work.Record(h, self, work.Facts{Name: e.Name, Title: e.Title, Prompt: e.Topic, Files: e.Files, Cwd: e.Cwd})
}

// resumeTitle returns a title for the conversation if this mail is its first task, or "".
func (s *Session) resumeTitle(mail []hub.Message) string {
	for _, m := range mail {
		if kind := naming.Kind(m.From); kind != naming.Hub {
			from := m.FromName
			if from == m.From {
				from = kind
			}
			return work.RecordTask(s.Hub().Store(), s.Identity().Self, from, m.Subject+" "+m.Body)
		}
	}
	return ""
}
