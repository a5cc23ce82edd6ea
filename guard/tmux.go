package guard

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"panetalk/guard/internal/tmux"
	"panetalk/place"
)

// Tmux stands in for tmux, with argv as [os.Args] has it. It returns a
// [*Refusal] if the call must not run, and otherwise replaces this process with
// the real tmux.
//
// Where it has to read the call's input, it runs tmux as a child instead, and
// returns nil or that child's [*exec.ExitError].
func Tmux(argv []string, hub Hub) error {
	call := tmux.NewCall(argv[min(1, len(argv)):], os.Stdin)
	if call.Harmless() {
		return become(place.Tmux, argv)
	}
	p := newPolicy(hub)
	if p == nil {
		return become(place.Tmux, argv)
	}
	if err := p.checkTmux(call); err != nil {
		return err
	}
	switch input := call.Replay(); {
	case call.Echoless() && isDevice(os.Stdin):
		if err := p.check(call.Blind("the guard cannot read what -CC takes from a terminal; use -C")); err != nil {
			return err
		}
	case call.Control():
		return p.control(call, argv)
	case input != nil:
		return relay(place.Tmux, argv, input, os.Stdout)
	}
	return become(place.Tmux, argv)
}

// checkTmux is [policy.check] with a second look before it refuses: a call that
// tmux would give up on first gets tmux's own error.
func (p *policy) checkTmux(call *tmux.Call) error {
	rulings := p.judge(call.Plan(), 0)
	if anyRefused(rulings) {
		rulings = p.judge(call.CloserPlan(), 0)
	}
	return p.enforce(rulings)
}

// isDevice reports whether a file may be a terminal.
func isDevice(file *os.File) bool {
	info, err := file.Stat()
	null, _ := os.Stat(os.DevNull)
	return err == nil && info.Mode()&os.ModeCharDevice != 0 && !os.SameFile(info, null)
}

const longestCommand = 1 << 20

// refusedLine takes the place of a line that is refused. tmux answers it with an
// error block, so the caller still gets one answer for each line.
const refusedLine = "panetalk-refused-this-line\n"

// control runs a control client, and judges its input a line at a time.
func (p *policy) control(call *tmux.Call, argv []string) error {
	allowed, commands := io.Pipe()
	client := call.Attach(commands, os.Stdout)
	var refused atomic.Int64
	go func() {
		defer commands.Close()
		lines := bufio.NewReader(os.Stdin)
		for {
			line, err := readLine(lines, longestCommand)
			if err == nil {
				err = p.checkLine(client.Line(string(bytes.TrimSuffix(line, []byte("\n")))))
			} else if errors.Is(err, bufio.ErrTooLong) {
				err = p.check(client.Line("").Blind("the line is longer than the limit of 1 MiB"))
				line = []byte(refusedLine)
			} else {
				return // tmux too ignores a last line that has no end
			}
			if err != nil {
				refused.Add(1)
				fmt.Fprintln(os.Stderr, "panetalk: one line was", err)
				line = []byte(refusedLine)
			}
			if _, err := commands.Write(line); err != nil {
				return
			}
		}
	}()
	err := relay(place.Tmux, argv, allowed, client)
	_ = client.Flush() // the caller may have stopped reading
	if count := refused.Load(); count > 0 {
		return &Refusal{fmt.Sprintf("%d of the control client's lines did not run", count)}
	}
	return err
}

// checkLine judges with the hub's word of now: a turn may have ended since the
// client started.
func (p *policy) checkLine(line *tmux.Call) error {
	if line.Harmless() {
		return nil
	}
	if now := newPolicy(p.hub); now != nil {
		p = now
	}
	return p.check(line.Plan())
}
