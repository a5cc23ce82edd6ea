// Package machines links several test worlds, on loopback or in network namespaces.
package machines

import (
	"strings"
	"syscall"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

// A Machine is a world with a name of its own, and the link installed.
type Machine struct {
	*rig.World
	Name string

	t     testing.TB
	enter []string // the command that runs another in its network
}

// New makes a machine that is not linked yet.
func New(t testing.TB, name string) *Machine {
	t.Helper()
	rig.SkipIfShort(t, "it links machines")
	m := &Machine{World: rig.New(t, "panetalk-link"), Name: name, t: t}
	m.Setenv("PANETALK_MACHINE", name)
	return m
}

// Linked makes machines on loopback, of which the first serves, and returns once they all see each other.
func Linked(t testing.TB, names ...string) (all []*Machine) {
	t.Helper()
	for i, name := range names {
		all = append(all, New(t, name))
		if i == 0 {
			all[0].Do("serve", "--listen", "127.0.0.1:0").OK()
		} else {
			all[i].Do("join", all[0].Invite()).OK()
		}
	}
	AllOnline(all...)
	return all
}

// AllOnline waits until each machine sees each other one.
func AllOnline(all ...*Machine) {
	for _, m := range all {
		for _, other := range all {
			m.Await(other.Name, "online")
		}
	}
}

// Do runs a `panetalk link` command, in the machine's network.
func (m *Machine) Do(args ...string) rig.Result {
	m.t.Helper()
	return m.Run(append(append(m.enter[:len(m.enter):len(m.enter)], "panetalk", "link"), args...)...)
}

// Invite returns a new code.
func (m *Machine) Invite(flags ...string) string {
	m.t.Helper()
	return strings.TrimSpace(m.Do(append([]string{"invite"}, flags...)...).OK().Stdout)
}

// A Status is what `link status --json` prints.
type Status struct {
	State, Trouble, Service, Transfer string
	Addresses                         []string
	PID                               int
	BytesIn                           int `json:"bytes_in"`
	BytesOut                          int `json:"bytes_out"`
	Machines                          []Peer
}

// A Peer is one machine in a [Status].
type Peer struct {
	Name, State, Trouble string
	Backlog              int
	LagMS                float64 `json:"lag_ms"`
}

// Status asks how the link stands.
func (m *Machine) Status() (status Status) {
	m.t.Helper()
	m.Run("panetalk", "link", "status", "--json").OK().JSON(&status)
	return status
}

// Peer returns one machine's entry, which is empty if it is not listed.
func (s Status) Peer(name string) Peer {
	for _, peer := range s.Machines {
		if peer.Name == name {
			return peer
		}
	}
	return Peer{}
}

// wait is [rig.Wait] at a pace that slows, since each look starts a process and a silence is noticed only after seconds.
func (m *Machine) wait(what string, done func() bool) {
	m.t.Helper()
	began := time.Now()
	rig.Wait(m.t, what, func() bool {
		time.Sleep(min(time.Since(began)/10, 400*time.Millisecond))
		return done()
	})
}

// Await waits until this machine gives another one a state.
func (m *Machine) Await(name, state string) {
	m.t.Helper()
	m.wait(m.Name+" to see "+name+" "+state, func() bool { return m.Status().Peer(name).State == state })
}

// AwaitStatus waits until the link's status meets a condition.
func (m *Machine) AwaitStatus(what string, met func(Status) bool) {
	m.t.Helper()
	m.wait(m.Name+" "+what, func() bool { return met(m.Status()) })
}

// AwaitAgent waits until the roster, offline agents included, has an agent of a name on a machine in a state.
func (m *Machine) AwaitAgent(name, machine, state string) {
	m.t.Helper()
	m.wait(m.Name+" to list "+name+" on "+machine+" as "+state, func() bool {
		var roster []struct{ Name, Machine, State string }
		m.Run("panetalk", "roster", "--all", "--json").OK().JSON(&roster)
		for _, agent := range roster {
			if agent.Name == name && agent.Machine == machine && agent.State == state {
				return true
			}
		}
		return false
	})
}

// Script starts an agent that is a script outside any multiplexer, and has it join.
func (m *Machine) Script(name string, flags ...string) *rig.Agent {
	m.t.Helper()
	agent := m.Agent(rig.StandIn{Process: "script"})
	agent.Run(append([]string{"panetalk", "join", "--name", name}, flags...)...).OK()
	return agent
}

// Signal signals the machine's link process, and returns its pid. After a kill it waits for the end.
func (m *Machine) Signal(signal syscall.Signal) int {
	m.t.Helper()
	pid := m.Status().PID
	if pid == 0 || syscall.Kill(pid, signal) != nil {
		m.t.Fatalf("%s has no link to signal", m.Name)
	}
	if signal == syscall.SIGKILL {
		rig.Wait(m.t, "the link to end", func() bool { return m.Status().PID != pid })
	}
	return pid
}

// NoLimits is a rules file under which agents may send any amount.
const NoLimits = "agent_send = \"always\"\n[limits]\nper_minute = 0\nper_pair_per_10_minutes = 0\nhops = 0\n"
