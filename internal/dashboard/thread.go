package dashboard

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/hub/work"
	"panetalk/internal/textutil"
)

const (
	threadLimit = 100      // messages
	bodyLimit   = 32 << 10 // bytes of each
)

// A thread is an open conversation: the messages that replies, or a thread's id, tie together.
type thread struct {
	title    string
	opened   string // the message that it was opened at, if any
	agent    string
	event    *hub.Event // shown instead of messages
	messages []hub.Trace
	profile  hub.Agent // if it was opened at an agent
	details  work.Details
	loaded   bool

	text   []string // as last drawn
	width  int
	top    int
	follow bool // it stays at the end as messages come
}

// threadMsg carries the messages of a thread, oldest first.
type threadMsg struct {
	of       *thread
	title    string // of the hub's own thread, if they are in one
	messages []hub.Trace
}

// startIDs returns the ids from which to gather the thread, the most wanted first.
func (t *thread) startIDs(s *snapshot) (ids []string) {
	if t.opened != "" {
		return []string{t.opened}
	}
	for _, e := range s.flow {
		if n := s.notes[e.ID]; e.Kind == "accepted" && (n.From == t.agent || n.To == t.agent) {
			ids = append(ids, n.ID)
		}
	}
	return ids
}

// gather loads messages, what they answer, what answers them, and the rest of the opened one's thread.
func gather(caller *hub.Caller, t *thread, ids []string) threadMsg {
	var title string
	var messages []hub.Trace
	seen := map[string]bool{"": true}
	for ; len(ids) > 0 && len(messages) < threadLimit; ids = ids[1:] {
		if seen[ids[0]] {
			continue
		}
		seen[ids[0]] = true
		trace, err := caller.Trace(ids[0])
		if err != nil {
			continue // pruned, or only on another machine
		}
		if trace.ID == t.opened && trace.Thread != "" {
			named, others, _ := caller.Thread(trace.Thread) // without them, the replies still show
			title = strings.TrimSuffix("Thread "+trace.Thread+" · "+named.Subject, " · ")
			for _, other := range slices.Backward(others) {
				ids = append(ids, other.ID)
			}
		}
		if len(trace.Body) > bodyLimit {
			trace.Body = strings.ToValidUTF8(trace.Body[:bodyLimit], "") +
				fmt.Sprintf("…\n(Cut here. To read it whole: panetalk show %s)", trace.ID)
		}
		messages, ids = append(messages, trace), append(append(ids, trace.ReplyTo), trace.Replies...)
	}
	slices.SortStableFunc(messages, func(a, b hub.Trace) int { return a.SentAt.Compare(b.SentAt) })
	return threadMsg{t, title, messages}
}

// replyTarget returns the message to reply to: the opened one if it is unanswered, or else the latest from the thread's agent.
func (t *thread) replyTarget() (found hub.Trace) {
	for _, m := range t.messages {
		if m.From == t.agent {
			if found = m; m.ID == t.opened && m.State != "answered" {
				break
			}
		}
	}
	return found
}

// layOut wraps the text again, and returns the line on which the opened message, or the agent's details, start.
func (t *thread) layOut(width int) (start int) {
	t.text, t.width = nil, width
	if e := t.event; e != nil {
		t.add(" "+strong.Render(plain(e.Kind))+quiet.Render(" · "+e.At.Local().Format("Jan 2 15:04:05")), e.Detail)
	} else if len(t.messages) == 0 && t.profile.Address == "" {
		t.text = []string{quiet.Render("  No recent messages.")}
	}
	for _, m := range t.messages {
		if m.ID == t.opened {
			start = len(t.text)
		}
		receipt := receiptBadge(m)
		head := " " + strong.Render(plain(who(m.FromName, m.From))) + plain(" → "+who(m.ToName, m.To)) + quiet.Render(plain("  "+about(m)))
		body := m.Body
		if m.Subject != "" && !isHub(m.From) {
			body = "Subject: " + textutil.Escape(m.Subject) + "\n" + body
		}
		t.add(justify(head, " "+receipt.style.Render(receipt.text)+" ", width), body)
		for _, line := range wrap(receiptsLine(m), width-4) {
			t.text = append(t.text, "   "+quiet.Render(line))
		}
		t.text = append(t.text, "")
	}
	if t.profile.Address != "" {
		start = len(t.text)
		t.describe()
	}
	return start
}

// add puts a bar before each line of a body, so that none can be mistaken for a heading.
func (t *thread) add(head, body string) {
	t.text = append(t.text, head)
	for _, line := range wrap(body, t.width-4) {
		t.text = append(t.text, accent.Render(" │ ")+line)
	}
}

func about(m hub.Trace) string {
	parts := []string{clock(m.SentAt), m.Report, m.Ref}
	if m.Priority != hub.Steering {
		parts = append(parts, m.Priority)
	}
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · ")
}

// receiptsLine gives a message's id, its receipts, and the reason for its current state.
func receiptsLine(m hub.Trace) string {
	parts := []string{m.ID}
	for _, receipt := range m.Receipts[min(1, len(m.Receipts)):] {
		parts = append(parts, receipt.State+" "+clock(receipt.At))
	}
	if m.Detail != "" && m.State != "answered" {
		parts = append(parts, m.Detail)
	}
	return strings.Join(parts, " · ")
}

func (t *thread) lines(width, height int) []string {
	height = max(0, height-1)
	if t.width != width {
		t.layOut(width)
	}
	if t.follow {
		t.top = len(t.text)
	}
	t.top = scroll(t.top, -1, len(t.text), height)
	t.follow = t.top+height >= len(t.text) && t.loaded
	title := rule(strong.Render(plain(cmp.Or(t.title, "Thread"))), extent(t.top, height, len(t.text)), width)
	return append([]string{title}, t.text[t.top:min(len(t.text), t.top+height)]...)
}

func (t *thread) show(loaded threadMsg, width int) {
	first := !t.loaded
	t.loaded = true
	t.messages, t.title = loaded.messages, cmp.Or(loaded.title, t.title)
	if start := t.layOut(width); first {
		t.top, t.follow = start, false
	}
}

func (t *thread) scroll(by int) { t.top, t.follow = t.top+by, false }
