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

// adviceFor says how to reach the agent in the target's pane. Its last line is a command that works.
func (g *Guard) adviceFor(t target) string {
	var scratch string
	if grammar := g.grammars.Named(t.Pane.Mux); grammar != nil && g.mayHaveStarted(t) {
		scratch = "to drive an agent that you start for a test, start it on a server of your own: " + grammar.PrivateServer() + " …\n"
	}
	if t.agent.Address == "" {
		return scratch + sendInstead
	}
	return scratch + cmp.Or(g.hub.SendAdvice(t.agent), "Send a message instead: panetalk send "+t.agent.Address+" 'your message'")
}

// mayHaveStarted reports whether the caller may have started the agent in a pane: that agent is not known to be older than it.
func (g *Guard) mayHaveStarted(t target) bool {
	_, process := g.harnessAmong(t.foreground)
	return process.PID == 0 || process.Start >= g.caller.Process.Start
}

const sendInstead = "To reach an agent, find its address with `panetalk roster`, then: panetalk send ADDRESS 'your message'"

func (g *Guard) refuseWords(r ruling, t target) ruling {
	explanation := r.who() + " would treat this text as typed by its user.\n"
	if t.IndirectReason != "" {
		explanation += "It may land there: " + t.IndirectReason + ".\n"
	}
	if t.starting {
		explanation += "It is starting there, and gets what is typed ahead. To give it a first task, use `panetalk spawn`.\n"
	}
	return r.refuse("words for another agent", explanation+g.adviceFor(t))
}

func (g *Guard) refuseCombined(r ruling, t target) ruling {
	r.HasWords = true
	return r.refuse("words for another agent, over several calls",
		"With the keys sent just before, these make words, and "+r.who()+" would treat them as typed by its user.\n"+g.adviceFor(t))
}

func (g *Guard) refuseEnter(r ruling, t target) ruling {
	return r.refuse("Enter or an answer just after refused words",
		"Words for "+r.who()+" were refused a moment ago, so this would submit its user's draft or answer its dialog.\n"+
			g.adviceFor(t))
}

// unrecorded explains why input that the policy allows is refused after all.
func (g *Guard) unrecorded(r ruling, cause error) string {
	explanation := "This input could not be recorded as yours, so an agent would treat it as its user's: " + cause.Error()
	if r.otherAgent && r.To.Address != "" {
		return strings.TrimSpace(explanation + "\n" + g.hub.SendAdvice(r.To))
	}
	return explanation
}

func refuseAnswer(r ruling) ruling {
	return r.refuse("an answer to another agent's dialog",
		r.who()+" is at a dialog, which only its user may answer (guard.answers is false).\n"+
			"Tell your user instead: panetalk send human 'your message'")
}

func refuseUnresolved(r ruling, reason string) ruling {
	return r.refuse("words that may reach another agent: "+reason,
		"This call could type words into another agent's pane: "+reason+".\n"+sendInstead)
}

func refuseControl(r ruling, control string) ruling {
	r.HasWords = false
	return r.refuse("a person's control: "+control,
		"`panetalk "+control+"` is for a person to run, and in a pane it would be mistaken for theirs.\n"+
			"Ask your user to run it: panetalk send human 'your request'")
}

func refuseUnknown(r ruling) ruling {
	return r.refuse("an unknown command of panetalk",
		"The guard does not know this `panetalk` command, and in another pane, a window or a job it could be mistaken for a person's.\n"+
			"Run it in your own shell instead.")
}

func refuseImpersonation(r ruling, command string) ruling {
	return r.refuse("a command that would be mistaken for a person's: "+command,
		"In another pane, a new window or a popup, `panetalk "+command+"` would not count as yours, and could be mistaken for your user's.\n"+
			"Run it in your own shell instead.")
}

func refuseDashboard(r ruling) ruling {
	r.HasWords = false
	return r.refuse("keys for the dashboard",
		fmt.Sprintf("%s shows `panetalk watch`, whose keys are a person's controls.\n", r.Pane)+
			"To see the same facts, run: panetalk roster")
}
