package render

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"time"

	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/internal/textutil"
)

// Threads returns a line for each thread.
func Threads(threads []hub.Thread) string {
	if len(threads) == 0 {
		return "There are no threads: start one with panetalk thread create\n"
	}
	rows := [][]string{{"THREAD", "STATE", "OWNER", "WITH", "MESSAGES", "LAST", "SUBJECT"}}
	for _, t := range threads {
		rows = append(rows, []string{
			t.ID, threadState(t), t.OwnerName, cmp.Or(strings.Join(t.Names[1:], ", "), "-"), strconv.Itoa(t.Messages),
			time.Since(t.ActiveAt).Round(time.Second).String() + " ago", Gist(hub.Message{Subject: t.Subject}),
		})
	}
	return Table(rows)
}

// Thread returns a thread's heading, and its messages with their bodies quoted.
func Thread(t hub.Thread, messages []hub.Trace) string {
	parts := []string{"thread " + t.ID, threadState(t), "owned by " + t.OwnerName}
	if t.Subject != "" {
		parts = append(parts, t.Subject)
	}
	var text strings.Builder
	text.WriteString(textutil.Escape(strings.Join(parts, " · ")) + "\n")
	for _, m := range messages {
		state := m.State
		if m.Report != "" {
			state += " · report " + textutil.Escape(m.Report)
		}
		fmt.Fprintf(&text, "\n%s  %s → %s · %s · %s\n", m.SentAt.Local().Format(time.DateTime), m.FromName, m.ToName, m.ID, state)
		if m.Subject != "" {
			text.WriteString("> Subject: " + textutil.Escape(m.Subject) + "\n")
		}
		if m.Withheld {
			text.WriteString("(not shown: only the thread's members and the user may read it)\n")
		}
		text.WriteString(mail.Quote(m.Body))
	}
	return text.String()
}

func threadState(t hub.Thread) string {
	if t.Stopped {
		return "stopped"
	}
	return "open"
}
