package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/naming"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

// BenchmarkLinkWake sends from one machine that has joined to another, by way of
// a third that serves, which is the longest way there is. The peer is a hub with no link.
func BenchmarkLinkWake(b *testing.B) {
	all := machines.Linked(b, "server", "desk", "laptop")
	from, to := all[1], all[2]
	var reader hub.Agent
	to.Script("reader").Run("panetalk", "where", "--json").OK().JSON(&reader)
	from.AwaitAgent("reader", "laptop", "idle")
	for _, m := range all {
		m.Write(m.Hub+"/rules.toml", machines.NoLimits)
	}
	d := newDuo(b)
	Compare(b, 100, 3, wake(b, "remote send to wake", to.Env(naming.AgentEnvVar+"="+reader.Address), from.Caller),
		wake(b, "local", d.Env(d.readerMark), d.Caller))
}

// BenchmarkLinkFleet links 20 machines. It measures the traffic of those that
// have joined, first with 20 agents in all and then with 1,000.
func BenchmarkLinkFleet(b *testing.B) {
	var names []string
	for n := range 20 {
		names = append(names, fmt.Sprint("machine", n))
	}
	f := linkFleet{b, machines.Linked(b, names...)}
	f.grow(0, 1)
	idleFew, changeFew := f.measure("few")
	f.grow(1, 50)
	idleMany, changeMany := f.measure("many")
	b.Run("idle", func(b *testing.B) {
		Report(b, fmt.Sprintf("idle bytes a second for each link, with 1,000 agents %.0f / with 20 %.0f", idleMany, idleFew), idleMany/idleFew, 1.2)
	})
	b.Run("change", func(b *testing.B) {
		Report(b, fmt.Sprintf("bytes that one change brings each link, with 1,000 agents %.0f / with 20 %.0f", changeMany, changeFew), changeMany/changeFew, 1.5)
	})
	b.Run("memory", func(b *testing.B) {
		var sizes []float64
		for _, m := range f.all {
			kibibytes, _ := strconv.ParseFloat(strings.TrimSpace(m.Run("ps", "-o", "rss=", "-p", strconv.Itoa(m.Status().PID)).OK().Stdout), 64)
			sizes = append(sizes, kibibytes/1024)
		}
		largest := slices.Max(sizes[1:])
		Report(b, fmt.Sprintf("the link that serves %.0f MiB / the largest other %.0f MiB", sizes[0], largest), sizes[0]/largest, 0)
	})
}

type linkFleet struct {
	b   *testing.B
	all []*machines.Machine
}

// grow starts agents on each machine, and waits until every machine lists them all.
func (f linkFleet) grow(from, to int) {
	for _, m := range f.all {
		m.Sh(fmt.Sprintf("for n in $(seq %d %d); do panetalk run --name %s-agent$n -- sleep 3600 >/dev/null 2>&1 & done", from+1, to, m.Name)).OK()
		f.await(m, m.Name+"-agent", to)
	}
	for _, m := range f.all {
		f.await(m, "-agent", to*len(f.all))
	}
}

func (f linkFleet) await(m *machines.Machine, name string, count int) {
	rig.Wait(f.b, fmt.Sprint(count, " agents on ", m.Name), func() bool {
		return strings.Count(m.Run("panetalk", "roster").OK().Stdout, name) == count
	})
}

// traffic returns the mean bytes of a joined link, in and out, over a time in which something is done.
func (f linkFleet) traffic(length time.Duration, do func()) (bytes float64) {
	sum := func(sign float64) {
		for _, m := range f.all[1:] {
			status := m.Status()
			bytes += sign * float64(status.BytesIn+status.BytesOut) / float64(len(f.all)-1)
		}
	}
	over := time.After(length)
	sum(-1)
	do()
	<-over
	sum(1)
	return bytes
}

// measure returns the bytes of an idle second, and of one agent's renaming. A link notes its counts every 3 s.
func (f linkFleet) measure(name string) (idle, change float64) {
	const window, changes = 15 * time.Second, 30
	agent := f.all[0].Script(name)
	time.Sleep(window / 3)
	idle = f.traffic(window, func() {})
	busy := f.traffic(window, func() {
		for n := range changes {
			agent.Run("panetalk", "join", "--name", fmt.Sprint(name, n)).OK()
			time.Sleep(window / 2 / changes)
		}
	})
	return idle / window.Seconds(), (busy - idle) / changes
}
