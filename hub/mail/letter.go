package mail

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store/mailbox"
)

// MaxBody is the length in bytes of the longest message.
const MaxBody = 1 << 20

// The outcomes of a send, best first.
const (
	Delivered    = "delivered" // the recipient has received it
	Queued       = "queued"    // stored for it
	MaybeSent    = "unknown"   // send again only with the same key
	NotDelivered = "not-delivered"
)

// A Letter is a message to be sent. Only Body, and To or ReplyTo, are needed.
type Letter struct {
	// To names the recipients. Each is tried as "human", an address, a name, a role, a loose phrase.
	To []string
	// All sends to everyone who matches, where that would otherwise be a tie or a group to confirm.
	All bool
	// ReplyTo is the id, or a unique part of it, of the message that this answers. It alone names the recipient.
	ReplyTo  string
	Report   string
	Body     string
	Priority string        // Steering if empty
	Key      string        // an idempotency key: makes a repeat harmless
	TTL      time.Duration // the rules' mail_ttl if 0
	Subject  string
	Ref      string // ties messages to one piece of work; replies inherit it
	// Thread is a thread's id or name; a new name starts one. With no To, the letter goes to its other members.
	Thread string
	Notify bool // a delivery error wakes the sender
	// WakeOnReply makes the recipient's automatic reply wake the sender, as it does after an ask.
	WakeOnReply bool
	// AskHere says that the caller will itself ask its user to approve a first contact, so the hub need not.
	AskHere bool
	// Shown says that the sender's person sees the text in any case, so [plugin.Conversation.Outgoing] leaves it out.
	Shown bool
}

// Sent is the result of a send. It is filled in on failure too.
type Sent struct {
	Outcome    string          `json:"outcome"` // the worst of the deliveries'
	Key        string          `json:"key"`
	Deliveries []Delivery      `json:"deliveries"`
	Error      *errs.Error     `json:"error,omitempty"`
	Candidates []profile.Agent `json:"candidates,omitempty"`
	Draft      *Draft          `json:"draft,omitempty"`
	Guess      *Draft          `json:"guess,omitempty"` // what a sentence that was not sent may have meant
	Body       string          `json:"body,omitempty"`  // the part of a sentence that was sent
}

// A Delivery is the result for one recipient.
type Delivery struct {
	ID       string `json:"id"`
	To       string `json:"to"`
	Name     string `json:"name"`
	Priority string `json:"priority"` // as sent, which may be lower than asked
	Outcome  string `json:"outcome"`
	Note     string `json:"note"` // what the sender should be told, such as why it waits
}

// A Draft is a message for a person to see first. It was not sent.
type Draft struct {
	To   []string `json:"to"`
	Body string   `json:"body"`
}

// CheckLetter returns what is wrong with a letter, or nil. It fills in the default priority.
func CheckLetter(l *Letter) *errs.Error {
	l.Priority = cmp.Or(l.Priority, rules.Steering)
	switch {
	case len(l.Body) > MaxBody:
		return errs.TooLong.New("%v, or put it in a file and send the path", errs.OverLimit("the message", MaxBody))
	case strings.TrimSpace(l.Body) == "":
		return errs.EmptyMessage.New("the message is empty: say what to send")
	case !utf8.ValidString(l.Body), !utf8.ValidString(l.Subject), !utf8.ValidString(l.Ref):
		return errs.NotUTF8.New("the message, subject or ref is not UTF-8 text (Latin-1 or binary?): convert it, " +
			"or send a file's path")
	case rules.Rank(l.Priority) < 0:
		return policy.InvalidPriority(l.Priority)
	case l.Report != "" && (l.ReplyTo == "" || (l.Report != mailbox.NeedsInput && l.Report != mailbox.Complete)):
		return errs.BadReport.New("a reply can report %s or %s, not %.80q", mailbox.NeedsInput, mailbox.Complete, l.Report)
	case l.TTL < 0:
		return errs.BadTTL.New("invalid --ttl %s: give a time such as 10m", l.TTL)
	case l.ReplyTo != "" && len(l.To) > 0, l.ReplyTo+l.Thread == "" && len(l.To) == 0:
		return errs.NoRecipient.New("name either a recipient or the message to answer")
	case max(len(l.Key), len(l.Subject), len(l.Ref), len(l.Thread)) > mailbox.MaxField:
		return errs.OverLimit("a key, subject, ref or thread", mailbox.MaxField)
	}
	return nil
}

func digestOf(l *Letter) string {
	return naming.HashID(l.Body, l.Priority, l.Report, l.Subject, l.Ref, l.Thread)
}

// Finish sets the overall outcome, and puts an error where JSON will show it.
func Finish(s Sent, err error) (Sent, error) {
	order := []string{Delivered, Queued, MaybeSent, NotDelivered}
	s.Outcome = NotDelivered
	if len(s.Deliveries) == 0 {
		s.Deliveries = []Delivery{}
	} else {
		s.Outcome = slices.MaxFunc(s.Deliveries, func(a, b Delivery) int {
			return slices.Index(order, a.Outcome) - slices.Index(order, b.Outcome)
		}).Outcome
	}
	if i := slices.IndexFunc(s.Deliveries, func(d Delivery) bool { return d.Outcome == NotDelivered }); i >= 0 && err == nil {
		err = errs.NotDelivered.New("%s did not reach %s, and will not: see panetalk trace %[1]s; to send it again, use a new key",
			s.Deliveries[i].ID, s.Deliveries[i].Name)
	}
	s.Error = errs.As(err)
	if s.Error == nil {
		return s, nil
	}
	if s.Error.Kind == errs.Tie {
		s.Candidates = s.Error.Candidates
	}
	return s, s.Error
}

// outcomeNow is outcomeOf for a message that may be on its way to another machine.
func outcomeNow(message *mailbox.Message) string {
	if message.InTransit() {
		return Queued
	}
	return outcomeOf(message.Entry.State)
}

func outcomeOf(state mailbox.State) string {
	switch state {
	case mailbox.New:
		return Queued
	case mailbox.Expired, mailbox.Cancelled, mailbox.Refused:
		return NotDelivered
	default:
		return Delivered
	}
}
