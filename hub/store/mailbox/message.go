// Package mailbox stores messages as files. It knows nothing of the rules.
//
// A message is one file: a header line, the body, then receipts that are
// appended as they happen. The file's name holds its state, so each change of
// state is one rename, and of two processes that try, one wins.
package mailbox

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/store/disk"
	"panetalk/place"
	"panetalk/resolve"
)

// A Party is a sender or recipient as it was when the message was accepted.
type Party struct {
	Address string      `json:"address"`
	Name    string      `json:"name,omitempty"`
	Role    string      `json:"role,omitempty"`
	Place   place.Place `json:"place,omitzero"`
	Peer    string      `json:"peer,omitempty"` // the linked machine that it is on; "" is this one
}

// A Header is all that is fixed about a message, except its body.
// A field that comes from a linked machine is dropped unless package replication copies it, in receive.go.
type Header struct {
	ID          string        `json:"id"`
	From        Party         `json:"from"`
	To          Party         `json:"to"`
	Priority    string        `json:"priority"`
	Sent        clock.Moment  `json:"sent"`
	TTL         time.Duration `json:"ttl,omitempty"`     // 0: for ever
	OwnTTL      bool          `json:"own_ttl,omitempty"` // its sender chose the TTL
	ReplyTo     string        `json:"reply_to,omitempty"`
	AskedBy     string        `json:"asked_by,omitempty"`
	InHumanTurn bool          `json:"asked,omitempty"`  // it counted as sent in a human turn; for the rules of another machine, like the next
	TypedByUser bool          `json:"spoken,omitempty"` // its person typed it
	Subject     string        `json:"subject,omitempty"`
	Ref         string        `json:"ref,omitempty"`
	Thread      string        `json:"thread,omitempty"`
	Tester      bool          `json:"tester,omitempty"` // its thread belongs to a test script (--tester)
	Report      string        `json:"report,omitempty"`
	Request     bool          `json:"request,omitempty"` // it expects an answer
	Hops        int           `json:"hops,omitempty"`
	Notify      bool          `json:"notify,omitempty"`
	Wait        time.Duration `json:"wait,omitempty"`     // how long its sender waits in `ask`
	Digest      string        `json:"digest,omitempty"`   // of the content, to tell a repeat from a reused key
	Named       string        `json:"named,omitempty"`    // digest of the words that named the recipients
	Group       []string      `json:"group,omitempty"`    // on the first of several: everyone it was bound to
	Exchange    string        `json:"exchange,omitempty"` // on a reply: the id of the message that began its exchange
	WakeOnReply bool          `json:"awaited,omitempty"`  // an automatic reply to it wakes its sender
	RelayTask   bool          `json:"relayed,omitempty"`  // it is one step of a relay, which tracks the answer itself
	Auto        bool          `json:"auto,omitempty"`     // it is an automatic reply: its sender's last answer of the turn
	Checkout    Checkout      `json:"checkout,omitzero"`
	Size        int           `json:"size"`
}

// The reports that a reply can make.
const (
	NeedsInput = "needs-input"
	Complete   = "complete" // the worker says so; the work has not been accepted
)

// A Checkout is where a sender was working when it sent a message.
type Checkout struct {
	Folder string `json:"folder,omitempty"`
	Branch string `json:"branch,omitempty"`
	Commit string `json:"commit,omitempty"`
}

// A Receipt is one thing that happened to a message.
type Receipt struct {
	State  string    `json:"state"`
	At     time.Time `json:"at"`
	Detail string    `json:"detail,omitempty"`
	Reply  string    `json:"reply,omitempty"`
	Peer   string    `json:"peer,omitempty"` // the linked machine that reported it
}

// A Message is a stored message and where it was found.
type Message struct {
	Header
	Body     string // empty if only the header was asked for
	Receipts []Receipt
	Entry    Entry
}

// Receipt returns the latest receipt of a state.
func (m *Message) Receipt(state string) (Receipt, bool) {
	for _, receipt := range slices.Backward(m.Receipts) {
		if receipt.State == state {
			return receipt, true
		}
	}
	return Receipt{}, false
}

// Has reports whether the message has a receipt of a state.
func (m *Message) Has(state string) bool {
	_, ok := m.Receipt(state)
	return ok
}

// Label returns the party's short display name, safe to show.
func (p Party) Label() string {
	return profile.Agent{Agent: resolve.Agent{Address: p.Address, Name: p.Name, Role: p.Role, Place: p.Place}}.Label()
}

// MaxField is the length in bytes of the longest key, subject, ref or thread.
const MaxField = 1 << 10

// Receipt returns the receipt that a state proves, or "" for one in which a message still waits.
func (state State) Receipt() string {
	switch state {
	case InConversation, Done:
		return ReceiptPlaced
	case Expired:
		return ReceiptExpired
	case Cancelled:
		return ReceiptCancelled
	case Refused:
		return ReceiptFailed
	default:
		return ""
	}
}

// InTransit reports whether a message has left for another machine, and is not known to be with its reader.
func (m *Message) InTransit() bool {
	return m.Entry.Outbound() && m.Entry.State.Waiting() && m.Entry.State != New && !m.Has(ReceiptFetched)
}

// InPlaceOfReplyTo returns, for the hub's notice that a request has no answer, that request's id; else "".
func (header *Header) InPlaceOfReplyTo() string {
	if naming.Kind(header.From.Address) == naming.Hub && header.Subject == ReceiptUnanswered {
		return header.Ref
	}
	return ""
}

// The receipts.
const (
	ReceiptAccepted  = "accepted"
	ReceiptFetched   = "fetched"
	ReceiptPlaced    = "placed"
	ReceiptRead      = "read"
	ReceiptAnswered  = "answered"
	ReceiptFailed    = "failed"
	ReceiptStuck     = "stuck"
	ReceiptExpired   = "expired"
	ReceiptCancelled = "cancelled"
	// ReceiptUnanswered is for a request whose reader ended its turn without replying, and whose automatic reply could not be sent.
	ReceiptUnanswered = "unanswered"
)

// ErrDamaged is the error for a file that is named like a message but does not hold a complete one.
var ErrDamaged = errors.New("not a whole message")

func encode(header Header, body string) []byte {
	header.Size = len(body)
	return append(append(disk.JSON(header), '\n'), body...)
}

// Load reads a message; its body only if asked to.
func (s Store) Load(entry Entry, withBody bool) (*Message, error) {
	file, err := os.Open(s.path(entry))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return nil, err
	}
	message := &Message{Entry: entry}
	line, err := bufio.NewReader(io.LimitReader(file, 1<<20)).ReadBytes('\n')
	if err != nil || json.Unmarshal(line, &message.Header) != nil || message.ID != entry.ID ||
		message.Size < 0 || int64(len(line)+message.Size) > info.Size() {
		return nil, fmt.Errorf("%s: %w", file.Name(), ErrDamaged)
	}
	from, size := int64(len(line)), message.Size
	if !withBody {
		from, size = from+int64(size), 0
	}
	rest := make([]byte, info.Size()-from)
	if _, err := file.ReadAt(rest, from); err != nil {
		return nil, err
	}
	message.Body = string(rest[:size])
	for line := range bytes.SplitSeq(rest[size:], []byte{'\n'}) {
		var receipt Receipt
		if len(line) > 0 && json.Unmarshal(line, &receipt) == nil {
			message.Receipts = append(message.Receipts, receipt)
		}
	}
	return message, nil
}

// AppendReceipt appends a receipt. One that cannot be written is only missing: the
// message's state is in its name.
func (s Store) AppendReceipt(message *Message, receipt Receipt) error {
	message.Receipts = append(message.Receipts, receipt)
	file, err := os.OpenFile(s.path(message.Entry), os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		entry, found := s.Find(message.ID) // it has moved on since it was loaded
		if !found {
			return nil
		}
		if file, err = os.OpenFile(s.path(entry), os.O_APPEND|os.O_WRONLY, 0o600); err != nil {
			return err
		}
	}
	_, err = file.Write(append([]byte{'\n'}, disk.JSON(receipt)...))
	return errors.Join(err, file.Close())
}
