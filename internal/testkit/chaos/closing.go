package chaos

import (
	"encoding/json"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"panetalk/hub"
)

// What the sender of a request can hear back.
const (
	asReply        = "a reply"
	asClosingWords = "closing words"
	asNotice       = "a notice"
)

var responsePattern = regexp.MustCompile(` · (reply to|ref) (m_\w+)`)

// A response is mail that tells the sender of a request how it went.
type response struct {
	id, kind, body string
	reader         party
}

// responseIn returns the request that a sighting responds to, and how; or "".
func responseIn(s sighting) (request, kind string) {
	match := responsePattern.FindStringSubmatch(s.header)
	switch {
	case match == nil:
		return "", ""
	case strings.Contains(s.header, " · auto"):
		return match[2], asClosingWords
	case match[1] == "reply to":
		return match[2], asReply
	case strings.HasPrefix(s.body, "Subject: unanswered"):
		return match[2], asNotice
	}
	return "", ""
}

// lastWords returns an answer that no model has given before.
func (l *ledger) lastWords(speaker party) string {
	defer l.lock()()
	words := fmt.Sprintf("Noted, says %s, as answer %d.", speaker.name, len(l.speakers))
	l.speakers[words] = speaker
	return words
}

// noteResponse records a sighting if it is a response, and returns its kind.
func (l *ledger) noteResponse(reader party, s sighting) string {
	request, kind := responseIn(s)
	if kind != "" && !slices.ContainsFunc(l.responses[request], func(r response) bool { return r.id == s.id }) {
		l.responses[request] = append(l.responses[request], response{s.id, kind, s.body, reader})
	}
	return kind
}

// readInbox has the person read their mail on one machine. It is shown on both.
func (r *run) readInbox(m *site) {
	var mail []hub.Message
	_ = json.Unmarshal([]byte(m.Person().Run("panetalk", "inbox", "--json").Stdout), &mail) // with none, responses are missed
	defer r.ledger.lock()()
	for _, message := range mail {
		for _, s := range mailIn(message.Text(0)) {
			r.ledger.noteResponse(m.person, s)
		}
	}
}

// isRequest reports whether a message is one whose sender must hear back once it has been read.
func (m *message) isRequest() bool {
	return m.letter != nil && m.letter.way != byReply && m.letter.priority != hub.Info
}

// mayFollowUp reports a reply to a reply by an agent that works only when prompted. In a human turn, that is a new request.
func (l *ledger) mayFollowUp(m *message) bool {
	if m.letter.priority == hub.Info || !slices.Contains(l.unwakeable, m.letter.from.address) {
		return false
	}
	for _, cause := range l.letters {
		if cause.next == m.letter {
			return cause.way == byReply
		}
	}
	return false
}

// unheard counts the requests that have been read, and of which their senders have heard nothing.
func (l *ledger) unheard() (count int) {
	defer l.lock()()
	for _, m := range l.messages {
		if m.isRequest() && m.read && len(l.responses[m.id]) == 0 {
			count++
		}
	}
	return count
}

func (l *ledger) judgeResponses(m *message, add func(kind, format string, args ...any)) {
	if m.isRequest() && m.read && len(l.responses[m.id]) == 0 {
		add(unheard, "its sender has no reply, closing words or notice")
	}
	kinds := tally{}
	for _, r := range l.responses[m.id] {
		if r.kind == asReply {
			continue
		}
		switch kinds[r.kind]++; {
		case kinds[r.kind] > 1:
			add(doubled, "its sender got %s again, as %s", r.kind, r.id)
		case !m.isRequest() && !l.mayFollowUp(m):
			add(uncalledFor, "it asked for nothing, and got %s: %s", r.kind, r.id)
		case r.reader.name != m.letter.from.name: // the person is one on both machines
			add(conflicting, "%s for it reached %s", r.kind, r.reader.name)
		case r.kind == asClosingWords && l.speakers[r.body] != m.letter.to:
			add(altered, "its reader never gave the closing words %q", r.body)
		}
	}
}

func (r *run) reportResponses(out io.Writer) {
	kinds, reasons := tally{}, tally{}
	for _, m := range r.ledger.messages {
		for _, response := range r.ledger.responses[m.id] {
			if m.isRequest() {
				kinds["with "+response.kind]++
			}
			if _, why, found := strings.Cut(response.body, "has no answer: "); found {
				why, _, _ = strings.Cut(why, "\n")
				reasons[why]++
			}
		}
	}
	fmt.Fprintf(out, "requests that were heard back of: %v\n", kinds)
	for why, count := range reasons {
		fmt.Fprintf(out, "  %d notices: %s\n", count, why)
	}
	if kinds["with "+asClosingWords] == 0 {
		r.t.Error("the run shows too little: no request got closing words")
	}
}
