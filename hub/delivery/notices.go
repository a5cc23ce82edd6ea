package delivery

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
)

// retriedTimeout limits the wait for a mailbox's lock, for notices that the next cleanup would retry.
const retriedTimeout = 200 * time.Millisecond

// A Notice is a message from the hub itself.
type Notice struct {
	To       *directory.Record
	Cause    []string // its id is derived from this, so it is delivered once however many processes see the cause
	Priority string
	Subject  string
	Ref      string
	Thread   string
	tester   bool // that thread belongs to a test script, which sends with --tester
	retried  bool // if it fails, a later cleanup posts it
	Text     string
}

// NoticeID returns the id of the notice that has a cause.
func NoticeID(cause ...string) string { return mailbox.Prefix + naming.HashID(cause...) }

// Notify posts a notice. It returns false if that should be retried, and true if the notice is stored or never can be.
func Notify(h *store.Store, n Notice) bool {
	header := mailbox.Header{
		ID: NoticeID(n.Cause...), From: identity.PartyOf(h, identity.NonAgent(h, naming.Hub)), To: identity.PartyOf(h, n.To),
		Priority: n.Priority, Sent: clock.Now(), TTL: DefaultTTL(h, n.To.Address),
		Subject: n.Subject, Ref: n.Ref, Thread: n.Thread, Tester: n.tester,
	}
	if _, found := h.Mail.Find(header.ID); found {
		return true
	}
	timeout := h.Timeout
	if n.retried {
		timeout = disk.AtMost(retriedTimeout)
	}
	_, err := put(h, timeout, header, n.Text, true)
	return err == nil || errors.Is(err, mailbox.ErrRepeat) || errs.As(err).Kind != errs.Broken
}

// TellPerson sends the person one notice about a message that waits.
func TellPerson(h *store.Store, id, subject, text string) {
	if message, err := h.Mail.Get(id, false); err == nil && !message.Tester {
		Notify(h, Notice{To: identity.NonAgent(h, naming.Human), Cause: []string{id, subject}, Priority: rules.Steering,
			Subject: subject, Ref: id, Text: text})
	}
}

// tellSender reports a failure receipt to a message's sender, once. It wakes the sender only if the sender asked for that.
func tellSender(h *store.Store, message *mailbox.Message, state, detail string) bool {
	if naming.Kind(message.From.Address) == naming.Hub || message.From.Address == "" || message.From.Peer != "" { // its own hub does
		return true
	}
	if message.Auto { // its agent did not write it, and could do nothing about it
		return true
	}
	priority := rules.Info
	if message.Notify {
		priority = rules.Steering
	}
	if state == mailbox.ReceiptUnanswered {
		priority = AutoReplyPriority(message)
	}
	verb := map[string]string{
		mailbox.ReceiptStuck: "is stuck", mailbox.ReceiptCancelled: "was cancelled", mailbox.ReceiptUnanswered: "has no answer",
	}[state]
	return Notify(h, Notice{
		To: identity.RecordOf(h, message.From), Cause: []string{message.ID, state}, Priority: priority,
		Subject: state, Ref: message.ID, Thread: message.Thread, tester: message.Tester, retried: true,
		Text: fmt.Sprintf("Your message %s to %s %s: %s\nSee: panetalk trace %[1]s",
			message.ID, message.To.Label(), cmp.Or(verb, "has "+state), cmp.Or(strings.TrimSpace(detail), "it will not arrive")),
	})
}

// ReportProblem adds a failure receipt to an open message, and tells its sender. If that fails, the cleanup retries.
func ReportProblem(h *store.Store, message *mailbox.Message, state, detail string) {
	tellSender(h, message, state, detail)
	AddReceipt(h, message, mailbox.Receipt{State: state, Detail: detail})
}

// AutoReplyPriority returns the priority of a request's automatic reply, or of the notice sent instead.
func AutoReplyPriority(request *mailbox.Message) string {
	if request.WakeOnReply || request.Wait > 0 { // an earlier release sets only Wait
		return rules.Steering
	}
	return rules.Info
}

// ReportUnanswered tells a request's sender, once, why it gets no automatic reply. Call it again after an error.
func ReportUnanswered(h *store.Store, request *mailbox.Message, why string) error {
	receipt := mailbox.Receipt{State: mailbox.ReceiptUnanswered, Detail: fmt.Sprintf("%.*s", store.MaxDetail, why)}
	switch {
	case !tellSender(h, request, receipt.State, receipt.Detail):
		return errs.HubFailed.New("the sender of %s could not be told that it has no answer", request.ID)
	case request.Has(receipt.State):
		return h.Replicator.ReceiptAdded(request, receipt) // a kill or a full disk may have kept it from its machine
	}
	return addReceipt(h, request, receipt) // no machine asks again about mail that has been read
}

// retryNotices posts any missing notices for an open message's failure receipts.
func retryNotices(h *store.Store, message *mailbox.Message) (allStored bool) {
	allStored = true
	for _, receipt := range message.Receipts {
		if receipt.State == mailbox.ReceiptStuck || receipt.State == mailbox.ReceiptFailed {
			allStored = tellSender(h, message, receipt.State, receipt.Detail) && allStored
		}
	}
	return allStored
}

// AskPerson asks the person, once, to approve the first contact between two agents, if err says that approval is needed.
func AskPerson(h *store.Store, from, to *directory.Record, err error) {
	if !errs.ApprovalRequired.Matches(err) || policy.SetConsent(h, from, to, policy.PairAsked, true) != nil {
		return
	}
	h.Replicator.ApprovalRequested(from.Address, to.Address)
	Notify(h, Notice{
		To: identity.NonAgent(h, naming.Human), Cause: []string{naming.Random()}, Priority: rules.Steering, Subject: "approval-required",
		Text: fmt.Sprintf("%s asks to write to %s for the first time.\nApprove: panetalk approve %s %s [--remember]\nRefuse: "+
			"panetalk deny %[3]s %[4]s",
			identity.Label(h, from), identity.Label(h, to), from.Address, to.Address),
	})
}
