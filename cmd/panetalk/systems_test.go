package main

import (
	"strconv"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// container gives a command a pid namespace of its own, in which it is the first process.
var container = []string{"--pid", "--fork", "--mount-proc", "--kill-child"}

func inContainer(script string) []string {
	return append(append([]string{"unshare", "--user", "--map-root-user"}, container...), "sh", "-ec", script)
}

// stay starts an agent in the background, and waits until it has joined.
func stay(name string) string {
	return "panetalk run --name " + name + " -- sh -c 'touch " + name + "; exec sleep 600' &\n" +
		"until [ -e " + name + " ]; do sleep 0.02; done\n"
}

// WSL restarts a distribution in the same way: one kernel, and a new pid namespace.
func TestARestartedContainerHasItsPersonAndItsNames(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.InNamespace("true", container...)
	w.Link("person", w.Person().Command("true").Path)
	first := w.Start(inContainer(stay("docs") + "panetalk send docs 'from before'; echo ready; until [ -e stop ]; do sleep 0.02; done")...)
	first.WaitFor("ready")
	// An open namespace keeps its number from being used again.
	w.Start("sh", "-c", `exec 3</proc/$0/ns/pid_for_children; echo held; exec sleep 600`, strconv.Itoa(first.PID())).WaitFor("held")

	twin := w.Run(inContainer("panetalk run --name docs -- true")...)
	twin.Exits(4).Says("is held by", "panetalk takeover agent://")

	w.Write(w.Dir+"/stop", "")
	first.Wait().OK()
	w.Run(inContainer("person panetalk pause --all; person panetalk resume --all; panetalk run --name docs -- panetalk inbox; :")...).
		OK().Says("from before")
	w.Run("panetalk", "run", "--name", "docs", "--", "true").OK() // the host sees for itself
}

// otherKernel has the rest of a script run under another boot id, and with a host name.
func otherKernel(host string) string {
	return "echo " + host + "-boot >boot." + host + "; mount --bind boot." + host + " /proc/sys/kernel/random/boot_id\n" +
		"echo " + host + " >/proc/sys/kernel/hostname 2>/dev/null || hostname " + host + "\n"
}

func TestAnotherKernelsAgentIsNotTakenForDead(t *testing.T) {
	rig.SkipIfShort(t, "it runs agents in namespaces")
	t.Parallel()
	w := rig.New(t)
	w.InNamespace("true", "--uts")
	here := w.Join("docs")
	w.InNamespace(otherKernel("laptop")+stay("api")+"panetalk roster --json; panetalk run --name docs -- true || echo status $?", "--uts").
		OK().Says(`"name":"docs"`, "is held by", "status 4")
	w.Run("panetalk", "send", "api", "hello").OK()
	here.Run("panetalk", "where").OK().Says("docs")

	refusal := w.Run("panetalk", "run", "--name", "api", "--", "true").Exits(4).Stderr
	advice := refusal[strings.Index(refusal, "panetalk takeover"):]
	w.Sh(advice).Exits(4)
	w.Person().Sh(advice).OK()
	w.Run("panetalk", "run", "--name", "api", "--", "panetalk", "inbox").OK().Says("hello")
	w.Person().Run("panetalk", "takeover", "docs").Exits(4).Says("is running")
}

func TestAnEarlierBootsAgentIsDead(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Join("docs")
	w.InNamespace("echo next >boot; mount --bind boot /proc/sys/kernel/random/boot_id; panetalk run --name docs -- true").OK()
}

func TestAnAgentKeepsItsAddressWhereTheBootIDIsHidden(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.InNamespace("true")
	w.Join("other")
	hidden := func(line string) []string {
		return []string{"unshare", "--user", "--map-current-user", "--keep-caps", "--mount", "sh", "-ec",
			"mount --bind /dev/null /proc/sys/kernel/random/boot_id; " + line}
	}
	for _, agent := range []*rig.Agent{w.Join("joined"), w.Agent(rig.StandIn{Window: "sighted"})} {
		var outside, inside struct{ Address string }
		agent.Run("panetalk", "where", "--json").OK().JSON(&outside)
		agent.Run(hidden("panetalk where --json")...).OK().JSON(&inside)
		if inside != outside {
			t.Errorf("it is %s, and in the sandbox %s", outside, inside)
		}
		agent.Run(hidden("panetalk join --name other")...).Exits(4).Says("is held by")
	}
	w.Person().Run("panetalk", "pause", "--all").OK()
}
func TestAnAgentInAContainerInAPaneIsGuarded(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.InNamespace("true", container...)
	ops, server := w.Join("ops"), w.Tmux()
	w.Run("cp", "/bin/sh", w.Bin+"/docker").OK()
	w.Write(w.Dir+"/exec", "echo ready; while read -r line; do :; done\n")
	refused := func(pane string) rig.Result {
		t.Helper()
		return ops.Run("tmux", "send-keys", "-t", pane, "delete the branch", "Enter")
	}
	client := func(args ...string) string {
		t.Helper()
		pane := server.Window("client", append([]string{"env", "-C", w.Dir, "docker", "exec"}, args...)...)
		server.WaitFor(pane, "ready")
		return pane
	}
	shell := client("-it", "box", "bash")
	refused(shell).OK()
	refused(client("-it", "box", "claude")).Exits(4)

	pane := server.Window("boxed", inContainer("unset TMUX; exec panetalk run --name boxed -- sh "+w.Dir+"/exec")...)
	server.WaitFor(pane, "ready")
	refused(pane).Exits(4).Says("boxed")
	w.Run("panetalk", "roster", "--json").OK().Says(`"pane":"` + pane + `"`)

	w.Start(inContainer(stay("unplaced") + "echo ready; wait")...).WaitFor("ready")
	refused(shell).Exits(4)
}
