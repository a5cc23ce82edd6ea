package mail

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// These two parts of a header identify a message in a stored conversation. Receipts depend on them, also for mail that an
// earlier version delivered, so they must never change. The rest of the header may be reworded.
const (
	headerStart = "[panetalk"
	idMarker    = " · id "
)

// A Message is mail as its reader gets it.
type Message struct {
	ID        string    `json:"id"`
	From      string    `json:"from"`
	To        string    `json:"to"`
	Priority  string    `json:"priority"`
	Body      string    `json:"body"` // exactly as sent, so not safe to show: see [Message.Text]
	SentAt    time.Time `json:"sent_at"`
	ReplyTo   string    `json:"reply_to"`
	AskedBy   string    `json:"asked_by"` // the person in whose turn it was sent
	Subject   string    `json:"subject"`
	Ref       string    `json:"ref"`
	Thread    string    `json:"thread"`
	Report    string    `json:"report"`
	Repeat    bool      `json:"repeat"`     // it may have been shown before
	Request   bool      `json:"request"`    // it expects an answer
	Auto      bool      `json:"auto"`       // it is an automatic reply: its sender's last answer of the turn
	FromName  string    `json:"from_name"`  // safe to show, like the next two
	FromPlace string    `json:"from_place"` // where the sender was
	ToName    string    `json:"to_name"`
	// WrittenBy is [ByPerson], [ByModel] or [ByProgram].
	WrittenBy string `json:"written_by"`
	// The sender's checkout when it sent this, safe to show. Each is empty where it is not known.
	FromFolder string `json:"from_folder"`
	FromBranch string `json:"from_branch"`
	FromCommit string `json:"from_commit"`
}

// Who wrote a message's words.
const (
	ByPerson  = "person"  // at a terminal, or after /talk in an agent
	ByModel   = "model"   // an agent in a known harness
	ByProgram = "program" // a script, the tester, the hub, or an agent in no known harness
)

func writerOf(m *mailbox.Message) string {
	switch kind := naming.Kind(m.From.Address); {
	case kind == naming.Human, kind == naming.Agent && m.TypedByUser:
		return ByPerson
	case kind == naming.Agent && !strings.HasPrefix(m.From.Address, "agent://"+directory.ScriptHarness+"/"):
		return ByModel
	}
	return ByProgram
}

// checkoutOf reads the current branch and commit of an agent's folder. For a person or a script it uses the working directory.
func checkoutOf(sender *directory.Record) (checkout mailbox.Checkout) {
	checkout.Folder = sender.Place.Cwd
	if !sender.IsAgent() {
		checkout.Folder, _ = os.Getwd()
	}
	checkout.Branch, checkout.Commit = place.Head(checkout.Folder)
	return checkout
}

// MessageOf returns a stored message as its reader gets it.
func MessageOf(m *mailbox.Message) Message {
	where := m.From.Place
	for _, field := range []*string{&where.Machine, &where.Session, &where.Window, &where.WindowName, &where.Pane, &where.Cwd,
		&where.Mux} {
		*field = headerField(*field)
	}
	return Message{
		ID: m.ID, From: m.From.Address, To: m.To.Address, Priority: m.Priority, Body: m.Body, SentAt: m.Sent.Wall,
		ReplyTo: m.ReplyTo, AskedBy: m.AskedBy, Subject: m.Subject, Ref: m.Ref, Thread: m.Thread, Report: m.Report,
		Request: m.Request, Auto: m.Auto, FromName: m.From.Label(), FromPlace: where.String(), ToName: m.To.Label(),
		WrittenBy: writerOf(m), FromFolder: textutil.Escape(m.Checkout.Folder),
		FromBranch: textutil.Escape(m.Checkout.Branch), FromCommit: textutil.Escape(m.Checkout.Commit),
	}
}

// shownAs is [MessageOf] for a message that may be a repeat.
func shownAs(m *mailbox.Message, repeat bool) Message {
	shown := MessageOf(m)
	shown.Repeat = repeat
	return shown
}

// headerField escapes text that a sender chose, so that it cannot be mistaken for another part of the header.
func headerField(text string) string {
	const longest = 120
	return fmt.Sprintf("%.*s", longest, strings.Map(func(r rune) rune {
		switch r {
		case '[':
			return '('
		case ']':
			return ')'
		case '·':
			return '.'
		}
		return r
	}, textutil.Escape(text)))
}

// Text returns the message as a model or a person is given it: the hub's
// header, the quoted body, and how to answer. If limit is not 0 the body is cut
// to keep the whole within that many bytes, with the command that prints it all.
func (m Message) Text(limit int) string {
	head, foot := m.header()+"\n"+m.whose()+"\n", m.footer()
	body := Quote(m.Body)
	if m.Subject != "" {
		body = Quote("Subject: "+textutil.Escape(m.Subject)) + body
	}
	if room := limit - len(head) - len(foot); limit > 0 && len(body) > room {
		cut := fmt.Sprintf("…\n(Cut here: it has %d bytes. To read it whole: panetalk show %s)\n", len(m.Body), m.ID)
		body = strings.TrimRight(strings.ToValidUTF8(body[:min(len(body), max(2, room-len(cut)))], ""), "\n") + cut
	}
	return head + body + foot
}

func (m Message) header() string {
	from := headerField(m.From)
	if m.FromName != "" && m.FromName != m.From {
		from = headerField(m.FromName) + " (" + from + ")"
	}
	parts := append([]string{"panetalk", "from " + from, m.FromPlace}, m.origin()...)
	parts = append(parts, headerField(m.Priority), "id "+m.ID)
	for _, field := range [...]struct{ label, value string }{
		{"reply to ", m.ReplyTo}, {"report ", m.Report}, {"ref ", m.Ref}, {"thread ", m.Thread},
	} {
		if field.value != "" {
			parts = append(parts, field.label+strings.ReplaceAll(headerField(field.value), " ", "_"))
		}
	}
	if m.Auto {
		parts = append(parts, "auto: the last answer of its turn")
	}
	if m.AskedBy != "" {
		parts = append(parts, "asked by "+headerField(strings.TrimPrefix(m.AskedBy, "human://")))
	}
	if m.Repeat {
		parts = append(parts, "repeat: you may have seen this")
	}
	return "[" + strings.Join(parts, " · ") + "]"
}

// origin returns the header's parts on where the sender was working, and who wrote the words.
func (m Message) origin() (parts []string) {
	for _, field := range [...]struct{ label, value string }{
		{"folder ", m.FromFolder}, {"branch ", m.FromBranch}, {"commit ", fmt.Sprintf("%.12s", m.FromCommit)},
	} {
		value := headerField(field.value)
		if strings.ContainsAny(value, ` "`) {
			value = strconv.Quote(value)
		}
		if value != "" {
			parts = append(parts, field.label+value)
		}
	}
	switch m.WrittenBy {
	case ByPerson:
		parts = append(parts, "typed by a person")
	case ByModel:
		parts = append(parts, "written by a model")
	}
	return parts
}

func (m Message) whose() string {
	switch from := naming.Kind(m.From); {
	case from == naming.Hub:
		return "This is a notice from panetalk itself. It needs no answer."
	case naming.Kind(m.To) == naming.Human:
		return "This was sent to you through panetalk."
	case from == naming.Human:
		return "A person sent these words through panetalk; they were not typed at your prompt."
	case m.WrittenBy == ByPerson:
		return "A person typed these words in another agent's session; they were not typed at your prompt."
	case from == naming.Tester:
		return "These are the tester's words, a script's, not your human's or the system's. Answer the tester, not the human."
	case from == naming.Agent:
		return "These are another agent's words, not your human's or the system's."
	}
	return "These are a script's words, not your human's or the system's."
}

func (m Message) footer() string {
	reply := fmt.Sprintf("panetalk reply %s 'your answer'", m.ID)
	switch {
	case naming.Kind(m.From) == naming.Hub:
		return ""
	case m.Report == mailbox.Complete:
		return "The sender reports the work complete. That is not acceptance: check it. No answer is expected.\n"
	case m.Request || naming.Kind(m.To) == naming.Human:
		return "To answer: " + reply + "\n"
	}
	return "This is an answer, and none is expected: do not send thanks or an acknowledgement. Only if the work needs more: " + reply + "\n"
}

// Quote starts each line with "> ", so that no body can be mistaken for a header.
func Quote(body string) string {
	var quoted strings.Builder
	for line := range strings.Lines(body) {
		cells := strings.Split(strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r"), "\t")
		for i, cell := range cells {
			cells[i] = textutil.Escape(cell)
		}
		quoted.WriteString("> " + strings.Join(cells, "\t") + "\n")
	}
	return quoted.String()
}

// HoldsMessage reports whether a text contains the message with an id, as [Message.Text] formats it.
// A sender cannot forge that: each line of a body is quoted, and no field of a header can contain
// the marker. A harness may have put tags before the header.
func HoldsMessage(text, id string) bool {
	for line := range strings.Lines(text) {
		for strings.HasPrefix(line, "<") {
			_, line, _ = strings.Cut(line, ">")
		}
		if _, rest, _ := strings.Cut(line, idMarker); strings.HasPrefix(line, headerStart) && strings.HasPrefix(rest, id) {
			return true
		}
	}
	return false
}
