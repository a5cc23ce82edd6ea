package talk

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/hub/roster"
	"panetalk/internal/render"
	"panetalk/resolve"
)

// A request is a sentence that the person typed after /talk, as the resolver read it.
type request struct {
	resolve.Result
	line     string   // as typed, flags included
	priority string   // "" if none was given
	to       []string // the addresses that it may reach
	chosen   []string // for the model, whom the person picked for each ambiguous mention
}

// sentence sends what the person said if every word of it is understood. Anything else goes to the model.
func (s Session) sentence(agent *hub.Caller, line string, typed bool) Result {
	letter, words, err := leadingFlags(line)
	if err != nil {
		return usage("nothing was sent: %v", err)
	}
	r := request{line: line, priority: letter.Priority}
	r.Result, r.to, err = roster.Addressees(agent.Identity(), words, letter.All)
	problem := &hub.Error{}
	errors.As(err, &problem)
	forModel := r.Outcome == resolve.Unsure || r.Compose || r.Draft || r.Handover
	switch {
	case err != nil && problem.Kind != hub.Tie:
		return failure(err)
	case forModel && !typed:
		return usage("nothing was sent: that sentence is for the model, which takes it only from a person's keyboard")
	case r.Outcome == resolve.Unsure:
		return s.unsure(r, problem.Candidates)
	case err != nil && s.Choose == nil:
		return failure(err)
	case err != nil:
		r.to = s.choose("Which agent?", problem)
		if len(r.to) == 0 {
			return Result{Text: "Nothing was sent."}
		}
	}
	if forModel {
		return s.handToModel(r)
	}
	letter.To, letter.Body, letter.WakeOnReply = r.to, r.Message, mail.Asks(words, r.Result)
	sent := s.withConsent(letter, agent.Send)
	sent.Body = letter.Body
	return sentResult(sent, letter.Body)
}

// leadingFlags takes --priority P and --all off the front. The rest is text, exactly as typed, whatever it looks like.
func leadingFlags(line string) (letter hub.Letter, rest string, err error) {
	next := func() string {
		words := append(strings.Fields(line), "")
		line = strings.TrimSpace(strings.TrimPrefix(line, words[0]))
		return words[0]
	}
	for {
		rest = line
		switch name, value, joined := strings.Cut(next(), "="); {
		case name == "--" && !joined:
			return letter, line, nil
		case name == "--all" && !joined:
			letter.All = true
		case name != "--priority":
			return letter, rest, nil
		default:
			if !joined {
				value = next()
			}
			if !slices.Contains([]string{hub.Interrupt, hub.Steering, hub.Advisory, hub.Info}, value) {
				return letter, rest, fmt.Errorf("invalid priority %.80q: use interrupt, steering, advisory or info", value)
			}
			letter.Priority = value
		}
	}
}

// unsure has the person choose wherever one mention matches several agents, and leaves the rest to the model.
func (s Session) unsure(r request, mentioned []hub.Agent) Result {
	for _, agent := range mentioned {
		if !slices.ContainsFunc(r.Ambiguous, func(m resolve.Mention) bool { return matchesMention(m, agent) }) {
			r.to = append(r.to, agent.Address)
		}
	}
	for _, mention := range r.Ambiguous {
		tie := &hub.Error{Kind: hub.Tie, Code: "tie"}
		tie.Candidates = slices.DeleteFunc(slices.Clone(mentioned), func(agent hub.Agent) bool { return !matchesMention(mention, agent) })
		tie.Message = fmt.Sprintf("%.200q fits %d agents, so nothing was done: name one of them", mention.Words, len(tie.Candidates))
		if s.Choose == nil {
			return failure(tie)
		}
		to := s.choose(fmt.Sprintf("Which agent is %.80q?", mention.Words), tie)
		if len(to) == 0 {
			return Result{Text: "Nothing was sent."}
		}
		r.to, r.chosen = append(r.to, to...), append(r.chosen, fmt.Sprintf("By %q they mean %s.", mention.Words, to[0]))
	}
	r.to = slices.Compact(slices.Sorted(slices.Values(r.to)))
	return s.handToModel(r)
}

func matchesMention(mention resolve.Mention, agent hub.Agent) bool {
	return slices.ContainsFunc(mention.Agents, func(a resolve.Agent) bool { return a.Address == agent.Address })
}

// choose asks the person which of several matching agents is meant, or to confirm a group, and returns the addresses.
func (s Session) choose(question string, problem *hub.Error) (to []string) {
	var options []string
	for _, agent := range problem.Candidates {
		options, to = append(options, render.Candidate(agent)), append(to, agent.Address)
	}
	if errs.Group.Matches(problem) {
		title := fmt.Sprintf("Send to these %d?\n%s", len(to), strings.Join(options, "\n"))
		if choice, ok := s.Choose(title, []string{"No", "Yes, send to all"}); !ok || choice != 1 {
			return nil
		}
		return to
	}
	if choice, ok := s.Choose(question, options); ok && choice >= 0 && choice < len(to) {
		return to[choice : choice+1]
	}
	return nil
}
