// Package run makes any program an agent.
package run

import (
	"fmt"
	"os"
	"os/exec"
	"syscall"

	"panetalk/hub"
	"panetalk/place"
	"panetalk/plugins/agentenv"
)

// The shell's exit codes for a program that cannot be run.
const (
	notRunnable hub.Kind = 126
	notFound    hub.Kind = 127
)

// Options say which agent a program becomes.
type Options struct{ Name, Role string }

// Program joins this process, and replaces it with the program. It returns only if that fails.
func Program(h *hub.Hub, options Options, argv []string) error {
	shims, err := agentenv.Shims()
	if err != nil {
		return err
	}
	for name, value := range agentenv.Vars(shims, os.Getenv) {
		if err := os.Setenv(name, value); err != nil {
			return err
		}
	}
	path, err := exec.LookPath(argv[0])
	if err != nil {
		return &hub.Error{Kind: notFound, Code: "no-program", Message: fmt.Sprintf("%v: check the command after --", err)}
	}
	agent, err := h.Caller().Become(options.Name, options.Role, place.HarnessNamed(argv[0], h.GuardRules().Agents...))
	if err != nil {
		return err
	}
	if err := os.Setenv(hub.Mark, agent.Address); err != nil {
		return err
	}
	err = syscall.Exec(path, argv, os.Environ())
	return &hub.Error{Kind: notRunnable, Code: "no-program", Message: fmt.Sprintf("cannot run %s: %v: a script needs a #! line", path, err)}
}
