package guardhub

import (
	"errors"
	"time"

	"panetalk/guard"
	"panetalk/guard/typing"
	"panetalk/hub"
	"panetalk/hub/identity"
	"panetalk/hub/policy"
	"panetalk/hub/store"
	"panetalk/hub/turns"
	"panetalk/place"
)

// timeout bounds each call to the hub, whose disk may hang.
const timeout = 3 * time.Second

// An adapter implements [guard.Hub]. It opens the hub at the first call. A hub that fails to open, panics or hangs is not called again.
type adapter struct {
	hub    *hub.Hub
	caller *hub.Caller
	broken bool
}

// ask returns the answer to a question, or the zero value if the hub is broken.
func ask[T any](a *adapter, question func() T) (answer T) {
	if a.broken {
		return answer
	}
	answers := make(chan T, 1)
	go func() {
		defer close(answers)
		defer store.Recover("the guard") // no fault in the hub may break a call to a multiplexer
		answers <- question()
	}()
	var answered bool
	select {
	case answer, answered = <-answers:
	case <-time.After(timeout):
	}
	a.broken = !answered
	return answer
}

func (a *adapter) Settings() guard.Settings {
	if a.hub == nil {
		a.hub = ask(a, func() *hub.Hub {
			h, _ := hub.Open(hub.Options{Patience: timeout - time.Second}) // doctor reports why not
			return h
		})
		a.broken = a.hub == nil
	}
	return ask(a, func() guard.Settings {
		rules := a.hub.Store().Rules().Guard
		return guard.Settings{
			Off: rules.Mode == "off", Warn: rules.Mode == "warn",
			Trusted: rules.Trusted, Agents: rules.Agents, RefuseDialogAnswers: !rules.Answers,
		}
	})
}

func (a *adapter) Caller(ancestry []place.Process) (guard.Caller, bool) {
	a.caller = ask(a, func() *hub.Caller { return a.hub.As(identity.FromAncestry(a.hub.Store(), ancestry)) })
	caller := ask(a, func() guard.Caller {
		if self, isAgent := a.caller.Agent(); isAgent {
			return guard.Caller{Agent: forGuard(self), Process: a.caller.Identity().Current().Process}
		}
		return guard.Caller{}
	})
	return caller, caller.Address != "" || a.caller != nil && a.caller.Identity().MayBeAgent()
}

func (a *adapter) Occupant(pane place.Place, processes []place.Process) (guard.Agent, bool) {
	occupant := ask(a, func() guard.Agent {
		if len(processes) == 0 {
			return a.recordedIn(pane)
		}
		if agent, found := identity.AgentInPane(a.hub.Store(), processes); found {
			return forGuard(agent)
		}
		return guard.Agent{}
	})
	return occupant, occupant != guard.Agent{}
}

// recordedIn finds an agent by its place, for a sandbox that hides its process.
func (a *adapter) recordedIn(pane place.Place) guard.Agent {
	agents, _ := a.hub.Roster(false)
	for _, agent := range agents {
		if agent.Machine == a.hub.Store().Machine() && agent.Server == pane.Server && agent.Pane == pane.Pane {
			return forGuard(agent)
		}
	}
	return guard.Agent{}
}

func (a *adapter) RecentInput(pane place.Place) guard.RecentInput {
	keys := ask(a, func() turns.RecentKeys { return turns.Recent(a.hub.Store(), pane) })
	return guard.RecentInput{
		Draft: typing.Keys(keys.Draft), Drafted: keys.Drafted, Launch: keys.Launch, Launched: keys.Launched, Refused: keys.Refused,
	}
}

func (a *adapter) MayType(to guard.Agent) bool {
	return ask(a, func() bool { return policy.MayType(a.caller.Identity(), forHub(to)) })
}

func (a *adapter) SendAdvice(to guard.Agent) string {
	return ask(a, func() string { return policy.TypingAdvice(a.caller.Identity(), forHub(to)) })
}

func (a *adapter) Record(v guard.Verdict) error {
	err := ask(a, func() error {
		var shell error
		if v.Shell != 0 && !v.Refused {
			shell = a.caller.Identity().RecordTyping(v.Shell)
		}
		return errors.Join(shell, turns.RecordKeys(a.caller.Identity(), turns.Keys{
			To: forHub(v.To), Pane: v.Pane, Anywhere: v.Anywhere, Text: v.Text, Draft: v.Draft, Launch: v.Launch,
			Words: v.HasWords, Refused: v.Refused, Reason: v.Reason, LaunchArgs: v.InitialPrompts,
		}))
	})
	if a.broken {
		return errors.New("the hub cannot be opened, or does not answer: run `panetalk doctor`")
	}
	return err
}

// RecordStart returns no error: a hub that cannot be written must not stop every new window.
func (a *adapter) RecordStart(start typing.Start) {
	recorded := ask(a, func() bool { return a.caller.Identity().RecordLaunch(identity.Launch(start)) == nil })
	if !recorded {
		identity.MarkUnrecorded()
	}
}

func forGuard(a hub.Agent) guard.Agent {
	return guard.Agent{Address: a.Address, Name: a.Name, Harness: a.Harness, Place: a.Place, Waiting: a.State == "waiting"}
}

func forHub(a guard.Agent) (agent hub.Agent) {
	agent.Address, agent.Name, agent.Harness, agent.Place = a.Address, a.Name, a.Harness, a.Place
	return agent
}
