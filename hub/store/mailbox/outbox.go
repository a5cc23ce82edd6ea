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
func (e Entry) Outbound() bool { return strings.HasPrefix(e.Box, outboxPrefix) }

// bellOf lets all outboxes share a bell, since a user may have only so many watchers.
func bellOf(box string) string {
	if strings.HasPrefix(box, outboxPrefix) {
		return "peers"
	}
	return box
}

// Last returns the place of the newest message that a mailbox was given, without listing it.
func (s Store) Last(box string) (seq int64) {
	note, _ := os.ReadFile(s.BoxFile(box, "queue.lock"))
	var holder int
	_, _ = fmt.Sscan(string(note), &holder, &seq)
	return seq
}

// Drop removes a message that needs no history.
func (s Store) Drop(entry Entry) { disk.Discard(s.path(entry), s.index(entry.ID)) }
