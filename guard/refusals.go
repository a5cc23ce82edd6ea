package guard

import (
	"cmp"
	"fmt"
	"strings"
)

func refusal(outcome string, explanations []string) *Refusal {
	const mostShown = 5
	if more := len(explanations) - mostShown; more > 0 {
		explanations = append(explanations[:mostShown:mostShown], fmt.Sprintf("And %d more.", more))
	}
	return &Refusal{outcome + ".\n" + strings.Join(explanations, "\n")}
}

// who names the agent in the verdict's pane, and the pane.
func (r ruling) who() string {
	name := cmp.Or(r.To.Name, "the "+cmp.Or(r.To.Harness, "other")+" agent")
	return fmt.Sprintf("%s (%s)", name, r.Pane)
}

// instead says how to reach the agent in the verdict's pane.
func (p *policy) instead(r ruling) string {
	if r.To.Address != "" {
		if advice := p.hub.Instead(r.To); advice != "" {
			return advice
		}
		return "Send a message instead: panetalk send " + r.To.Address + " 'your message'"
	}
	return sendInstead
}

const sendInstead = "To reach an agent, find its address with `panetalk roster`, then: panetalk send ADDRESS 'your message'"

func (p *policy) refuseWords(r ruling) ruling {
	return r.refuse("words for another agent",
		r.who()+" would take these words for its human's.\n"+p.instead(r))
}

func (p *policy) refuseEnter(r ruling) ruling {
	return r.refuse("Enter or an answer just after refused words",
		"Words for "+r.who()+" were refused a moment ago, so this would submit its human's draft or answer its dialog.\n"+
			p.instead(r))
}

func refuseAnswer(r ruling) ruling {
	return r.refuse("an answer to another agent's dialog",
		r.who()+" is at a dialog, which only its human may answer (guard.answers is false).\n"+
			"Tell the human instead: panetalk send human 'your message'")
}

func refuseDoubt(r ruling, doubt string) ruling {
	return r.refuse("words that may reach another agent: "+doubt,
		"This call could type words into another agent's pane: "+doubt+".\n"+sendInstead)
}

func refuseControl(r ruling, control string) ruling {
	r.Words = false
	return r.refuse("a person's control: "+control,
		"`panetalk "+control+"` is for a person to run, and in a pane it would pass for theirs.\n"+
			"Ask your human to run it: panetalk send human 'your request'")
}

func refuseSpeech(r ruling, command string) ruling {
	return r.refuse("a command that would pass for a person's: "+command,
		"In another pane, a new window or a popup, `panetalk "+command+"` would not count as yours, and could pass for your human's.\n"+
			"Run it in your own shell instead.")
}

func refuseDashboard(r ruling) ruling {
	r.Words = false
	return r.refuse("keys for the dashboard",
		fmt.Sprintf("%s shows `panetalk watch`, whose keys are a person's controls.\n", r.Pane)+
			"To see the same facts, run: panetalk roster")
}
