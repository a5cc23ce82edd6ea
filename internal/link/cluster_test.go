package link_test

import (
	"crypto/ed25519"
	"crypto/rand"
	"crypto/x509"
	"encoding/pem"
	"fmt"
	"net"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"panetalk/internal/link/wire"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

// A cluster is somebody else's NATS: plain servers with their usual limits,
// whose users are just what the link has printed.
type cluster struct {
	t         *testing.T
	network   *machines.Network
	files     *rig.World
	ca        string
	addresses []string
	nodes     []*rig.Job
	users     string
	reloads   int
}

// freePorts holds each port until it has them all, so that they differ.
func freePorts(t *testing.T, count int) (ports []int) {
	for range count {
		listener, err := net.Listen("tcp", "127.0.0.1:0")
		check(t, err)
		defer listener.Close()
		ports = append(ports, listener.Addr().(*net.TCPAddr).Port)
	}
	return ports
}

// certify writes a self-signed certificate for an address, and its key.
func certify(t *testing.T, w *rig.World, host string) (certificateFile, keyFile string) {
	public, private, err := ed25519.GenerateKey(rand.Reader)
	check(t, err)
	template := &x509.Certificate{IPAddresses: []net.IP{net.ParseIP(host)}, NotAfter: time.Now().Add(time.Hour), IsCA: true, BasicConstraintsValid: true}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, public, private)
	check(t, err)
	key, err := x509.MarshalPKCS8PrivateKey(private)
	check(t, err)
	return w.Write("ca.pem", string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate}))),
		w.Write("key.pem", string(pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: key})))
}

func startCluster(t *testing.T, network *machines.Network, size int, settings ...string) *cluster {
	c := &cluster{t: t, network: network, files: rig.New(t)}
	ca, key := certify(t, c.files, network.Host)
	c.ca = ca
	c.setUsers("{nkey: " + string(newKey(t).Public) + "}\n")
	var routes []string
	ports := freePorts(t, 2*size)
	for i := range size {
		c.addresses = append(c.addresses, fmt.Sprintf("%s:%d", network.Host, ports[i]))
		routes = append(routes, fmt.Sprintf("127.0.0.1:%d", ports[size+i]))
	}
	for i, address := range c.addresses {
		config := fmt.Sprintf("logtime: true\nserver_name: node%d\nlisten: %q\njetstream {store_dir: %q}\ntls {cert_file: %q, key_file: %q, timeout: 10}\ninclude users.conf\n",
			i, address, c.files.Mkdir(fmt.Sprint("node", i)), ca, key)
		config += strings.Join(settings, "\n") + "\n"
		if size > 1 {
			config += fmt.Sprintf("cluster {name: three, listen: %q, routes: [\"nats://%s\"]}\n", routes[i], strings.Join(routes, `", "nats://`))
		}
		c.nodes = append(c.nodes, network.Start(rig.Program(t, "./internal/testkit/machines/natsnode"), c.files.Write(fmt.Sprintf("node%d.conf", i), config)))
	}
	for _, node := range c.nodes {
		node.WaitFor("Server is ready")
	}
	if size > 1 {
		rig.Wait(t, "the cluster to elect a leader", func() bool { return c.said("new metadata leader") > 0 })
	}
	return c
}

func (c *cluster) said(text string) (times int) {
	for _, node := range c.nodes {
		times += strings.Count(node.Stderr(), text)
	}
	return times
}

func (c *cluster) setUsers(users string) {
	c.users = users
	c.files.Write("users.conf", "authorization {\ntimeout: 10\nusers: [\n"+users+"]\n}\n")
	for _, node := range c.nodes {
		node.Signal(syscall.SIGHUP)
		c.reloads++
	}
	rig.Wait(c.t, "the cluster to reload", func() bool { return c.said("Reloaded server configuration") >= c.reloads })
}

// admit runs a command that the cluster refuses, adds the user that it prints, and runs it again.
func (c *cluster) admit(m *machines.Machine, args ...string) {
	c.t.Helper()
	_, user, _ := strings.Cut(m.Do(args...).Exits(4).Says("nkey: U").Stderr, "again:\n")
	c.setUsers(c.users + user)
	m.Do(args...).OK()
	if printed := m.Do("permissions").OK().Stdout; strings.TrimSpace(printed) != strings.TrimSpace(user) {
		c.t.Errorf("the permissions are now\n%s", printed)
	}
}

func (c *cluster) link(all ...*machines.Machine) {
	c.t.Helper()
	c.admit(all[0], "serve", "--nats", c.network.Route(all[0], c.addresses...), "--ca", c.ca)
	for _, m := range all[1:] {
		c.admit(m, "join", all[0].Invite(), "--via", c.network.Route(m, c.addresses...))
	}
}

// killLeader kills, for good, the node that leads the stream of mail.
func (c *cluster) killLeader() {
	var leader *rig.Job
	var latest string
	for _, node := range c.nodes {
		for _, line := range regexp.MustCompile(`(\d+/\d\d/\d\d \d\d:\d\d:\S+) .*new stream leader for .*-mail'`).FindAllStringSubmatch(node.Stderr(), -1) {
			if line[1] > latest {
				leader, latest = node, line[1]
			}
		}
	}
	if leader == nil {
		c.t.Fatal("no node has said that it leads the stream")
	}
	leader.Signal(syscall.SIGKILL)
	leader.Wait()
}

func TestAnOutsideServerIsUsedButNotTrusted(t *testing.T) {
	t.Parallel()
	network := machines.OnLoopback(t)
	cluster := startCluster(t, network, 1)
	all := []*machines.Machine{network.Add("server"), network.Add("desk"), network.Add("laptop")}
	server, desk, laptop := all[0], all[1], all[2]
	otherCA, _ := certify(t, server.World, network.Host)
	server.Do("serve", "--nats", cluster.addresses[0], "--ca", otherCA).Exits(6).Says("certificate")
	server.Do("serve", "--nats", "me:secret@"+cluster.addresses[0]).Exits(2).Says("process list")
	server.Do("serve", "--nats", cluster.addresses[0], "--ca", server.Write("empty", "")).Exits(2).Says("no certificate")
	server.Do("status").OK().Says("not linked")
	cluster.link(all...)
	founder, reader, thief := clientOf(t, server), clientOf(t, desk), clientOf(t, laptop)
	keepsToItself(t, thief, reader, founder)

	agent := desk.Script("reader")
	server.AwaitAgent("reader", "desk", "idle")
	crossWhole(t, server, "reader", agent)

	// The cluster goes on letting a revoked key in, and then lets anyone do anything.
	desk.Do("stop").OK()
	server.Do("revoke", "laptop").OK().Says("remove its user")
	stranger := thief
	stranger.key = newKey(t)
	cluster.setUsers(cluster.users + "{nkey: " + string(stranger.key.Public) + "}\n")
	forged := fmt.Appendf(nil, `{"serial":99,"machines":[{"name":"intruder","key":%q}]}`, stranger.key.Public)
	conn := stranger.connect(t)
	for _, try := range []struct {
		key     wire.Key
		subject string
		payload []byte
	}{
		{thief.key, thief.Mail(reader.id, thief.id), batch("m_000000000001", "by a revoked key")},
		{stranger.key, thief.Mail(reader.id, stranger.key.Public.ID()), batch("m_000000000002", "by no member")},
		{stranger.key, thief.Mail(reader.id, founder.id), batch("m_000000000003", "as the founder")},
	} {
		_, err := conn.RequestMsg(try.key.Seal(wire.Current, try.subject, try.payload), rig.Timeout)
		check(t, err)
	}
	desk.Do("start").OK()
	server.Do("stop").OK() // or it would put its own list back at once
	_, err := conn.RequestMsg(stranger.key.Seal(wire.Current, thief.Members(), forged), rig.Timeout)
	check(t, err)
	awaitOutput(t, desk, "a list of members was dropped", "panetalk", "log", "--problems")
	server.Do("start").OK()
	send(server, "human", "sound")
	expect(t, "the only mail", next(t, desk.Person()).Body, "sound")
	desk.Await("server", "online")
	desk.Run("panetalk", "log", "--problems").OK().Says("was revoked", "no linked machine", "not signed")
	if status := desk.Status(); len(status.Machines) != 2 || status.Peer("server").State != "online" {
		t.Errorf("the status is %+v", status)
	}
}
