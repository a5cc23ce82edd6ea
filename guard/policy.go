package guard

import (
	"fmt"
	"os"
	"slices"
	"time"

	"panetalk/guard/internal/shell"
	"panetalk/guard/internal/typing"
	"panetalk/place"
)

// enterWindow is how long after refused words an Enter is taken to be meant for them.
const enterWindow = 5 * time.Second

// A ruling is a verdict, and for a refusal what the caller is told.
type ruling struct {
	Verdict
	explanation string
}

func (r ruling) allow(reason string) ruling {
	r.Reason = reason
	return r
}

func (r ruling) refuse(reason, explanation string) ruling {
	r.Refused, r.Reason, r.explanation = true, reason, explanation
	return r
}

// check judges a plan and records the verdicts. It returns a [*Refusal] if the
// call must not run.
func (p *policy) check(plan typing.Plan) error { return p.enforce(p.judge(plan, 0)) }

// judge rules on all that a plan types and starts. It records nothing.
func (p *policy) judge(plan typing.Plan, depth int) []ruling {
	var rulings []ruling
	openings := slices.Clip(plan.Openings)
	for _, stroke := range sum(plan.Strokes) {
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

// follow judges a call to a multiplexer that would be made from a pane.
func (p *policy) follow(command shell.Command, from typing.Pane, depth int) []ruling {
	plan := p.readNested(command, from)
	if !plan.Empty() && depth >= typing.MaxDepth {
		plan = typing.Plan{Strokes: []typing.Stroke{{Keys: typing.Unseen, Doubt: typing.TooDeep}}}
	}
	return p.judge(plan, depth+1)
}

// sum joins the keys that go to one pane in one go.
func sum(strokes []typing.Stroke) []typing.Stroke {
	type destination struct {
		server, pane string
		group        int
	}
	var sums []typing.Stroke
	var keys [][]byte
	seen := map[destination]int{}
	for _, stroke := range strokes {
		to := destination{stroke.Pane.Server, stroke.Pane.Pane, stroke.Group}
		at, found := seen[to]
		if !found {
			at, seen[to] = len(sums), len(sums)
			sums, keys = append(sums, stroke), append(keys, nil)
		}
		keys[at] = append(keys[at], stroke.Keys...)
		if len(stroke.Pane.Starts) > 0 {
			sums[at].Pane = stroke.Pane
		}
	}
	for i := range sums {
		sums[i].Keys = typing.Keys(keys[i])
		// Keys that may land anywhere may land after those for any known pane.
		if at, found := seen[destination{sums[i].Pane.Server, "", sums[i].Group}]; found && at != i {
			sums[i].Keys += typing.Keys(keys[at])
		}
	}
	return sums
}

// An occupant is what runs in a pane.
type occupant struct {
	agent     Agent // zero if none
	dashboard bool
	reader    bool // a program that takes the keys, so that no shell here runs them
}

func (p *policy) occupant(pane typing.Pane) occupant {
	if pane.Pane == "" {
		return occupant{}
	}
	var processes []place.Process
	if pane.PID != 0 {
		processes = place.Below(pane.PID)
	}
	var agent Agent
	var found bool
	if hidden := len(pane.Holders) == 0; hidden || len(processes) > 0 {
		agent, found = p.hub.Occupant(pane.Place, processes)
	}
	if !found {
		agent, _ = p.harnessAmong(processes)
	}
	if agent == (Agent{}) {
		agent.Harness = pane.Agent
	}
	dashboard := slices.ContainsFunc(processes, isDashboard)
	for _, args := range pane.Starts {
		dashboard = dashboard || subcommand(args) == "watch"
		if agent == (Agent{}) {
			agent.Harness = harnessStartedBy(args, p.settings.Agents)
		}
	}
	if agent != (Agent{}) {
		agent.Waiting = agent.Waiting || pane.Waiting
	}
	return occupant{agent, dashboard, slices.ContainsFunc(processes, takesKeys)}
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
	case p.caller.Asked:
		return r.allow("the caller's person asked for it")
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

func anyRefused(rulings []ruling) bool {
	return slices.ContainsFunc(rulings, func(r ruling) bool { return r.Refused })
}

// enforce records the rulings, and returns the refusal if one stands. One
// refusal stops the whole call, so the keys that were allowed beside it are not
// recorded as typed.
func (p *policy) enforce(rulings []ruling) error {
	var explanations []string
	stands := anyRefused(rulings)
	trusted := stands && p.trusted()
	stands = stands && !trusted && !p.settings.Warn
	for _, r := range rulings {
		if r.Refused && trusted {
			r.Refused, r.Reason = false, "a trusted program"
		}
		if r.Refused && !slices.Contains(explanations, r.explanation) {
			explanations = append(explanations, r.explanation)
		}
		if r.Refused && !stands {
			r.Refused, r.Reason = false, "warning: "+r.Reason
		}
		if r.Refused == stands {
			p.hub.Record(r.Verdict)
		}
	}
	if stands {
		return refusal("refused, and nothing was typed or run", explanations)
	}
	if len(explanations) > 0 {
		fmt.Fprintln(os.Stderr, "panetalk:", refusal(`let through only because guard.mode is "warn"`, explanations))
	}
	return nil
}
