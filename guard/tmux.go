package guard

import (
	"os"

	"panetalk/mux/tmux"
	"panetalk/mux/tmux/tmuxguard"
)

// Tmux stands in for tmux, with argv as [os.Args] has it. It returns a
// [*Refusal] if the call must not run, and otherwise replaces this process with
// the real tmux.
//
// Where it has to read the call's input, it runs tmux as a child instead, and
// returns nil or that child's [*exec.ExitError].
func Tmux(argv []string, hub Hub) error {
	call := tmuxguard.NewCall(argv[min(1, len(argv)):], os.Stdin)
	if call.Harmless() {
		return become(tmux.Name, argv)
	}
	p := newPolicy(hub)
	if p == nil {
		return become(tmux.Name, argv)
	}
	if err := p.checkTmux(call); err != nil {
		return err
	}
	switch input, why := call.Replay(), unreadable(call); {
	case why != "":
		if err := p.check(call.Blind(why)); err != nil {
			return err
		}
	case call.Control():
		return p.control(call, argv)
	case input != nil:
		return relay(tmux.Name, argv, input, os.Stdout)
	}
	return become(tmux.Name, argv)
}

// checkTmux is [policy.check] with a second look before it refuses: a call that
// tmux would give up on first gets tmux's own error.
func (p *policy) checkTmux(call *tmuxguard.Call) error {
	rulings := p.judge(call.Plan(), 0)
	if anyRefused(rulings) {
		rulings = p.judge(call.CloserPlan(), 0)
	}
	return p.enforce(rulings)
}

// unreadable says why a control client's lines cannot be judged, or is "".
func unreadable(call *tmuxguard.Call) string {
	switch {
	case call.Echoless() && isDevice(os.Stdin):
		return "the guard cannot read what -CC takes from a terminal; use -C"
	case call.Control() && call.RunsShell():
		return "with -C and -c, both tmux and the shell command may take the input; leave out -C"
	}
	return ""
}

// isDevice reports whether a file may be a terminal.
func isDevice(file *os.File) bool {
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}
