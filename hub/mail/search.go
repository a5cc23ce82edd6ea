package mail

import (
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/threads"
	"panetalk/hub/turns"
)

// How much of a message a match shows.
const (
	matchLines   = 3
	matchWidth   = 160 // characters
	matchContext = 40  // of those, before the word in a line that is cut
)

// A Match is a message that holds all the words of a search.
type Match struct {
	ID       string    `json:"id"`
	From     string    `json:"from"`
	To       string    `json:"to"`
	FromName string    `json:"from_name"`
	ToName   string    `json:"to_name"`
	SentAt   time.Time `json:"sent_at"`
	// Lines are the first that hold any of the words, with … where one is cut. They are not safe to show.
	Lines     []string `json:"lines"`
	MoreLines int      `json:"more_lines"` // how many others there are
}

// Search finds the messages whose subject and body hold every word, in any case, newest first. It looks only in mail
// that the caller may read, and leaves waiting mail waiting. A limit other than 0 cuts the list, with a warning.
func Search(c *identity.Caller, words []string, limit int) ([]Match, error) {
	h, me := c.Store, c.Current()
	var wanted []string
	for _, word := range words {
		word = strings.TrimSpace(word)
		if word != "" {
			wanted = append(wanted, foldCase(word))
		}
	}
	if len(wanted) == 0 || limit < 0 {
		return nil, errs.Usage.New("give the words to look for, and a limit of 0 or more")
	}
	var headers []*mailbox.Message
	for _, entry := range h.Mail.All() {
		if message, err := h.Mail.Reload(entry, false); err == nil && searchable(h, me, message) {
			headers = append(headers, message)
		}
	}
	slices.SortFunc(headers, func(a, b *mailbox.Message) int { return b.Sent.Wall.Compare(a.Sent.Wall) })
	matches := []Match{}
	for _, header := range headers {
		message, err := h.Mail.Reload(header.Entry, true)
		if err != nil {
			continue // just pruned
		}
		match, found := matchOf(message, wanted)
		if found && limit > 0 && len(matches) == limit {
			h.Warnf("older matches are left out: see them all with --limit 0")
			break
		}
		if found {
			matches = append(matches, match)
			turns.RecordTesterMailShown(c, message)
		}
	}
	return matches, nil
}

// searchable is narrower than what [Show] allows for a known id: a search must not bring up what was kept from the caller.
func searchable(h *store.Store, me *directory.Record, message *mailbox.Message) bool {
	state := message.Entry.State
	switch {
	case message.From.Address == "": // not mail, but an update that is queued for another machine
		return false
	case me.IsPerson():
		return !message.Tester
	case !me.Owns(message.From.Address) && (outcomeOf(state) == NotDelivered || state == mailbox.New && h.Paused(me)):
		return false
	}
	return threads.MayRead(h, me, message) && threads.Visible(h, me, message.Thread)
}

// foldCase maps each character to exactly one, so that a position in the result is also a position in the text.
func foldCase(text string) string {
	return strings.Map(func(r rune) rune { return unicode.ToLower(unicode.ToUpper(r)) }, text)
}

func matchOf(message *mailbox.Message, wanted []string) (match Match, found bool) {
	text := message.Subject + "\n" + message.Body
	folded := foldCase(text)
	if slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(folded, word) }) {
		return match, false
	}
	match = Match{
		ID: message.ID, From: message.From.Address, To: message.To.Address,
		FromName: message.From.Label(), ToName: message.To.Label(), SentAt: message.Sent.Wall, Lines: []string{},
	}
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		folded := foldCase(line)
		switch i := slices.IndexFunc(wanted, func(word string) bool { return strings.Contains(folded, word) }); {
		case i < 0:
		case len(match.Lines) == matchLines:
			match.MoreLines++
		default:
			before, _, _ := strings.Cut(folded, wanted[i])
			match.Lines = append(match.Lines, excerpt(line, utf8.RuneCountInString(before)))
		}
	}
	return match, true
}

// excerpt cuts a long line to the part around one of its characters.
func excerpt(line string, at int) string {
	characters := []rune(line)
	if len(characters) > matchWidth && at > matchContext {
		characters = append([]rune("…"), characters[at-matchContext:]...)
	}
	if len(characters) > matchWidth {
		return string(characters[:matchWidth]) + "…"
	}
	return string(characters)
}
