package doctor

import (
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
	Machines       []struct {
		Name, State, Trouble string
		Self                 bool
		Backlog              int
	}
}

func (e *exam) link() {
	self, _ := os.Executable()
	ctx, cancel := context.WithTimeout(context.Background(), tripPatience)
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
		e.add(Finding{"link", Failure, "it is " + status.State + ", so mail for other machines waits: " + status.Trouble, "panetalk link start"})
		return
	}
	var online []string
	for _, machine := range status.Machines {
		if machine.Self || machine.State == "online" {
			online = append(online, machine.Name)
		} else {
			e.add(Finding{"link", Warning, fmt.Sprintf("%s is %s, with %d messages waiting for it. %s", machine.Name, machine.State, machine.Backlog, machine.Trouble),
				"wake it, and there run: panetalk link start"})
		}
	}
	e.ok("link", "up, with %s", strings.Join(online, ", "))
}
