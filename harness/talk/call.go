package talk

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/internal/render"
	"panetalk/resolve"
)

const (
	// defaultWait is how long a tool waits by default: less than the minute that harnesses commonly allow.
	defaultWait = 50 * time.Second
	longestWait = 30 * 24 * time.Hour
)

type arguments struct {
	Phrase, To, Text, ID, Priority, Subject, Ref, Key, Report string
	Agent, Name, Role, Harness, Task, Dir                     string
	What, Agents                                              []string
	All, Any                                                  bool
	Offset                                                    int
	Timeout                                                   float64 `json:"timeout_seconds"`
}

func (a arguments) timeout() time.Duration {
	return cmp.Or(time.Duration(min(a.Timeout, longestWait.Seconds())*float64(time.Second)), defaultWait)
}

func (a arguments) letter() hub.Letter {
	letter := hub.Letter{Body: a.Text, Priority: a.Priority, Subject: a.Subject, Ref: a.Ref, Key: a.Key, Report: a.Report, All: a.All}
	if a.To != "" {
		letter.To = []string{a.To}
	}
	return letter
}

// Call runs one of the [Tools], and hands its result to respond exactly once.
// Mail in the result counts as placed only if respond returns nil, so respond
// should return when the harness has it. Call returns what respond did.
func (s Session) Call(ctx context.Context, tool string, input json.RawMessage, respond func(Result) error) (err error) {
	responded := false
	once := func(result Result) error {
		responded, err = true, respond(result)
		return err
	}
	if result := s.call(ctx, tool, input, once); !responded {
		return respond(result)
	}
	return err
}

func (s Session) call(ctx context.Context, tool string, input json.RawMessage, withMail func(Result) error) Result {
	var args arguments
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(&args); err != nil && len(input) > 0 {
		return usage("the arguments do not fit the schema of %s: %v", tool, err)
	}
	letter := args.letter()
	letter.Key, letter.Shown = cmp.Or(letter.Key, s.Key), s.ShowsCalls
	switch tool {
	case "talk_find":
		return s.find(args.Phrase)
	case "talk_send":
		return sentResult(s.withConsent(letter, s.Caller.Send), args.Text)
	case "talk_reply":
		letter.ReplyTo = args.ID
		return sentResult(s.withConsent(letter, s.Caller.Send), args.Text)
	case "talk_ask":
		if args.All {
			return s.askAll(ctx, letter, args, withMail)
		}
		return s.ask(ctx, letter, args.timeout(), withMail)
	case "talk_wait":
		return s.wait(ctx, args)
	case "talk_peek":
		return s.peek(ctx, args.Agent)
	case "talk_stop":
		return s.stop(args.Agents)
	case "talk_spawn":
		return s.spawn(args)
	case "talk_trace":
		return s.trace(args.ID)
	case "talk_inbox":
		if args.ID != "" {
			return s.reread(args.ID, args.Offset)
		}
		return s.inbox(withMail)
	}
	return usage("there is no tool %.80q", tool)
}

func (s Session) find(phrase string) Result {
	if strings.TrimSpace(phrase) == "" {
		return s.roster(false)
	}
	result, err := s.Caller.Find(phrase)
	if err != nil {
		return failure(err)
	}
	text := result.Explain()
	if result.Outcome == resolve.Tie {
		text += "\nDo not pick one yourself: ask your human which is meant."
	}
	return Result{Text: text, Data: result}
}

func (s Session) roster(all bool) Result {
	agents, err := s.Caller.Hub().Roster(all)
	if err != nil {
		return failure(err)
	}
	return Result{Text: render.Roster(agents) + "This agent is " + s.Caller.Address(), Data: map[string]any{"agents": agents}}
}

func (s Session) trace(id string) Result {
	trace, err := s.Caller.Trace(id)
	if err != nil {
		return failure(err)
	}
	trace.Body = render.Gist(trace.Message)
	return Result{Text: render.Trace(trace), Data: trace}
}

func (s Session) ask(ctx context.Context, letter hub.Letter, timeout time.Duration, withMail func(Result) error) Result {
	return sentResult(s.withConsent(letter, func(letter hub.Letter) (hub.Sent, error) {
		return s.Caller.Ask(ctx, letter, timeout, func(sent hub.Sent, answer hub.Message) error {
			result := s.mail([]hub.Message{answer})
			result.Sent, result.Body = sent.Deliveries, letter.Body
			return withMail(result)
		})
	}), letter.Body)
}

func (s Session) inbox(withMail func(Result) error) Result {
	if _, err := s.Caller.Read(s.Limit, func(messages []hub.Message) error { return withMail(s.mail(messages)) }); err != nil {
		return failure(err)
	}
	return Result{Text: "No mail.", Data: Mail{Messages: []hub.Message{}}}
}

// Mail is the Data of a [Result] that places mail.
type Mail struct {
	Messages []hub.Message `json:"messages"`
}

func (s Session) mail(messages []hub.Message) Result {
	text := render.Messages(messages, s.Limit)
	if s.Limit > 0 && mail.Urgency(s.Caller.Identity(), messages...) != "" {
		text += "More mail is waiting: call talk_inbox again.\n"
	}
	return Result{Text: text, Data: Mail{messages}}
}

// reread shows a message from an offset in its body, as much as the harness passes on.
func (s Session) reread(id string, offset int) Result {
	message, err := s.Caller.Show(id)
	if err != nil {
		return failure(err)
	}
	part, size := message, len(message.Body)
	start := runeStart(message.Body, min(max(offset, 0), size))
	end := size
	for part.Body = message.Body[start:]; s.Limit > 0 && len(part.Text(0)) > s.Limit && end-start > utf8.UTFMax; part.Body = message.Body[start:end] {
		end = runeStart(message.Body, start+min((end-start)*3/4, s.Limit))
	}
	text := part.Text(0)
	if end < size {
		text += fmt.Sprintf("This is bytes %d to %d of %d: call talk_inbox with this id and offset %d for more.\n", start, end, size, end)
	}
	return Result{Text: text}
}

func runeStart(text string, at int) int {
	for at > 0 && at < len(text) && !utf8.RuneStart(text[at]) {
		at--
	}
	return at
}
