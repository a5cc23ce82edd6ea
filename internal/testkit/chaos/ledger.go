package chaos

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"panetalk/hub"
	"panetalk/hub/rules"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

// A ledger holds all that a run has seen from outside the hub.
type ledger struct {
	start time.Time

	mu          sync.Mutex
	letters     map[string]*letter // by token
	tried       map[*letter]bool
	refused     map[*letter]string // what the person was told
	messages    map[string]*message
	responses   map[string][]response // by the request's id
	speakers    map[string]party      // who gave each answer
	prompts     []string              // what the person typed
	unwakeable  []string              // the addresses of agents that only a prompt moves
	faults      []happening
	found       []violation // those that are not about one message
	calls       int
	compactions int
	calmed      bool
}

// A message is what is known of one id.
type message struct {
	id       string
	letter   *letter // nil for a notice and for closing words, and until its body has been seen
	promise  *promise
	since    time.Time
	readers  []party
	flaw     string // in the header or the body
	stored   int    // copies
	shown    int    // the most copies in one request
	read     bool   // it was in a completed call of the conversation
	summed   int    // compactions that took it out of the conversation before it was read
	unwoken  bool
	asPrompt bool
	story    []string
}

type happening struct {
	name, target string
	from, to     time.Time
}

func newLedger() *ledger {
	return &ledger{
		start: time.Now(), letters: map[string]*letter{}, tried: map[*letter]bool{},
		refused: map[*letter]string{}, messages: map[string]*message{},
		responses: map[string][]response{}, speakers: map[string]party{},
	}
}

func (l *ledger) lock() (unlock func()) {
	l.mu.Lock()
	return l.mu.Unlock
}

func (l *ledger) message(id string) *message {
	if l.messages[id] == nil {
		l.messages[id] = &message{id: id, since: time.Now()}
	}
	return l.messages[id]
}

func (l *ledger) tell(m *message, format string, args ...any) {
	m.story = append(m.story, clock(time.Now())+" "+fmt.Sprintf(format, args...))
}

func (l *ledger) plan(planned *letter) {
	defer l.lock()()
	l.letters[planned.token] = planned
}

func (l *ledger) typed(text string) {
	defer l.lock()()
	l.prompts = append(l.prompts, text)
}

func (l *ledger) neverWakes(address string) {
	defer l.lock()()
	l.unwakeable = append(l.unwakeable, address)
}

func (l *ledger) fault(name, target string, began time.Time) {
	defer l.lock()()
	l.faults = append(l.faults, happening{name, target, began, time.Now()})
}

func (l *ledger) conflict(format string, args ...any) {
	defer l.lock()()
	l.found = append(l.found, violation{kind: conflicting, what: clock(time.Now()) + " " + fmt.Sprintf(format, args...)})
}

// calm ends the errands, so that the mail can run dry.
func (l *ledger) calm() {
	defer l.lock()()
	l.calmed = true
}

func (l *ledger) isCalm() bool {
	defer l.lock()()
	return l.calmed
}

// sent records what the person was told about a letter.
func (l *ledger) sent(sent *letter, answer hub.Sent, printed string) {
	defer l.lock()()
	l.tried[sent] = true
	switch answer.Outcome {
	case hub.Delivered, hub.Queued:
		d := answer.Deliveries[0]
		l.promised(sent.from, promise{d.ID, d.To, d.Priority})
		l.message(d.ID).letter = sent
	case hub.MaybeSent:
	default:
		l.refused[sent] = printed
	}
}

func (l *ledger) promised(sender party, p promise) {
	if m := l.message(p.id); m.promise == nil {
		m.promise = &p
		l.tell(m, "%s is known to have been told that it went to %s, as %s", sender.name, p.to, p.priority)
	}
}

// errands returns the letters that a request's mail calls for, each only once.
func (l *ledger) errands(request model.Request) (due []errand) {
	sightings := mailInRequest(request)
	defer l.lock()()
	for _, s := range sightings {
		if cause := l.letters[s.token]; cause != nil && cause.next != nil && !l.tried[cause.next] && !l.calmed {
			l.tried[cause.next] = true
			due = append(due, errand{cause.next, s.id})
		}
	}
	return due
}

// sighted records who has a copy of a message, and whether it is as it was sent.
func (l *ledger) sighted(reader party, s sighting) *message {
	m := l.message(s.id)
	if !slices.Contains(m.readers, reader) {
		m.readers = append(m.readers, reader)
	}
	kind := l.noteResponse(reader, s)
	if sent := l.letters[s.token]; sent != nil {
		m.letter = sent
		if s.body != sent.body() || !strings.Contains(s.from, sent.from.address) {
			m.flaw = fmt.Sprintf("it came from %q, with the body %q", s.from, s.body)
		}
	} else if kind != asClosingWords && !strings.Contains(s.from, "hub://") {
		m.flaw = fmt.Sprintf("nobody sent %q, which came from %q", s.body, s.from)
	}
	return m
}

// requested records a finished call to an agent's model.
func (l *ledger) requested(reader party, request model.Request) {
	sightings := mailInRequest(request)
	defer l.lock()()
	if l.calls++; request.Side == model.Compaction && request.Outcome == model.Completed {
		l.compactions++
	}
	for _, result := range request.Results() {
		for _, p := range promisesIn(result) {
			l.promised(reader, p)
		}
	}
	counts := map[*message]int{}
	for _, s := range sightings {
		counts[l.sighted(reader, s)]++
	}
	for m, count := range counts {
		if !m.read || count > m.shown {
			l.tell(m, "%s's model was sent it %d times in a call: %s %s", reader.name, count, request.Outcome, request.Side)
		}
		m.shown = max(m.shown, count)
		if !m.read && request.Outcome == model.Completed && request.Side == model.Compaction {
			m.summed++
		}
		// A summary is not the message, so a compaction does not count.
		m.read = m.read || (request.Outcome == model.Completed && (request.Side == "" || request.Side == model.Announcement))
	}
}

// stored records an agent's whole conversation, once the run is over.
func (l *ledger) stored(reader party, conversation harnesstest.Conversation) {
	defer l.lock()()
	for i, entry := range conversation {
		if entry.Source == harnesstest.Answer || entry.Source == harnesstest.Aside {
			continue
		}
		for _, p := range promisesIn(entry.Text) {
			l.promised(reader, p)
		}
		sightings := mailIn(entry.Text)
		for _, s := range sightings {
			m := l.sighted(reader, s)
			m.stored++
			m.asPrompt = m.asPrompt || entry.Source == harnesstest.Prompt
			m.story = append(m.story, fmt.Sprintf("%s stores it as entry %d of %d: %s (%s)", reader.name, i+1, len(conversation), entry.Source, entry.Type))
		}
		if entry.Source == harnesstest.Prompt && len(sightings) == 0 && !l.wasTyped(entry.Text) {
			l.found = append(l.found, violation{kind: posing, what: fmt.Sprintf("%s stores a prompt that nobody typed: %.300q", reader.name, entry.Text)})
		}
	}
}

// wasTyped reports whether a stored prompt is all the person's. Gemini CLI joins those that it has queued, as during its start.
func (l *ledger) wasTyped(prompt string) bool {
	return !slices.ContainsFunc(strings.Split(prompt, "\n\n"), func(part string) bool { return !slices.Contains(l.prompts, part) })
}

// unread returns the promised messages that no model has had yet, or only those of them that wake.
func (l *ledger) unread(wakingOnly bool) (left []*message) {
	defer l.lock()()
	for _, m := range l.messages {
		if m.promise != nil && !m.read && (!wakingOnly || rules.Wakes(m.promise.priority) && !slices.Contains(l.unwakeable, m.promise.to)) {
			left = append(left, m)
		}
	}
	return left
}

// noteUnwoken marks the mail that should have woken its reader by now.
func (l *ledger) noteUnwoken() {
	left := l.unread(true)
	defer l.lock()()
	for _, m := range left {
		m.unwoken = true
		l.tell(m, "all is calm, and it has woken nobody: the person types a prompt")
	}
}

func (l *ledger) progress() string {
	unread := len(l.unread(false))
	defer l.lock()()
	return fmt.Sprintf("%5v  %d messages, %d of them unread; %d faults", time.Since(l.start).Round(time.Second), len(l.messages), unread, len(l.faults))
}

func clock(at time.Time) string { return at.Format("15:04:05.0") }
