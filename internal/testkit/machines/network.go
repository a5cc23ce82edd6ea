package machines

import (
	"fmt"
	"io"
	"net"
	"os"
	"strconv"
	"strings"
	"sync"
	"testing"

	"panetalk/internal/testkit/rig"
)

// A Network joins machines so that each can be cut off. Where the system allows,
// each machine is a network namespace, on a bridge in a further one. Elsewhere,
// or with RIG_LOOPBACK=1, all are on loopback, and reach servers through relays.
type Network struct {
	Namespaces bool
	// Host is an address of the middle, where outside servers listen.
	Host string

	t      testing.TB
	middle *rig.World
	enter  []string
	hosts  map[*Machine]int
	gates  map[*Machine]*sync.RWMutex
}

// OnLoopback makes a network that the test's own process can reach.
func OnLoopback(t testing.TB) *Network {
	t.Helper()
	return &Network{t: t, middle: rig.New(t), Host: "127.0.0.1", hosts: map[*Machine]int{}, gates: map[*Machine]*sync.RWMutex{}}
}

// NewNetwork makes a network with no machine on it.
func NewNetwork(t testing.TB) *Network {
	t.Helper()
	n := OnLoopback(t)
	probe := "command -v nsenter && unshare -rn sh -c 'ip link add bridge0 type bridge && ip link add port0 type veth peer name eth0'"
	if n.Namespaces = os.Getenv("RIG_LOOPBACK") == "" && n.middle.Sh(probe).Code == 0; !n.Namespaces {
		t.Log("no network namespaces: running on loopback")
		return n
	}
	n.Host = "10.77.0.254"
	_, n.enter = hold(n.middle, "unshare", "-rn")
	n.sh(n.enter, "ip link add bridge0 type bridge; ip addr add %s/24 dev bridge0; ip link set bridge0 up", n.Host)
	return n
}

// hold starts a process that keeps a namespace, and returns how to enter it.
func hold(w *rig.World, unshare ...string) (pid string, enter []string) {
	job := w.Start(append(unshare, "sh", "-c", "ip link set lo up && echo ready && exec sleep 3600")...)
	job.WaitFor("ready")
	pid = strconv.Itoa(job.PID())
	return pid, []string{"nsenter", "-t", pid, "-U", "-n", "--preserve-credentials"}
}

func (n *Network) sh(enter []string, line string, args ...any) {
	n.t.Helper()
	n.middle.Run(append(enter[:len(enter):len(enter)], "sh", "-ec", fmt.Sprintf(line, args...))...).OK()
}

// Add makes a machine on the network.
func (n *Network) Add(name string) *Machine {
	n.t.Helper()
	m, number := New(n.t, name), len(n.hosts)+1
	n.hosts[m], n.gates[m] = number, &sync.RWMutex{}
	if n.Namespaces {
		var pid string
		pid, m.enter = hold(m.World, append(n.enter[:len(n.enter):len(n.enter)], "unshare", "-n")...)
		n.sh(n.enter, "ip link add port%d type veth peer name eth0 netns %s; ip link set port%[1]d master bridge0 up", number, pid)
		n.sh(m.enter, "ip addr add 10.77.0.%d/24 dev eth0; ip link set eth0 up", number)
	}
	return m
}

// Start starts a command in the middle.
func (n *Network) Start(argv ...string) *rig.Job {
	n.t.Helper()
	return n.middle.Start(append(n.enter[:len(n.enter):len(n.enter)], argv...)...)
}

// Anywhere is what a machine listens on, to be reached by the others.
func (n *Network) Anywhere() string {
	if n.Namespaces {
		return "0.0.0.0:0"
	}
	return "127.0.0.1:0"
}

// Route returns the addresses, joined by commas, at which a machine reaches some servers.
func (n *Network) Route(m *Machine, servers ...string) string {
	if n.Namespaces {
		return strings.Join(servers, ",")
	}
	var relays []string
	for _, server := range servers {
		relays = append(relays, Relay(n.t, server, n.gates[m]))
	}
	return strings.Join(relays, ",")
}

// Cut drops all of a machine's traffic, and tells neither end, until heal is called.
func (n *Network) Cut(m *Machine) (heal func()) {
	n.t.Helper()
	if !n.Namespaces {
		n.gates[m].Lock()
		return n.gates[m].Unlock
	}
	n.sh(n.enter, "ip link set port%d nomaster", n.hosts[m])
	return func() { n.sh(n.enter, "ip link set port%d master bridge0", n.hosts[m]) }
}

// Relay passes connections on to a server, like a tunnel, and returns its own
// address. While the gate is locked, nothing passes.
func Relay(t testing.TB, server string, gate *sync.RWMutex) string {
	pass := func(to, from net.Conn) {
		_, _ = io.Copy(gated{to, gate}, from)
		_, _ = gated{to, gate}.Write(nil) // not even the end is told
		_, _ = to.Close(), from.Close()
	}
	return proxy(t, server, pass, pass)
}

// proxy listens on loopback, and has up and down copy each connection to and from a server.
func proxy(t testing.TB, server string, up, down func(to, from net.Conn)) string {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for near, err := listener.Accept(); err == nil; near, err = listener.Accept() {
			if far, err := net.Dial("tcp", server); err != nil {
				_ = near.Close()
			} else {
				go up(far, near)
				go down(near, far)
			}
		}
	}()
	return listener.Addr().String()
}

type gated struct {
	io.Writer
	gate *sync.RWMutex
}

func (g gated) Write(data []byte) (int, error) {
	g.gate.RLock()
	defer g.gate.RUnlock()
	return g.Writer.Write(data)
}
