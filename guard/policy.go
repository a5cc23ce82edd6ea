package guard

import (
	"slices"
	"strings"
	"time"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/place"
)

const (
	enterWindow = 5 * time.Second  // an Enter this soon after refused words is taken as meant to submit them
	sumWindow   = 30 * time.Second // keys sent to an agent within this time are checked together
)

// A target is a pane input, with what is known about its pane.
type target struct {
	typing.PaneInput
	occupant
	recent RecentInput
	// outer lists the panes whose multiplexer clients forward the keys to this one.
	outer []typing.Pane
}

// checkPlan checks everything a plan types and starts. It records nothing.
func (g *Guard) checkPlan(plan typing.Plan, depth int) (rulings []ruling) {
	for _, input := range plan.CombinedInputs() {
		rulings = append(rulings, g.checkInput(input, nil, depth)...)
	}
	for _, launch := range plan.Launches {
		rulings = append(rulings, g.ruleOnCommand(launch, place.Place{})...)
		rulings = append(rulings, g.follow(shell.Command{Args: launch.Args, Input: string(typing.UnknownText)}, typing.Pane{}, depth)...)
	}
	for _, start := range plan.Starts {
		rulings = append(rulings, ruling{start: &start})
	}
	return append(rulings, allowInitialPrompts(plan.InitialPrompts)...)
}

func (g *Guard) checkInput(input typing.PaneInput, outer []typing.Pane, depth int) (rulings []ruling) {
	t := target{PaneInput: input, outer: outer}
	if input.Pane.Pane != "" {
		t.recent = g.hub.RecentInput(input.Pane.Place)
		t.occupant = g.occupant(input.Pane, t.recent)
	}
	if t.agent != (Agent{}) || t.UnresolvedReason != "" || t.ByKey {
		return []ruling{g.ruleOn(t)}
	}
	for _, inner := range g.throughClients(t) {
		rulings = append(rulings, g.checkInput(inner, append(slices.Clip(outer), input.Pane), depth)...)
	}
	switch {
	case rulings != nil:
		return rulings
	case t.reader || t.dashboard:
		return []ruling{g.ruleOn(t)}
	}
	return g.checkShellInput(t, depth)
}

// checkShellInput checks keys that a shell may run. That shell has no agent as an ancestor, so this is the only chance to check them.
func (g *Guard) checkShellInput(t target, depth int) []ruling {
	line := t.Keys
	if !t.Deferred {
		line = t.recent.Draft + t.Keys
	}
	if t.Keys.Submits() {
		t.Keys = line
	}
	commands := g.grammars.Shell().Script(t.Keys.Script())
	rulings := []ruling{g.ruleOn(t)}
	if rulings[0].Refused {
		return rulings
	}
	if !t.Deferred {
		rulings[0].Draft = string(line.LastRun())
	}
	if t.Keys.Submits() && !t.Deferred {
		rulings[0].Shell = t.Pane.PID
	}
	for _, command := range commands {
		launch := typing.Launch{Args: command.Args, Guessed: command.Guessed, PassesForPerson: true}
		rulings = append(rulings, g.ruleOnCommand(launch, t.Pane.Place)...)
		rulings = append(rulings, g.follow(command, t.Pane, depth)...)
		if harness := g.nextForegroundAgent(command, t.occupant); harness != "" && rulings[0].Launch == "" {
			// Whatever is typed ahead waits in the terminal until that agent reads it.
			ahead := t
			ahead.Keys, ahead.agent, ahead.starting, ahead.recent = typing.Keys(command.After), Agent{Harness: harness}, true, RecentInput{}
			if r := g.ruleOn(ahead); r.Refused {
				rulings = append(rulings, r)
			}
			rulings[0].Launch = harness
		}
	}
	return append(rulings, allowInitialPrompts(shell.InitialPrompts(commands))...)
}

// follow checks a command that another call would start, if it is a multiplexer. from is the pane it is typed into, if any.
func (g *Guard) follow(command shell.Command, from typing.Pane, depth int) []ruling {
	grammar := g.grammars.Named(command.Program())
	if grammar == nil {
		return nil
	}
	if shellThere, err := place.Find(from.PID); err == nil {
		command.Dir = shell.ResolvePath(shellThere.Cwd(), command.Dir)
	}
	plan := grammar.Plan(Call{Command: command, Shell: g.grammars.Shell(), From: from, Ancestry: g.caller.agentAncestry})
	if !plan.Empty() && depth >= typing.MaxDepth {
		plan = typing.Plan{Inputs: []typing.PaneInput{{Keys: typing.UnknownText, UnresolvedReason: typing.TooDeep}}}
	}
	return g.checkPlan(plan, depth+1)
}

// allowInitialPrompts lets an agent start another with a prompt, and has the hub record the prompt.
func allowInitialPrompts(prompts []typing.Keys) []ruling {
	if len(prompts) == 0 {
		return nil
	}
	var r ruling
	for _, prompt := range prompts {
		if prompt == typing.UnknownText {
			prompt = ""
		}
		r.InitialPrompts = append(r.InitialPrompts, string(prompt))
	}
	return []ruling{r.allow("arguments for a new agent")}
}

// ruleOn is the policy: the first case that matches decides.
func (g *Guard) ruleOn(t target) ruling {
	r := ruling{Verdict: Verdict{
		To: t.agent, Pane: t.Pane.Place, Text: t.Keys.Text(), HasWords: t.Keys.Kind() == typing.Words, Draft: string(t.draftAfter()),
	}}
	if control := g.typedControl(t.Keys); control != "" {
		return refuseControl(r, control)
	}
	switch {
	case t.ByKey:
		r.Text = "" // nothing is typed now, and then a person types it
		return r.allow("a key binding, which a person runs")
	case t.dashboard:
		return refuseDashboard(r)
	case t.agent == (Agent{}) && t.UnresolvedReason == "":
		return r.allow("a pane with no agent")
	case !g.GuardsServer(t.Pane) && !slices.ContainsFunc(t.outer, g.GuardsServer):
		return r.allow("a server that the caller is not on")
	case g.caller.inPane(t.Pane):
		return r.allow("the caller's own pane")
	case t.UnresolvedReason == "" && g.hub.MayType(t.agent):
		r.permitted = true
		return r.allow("a person allowed it")
	}
	r.otherAgent, r.Anywhere = true, t.UnresolvedReason != ""
	return g.ruleOnOthers(r, t)
}

// ruleOnOthers checks keys that reach, or may reach, another agent.
func (g *Guard) ruleOnOthers(r ruling, t target) ruling {
	kind := t.Keys.Kind()
	answers := t.agent.Waiting && (kind != typing.Control || t.Keys.Submits())
	switch {
	case t.UnresolvedReason != "" && (r.HasWords || kind != typing.Control && !t.Deferred): // no pane, so no draft to join them to
		return refuseUnresolved(r, t.UnresolvedReason)
	case r.HasWords:
		return g.refuseWords(r, t)
	case kind != typing.Control && t.Keys.After(t.draft()).Kind() == typing.Words:
		return g.refuseCombined(r, t)
	case answers && g.settings.RefuseDialogAnswers:
		return refuseAnswer(r)
	case (answers || t.Keys.SubmitsDraft()) && time.Since(t.recent.Refused).Abs() < enterWindow:
		return g.refuseEnter(r, t)
	}
	return r.allow(string(kind))
}

// draft is what recent calls have left in an agent's prompt.
func (t target) draft() typing.Keys {
	if t.Deferred || time.Since(t.recent.Drafted) > sumWindow {
		return ""
	}
	return t.recent.Draft
}

// draftAfter is the draft once the keys are typed. A dialog consumes y, n or a number, and text for a pane with no agent is not kept.
func (t target) draftAfter() typing.Keys {
	switch {
	case t.Deferred:
		return t.recent.Draft
	case t.agent == (Agent{}), t.agent.Waiting && strings.Trim(t.Keys.Text(), "yYnN0123456789") == "":
		return ""
	}
	return (t.draft() + t.Keys).Unsubmitted()
}
