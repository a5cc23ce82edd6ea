package talk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/internal/render"
	"panetalk/resolve"
)

// sentence sends what the person said. The resolver picks the recipient; the
// model is called on only to write a handover or a draft.
func (s Session) sentence(agent *hub.Caller, line string, typed bool) Result {
	letter, words, err := leadingFlags(line)
	if err != nil {
		return usage("%v: only --priority P and --all can stand before the sentence", err)
	}
	reading, to, err := agent.Addressees(words, letter.All)
	if problem := (*hub.Error)(nil); errors.As(err, &problem) && problem.Kind == hub.Tie && s.Choose != nil {
		if to = s.settle(problem); len(to) == 0 {
			return Result{Text: "Nothing was sent."}
		}
	} else if err != nil {
		return failure(err)
	}
	if reading.Draft || reading.Handover {
		return s.errand(line, reading, to, typed)
	}
	letter.To, letter.Body = to, reading.Message
	return sentResult(s.withConsent(letter, agent.Send), letter.Body)
}

// leadingFlags takes flags off the front, and leaves the rest exactly as typed.
func leadingFlags(line string) (letter hub.Letter, rest string, err error) {
	flags := flagSet("talk")
	flags.SetInterspersed(false)
	flags.StringVar(&letter.Priority, "priority", "", "")
	flags.BoolVar(&letter.All, "all", false, "")
	words := strings.Fields(line)
	err = flags.Parse(words)
	for _, word := range words[:len(words)-flags.NArg()] {
		line = strings.TrimSpace(strings.TrimPrefix(line, word))
	}
	return letter, line, err
}

// settle asks which of a tie is meant, or whether a group is, and returns the addresses.
func (s Session) settle(problem *hub.Error) (to []string) {
	var options []string
	for _, agent := range problem.Candidates {
		options, to = append(options, render.Candidate(agent)), append(to, agent.Address)
	}
	if problem.Code == "group" {
		title := fmt.Sprintf("Send to these %d?\n%s", len(to), strings.Join(options, "\n"))
		if choice, ok := s.Choose(title, []string{"No", "Yes, send to all"}); !ok || choice != 1 {
			return nil
		}
		return to
	}
	if choice, ok := s.Choose("Which agent?", options); ok && choice >= 0 && choice < len(to) {
		return to[choice : choice+1]
	}
	return nil
}

func (s Session) errand(line string, reading resolve.Result, to []string, typed bool) Result {
	if !typed {
		return usage("nothing was sent: only a person can order a handover or a draft")
	}
	if err := s.Conversation.Errand(line, to, reading.Draft); err != nil {
		return failure(err)
	}
	what := "the message that they describe"
	if reading.Handover {
		what = "a handover brief for a reader who has none of your context, under three headings: " +
			"Done (what is finished, and how it was checked), Your turn (what they are to do next), Where (folder, branch, files, commands)"
	}
	whom := strings.Join(to, ", ")
	then := "Then send it with talk_send to " + whom + ", once each. The recipient is settled: do not choose another."
	text := "Writing a handover for " + s.described(to)
	if reading.Draft {
		then = "Show it in your answer and stop: send nothing now. When they say to send it, use talk_send to " + whom + "."
		text = "Drafting for " + s.described(to) + "; nothing is sent until you say so."
	}
	return Result{Text: text, Prompt: fmt.Sprintf("Your human typed: /talk %s\n\nWrite %s. %s", line, what, then)}
}

// described words addresses so that a person can see whom the resolver has picked.
func (s Session) described(addresses []string) string {
	words := slices.Clone(addresses)
	agents, _ := s.Caller.Hub().Roster(true)
	for _, agent := range agents {
		if i := slices.Index(addresses, agent.Address); i >= 0 {
			words[i] = render.Candidate(agent)
		}
	}
	return strings.Join(words, ", ")
}
