package mailbox

import (
	"fmt"
	"os"
	"strings"

	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
)

const outboxPrefix = "peer-"

// Outbox names the mailbox that holds what is bound for a linked machine. In
// it, [Fetched] means that the link is sending a message, [Handed] that the
// server has it, and later states are what that machine has reported.
func Outbox(peer string) string { return outboxPrefix + naming.FileName(peer) }

// Outbound reports whether an entry is in an outbox.
func (e Entry) Outbound() bool { return strings.HasPrefix(e.Mailbox, outboxPrefix) }

// notifierName lets all outboxes share one notifier, since the system limits each user's file watchers.
func notifierName(mailboxName string) string {
	if strings.HasPrefix(mailboxName, outboxPrefix) {
		return "peers"
	}
	return mailboxName
}

// Last returns the sequence number of a mailbox's newest message, without listing the mailbox.
func (s Store) Last(mailboxName string) (seq int64) {
	data, _ := os.ReadFile(s.MailboxFile(mailboxName, "queue.lock"))
	var holder int
	_, _ = fmt.Sscan(string(data), &holder, &seq)
	return seq
}

// Drop removes a message that needs no history.
func (s Store) Drop(entry Entry) { disk.Discard(s.path(entry), s.index(entry.ID)) }
