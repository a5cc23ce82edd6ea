package turns

import (
	"slices"

	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
)

// A Record is the state that an agent's automatic replies depend on. It is one file, which outlives the agent's
// process, and exists only from when a turn receives mail until its senders have heard back.
type Record struct {
	// Received is the mail of the current turn that affects its automatic replies.
	Received []ReceivedMessage `json:"held,omitempty"`
	// Due is what has been decided, and is not known to be sent.
	Due []AutoReply `json:"due,omitempty"`
	// Late is how the last turn ended, for its requests whose receipt "read" had not come by then.
	Late AutoReply `json:"late,omitzero"`

	unnoted []string // the ids in Received that come from flags, and that the file lacks
}

// A ReceivedMessage is one message that a turn has received: a request, or any mail of a tester's thread.
type ReceivedMessage struct {
	ID         string `json:"id"`
	Sender     string `json:"sender,omitempty"` // set for a request
	Tester     string `json:"tester,omitempty"` // the tester's thread that it is in
	NeedsReply bool   `json:"owed,omitempty"`   // with no reply, it gets an automatic one
	// CutIn marks an interrupt that came during work for someone else. Some harnesses
	// give it a turn of its own, in which the model may take that work up again.
	CutIn bool `json:"cut_in,omitempty"`
}

// An AutoReply is what the senders of some requests get: the Answer, or if that is empty a notice that says Why.
type AutoReply struct {
	Requests []string `json:"requests,omitempty"`
	Answer   string   `json:"answer,omitempty"`
	Why      string   `json:"why,omitempty"`
}

// Empty reports whether nothing is received or due.
func (t *Record) Empty() bool { return len(t.Received)+len(t.Due) == 0 }

func (t *Record) holds(id string) bool {
	return slices.ContainsFunc(t.Received, func(received ReceivedMessage) bool { return received.ID == id })
}

// Digest differs for records that differ.
func (t *Record) Digest() string { return naming.HashID(string(disk.JSON(t))) }

// Mixed reports whether the turn has received requests from several senders, mail from both
// in and outside a tester's thread, or an interrupt of other work.
func (t *Record) Mixed() bool {
	var senders, threads []string
	for _, received := range t.Received {
		if received.CutIn {
			return true
		}
		if received.Sender != "" {
			senders = append(senders, received.Sender)
		}
		threads = append(threads, received.Tester)
	}
	return len(slices.Compact(senders)) > 1 || len(slices.Compact(threads)) > 1
}

// RecordOf returns an agent's record. One that cannot be read is empty.
func RecordOf(h *store.Store, r *directory.Record) (t Record) {
	if disk.ReadJSON(h.TurnFile(r), &t) != nil {
		t = Record{}
	}
	for _, id := range h.Flagged(store.FlagUnrecorded) {
		if message, err := h.Mail.Get(id, false); err == nil && r.Owns(message.To.Address) {
			t.unnoted = append(t.unnoted, id)
			if !t.holds(id) {
				t.Received = append(t.Received, heldOf(h, r, message))
			}
		}
	}
	return t
}

// SaveRecord replaces an agent's record. The caller holds [store.Store.LockTurn].
func SaveRecord(h *store.Store, r *directory.Record, t Record) error {
	if err := writeRecord(h, r, t); err != nil {
		return err
	}
	for _, id := range t.unnoted {
		h.SetFlag(store.FlagUnrecorded, id, false)
	}
	return nil
}

func writeRecord(h *store.Store, r *directory.Record, t Record) error {
	if t.Empty() {
		defer h.SetFlag(store.FlagTurn, naming.MailboxName(r.Address), false)
		return disk.Remove(h.TurnFile(r))
	}
	h.SetFlag(store.FlagTurn, naming.MailboxName(r.Address), true)
	return disk.Replace(h.TurnFile(r), disk.JSON(t))
}

// RecordReceived records that mail is in an agent's turn, if a plugin tells when that ends. It may be repeated.
func RecordReceived(h *store.Store, r *directory.Record, messages ...*mailbox.Message) {
	if !r.HasAbility(profile.CanTurns) || !slices.ContainsFunc(messages, affectsAutoReply) {
		return
	}
	if err := addHeld(h, r, messages); err != nil {
		// Without the record, the turn could be mistaken for one sender's alone. A failure here drops the activity, to the same effect.
		_ = h.UpdateActivity(r, func(a *store.Activity) { a.Unprompted = false })
		// A flag needs no disk space, and ensures that the senders hear back.
		h.SetFlag(store.FlagTurn, naming.MailboxName(r.Address), true)
		for _, message := range messages {
			if affectsAutoReply(message) {
				h.SetFlag(store.FlagUnrecorded, message.ID, true)
			}
		}
	}
}

func addHeld(h *store.Store, r *directory.Record, messages []*mailbox.Message) error {
	lock, err := h.LockTurn(r)
	if err != nil {
		return err
	}
	defer lock.Release()
	t := RecordOf(h, r)
	before := len(t.Received)
	for _, message := range messages {
		if affectsAutoReply(message) && !t.holds(message.ID) {
			t.Received = append(t.Received, heldOf(h, r, message))
			if message.Priority == rules.Interrupt {
				now := h.Activity(r)
				t.Received[len(t.Received)-1].CutIn = now.Working() && (!now.Unprompted || t.Mixed())
			}
		}
	}
	if len(t.Received) == before {
		return nil
	}
	return SaveRecord(h, r, t)
}

func isRequest(message *mailbox.Message) bool {
	return message.Request && message.Priority != rules.Info
}

func affectsAutoReply(message *mailbox.Message) bool {
	return isRequest(message) || (message.Tester && naming.Kind(message.From.Address) != naming.Hub)
}

func heldOf(h *store.Store, r *directory.Record, message *mailbox.Message) ReceivedMessage {
	received := ReceivedMessage{ID: message.ID}
	if message.Tester {
		received.Tester = message.Thread
	}
	if isRequest(message) {
		received.Sender = message.From.Address
		if naming.Kind(received.Sender) == naming.Human { // who is one on all linked machines
			received.Sender = naming.Human
		}
		received.NeedsReply = !r.Owns(message.From.Address) && !message.RelayTask && !isPlainAnswer(h, message)
	}
	return received
}

// isPlainAnswer reports a reply to a request that neither asks for input nor gives it.
// It is marked as a request only because it was sent in a human turn.
func isPlainAnswer(h *store.Store, message *mailbox.Message) bool {
	original, err := h.Mail.Get(message.ReplyTo, false)
	return err == nil && original.Request && original.Report != mailbox.NeedsInput && message.Report != mailbox.NeedsInput
}
