package chaos

import (
	"fmt"
	"maps"
	"slices"
)

// The kinds of violation.
const (
	lost        = "lost"
	doubled     = "twice"
	posing      = "as the person's prompt"
	conflicting = "identity conflict"
	neverRead   = "placed but never read"
	neverWoke   = "read only after a prompt, though it wakes"
	altered     = "wrong sender or body"
	unpromised  = "arrived though refused"
	unheard     = "read and never heard back of"
	uncalledFor = "closing words for no request"
)

var violationKinds = []string{lost, doubled, posing, conflicting, neverRead, neverWoke, altered, unpromised, unheard, uncalledFor}

type violation struct {
	kind, what string
	message    *message // if it is about one
}

// inOrder returns the messages, oldest first.
func (l *ledger) inOrder() []*message {
	return slices.SortedFunc(maps.Values(l.messages), func(a, b *message) int { return a.since.Compare(b.since) })
}

func (l *ledger) judge() []violation {
	defer l.lock()()
	violations := slices.Clone(l.found)
	firstID := map[*letter]string{}
	for _, m := range l.inOrder() {
		add := func(kind, format string, args ...any) {
			violations = append(violations, violation{kind, fmt.Sprintf(format, args...), m})
		}
		m.judge(add)
		if m.letter == nil {
			continue
		}
		l.judgeResponses(m, add)
		if first, known := firstID[m.letter]; known {
			add(doubled, "it was also sent as %s", first)
		}
		firstID[m.letter] = m.id
		if told, refused := l.refused[m.letter]; refused {
			add(unpromised, "the person was told: %s", told)
		}
	}
	return violations
}

func (m *message) judge(add func(kind, format string, args ...any)) {
	switch {
	case m.stored == 0 && (m.promise != nil || m.read):
		add(lost, "no conversation file holds it")
	case m.stored > 0 && !m.read:
		add(neverRead, "no completed model call held it")
	case m.unwoken:
		add(neverWoke, "its reader was left at rest")
	}
	// All plugins can look in the conversation, so a mark that says "repeat" is no excuse.
	// But a file keeps the copy that a compaction has taken from the model, unread.
	if m.stored > 1+m.summed || m.shown > 1 {
		add(doubled, "it is stored %d times, and was %d times in one model call", m.stored, m.shown)
	}
	if m.asPrompt {
		add(posing, "its entry is a prompt")
	}
	if m.flaw != "" {
		add(altered, "%s", m.flaw)
	}
	for _, reader := range m.readers {
		if len(m.readers) > 1 || (m.letter != nil && reader != m.letter.to) {
			add(conflicting, "it reached %s", reader.name)
		}
	}
}
