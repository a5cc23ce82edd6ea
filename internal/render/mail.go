package render

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/internal/textutil"
)

// Messages returns mail as its reader gets it, each cut to limit bytes unless that is 0.
func Messages(messages []hub.Message, limit int) string {
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.Text(limit))
	}
	return strings.Join(texts, "\n")
}

// Sent returns a line for each delivery that was made and the words of a sentence that went, or the draft.
// Notes and the error are left to the caller.
func Sent(sent hub.Sent) string {
	if draft := sent.Draft; draft != nil {
		return fmt.Sprintf("Draft for %s; nothing was sent:\n%sTo send it: panetalk send %s 'the text'\n",
			strings.Join(draft.To, ", "), mail.Quote(draft.Body), draft.To[0])
	}
	var text string
	for _, d := range sent.Deliveries {
		if d.ID != "" {
			word := map[string]string{hub.Queued: "for"}[d.Outcome]
			text += fmt.Sprintf("%s %s %s · %s · id %s\n", d.Outcome, cmp.Or(word, "to"), named(d.Name, d.To), d.Priority, d.ID)
		}
	}
	if text != "" {
		text += mail.Quote(sent.Body)
	}
	return text
}

// Notes returns what a sender should be told, besides the error.
func Notes(sent hub.Sent) (notes []string) {
	for _, delivery := range sent.Deliveries {
		if delivery.Note != "" && (sent.Error == nil || delivery.Note != sent.Error.Message) {
			notes = append(notes, delivery.Note)
		}
	}
	return notes
}

func named(label, address string) string {
	if label == "" || label == address {
		return textutil.Escape(address)
	}
	return textutil.Escape(label + " (" + address + ")")
}

// Trace returns a message's state, its receipts and its replies.
func Trace(t hub.Trace) string {
	text := fmt.Sprintf("%s · %s → %s · %s\nstate: %s", t.ID, named(t.FromName, t.From), named(t.ToName, t.To), t.Priority, t.State)
	if t.Detail != "" {
		text += " (" + textutil.Escape(t.Detail) + ")"
	}
	var rows [][]string
	for _, receipt := range t.Receipts {
		rows = append(rows, []string{"  " + receipt.State, receipt.At.Local().Format(time.DateTime + ".000")})
	}
	for _, reply := range t.Replies {
		rows = append(rows, []string{"  reply", reply})
	}
	return text + "\n" + Table(rows)
}

// Pending returns a line for each open message.
func Pending(in, out []hub.Trace) string {
	var rows [][]string
	add := func(t hub.Trace, who string) {
		age := time.Since(t.SentAt).Round(time.Second).String() + " ago"
		rows = append(rows, []string{t.ID, who, t.State, age, t.Ref, Gist(t.Message)})
	}
	for _, t := range in {
		add(t, "from "+t.FromName)
	}
	for _, t := range out {
		add(t, "to "+t.ToName)
	}
	return cmp.Or(Table(rows), "Nothing is pending.\n")
}

// Gist returns a message's subject, or else how it starts.
func Gist(message hub.Message) string {
	const longest = 60
	return textutil.OneLine(cmp.Or(message.Subject, message.Body), longest)
}

// Log returns a line for each event.
func Log(events []hub.Event) string {
	var rows [][]string
	for _, e := range events {
		who := cmp.Or(e.FromName, e.From)
		if to := cmp.Or(e.ToName, e.To); to != "" {
			who += " → " + to
		}
		detail, _, _ := strings.Cut(e.Detail, "\n")
		rows = append(rows, []string{e.At.Local().Format(time.DateTime), e.Kind, who, strings.TrimSpace(e.ID + " " + detail)})
	}
	return Table(rows)
}
