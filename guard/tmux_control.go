package guard

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"os"
	"sync/atomic"

	"panetalk/mux/tmux"
	"panetalk/mux/tmux/tmuxguard"
)

const longestCommand = 1 << 20

// refusedLine takes the place of a line that is refused. tmux answers it with an
// error block, so the caller still gets one answer for each line.
const refusedLine = "panetalk-refused-this-line\n"

// control runs a control client, and judges its input a line at a time.
func (p *policy) control(call *tmuxguard.Call, argv []string) error {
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
	err := relay(tmux.Name, argv, allowed, client)
	_ = client.Flush() // the caller may have stopped reading
	if count := refused.Load(); count > 0 {
		return &Refusal{fmt.Sprintf("%d of the control client's lines did not run", count)}
	}
	return err
}

// checkLine judges with the hub's word of now: a turn may have ended since the
// client started.
func (p *policy) checkLine(line *tmuxguard.Call) error {
	if line.Harmless() {
		return nil
	}
	if now := newPolicy(p.hub); now != nil {
		p = now
	}
	return p.check(line.Plan())
}
