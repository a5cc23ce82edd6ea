package link_test

import (
	"encoding/base64"
	"math/rand/v2"
	"strings"
	"sync"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

// A slowLink is a desk that reaches its server through a throttle, with mail going one way.
type slowLink struct {
	*machines.Throttle
	t                  *testing.T
	server, desk, from *machines.Machine
	reader             *rig.Agent
	sent               []string
}

func newSlowLink(t *testing.T, upload bool, rate int64, delay time.Duration) *slowLink {
	l := &slowLink{t: t, server: machines.Linked(t, "server")[0], desk: machines.New(t, "desk")}
	l.Throttle = machines.NewThrottle(t, l.server.Status().Addresses[0])
	l.desk.Do("join", l.server.Invite(), "--via", l.Address).OK()
	to := l.desk
	if l.from = l.server; upload {
		l.from, to = l.desk, l.server
	}
	l.reader = to.Script("reader")
	l.from.AwaitAgent("reader", to.Name, "idle")
	l.limit(rate, delay)
	return l
}

func (l *slowLink) limit(rate int64, delay time.Duration) {
	for _, direction := range []*machines.Direction{&l.Up, &l.Down} {
		direction.Rate.Store(rate)
		direction.Delay.Store(int64(delay))
	}
}

// send sends text that hardly compresses, and a short message behind it.
func (l *slowLink) send(size int) {
	noise := make([]byte, size*3/4)
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise)
	l.sent = []string{base64.StdEncoding.EncodeToString(noise), "behind it"}
	for _, body := range l.sent {
		l.from.Stdin(body).Run("panetalk", "send", "reader", "-").OK()
	}
}

func (l *slowLink) awaitTransfer(word string) {
	l.desk.AwaitStatus("to be up and "+word, func(s machines.Status) bool { return s.State == "up" && strings.Contains(s.Transfer, word) })
}

// verify checks that everything arrives once and in order, and that the link is then idle.
func (l *slowLink) verify() {
	var got []hub.Message
	for tries := 0; len(got) < len(l.sent) && tries < 3; tries++ {
		var mail []hub.Message
		if result := l.reader.Run("panetalk", "inbox", "--json", "--wait", "50s"); result.Code == 0 {
			result.JSON(&mail)
		}
		got = append(got, mail...)
	}
	if len(got) != len(l.sent) || got[0].Body != l.sent[0] || got[1].Body != l.sent[1] {
		l.t.Fatalf("%d messages came of %d, or not as sent; the desk says %+v", len(got), len(l.sent), l.desk.Status())
	}
	l.from.AwaitStatus("to have no backlog", func(s machines.Status) bool { return s.Peer("desk").Backlog+s.Peer("server").Backlog == 0 })
	l.desk.AwaitStatus("to be at rest", func(s machines.Status) bool { return s.State == "up" && s.Transfer == "" })
	send(l.from, "reader", "last")
	expect(l.t, "the only further mail", next(l.t, l.reader).Body, "last")
}

func downloads(size int, rate int64, delay time.Duration) func(*testing.T) {
	return func(t *testing.T) {
		l := newSlowLink(t, false, rate, delay)
		l.send(size)
		l.verify()
	}
}

// stalls stops one direction in the middle of a transfer that would take minutes.
func stalls(upload bool, direction func(*slowLink) *machines.Direction) func(*testing.T) {
	return func(t *testing.T) {
		l := newSlowLink(t, upload, 8000, 0)
		l.send(900_000)
		l.awaitTransfer(map[bool]string{true: "sending", false: "receiving"}[upload])
		direction(l).Stalled.Store(true)
		l.desk.AwaitStatus("to report the stall", func(s machines.Status) bool { return s.State == "down" && s.Trouble != "" })
		direction(l).Stalled.Store(false)
		l.limit(0, 0)
		l.verify()
	}
}

func staysOnlineWhileUploading(t *testing.T) {
	l := newSlowLink(t, true, 8000, 300*time.Millisecond)
	l.send(900_000)
	l.awaitTransfer("sending")
	began := time.Now()
	l.server.AwaitStatus("to go on hearing the desk", func(s machines.Status) bool {
		return time.Since(began) > 15*time.Second && s.Peer("desk").State == "online"
	})
	awaitOutput(t, l.desk, "sending", "panetalk", "link", "status")
	l.limit(64_000, 300*time.Millisecond)
	l.verify()
}

func TestMailCrossesASlowNetwork(t *testing.T) {
	t.Parallel()
	up := func(l *slowLink) *machines.Direction { return &l.Up }
	down := func(l *slowLink) *machines.Direction { return &l.Down }
	var running sync.WaitGroup // they mostly wait, so all run at once, whatever -parallel says
	for name, test := range map[string]func(*testing.T){
		"download at 64 kB a second":           downloads(900_000, 64_000, 0),
		"download at 8 kB a second with delay": downloads(100_000, 8000, 500*time.Millisecond),
		"upload at 8 then 64 kB a second":      staysOnlineWhileUploading,
		"download stalls":                      stalls(false, down),
		"upload stalls":                        stalls(true, up),
		"way back stalls during a download":    stalls(false, up),
	} {
		running.Go(func() { t.Run(name, test) })
	}
	running.Wait()
}

// Loopback buffers too much for a server's write deadline to pass, so a limit on size stands for the one on time.
func TestLargeMailCrossesAnOutsideServerInPartsThroughAKill(t *testing.T) {
	t.Parallel()
	network := machines.OnLoopback(t)
	cluster := startCluster(t, network, 1, "max_payload: 32KB")
	l := &slowLink{t: t, server: network.Add("server"), desk: network.Add("desk"), Throttle: machines.NewThrottle(t, cluster.addresses[0])}
	cluster.link(l.server)
	cluster.admit(l.desk, "join", l.server.Invite(), "--via", l.Address)
	l.from, l.reader = l.server, l.desk.Script("reader")
	l.server.AwaitAgent("reader", "desk", "idle")
	l.desk.Do("stop").OK()
	restart(t, l.server) // which has not heard the desk since
	l.send(900_000)
	l.limit(8000, 0)
	l.desk.Do("start")
	l.awaitTransfer("receiving")
	l.limit(64_000, 0)
	restart(t, l.desk)
	l.verify()
	if problems := l.desk.Run("panetalk", "log", "--problems").OK().Stdout; strings.Contains(problems, "dropped") {
		t.Error(problems)
	}
}
