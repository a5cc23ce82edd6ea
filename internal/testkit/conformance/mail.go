package conformance

import (
	"slices"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// SendFrom sends a message, which must be accepted.
func (s *Session) SendFrom(from rig.Caller, to, body string, flags ...string) hub.Delivery {
	s.T.Helper()
	var sent hub.Sent
	from.Stdin(body).Run(append([]string{"panetalk", "send", "--json", to, "-"}, flags...)...).OK().JSON(&sent)
	return sent.Deliveries[0]
}

// Mail sends the agent a message from a person, and returns its id.
func (s *Session) Mail(priority, body string) string {
	s.T.Helper()
	return s.SendFrom(s.W.Person(), s.Address, body, "--priority", priority).ID
}

// Steer sends steering mail during a held model call, and waits until the harness has it, if it takes it then.
func (s *Session) Steer(body string) string {
	s.T.Helper()
	return s.waitHandedOver(s.Mail(hub.Steering, body))
}

func (s *Session) waitHandedOver(id string) string {
	s.T.Helper()
	if s.V.FetchesAtOnce {
		s.WaitReceipt(id, "fetched")
	}
	if s.V.ShowsMailAtOnce { // the receipt is written before the plugin has the mail
		s.WaitFor(id)
	}
	return id
}

// Trace is a message's state and receipts.
func (s *Session) Trace(id string) (trace hub.Trace) {
	s.T.Helper()
	s.W.Person().Run("panetalk", "trace", "--json", id).OK().JSON(&trace)
	return trace
}

// Receipts lists the states that a message has been in.
func (s *Session) Receipts(id string) (states []string) {
	s.T.Helper()
	for _, receipt := range s.Trace(id).Receipts {
		states = append(states, receipt.State)
	}
	return states
}

// WaitReceipt waits until a message has had a receipt.
func (s *Session) WaitReceipt(id, state string) {
	s.T.Helper()
	s.Wait(id+" to be "+state, func() bool { return slices.Contains(s.Receipts(id), state) })
}

// Header is the part of a message's header that marks it in a conversation.
func Header(id string) string { return " · id " + id }

// WaitRead waits for the last receipt that the harness can give, and for rest.
// A model call that completed must have held the message, and none have held it twice.
func (s *Session) WaitRead(id string) {
	s.T.Helper()
	if s.Can(hub.CanRead) {
		s.WaitReceipt(id, "read")
	} else {
		s.WaitReceipt(id, "placed")
		s.WaitRequest(Header(id))
	}
	s.WaitTurnOver()
	shown := false
	for _, request := range s.Model.Requests() {
		copies := request.Count(Header(id))
		shown = shown || copies == 1 && request.Outcome == model.Completed
		if copies > 1 {
			s.T.Errorf("%s is doubled in %v", id, request)
		}
	}
	if !shown {
		s.T.Errorf("no completed model call held %s", id)
	}
}

// ReadOnce is [Session.WaitRead] for messages that the conversation must store once, and not as the person's words.
func (s *Session) ReadOnce(ids ...string) {
	s.T.Helper()
	for _, id := range ids {
		s.WaitRead(id)
		var stored harnesstest.Conversation
		s.Wait(id+" to be stored", func() bool {
			stored = slices.DeleteFunc(s.Conversation().With("", Header(id)), func(e harnesstest.Entry) bool {
				return e.Source == harnesstest.Aside
			})
			return len(stored) > 0
		})
		if len(stored) != 1 || stored[0].Source == harnesstest.Prompt {
			s.T.Errorf("%s should be stored once, and not as a prompt:%v", id, stored)
		}
		if s.Last().Count(Header(id)) != 1 {
			s.T.Errorf("the model should have %s once: %v", id, s.Last())
		}
	}
}

// discardClosingWords empties the inboxes of those who wrote to the agent, for the next scenario.
func (s *Session) discardClosingWords() {
	s.W.Person().Run("panetalk", "inbox")
	if s.Peer != nil {
		s.Peer.Run("panetalk", "inbox")
	}
}

// Inbox takes a stand-in's mail.
func Inbox(reader *rig.Agent) (mail []hub.Message) {
	reader.Run("panetalk", "inbox", "--json").JSON(&mail)
	return mail
}
