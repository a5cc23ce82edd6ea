package link_test

import (
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

func TestWaitPeekAndAskAllReachAnotherMachine(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk")
	server, desk := all[0], all[1]
	lead, near := server.Script("lead"), server.Script("near", "--role", "worker")
	far := desk.Script("far", "--role", "worker")
	desk.Tmux()
	desk.Person().Run("panetalk", "spawn", "--name", "shown", "--role", "vault", "--", "sh", "-c", "echo on its screen; exec sleep 600").OK()
	server.AwaitAgent("far", "desk", hub.Idle)
	server.AwaitAgent("shown", "desk", hub.Idle)
	desk.AwaitAgent("lead", "server", hub.Idle)
	awaitOutput(t, desk.Person(), "> on its screen", "panetalk", "peek", "shown")

	// A peek is checked against the rules of the machine that holds the agent.
	server.Person().Run("panetalk", "peek", "shown").OK().Says("desk", "> on its screen")
	lead.Run("panetalk", "peek", "shown").Exits(4)
	server.Person().Run("panetalk", "pair", "lead", "shown").OK()
	lead.Run("panetalk", "peek", "shown").OK().Says("> on its screen")
	desk.Write(desk.Hub+"/rules.toml", "[[deny]]\nfrom = \"*\"\nto = \"vault\"\n")
	lead.Run("panetalk", "peek", "shown").Exits(4).Says("on desk: you may not look at shown")
	server.Person().Run("panetalk", "stop", "shown").Exits(2).Says("run panetalk stop there")

	// Mail that has only just left counts, though the agent is idle as far as this machine knows.
	lead.Run("panetalk", "wait", "far").OK()
	task := send(lead, "far", "count the rows")
	lead.Run("panetalk", "wait", "--timeout", "1ms", "far").Exits(1).Says("far has yet to read " + task.ID)
	rested, answered := lead.Start("panetalk", "wait", "far"), lead.Start("panetalk", "wait", task.ID)
	next(t, far)
	rested.Wait().OK().Says("far is at rest")
	far.Run("panetalk", "reply", task.ID, "nine").OK()
	answered.Wait().OK().Says("far has answered")

	asking := lead.Start("panetalk", "ask", "--all", "worker", "ready?")
	for name, worker := range map[string]*rig.Agent{"near": near, "far": far} {
		worker.Run("panetalk", "reply", next(t, worker).ID, name+" is ready").OK()
	}
	asking.Wait().OK().Says("> near is ready", "> far is ready")

	send(lead, "far", "one more")
	dying := lead.Start("panetalk", "wait", "far")
	far.Kill()
	dying.Wait().Exits(1).Says("far has exited")

	server.Signal(syscall.SIGKILL)
	server.Person().Run("panetalk", "wait", "shown").Exits(1).Says("cannot be reached")
	server.Person().Run("panetalk", "peek", "shown").Exits(6).Says("cannot be reached")
}
