package hub

import (
	"context"
	"fmt"
	"time"

	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/membership"
	"panetalk/hub/overview"
	"panetalk/hub/policy"
	"panetalk/hub/replication"
	"panetalk/hub/roster"
	"panetalk/hub/rules"
	"panetalk/hub/threads"
	"panetalk/resolve"
)

// A Caller is an agent, a person or a script that uses the hub. It is safe for
// concurrent use, except for [Caller.Join] and [Caller.Leave].
type Caller struct {
	hub *Hub
	id  *identity.Caller
}

// Hub returns the hub that the caller is using.
func (c *Caller) Hub() *Hub { return c.hub }

// Identity returns the caller as the packages below this one take it. It is for panetalk's own use.
func (c *Caller) Identity() *identity.Caller { return c.id }

// Address returns the caller's address. Its scheme tells agent, human and script apart.
func (c *Caller) Address() string { return c.id.Address() }

// Agent returns the caller as recorded, and whether it is an agent.
func (c *Caller) Agent() (Agent, bool) { return c.id.Agent() }

// Where returns the caller with its current place.
func (c *Caller) Where() Agent { return c.id.Where() }

// AsTester returns the tester, if the caller is a script and the rules enable the tester.
func (c *Caller) AsTester() (*Caller, error) {
	tester, err := c.id.AsTester()
	if err != nil {
		return nil, err
	}
	return c.hub.As(tester), nil
}

// Join gives the calling agent a name and a role; an empty one is left as it is. A shell or script becomes an agent.
func (c *Caller) Join(name, role string) (Agent, error) { return membership.Join(c.id, name, role) }

// Leave takes the calling script out of the roster. A harness only gives up its name and role.
func (c *Caller) Leave() (Agent, error) { return membership.Leave(c.id) }

// Find resolves a phrase or a whole sentence against the roster, offline agents included.
func (c *Caller) Find(words string) (resolve.Result, error) { return roster.Find(c.id, words) }

// Send sends a letter under the rules. Without an error, the message is on disk, and will arrive or be reported.
func (c *Caller) Send(letter Letter) (Sent, error) { return mail.Send(c.id, letter) }

// Talk sends a sentence that holds both recipient and message, if all of it is understood.
func (c *Caller) Talk(sentence string, letter Letter) (Sent, error) {
	return mail.Talk(c.id, sentence, letter)
}

// Ask sends a letter to one live agent, and passes its first reply to show. A late answer arrives as ordinary mail.
func (c *Caller) Ask(ctx context.Context, letter Letter, timeout time.Duration, show func(Sent, Message) error) (Sent, error) {
	return mail.Ask(ctx, c.id, letter, timeout, show)
}

// Read passes the caller's waiting messages to show, and returns their number. They count as placed once show returns nil. With
// a limit other than 0, messages that do not fit in that many bytes of [Message.Text] stay waiting.
func (c *Caller) Read(limit int, show func([]Message) error) (int, error) {
	return mail.Read(c.id, limit, show)
}

// Peek returns the caller's waiting mail, and leaves it waiting.
func (c *Caller) Peek() ([]Message, error) { return mail.Peek(c.id) }

// History returns the latest mail that the caller has been given, oldest first.
func (c *Caller) History() []Message { return mail.History(c.id) }

// Watch returns a channel that yields whenever the caller should check its mail. It is closed when ctx ends.
func (c *Caller) Watch(ctx context.Context) <-chan struct{} { return mail.Watch(ctx, c.id) }

// Pending lists undelivered mail and unanswered requests, incoming and outgoing, oldest first.
func (c *Caller) Pending() (in, out []Trace) { return mail.Pending(c.id) }

// Show returns the message that has an id, or a unique part of one, if the caller may read it.
func (c *Caller) Show(id string) (Message, error) { return mail.Show(c.id, id) }

// Trace returns what has become of the message that has an id, or a unique part of one.
func (c *Caller) Trace(id string) (Trace, error) { return mail.TraceOf(c.id, id) }

// Cancel withdraws a message that no reader has fetched. Its sender or a person may.
func (c *Caller) Cancel(id string) (Trace, error) { return mail.Cancel(c.id, id) }

// Log returns events of the audit trail, oldest first.
func (c *Caller) Log(filter LogFilter) ([]Event, error) { return overview.Log(c.id, filter) }

// CreateThread starts a thread that the caller owns, with those named as its members. With no name it gets an id.
func (c *Caller) CreateThread(name, subject string, with ...string) (Thread, error) {
	return threads.Create(c.id, name, subject, with...)
}

// Threads lists the threads that the caller may see, the last active first.
func (c *Caller) Threads() ([]Thread, error) { return threads.List(c.id) }

// Thread returns a thread and its latest messages, oldest first. It leaves waiting mail waiting.
func (c *Caller) Thread(id string) (Thread, []Trace, error) { return mail.ThreadMessages(c.id, id) }

// ReadThread is [Caller.Read] for the caller's waiting mail in one thread.
func (c *Caller) ReadThread(id string, show func([]Message) error) (int, error) {
	return mail.ReadThread(c.id, id, show)
}

// StopThread ends a thread, cancels its waiting mail, and tells those who work on it. Only its owner may.
func (c *Caller) StopThread(id string) (Thread, error) { return mail.StopThread(c.id, id) }

// Steer applies one of the person's controls, here and on linked machines, and describes the result.
func (c *Caller) Steer(control Control) (string, error) {
	s := c.hub.store
	agents, err := policy.Prepare(c.id, control)
	if err != nil {
		return "", err
	}
	// Other machines are told first, so that mail which the control permits cannot reach them before the control does.
	if err := replication.ShareControl(s, control, agents); err != nil {
		return "", s.Wrap(err)
	}
	return policy.Apply(s, control, agents, c.Address())
}

// Lift permits the message that an agent is stalled on: it allows one message, resets a rate limit that was reached,
// and wakes the agent to send it again. It describes the result. Only a person may call it.
func (c *Caller) Lift(id string) (string, error) {
	stall, from, err := policy.FindStall(c.id, id)
	if err != nil {
		return "", err
	}
	agents := []string{stall.From.Address, stall.To.Address}
	done, err := c.Steer(Control{Verb: "allow", Agents: agents, ResetRate: stall.Code == rules.CodeRate})
	if err != nil {
		return "", err
	}
	told := delivery.Notify(c.hub.store, delivery.Notice{
		To: from, Cause: []string{stall.ID, stall.At.String()}, Priority: Steering, Subject: "lifted",
		Text: fmt.Sprintf("Your user has lifted the refusal of your message to %s. If it is still needed, send it again.",
			stall.To.Label()),
	})
	if !told {
		return done + ", but it could not be told so: prompt it yourself", nil
	}
	return done + ", and is told so", nil
}

// Dismiss ends a stall and allows nothing. Only a person may.
func (c *Caller) Dismiss(id string) error {
	_, from, err := policy.FindStall(c.id, id)
	if err == nil {
		policy.EndStall(c.hub.store, from)
	}
	return err
}

// Explain applies the rules to two agents or roles.
func (c *Caller) Explain(from, to string) (Explanation, error) { return policy.Explain(c.id, from, to) }
