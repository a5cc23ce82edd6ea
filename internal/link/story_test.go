package link_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

func TestTheAgentOnServerIsReachedLikeTheOneNextDoor(t *testing.T) {
	t.Parallel()
	server, desk := machines.New(t, "server"), machines.New(t, "desk")
	billing, helper := server.Agent(rig.StandIn{Window: "billing-review"}), desk.Script("helper")
	desk.Run("panetalk", "talk", "tell the billing review agent on server that it is ready").Exits(1).Says("not linked")
	desk.Do("status").OK().Says("not linked")

	server.Do("serve", "--listen", "127.0.0.1:0").OK()
	desk.Do("join", server.Invite()).OK().Says("linked to server")
	desk.Await("server", "online") // join gives the others only a second to answer
	desk.Run("panetalk", "roster").OK().Says("server · tmux lab:1 'billing-review'")
	desk.Run("resolve", "the billing review agent on server").OK().Says("billing-review")
	desk.Run("panetalk", "send", "the billing agent on laptop", "hi").Exits(1).Says("not linked to this one", "linked to server")

	var sent hub.Sent
	desk.Person().Run("panetalk", "talk", "--json", "--priority", "interrupt", "tell the billing review agent on server that the export is ready").OK().JSON(&sent)
	id := sent.Deliveries[0].ID
	billing.Run("panetalk", "inbox", "--wait", "1m").OK().Says("> the export is ready", "interrupt", "@desk]", "asked by ", id)
	awaitState(t, desk, id, "placed")
	billing.Run("panetalk", "reply", id, "starting with March").OK()
	awaitState(t, desk, id, "answered")
	server.Person().Run("panetalk", "inbox", "--peek").OK().Says("starting with March")
	expect(t, "the person's mail", next(t, desk.Person()).Body, "starting with March")
	awaitOutput(t, server.Person(), "[]", "panetalk", "inbox", "--peek", "--json")

	asking := helper.Start("panetalk", "ask", "the billing review agent", "which batch?")
	billing.Run("panetalk", "reply", next(t, billing).ID, "the second").OK()
	asking.Wait().OK().Says("the second")

	send(desk, "the billing review agent", "from cron")
	billing.Run("panetalk", "reply", next(t, billing).ID, "to cron").OK()
	expect(t, "the script's mail", next(t, desk).Body, "to cron")

	server.Script("helper")
	desk.AwaitAgent("helper", "server", "idle")
	desk.Run("panetalk", "send", "helper", "which one?").Exits(3)
	helper.Kill()
	server.AwaitAgent("helper", "desk", "offline")
	rig.Wait(t, "a lag and no backlog", func() bool {
		peer := desk.Status().Peer("server")
		return peer.LagMS > 0 && peer.Backlog == 0
	})
}

func TestMailWaitsWhileTheLinkIsDownAndGoesOnce(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk")
	server, desk := all[0], all[1]
	far, near, me := server.Script("far"), desk.Script("near"), desk.Script("me")
	desk.AwaitAgent("far", "server", "idle")
	desk.Signal(syscall.SIGKILL)

	desk.AwaitAgent("far", "server", "unknown")
	waiting := send(me, "far", "kept", "--key", "once")
	expect(t, "the delivery", waiting.Outcome+waiting.Note, "queued", "the link is down", "panetalk link start")
	if again := send(me, "far", "kept", "--key", "once"); again.ID != waiting.ID || again.Outcome != hub.Queued {
		t.Errorf("the repeat is %+v", again)
	}
	me.Run("panetalk", "cancel", send(me, "far", "withdrawn").ID).OK()
	brief := send(me, "far", "too late", "--ttl", "1ms")
	send(me, "near", "local")
	expect(t, "local mail", next(t, near).Body, "local")
	awaitState(t, desk, brief.ID, "expired")
	if status := desk.Status(); status.State != "stopped" || status.Peer("server").Backlog != 1 {
		t.Errorf("the status is %+v", status)
	}

	desk.Do("start").OK()
	if got := next(t, far); got.ID != waiting.ID || got.Repeat {
		t.Errorf("got %+v", got)
	}
	recalled := send(me, "far", "recalled")
	awaitOutput(t, far, "recalled", "panetalk", "inbox", "--peek")
	if code := me.Run("panetalk", "cancel", recalled.ID).Code; code != 0 && code != int(hub.Uncertain) {
		t.Errorf("cancel exits with %d", code)
	}
	awaitState(t, desk, recalled.ID, "cancelled")
	send(me, "far", "last")
	expect(t, "the only further mail", next(t, far).Body, "last")
}

func TestASleepingLaptopShowsOfflineAndItsMailWaitsOnTheServer(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk", "laptop")
	desk, laptop := all[1], all[2]
	sleeper := laptop.Script("sleeper")
	desk.AwaitAgent("sleeper", "laptop", "idle")
	pid := laptop.Signal(syscall.SIGSTOP)
	stale := send(desk, "sleeper", "stale by then", "--ttl", "3s")
	desk.AwaitAgent("sleeper", "laptop", "offline")
	waiting := send(desk, "sleeper", "good morning")
	expect(t, "the delivery", waiting.Outcome+waiting.Note, "queued", "laptop is offline")
	desk.Do("status").OK().Says("offline", "last seen", "the oldest has waited")

	// Once the server has the mail, its sender need not be there.
	send(desk, "human", "marker")
	expect(t, "the marker", next(t, all[0].Person()).Body, "marker")
	desk.Do("stop").OK()
	check(t, syscall.Kill(pid, syscall.SIGCONT))
	expect(t, "the mail", next(t, sleeper).Body, "good morning")
	desk.Do("start").OK()
	awaitState(t, desk, waiting.ID, "placed")
	awaitState(t, desk, stale.ID, "expired")
}

// bodies are the longest that there are: one that JSON swells, and one that hardly packs.
func bodies() []string {
	random := rand.New(rand.NewPCG(1, 1))
	noise := make([]byte, hub.MaxBody)
	for i := range noise {
		noise[i] = byte(' ' + random.IntN(95))
	}
	return []string{"x" + strings.Repeat("\x01", hub.MaxBody-1), string(noise)}
}

func crossWhole(t *testing.T, from *machines.Machine, name string, reader runner) {
	t.Helper()
	for _, body := range bodies() {
		from.Stdin(body).Run("panetalk", "send", name, "-").OK()
		if got := next(t, reader).Body; got != body {
			t.Errorf("%d bytes came as %d", len(body), len(got))
		}
	}
}

func TestAWholeMebibyteCrossesATunnel(t *testing.T) {
	t.Parallel()
	server, desk := machines.Linked(t, "server")[0], machines.New(t, "desk")
	tunnel := machines.Relay(t, server.Status().Addresses[0], &sync.RWMutex{})
	reader := server.Script("reader")
	desk.Stdin(server.Invite("--address", "127.0.0.1:1")+"\r\n").Run("panetalk", "link", "join", "-", "--via", tunnel).OK()
	desk.AwaitAgent("reader", "server", "idle")
	crossWhole(t, desk, "reader", reader)
}

func TestMailOutlivesTheServersStore(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk", "laptop")
	server, desk, laptop := all[0], all[1], all[2]
	reader := laptop.Script("reader")
	desk.AwaitAgent("reader", "laptop", "idle")
	laptop.Do("stop").OK()
	lost := send(desk, "reader", "on the server only")
	send(desk, "human", "marker")
	next(t, server.Person())
	server.Do("stop").OK()
	server.Sh("rm -r " + server.Hub + "/link/server").OK()
	server.Do("serve").OK()
	laptop.Do("start").OK()
	if got := next(t, reader); got.ID != lost.ID {
		t.Errorf("got %+v", got)
	}
	newcomer := machines.New(t, "newcomer")
	newcomer.Do("join", server.Invite()).OK()
	newcomer.AwaitAgent("reader", "laptop", "idle")
}

func TestTrafficFollowsChangesNotTheRoster(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk")
	server, desk := all[0], all[1]
	const crowd = 40
	desk.Sh("for n in $(seq 40); do sh -c 'panetalk join --name idler-$0 && :' $n; done").OK()
	for n := range crowd { // the changes of one scan cross in no order
		server.AwaitAgent(fmt.Sprint("idler-", n+1), "desk", "offline")
	}
	began := time.Now()
	changes := watchState(t, server)
	desk.Script("newcomer")
	server.AwaitAgent("newcomer", "desk", "idle")
	desk.Do("stop").OK()
	desk.Do("start").OK()
	if stored := changes(); stored < 1 || stored > crowd/4 {
		t.Errorf("one new agent and a restart made %d messages in %s", stored, time.Since(began))
	}
}
