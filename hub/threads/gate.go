package threads

import (
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
)

// MayRead reports whether r may see what a message says. Its sender, its recipient, the members
// of its thread and the person may. Who wrote to whom, and the receipts, are open to all.
func MayRead(h *store.Store, r *directory.Record, message *mailbox.Message) bool {
	if r.IsPerson() || r.Owns(message.From.Address) || r.Owns(message.To.Address) {
		return true
	}
	if message.Thread == "" {
		return false
	}
	t, _ := Load(h, message.Thread)
	if t == nil || !t.Has(r) {
		return false
	}
	// Anyone can become a member by writing to a thread, which must not open its past.
	for address, since := range t.Uninvited {
		if r.Owns(address) && message.Sent.Wall.Before(since) {
			return false
		}
	}
	return true
}

// recordUninvited is called before a message's sender and recipient become members of its thread.
// Whoever such a sender brings in sees no more of the past than the sender does.
func recordUninvited(h *store.Store, t *Stored, header *mailbox.Header) {
	from := identity.RecordOf(h, header.From)
	if len(t.Members) == 0 || from.IsPerson() || naming.Kind(from.Address) == naming.Hub {
		return
	}
	since, uninvited := t.Uninvited[header.From.Address]
	if !t.Has(from) {
		since, uninvited = header.Sent.Wall, true
	}
	for _, party := range [...]mailbox.Party{header.From, header.To} {
		if uninvited && !t.Has(identity.RecordOf(h, party)) {
			if t.Uninvited == nil {
				t.Uninvited = map[string]time.Time{}
			}
			t.Uninvited[party.Address] = since
		}
	}
}

// Enter checks each message against its thread as it is stored. It returns a function to call
// once the message is stored; until then the thread cannot be stopped.
func Enter(h *store.Store, header *mailbox.Header) (leave func(), err error) {
	if header.Thread == "" {
		return func() {}, checkTester(header)
	}
	lock, err := lock(h, header.Thread)
	if err != nil {
		return nil, err
	}
	if err := admit(h, header); err != nil {
		lock.Release()
		return nil, err
	}
	return lock.Release, nil
}

func admit(h *store.Store, header *mailbox.Header) error {
	t, err := Load(h, header.Thread)
	if err != nil {
		return err
	}
	if t == nil {
		t = &Stored{ID: header.Thread, Subject: header.Subject, Tester: header.Tester, Created: time.Now().UTC()}
	}
	header.Tester = header.Tester || t.Tester
	recordUninvited(h, t, header)
	switch err := checkTester(header); {
	case err != nil || naming.Kind(header.From.Address) == naming.Hub:
		return err
	case t.Stopped:
		return errs.ThreadStopped.New("nothing was sent: %s has stopped the thread %s, so end the work on it",
			t.Members[0].Label(), textutil.Escape(t.ID))
	case addMembers(h, t, header.From, header.To):
		return save(h, t)
	}
	return nil
}

// checkTester keeps the tester's threads and the human apart, and all other mail from the tester.
func checkTester(header *mailbox.Header) error {
	from, to := naming.Kind(header.From.Address), naming.Kind(header.To.Address)
	header.Tester = header.Tester || from == naming.Tester
	switch {
	case header.Tester && to == naming.Human:
		return keptFromHuman(header.Thread)
	case header.Tester && from == naming.Human:
		return errs.TesterThreadHuman.New("nothing was sent: %s is the tester's thread, where no answer could reach you: "+
			"write outside it", textutil.Escape(header.Thread))
	case !header.Tester && to == naming.Tester:
		return errs.ThreadNotOwned.New("nothing was sent: the tester takes mail only in its own threads, " +
			"so answer its message with panetalk reply")
	}
	return nil
}

func keptFromHuman(thread string) *errs.Error {
	return errs.TesterThreadHuman.New("nothing was sent: this belongs to the tester's thread %s, "+
		"and nothing from there may reach the human's inbox: say it to the tester, with panetalk reply", textutil.Escape(thread))
}

// NotTestersOwn returns the error for something that the tester may not see.
func NotTestersOwn(what string) *errs.Error {
	return errs.ThreadNotOwned.New("%s is not the tester's, and it sees only its own threads: see panetalk thread list --tester",
		what)
}

// Visible reports whether r may know of what is in a thread. The tester knows only its own.
func Visible(h *store.Store, r *directory.Record, thread string) bool {
	if !r.IsTester() {
		return true
	}
	_, err := Find(h, r, thread)
	return err == nil
}
