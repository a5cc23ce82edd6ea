package mailbox

import (
	"fmt"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"panetalk/hub/naming"
)

// Prefix starts every message id.
const Prefix = "m_"

// A State is the last part of a message's file name. States move down
// this list, which is what lets [Store.Find] try them in turn without a lock.
type State string

// The open states, then the final ones.
const (
	New            State = "new"
	Fetched        State = "fetched" // being printed; a reader that finds it so may be repeating it
	Handed         State = "handed"  // given to a plugin or the link, which has yet to confirm it
	InConversation State = "unread"  // in the conversation; no model call has completed with it
	Done           State = "done"
	Expired        State = "expired"
	Cancelled      State = "cancelled"
	Refused        State = "refused" // by the machine that it was sent to
)

var states = [...]State{New, Fetched, Handed, InConversation, Done, Expired, Cancelled, Refused}

func finalStates() []State { return states[slices.Index(states[:], Done):] }

// Final reports whether nothing more will be done with the message.
func (s State) Final() bool { return slices.Contains(finalStates(), s) }

// Waiting reports whether the message is not yet known to have arrived.
func (s State) Waiting() bool { return s == New || s == Handed || s == Fetched }

// An Entry is a message's file name: in a mailbox, or else in a day's folder.
type Entry struct {
	Mailbox string
	Rank    int // lower is read first
	Seq     int64
	Day     string
	ID      string
	State   State
}

// A Store is the mail in one hub's folder.
type Store struct{ Dir string }

// MailboxFile returns the path of a file that belongs to a mailbox.
func (s Store) MailboxFile(mailboxName, name string) string {
	return filepath.Join(s.Dir, "mail", mailboxName, name)
}

// Queue is the folder of a mailbox's open messages.
func (s Store) Queue(mailboxName string) string { return s.MailboxFile(mailboxName, "queue") }

func (s Store) index(id string) string { return filepath.Join(s.Dir, "open", id) }

func (s Store) path(e Entry) string {
	if e.Day != "" {
		return s.DayFile(e.Day, e.ID+"."+string(e.State))
	}
	return filepath.Join(s.Queue(e.Mailbox), e.stem()+"."+string(e.State))
}

func (e Entry) stem() string { return fmt.Sprintf("%d.%012d.%s", e.Rank, e.Seq, e.ID) }

// parseEntry reads RANK.SEQ.ID.STATE. Any other file is somebody else's.
func parseEntry(mailboxName, name string) (Entry, bool) {
	parts := strings.Split(name, ".")
	if len(parts) != 4 {
		return Entry{}, false
	}
	rank, badRank := strconv.Atoi(parts[0])
	seq, badSeq := strconv.ParseInt(parts[1], 10, 64)
	entry := Entry{Mailbox: mailboxName, Rank: rank, Seq: seq, ID: parts[2], State: State(parts[3])}
	return entry, badRank == nil && badSeq == nil &&
		naming.IsID(Prefix, entry.ID) && slices.Contains(states[:], entry.State)
}
