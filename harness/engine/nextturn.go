package engine

import (
	"cmp"
	"slices"

	"panetalk/hub"
	"panetalk/hub/mail"
)

// EndTurnOrStayBusy handles a [TurnEnded] for a harness that cannot prolong a turn, and starts another in its place.
//
// Mail that does not wake may start that turn only if the agent has not shown as idle. So if [TurnEnding] has such mail,
// the turn ends and the agent stays busy. The plugin must then call [Session.NextTurn] as soon as it can start one.
func (s *Session) EndTurnOrStayBusy(e Event) (busy bool, err error) {
	open, _, err := s.updateReceipts(e)
	summarized := slices.ContainsFunc(open, func(d delivery) bool { return d.status == Summarized && s.tries(d.ID) < maxTries })
	if !summarized && mail.Urgency(s.Identity()) != hub.Advisory {
		_, err = s.Handle(e)
		return false, err
	}
	_ = s.recordWork(e) // it is only for display
	return true, cmp.Or(err, s.sendAutoReplies(e), s.StayBusy())
}

// NextTurn returns the mail that the agent has stayed busy for. If that has gone, the agent turns idle.
func (s *Session) NextTurn() (Action, error) {
	if agent, _ := s.Agent(); agent.State == hub.Idle {
		return Action{}, nil
	}
	if action, err := s.Handle(Event{Kind: TurnEnding}); action.Wake {
		return action, err
	}
	return Action{}, s.SetState(hub.Idle)
}
