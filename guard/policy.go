package guard

import (
	"slices"
	"time"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
)

// enterWindow is how long after refused words an Enter is taken to be meant for them.
const enterWindow = 5 * time.Second

// check judges a plan and records the verdicts. It returns a [*Refusal] if the
// call must not run.
func (p *policy) check(plan typing.Plan) error { return p.enforce(p.judge(plan, 0)) }

// judge rules on all that a plan types and starts. It records nothing.
func (p *policy) judge(plan typing.Plan, depth int) []ruling {
	var rulings []ruling
	openings := slices.Clip(plan.Openings)
	for _, stroke := range plan.Sums() {
		occupant := p.occupant(stroke.Pane)
		rulings = append(rulings, p.ruleOn(stroke, occupant))
		if occupant.agent == (Agent{}) && !occupant.reader && stroke.Doubt == "" {
			// A shell there has no agent above it, so this is the only call to judge.
			commands := shell.Script(stroke.Keys.Lines())
			openings = append(openings, shell.Openings(commands)...)
			for _, command := range commands {
				rulings = append(rulings, posing(command.Args, stroke.Pane)...)
				rulings = append(rulings, p.follow(command, stroke.Pane, depth)...)
			}
		}
	}
	for _, launch := range plan.Launches {
		if control := personsControl(launch.Args); control != "" {
			rulings = append(rulings, refuseControl(ruling{}, control))
		} else if launch.Poses {
			rulings = append(rulings, posing(launch.Args, typing.Pane{})...)
		}
		rulings = append(rulings, p.follow(shell.Command{Args: launch.Args, Input: string(typing.Unseen)}, typing.Pane{}, depth)...)
	}
	if len(openings) > 0 {
		rulings = append(rulings, opening(openings))
	}
	return rulings
}

// posing refuses a command that would speak for the person, if the arguments are one.
func posing(args []string, in typing.Pane) []ruling {
	if command := speech(args); command != "" {
		return []ruling{refuseSpeech(ruling{Verdict: Verdict{Pane: in.Place}}, command)}
	}
	return nil
}

// opening lets an agent start another with a prompt, and has the hub remember it.
func opening(prompts []typing.Keys) ruling {
	var r ruling
	for _, prompt := range prompts {
		if prompt == typing.Unseen {
			prompt = ""
		}
		r.Openings = append(r.Openings, string(prompt))
	}
	return r.allow("arguments for a new agent")
}

// ruleOn is the policy: the first case that fits decides.
func (p *policy) ruleOn(stroke typing.Stroke, in occupant) ruling {
	pane, keys, kind := stroke.Pane, stroke.Keys, stroke.Keys.Kind()
	r := ruling{Verdict: Verdict{To: in.agent, Pane: pane.Place, Text: keys.Text(), Words: kind == typing.Words}}
	if control := typedControl(keys); control != "" {
		return refuseControl(r, control)
	}
	switch {
	case in.dashboard:
		return refuseDashboard(r)
	case !p.onServer(pane):
		return r.allow("a server that the caller is not on")
	case p.inPane(pane):
		return r.allow("the caller's own pane")
	case in.agent == (Agent{}) && stroke.Doubt == "":
		return r.allow("a pane with no agent")
	case stroke.Doubt == "" && p.hub.MayType(in.agent):
		return r.allow("a person allowed it")
	case r.Words && stroke.Doubt != "":
		return refuseDoubt(r, stroke.Doubt)
	case r.Words:
		return p.refuseWords(r)
	}
	answers := in.agent.Waiting && (kind != typing.Control || keys.Submits())
	switch {
	case answers && p.settings.NoAnswers:
		return refuseAnswer(r)
	case (answers || keys.SubmitsDraft()) && time.Since(p.hub.LastRefusal(pane.Place)).Abs() < enterWindow:
		return p.refuseEnter(r)
	}
	return r.allow(string(kind))
}
