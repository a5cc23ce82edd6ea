package agentenv

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"panetalk/mux/muxes"
)

// probeTimeout is how long a shell's start-up files may take.
const probeTimeout = 20 * time.Second

// Probe asks a shell what it would run for a multiplexer's name, and returns "" if nothing.
// The command starts the shell, and is given a line of shell code as one more argument.
func Probe(environ []string, command ...string) (string, error) {
	const marker = "panetalk-finds:"
	ctx, cancel := context.WithTimeout(context.Background(), probeTimeout)
	defer cancel()
	shell := exec.CommandContext(ctx, command[0], command[1:]...)
	shell.Args = append(shell.Args, "printf "+marker+"; command -v "+muxes.All.Names()[0]+"; echo")
	var problems bytes.Buffer
	shell.Env, shell.Stderr, shell.WaitDelay = environ, &problems, time.Second
	shell.SysProcAttr = &syscall.SysProcAttr{Setsid: true} // a profile must not take the terminal
	out, err := shell.Output()
	_, rest, answered := strings.Cut(string(out), marker) // a profile may print, too
	if !answered {
		return "", errors.Join(fmt.Errorf("%s gave no answer: %s", command[0], bytes.TrimSpace(problems.Bytes())), err)
	}
	found, _, _ := strings.Cut(rest, "\n")
	return found, nil
}
