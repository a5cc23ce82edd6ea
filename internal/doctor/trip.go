package doctor

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"time"

	"panetalk/hub"
)

const roundTripTimeout = 20 * time.Second

// echo is an agent that says its address, then answers one message. $0 is panetalk.
const echo = `echo "$PANETALK_AGENT"
id=$("$0" inbox --wait "$1" | sed -n 's/^\[panetalk.* id \(m_[0-9a-z]*\).*/\1/p')
exec "$0" reply "$id" pong`

// roundTrip asks a second process a question through the hub, as any two agents would.
func (e *checker) roundTrip(h *hub.Hub) {
	took, err := trip(h)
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

func trip(h *hub.Hub) (time.Duration, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	ctx, cancel := context.WithCancel(context.Background())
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
	sent, err := h.Caller().Ask(ctx, question, roundTripTimeout, func(hub.Sent, hub.Message) error { return nil })
	took := time.Since(start)
	if err != nil {
		cancel()
	}
	// An agent that has answered is still writing its receipts, and then ends by itself.
	defer time.AfterFunc(roundTripTimeout, cancel).Stop()
	_ = agent.Wait()
	if err != nil && len(sent.Deliveries) > 0 {
		_, _ = h.Caller().Cancel(sent.Deliveries[0].ID)
	}
	if said := strings.TrimSpace(complaint.String()); err != nil && said != "" { // its last message, without the warnings before it
		err = fmt.Errorf("%w; the other side said: %s", err, said[strings.LastIndex(said, "\npanetalk: ")+1:])
	}
	return took, err
}

// setProcessGroup has the command's children end with it.
func setProcessGroup(command *exec.Cmd) {
	command.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
}
