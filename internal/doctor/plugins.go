package doctor

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/hub/plugin"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/place"
)

const (
	pingTimeout = 10 * time.Second
	maxShells   = 4 // that are started at once
)

// delivery tests the plugin and the shell of each live agent of this machine, concurrently, with no model call.
func (e *checker) delivery(h *hub.Hub) {
	agents, _ := e.roster() // the check of agents reports a failure
	var results []chan []Finding
	shells := make(chan struct{}, maxShells)
	for _, agent := range agents {
		record := h.Store().Agents.ByAddress(agent.Address)
		if agent.PID == 0 || record == nil {
			continue
		}
		result := make(chan []Finding, 1)
		results = append(results, result)
		go func() {
			found := pingPlugin(h, agent, record)
			shells <- struct{}{}
			result <- append(found, agentShells(agent, record)...)
			<-shells
		}()
	}
	for _, result := range results {
		for _, finding := range <-result {
			e.add(finding)
		}
	}
}

func describe(agent hub.Agent) string {
	return agent.Label() + " (" + textutil.Escape(agent.Where) + ")"
}

func pingPlugin(h *hub.Hub, agent hub.Agent, record *directory.Record) []Finding {
	finding := func(level Level, what, fix string) []Finding {
		return []Finding{{"delivery", level, describe(agent) + " " + what, fix}}
	}
	var above []place.Process
	if record.Process.Liveness() == place.Alive { // else its pid means nothing here
		above = place.Ancestry(agent.PID)
	}
	switch {
	case slices.ContainsFunc(above, func(p place.Process) bool { return p.Stopped && p.Background }):
		return finding(Failure, "is suspended, so its mail waits", "type fg in its terminal")
	case len(above) > 0 && above[0].Stopped:
		return finding(Failure, "is stopped, so its mail waits", resume(above[:1], agent.Harness))
	case !record.HasAbility(hub.CanRead): // it has no plugin
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), pingTimeout)
	defer cancel()
	switch pong, err := plugin.Ping(ctx, h.Store(), record); {
	case err != nil:
		return finding(Warning, "could not be pinged: "+err.Error(), "fix what is listed above")
	case pong == plugin.FromHarness:
		return finding(OK, "has a plugin that answers", "")
	case pong == plugin.FromHelper:
		return finding(OK, "has a helper process that answers; only a turn can show that its hooks run", "")
	}
	silent := fmt.Sprintf("has a plugin that did not answer in %s, so its mail may wait", pingTimeout)
	if fix := resume(above[:min(1, len(above))], agent.Harness); fix != "" {
		return finding(Failure, silent, fix)
	}
	// A plugin that can wake its agent listens while the agent is idle, and one that can interrupt it always listens.
	if record.HasAbility(hub.CanInterrupt) || record.HasAbility(hub.CanWake) && agent.State == hub.Idle {
		return finding(Failure, silent, "end the agent and resume its conversation; its mail is kept")
	}
	return finding(Warning, "has only hooks at the moment, which cannot be tried without a turn",
		"send it a message, and follow that with: panetalk trace ID")
}

// resume returns the command that continues each stopped process of an agent, or of its harness's daemon. It is "" if there is none.
func resume(roots []place.Process, harnessName string) string {
	daemons := slices.DeleteFunc(place.Processes(), func(p place.Process) bool { return !harness.IsSharedDaemon(p) || harness.Of(p) != harnessName })
	var pids []string
	for _, root := range slices.Concat(roots, daemons) {
		for _, p := range place.ProcessTree(root.PID) {
			if pid := strconv.Itoa(p.PID); p.Stopped && !slices.Contains(pids, pid) {
				pids = append(pids, pid)
			}
		}
	}
	if len(pids) == 0 {
		return ""
	}
	return "kill -CONT " + strings.Join(pids, " ")
}
