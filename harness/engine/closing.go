package engine

import (
	"cmp"

	"panetalk/hub/mail"
)

// sendClosingWords has the hub answer for an agent that has read a request, and ends its turn without replying.
// Any other event finishes what a kill has left undone.
func (s *Session) sendClosingWords(e Event) error {
	switch e.Kind {
	case Rest:
		return s.EndTurn(mail.Ending{Answer: e.Text, Stopped: e.Stopped})
	case Failed:
		return s.EndTurn(mail.Ending{Error: cmp.Or(e.Error, "no reason was given")})
	}
	return s.ResumeClosing(e.Kind == CanWake)
}
