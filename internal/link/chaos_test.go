package link_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

const (
	rounds   = 5
	perRound = 100 // from each of four machines: 2,000 in all
)

// A storm is mail between all of four machines, sent in rounds while faults strike.
type storm struct {
	t       *testing.T
	all     []*machines.Machine
	readers []*rig.Job
	sent    int
}

func readerOn(m *machines.Machine) string { return "reader-" + m.Name }

func newStorm(t *testing.T, all []*machines.Machine) *storm {
	s := &storm{t: t, all: all}
	for _, m := range all {
		m.Write(m.Hub+"/rules.toml", machines.NoLimits)
		s.readers = append(s.readers, m.Script(readerOn(m)).Start("panetalk", "inbox", "--follow", "--json"))
	}
	for _, m := range all {
		for _, other := range all {
			m.AwaitAgent(readerOn(other), other.Name, "idle")
		}
	}
	return s
}

func (s *storm) recipients(from *machines.Machine) (names []string) {
	for _, other := range s.all {
		if other != from {
			names = append(names, readerOn(other))
		}
	}
	return names
}

func (s *storm) arrived() (count int) {
	for _, reader := range s.readers {
		count += strings.Count(reader.Stdout(), "\n")
	}
	return count
}

// round has every machine send, and strikes once mail is flowing.
func (s *storm) round(fault func()) {
	s.t.Helper()
	before := s.arrived()
	var senders []*rig.Job
	for _, m := range s.all {
		argv := []string{rig.Program(s.t, "./internal/testkit/machines/flood"), strconv.Itoa(s.sent), strconv.Itoa(perRound)}
		senders = append(senders, m.Start(append(argv, s.recipients(m)...)...))
	}
	s.sent += perRound
	rig.Wait(s.t, "mail to flow", func() bool { return s.arrived() > before+perRound/5 })
	fault()
	for _, sender := range senders {
		sender.WaitUpTo(5 * rig.Timeout).OK()
	}
}

// dwindle waits until a count is 0, for as long as it keeps falling: a busy machine is slow, and a fault stands still.
func dwindle(t *testing.T, what string, count func() int) {
	t.Helper()
	for left := count(); left > 0; left = count() {
		rig.Wait(t, fmt.Sprintf("the last %d %s", left, what), func() bool { time.Sleep(100 * time.Millisecond); return count() < left })
	}
}

// verify checks that each reader got exactly what was sent to it, in each sender's order, and that each sender knows.
func (s *storm) verify() {
	t := s.t
	t.Helper()
	if s.sent != rounds*perRound {
		t.Fatalf("each machine sent %d", s.sent)
	}
	dwindle(t, "messages to arrive", func() int { return s.sent*len(s.all) - s.arrived() })
	dwindle(t, "messages to be confirmed", func() (left int) {
		for _, m := range s.all {
			// Not the index in open/, where a kill can leave a name for an hour.
			open, err := filepath.Glob(m.Hub + "/mail/*/queue/*")
			check(t, err)
			left += len(open)
		}
		return left
	})
	for i, m := range s.all {
		got, want := map[string][]string{}, map[string][]string{}
		for line := range strings.Lines(s.readers[i].Stdout()) {
			var message hub.Message
			check(t, json.Unmarshal([]byte(line), &message))
			from, _, _ := strings.Cut(message.Body, " ")
			got[from] = append(got[from], message.Body)
		}
		for _, from := range s.all {
			to := s.recipients(from)
			for n := range s.sent {
				if to[n%len(to)] == readerOn(m) {
					want[from.Name] = append(want[from.Name], fmt.Sprintf("%s %d", from.Name, n))
				}
			}
			if !slices.Equal(got[from.Name], want[from.Name]) {
				t.Errorf("%s got %d of %d from %s: %v", m.Name, len(got[from.Name]), len(want[from.Name]), from.Name, got[from.Name])
			}
		}
		var problems []hub.Event
		m.Run("panetalk", "log", "--problems", "--json").OK().JSON(&problems)
		if problems = slices.DeleteFunc(problems, func(e hub.Event) bool { return e.Kind == "stuck" }); len(problems) > 0 {
			t.Errorf("%s logged %+v", m.Name, problems)
		}
	}
}

// restart waits for the end of the killed link's last thread, since its port stays taken for a moment after its lock is free.
func restart(t *testing.T, m *machines.Machine) {
	t.Helper()
	pid := m.Signal(syscall.SIGKILL)
	rig.Wait(t, "the killed link to be gone", func() bool {
		_, err := place.Find(pid)
		threads, _ := os.ReadDir(fmt.Sprintf("/proc/%d/task", pid)) // a zombie lists one
		return err != nil && len(threads) <= 1
	})
	m.Do("start") // which may rightly say that the server is not there yet
}

// strike runs the faults that any network must bear, and one more.
func (s *storm) strike(network *machines.Network, loseServer func()) {
	b, c, d := s.all[1], s.all[2], s.all[3]
	s.round(func() { restart(s.t, b) })
	s.round(loseServer)
	machines.AllOnline(s.all...)
	s.round(func() { // a cut that TCP rides out
		heal := network.Cut(d)
		restart(s.t, c)
		heal()
	})
	s.round(func() { // and one that ends connections
		heal, frozen := network.Cut(b), c.Signal(syscall.SIGSTOP)
		d.Await(b.Name, "offline")
		d.Await(c.Name, "offline")
		b.Await(d.Name, "unknown")
		heal()
		check(s.t, syscall.Kill(frozen, syscall.SIGCONT))
	})
	s.round(func() { restart(s.t, d) })
	s.verify()
}

func TestFourMachinesLoseNothingThroughFaults(t *testing.T) {
	t.Parallel()
	network := machines.NewNetwork(t)
	all := []*machines.Machine{network.Add("a"), network.Add("b"), network.Add("c"), network.Add("d")}
	all[0].Do("serve", "--listen", network.Anywhere()).OK()
	for _, m := range all[1:] {
		if network.Namespaces {
			m.Do("join", all[0].Invite()).OK()
		} else {
			m.Do("join", all[0].Invite(), "--via", network.Route(m, all[0].Status().Addresses...)).OK()
		}
	}
	newStorm(t, all).strike(network, func() { restart(t, all[0]) })
}

func TestFourMachinesLoseNothingOnAClusterThatLosesANode(t *testing.T) {
	t.Parallel()
	network := machines.NewNetwork(t)
	cluster := startCluster(t, network, 3)
	all := []*machines.Machine{network.Add("a"), network.Add("b"), network.Add("c"), network.Add("d")}
	cluster.link(all...)
	newStorm(t, all).strike(network, cluster.killLeader)
}
