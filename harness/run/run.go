// Package run implements `panetalk run`, which starts any program as an agent.
package run

import (
	"errors"
	"os"
	"os/exec"
	"syscall"

	"panetalk/harness"
	"panetalk/harness/agentenv"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/membership"
	"panetalk/hub/naming"
)

// The shell's exit codes for a program that cannot be run.
const (
	notRunnable hub.Kind = 126
	notFound    hub.Kind = 127
)

// Options say which agent a program becomes.
type Options struct {
	Name, Role string
	// Nudge runs the program on a pseudo-terminal, so that a wake prompt can be typed into it when mail waits.
	Nudge bool
	// Prompt is the text of the program's ordinary prompt, where that is more than a sign such as ">".
	Prompt string
	// Become, if set, makes this process the agent in place of Name and Role, as for a spawn.
	Become func(c *identity.Caller, harness string, can ...string) (hub.Agent, error)
}

// Program joins this process and runs a program as that agent. With Nudge it
// returns the program's exit code; without, the program replaces this process.
func Program(h *hub.Hub, options Options, argv []string) (int, error) {
	shims, err := agentenv.GuardDir()
	if err != nil {
		return 0, err
	}
	for name, value := range agentenv.Vars(shims, os.Getenv) {
		if err := os.Setenv(name, value); err != nil {
			return 0, err
		}
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		kind := notRunnable
		if errors.Is(err, exec.ErrNotFound) || errors.Is(err, os.ErrNotExist) {
			kind = notFound
		}
		return 0, errs.NoProgram.With(kind).New("%v: check the command after --", err)
	}
	var can []string
	if options.Nudge {
		can = []string{hub.CanWake}
	}
	caller := h.Caller()
	agent, err := options.become(caller, harness.OfCommand(argv[0], h.Store().Rules().Guard.Agents...), can)
	if err == nil {
		err = os.Setenv(naming.AgentEnvVar, agent.Address)
	}
	switch {
	case err != nil:
		return 0, err
	case options.Nudge:
		return runInTerminal(caller, options.Prompt, argv)
	}
	return 0, unrunnable(path, syscall.Exec(path, argv, os.Environ()))
}

func (o Options) become(caller *hub.Caller, harness string, can []string) (hub.Agent, error) {
	if o.Become != nil {
		return o.Become(caller.Identity(), harness, can...)
	}
	return membership.RegisterSelf(caller.Identity(), o.Name, o.Role, harness, can...)
}

func unrunnable(path string, err error) error {
	return errs.NoProgram.With(notRunnable).New("cannot run %s: %v: is it a script with no #! line?", path, err)
}
