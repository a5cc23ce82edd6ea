package doctor

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"panetalk/hub"
	"panetalk/hub/store/disk"
)

const roundTripTimeout = 20 * time.Second

// echo is an agent that says its address, then answers one message. $0 is panetalk.
const echo = `echo "$PANETALK_AGENT"
id=$("$0" inbox --wait "$1" | sed -n 's/^\[panetalk.* id \(m_[0-9a-z]*\).*/\1/p')
exec "$0" reply "$id" pong`

// roundTrip asks a second process a question, as any two agents would.
func (e *checker) roundTrip(h *hub.Hub) {
	took, err := tripInScratchHub(h)
	var problem *hub.Error
	switch {
	case err == nil:
		e.ok("round trip", "a question and its answer took %s", took.Round(time.Millisecond))
	case errors.As(err, &problem) && problem.Kind == hub.Refused:
		e.add(Finding{"round trip", Warning, "not tried, since the rules do not let this caller send: " + problem.Code, "run panetalk doctor in a terminal of your own"})
	default:
		e.add(Finding{"round trip", Failure, err.Error(), "fix what is listed above, and see: panetalk log --problems"})
	}
}

// tripInScratchHub uses a hub inside the real one, with the same disk and rules, so that no trace stays in
// the roster or the log, or reaches a linked machine. This process uses that hub from here on.
func tripInScratchHub(h *hub.Hub) (time.Duration, error) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()
	lock, err := h.Store().Agents.Lock(h.Store().Timeout) // no agent can join without this lock
	if err != nil {
		return 0, h.Store().Wrap(err)
	}
	lock.Release()
	dir, err := os.MkdirTemp(h.Store().Dir(), ".doctor-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(dir)
	err = os.Setenv("PANETALK_HOME", dir)
	if err != nil {
		return 0, err
	}
	scratch, err := hub.Open(hub.Options{})
	if err == nil && disk.Exists(h.Store().RulesFile) {
		err = os.Symlink(h.Store().RulesFile, scratch.Store().RulesFile)
	}
	if err != nil {
		return 0, err
	}
	return trip(ctx, scratch)
}

func trip(ctx context.Context, h *hub.Hub) (time.Duration, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	var complaint strings.Builder
	agent := exec.CommandContext(ctx, self, "run", "--", "sh", "-c", echo, self, roundTripTimeout.String())
	agent.Stderr = &complaint
	setProcessGroup(agent)
	out, err := agent.StdoutPipe()
	if err == nil {
		err = agent.Start()
	}
	if err != nil {
		return 0, err
	}
	address, _ := bufio.NewReader(out).ReadString('\n')
	start := time.Now()
	question := hub.Letter{To: []string{address}, Body: "ping from panetalk doctor", TTL: roundTripTimeout, AskHere: true}
	_, err = h.Caller().Ask(ctx, question, roundTripTimeout, func(hub.Sent, hub.Message) error { return nil })
	took := time.Since(start)
	if err != nil {
		cancel()
	}
	// An agent that has answered is still writing its receipts, and then ends by itself.
	defer time.AfterFunc(roundTripTimeout, cancel).Stop()
	_ = agent.Wait()
	if said := strings.TrimSpace(complaint.String()); err != nil && said != "" { // its last message, without the warnings before it
		err = fmt.Errorf("%w; the other side said: %s", err, said[strings.LastIndex(said, "\npanetalk: ")+1:])
	}
	return took, err
}

// setProcessGroup makes cancelling the command kill its children too.
func setProcessGroup(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
