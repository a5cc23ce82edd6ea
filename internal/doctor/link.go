package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"strings"
)

// linkStatus is what doctor reads of `panetalk link status --json`. It asks
// that command, since panetalk itself holds no network code.
type linkStatus struct {
	State, Trouble string
	Embedded       bool
	Machines       []struct {
		Name, State, Trouble string
		Self, Serves         bool
		Backlog              int
	}
}

// fix says how to bring up a link that is down.
func (s linkStatus) fix() string {
	switch {
	case s.State == "stopped":
		return "panetalk link start"
	case s.State == "refused" && s.Embedded:
		return "get a new code with panetalk link invite on the machine that serves, then here: panetalk link join CODE"
	case s.State == "refused":
		return "give the cluster the user that panetalk link permissions prints; if this machine was revoked, join with a new code"
	}
	for _, machine := range s.Machines {
		if machine.Serves && !machine.Self && s.Embedded {
			return "check the network or tunnel to " + machine.Name + ", and there run: panetalk link start"
		}
	}
	return "check the server and the network, then: panetalk link stop; panetalk link start"
}

func (e *checker) link() {
	self, _ := os.Executable()
	ctx, cancel := context.WithTimeout(context.Background(), roundTripTimeout)
	defer cancel()
	out, err := exec.CommandContext(ctx, self, "link", "status", "--json").Output()
	var status linkStatus
	if json.Unmarshal(out, &status) != nil || status.State == "" {
		e.add(Finding{"link", Failure, fmt.Sprintf("its state cannot be read (%v)", err), "see what panetalk link status says"})
		return
	}
	if status.State == "unlinked" {
		e.ok("link", "this machine is linked to no other")
		return
	}
	if status.State != "up" {
		e.add(Finding{"link", Failure, "it is " + status.State + ", so mail for other machines waits: " + status.Trouble, status.fix()})
		return
	}
	var online []string
	for _, machine := range status.Machines {
		if machine.Self || machine.State == "online" {
			online = append(online, machine.Name)
		} else {
			e.add(Finding{"link", Warning, fmt.Sprintf("%s is %s; messages that wait for it: %d", machine.Name, machine.State, machine.Backlog),
				cmp.Or(machine.Trouble, "wake it, and there run: panetalk link start")})
		}
	}
	e.ok("link", "up, with %s", strings.Join(online, ", "))
}
