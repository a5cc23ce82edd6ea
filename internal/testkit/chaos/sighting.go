package chaos

import (
	"regexp"
	"strings"

	"panetalk/internal/testkit/model"
)

var (
	mailPattern    = regexp.MustCompile(`\[panetalk · from ([^\n]*?) · id (m_\w+)([^\n]*)\]\n.*\n((?:> .*\n?)+)`)
	tokenPattern   = regexp.MustCompile(`^> (chaos-[\w-]+) `)
	promisePattern = regexp.MustCompile(`(?m)^(?:delivered to|queued for) .*?(agent://[\w/]+).*? · (\w+) · id (m_\w+)`)
)

// A sighting is one copy of a message in a text.
type sighting struct {
	id, from string
	token    string // empty in closing words, and in a notice of the hub's
	header   string // from the id on
	body     string
}

func mailIn(text string) (found []sighting) {
	if !strings.Contains(text, "[panetalk · from") {
		return nil
	}
	text = strings.ReplaceAll(text, "\n&gt; ", "\n> ") // Codex puts what its Stop hook says into XML
	for _, match := range mailPattern.FindAllStringSubmatch(text, -1) {
		s := sighting{id: match[2], from: match[1], header: match[3]}
		s.body = strings.TrimSpace(strings.ReplaceAll("\n"+match[4], "\n> ", "\n"))
		if token := tokenPattern.FindStringSubmatch(match[4]); token != nil {
			s.token = token[1]
		}
		found = append(found, s)
	}
	return found
}

func mailInRequest(request model.Request) (found []sighting) {
	for _, message := range request.Messages {
		if message.Role != "assistant" {
			found = append(found, mailIn(message.Text)...)
		}
	}
	return found
}

// A promise is a sender's being told that its message was delivered or queued.
type promise struct{ id, to, priority string }

func promisesIn(result string) (found []promise) {
	if !strings.Contains(result, " · id m_") {
		return nil
	}
	for _, match := range promisePattern.FindAllStringSubmatch(result, -1) {
		found = append(found, promise{id: match[3], to: match[1], priority: match[2]})
	}
	return found
}
