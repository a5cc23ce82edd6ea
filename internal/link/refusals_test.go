package link_test

import (
	"context"
	"crypto/tls"
	"encoding/json"
	"errors"
	"io/fs"
	"log"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/hub"
	hubstore "panetalk/hub/store"
	"panetalk/internal/link/store"
	"panetalk/internal/link/transport"
	"panetalk/internal/link/wire"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

// A client is a machine's key and settings in the hands of a test.
type client struct {
	wire.Network
	Config store.Config
	key    wire.Key
	id     string
}

func clientOf(t *testing.T, m *machines.Machine) client {
	t.Helper()
	folder := store.Folder{LinkDir: hubstore.LinkDir(filepath.Join(m.Hub, "link"))}
	config, err := folder.Config()
	check(t, err)
	key, err := folder.Key()
	check(t, err)
	return client{config.Network(), config, key, key.Public.ID()}
}

func (c client) connect(t *testing.T) *nats.Conn {
	t.Helper()
	conn, err := transport.Connect(c.Config, c.key, nats.SetCustomDialer(&net.Dialer{}))
	check(t, err)
	t.Cleanup(conn.Close)
	return conn
}

func newKey(t *testing.T) wire.Key {
	t.Helper()
	seed, err := wire.NewSeed()
	check(t, err)
	key, err := wire.KeyOf(seed)
	check(t, err)
	return key
}

// watchState returns a count of what has been stored in the directory's stream from now on.
func watchState(t *testing.T, m *machines.Machine) func() int {
	c := clientOf(t, m)
	js, err := jetstream.New(c.connect(t))
	check(t, err)
	last := func() int {
		stream, err := js.Stream(t.Context(), c.StateStream())
		check(t, err)
		return int(stream.CachedInfo().State.LastSeq)
	}
	start := last()
	return func() int { return last() - start }
}

// batch is what a machine's hub would send for a script's message to the human.
func batch(id, body string) []byte {
	line, _ := json.Marshal(map[string]any{"seq": int64(1) << 62, "mail": map[string]any{"body": body, "header": map[string]any{
		"id": id, "from": map[string]string{"address": "script://me@somewhere"}, "to": map[string]string{"address": "human://me@somewhere"},
	}}})
	return line
}

func TestOnlyAMembersKeyOverTLSGetsAConnection(t *testing.T) {
	t.Parallel()
	server := machines.Linked(t, "server")[0]
	c, stranger := clientOf(t, server), newKey(t)
	secure, err := c.Config.Server.TLS()
	check(t, err)
	for name, login := range map[string]nats.Option{
		"no key": nats.Name("nobody"), "a password": nats.UserInfo("server", "server"),
		"a wrong key":            nats.Nkey(string(stranger.Public), stranger.Sign),
		"a member's public half": nats.Nkey(string(c.key.Public), stranger.Sign),
	} {
		if _, err := nats.Connect(c.Config.Listen, nats.Secure(secure), login); !errors.Is(err, nats.ErrAuthorization) {
			t.Errorf("with %s: %v", name, err)
		}
	}
	plain, err := net.Dial("tcp", c.Config.Listen)
	check(t, err)
	defer plain.Close()
	var heard strings.Builder
	_, _ = plain.Write([]byte("CONNECT {}\r\nPING\r\n"))
	for data := make([]byte, 4096); err == nil; {
		var n int
		n, err = plain.Read(data)
		heard.Write(data[:n])
	}
	if !strings.Contains(heard.String(), `"tls_required":true`) || strings.Contains(heard.String(), "PONG") {
		t.Errorf("without TLS the server said %q", heard.String())
	}
	secure.MinVersion, secure.MaxVersion = tls.VersionTLS12, tls.VersionTLS12
	if _, err := nats.Connect(c.Config.Listen, nats.Secure(secure), nats.Nkey(string(c.key.Public), c.key.Sign)); err == nil {
		t.Error("TLS 1.2 was accepted")
	}
}

// forbidden fails the test unless the server refuses what do tries.
func forbidden(t *testing.T, conn *nats.Conn, subject string, do func(string) error) {
	t.Helper()
	check(t, do(subject))
	check(t, conn.Flush())
	if err := conn.LastError(); !errors.Is(err, nats.ErrPermissionViolation) || !strings.Contains(err.Error(), `"`+subject+`"`) {
		t.Errorf("%s: %v", subject, err)
	}
}

func keepsToItself(t *testing.T, c, other, third client) {
	t.Helper()
	conn := c.connect(t)
	for _, subject := range []string{
		c.Mail(third.id, other.id), c.State(other.id, "x"), c.Members(), c.Beat(other.id), c.Inbox(other.id) + ".x",
		"$JS.API.CONSUMER.MSG.NEXT." + c.MailStream() + "." + other.id, "$JS.ACK." + c.MailStream() + "." + other.id + ".1.1.1.1.1",
		"$JS.API.STREAM.MSG.GET." + c.MailStream(), "$JS.API.CONSUMER.CREATE." + c.MailStream() + "." + c.id,
		"$JS.API.STREAM.PURGE." + c.StateStream(), "$JS.API.STREAM.DELETE." + c.MailStream(),
	} {
		forbidden(t, conn, subject, func(subject string) error { return conn.Publish(subject, nil) })
	}
	for _, subject := range []string{">", c.Mail(other.id, wire.Any), c.Inbox(other.id) + ".>", c.Ask(wire.Any), "_INBOX.>"} {
		forbidden(t, conn, subject, func(subject string) error { _, err := conn.SubscribeSync(subject); return err })
	}
}

func TestAMachinePublishesOnlyAsItselfAndReadsOnlyItsOwn(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk", "laptop")
	server, desk, laptop := clientOf(t, all[0]), clientOf(t, all[1]), clientOf(t, all[2])
	keepsToItself(t, desk, laptop, server)

	invitation, err := wire.ParseCode(all[0].Invite())
	check(t, err)
	guest := desk
	guest.key, err = wire.KeyOf([]byte(invitation.Seed))
	check(t, err)
	guest.id = guest.key.Public.ID()
	keepsToItself(t, guest, laptop, server)
	conn := guest.connect(t)
	forbidden(t, conn, guest.Mail(laptop.id, guest.id), func(subject string) error { return conn.Publish(subject, nil) })

	// NATS sends an answer to any subject that the caller names. The admin machine signs answers only for an inbox,
	// and restores its member list.
	stored := watchState(t, all[1])
	conn = desk.connect(t)
	beats, err := conn.SubscribeSync(desk.Beat(server.id))
	check(t, err)
	check(t, conn.PublishRequest(desk.Ask(desk.id), desk.Beat(server.id), nil))
	check(t, conn.PublishRequest("$JS.API.STREAM.INFO."+desk.StateStream(), desk.Members(), nil))
	_, err = conn.Request(desk.Ask(desk.id), nil, rig.Timeout)
	check(t, err)
	for beat, err := beats.NextMsg(0); err == nil; beat, err = beats.NextMsg(0) {
		if strings.Contains(string(beat.Data), "invitation") {
			t.Errorf("the founder signed %s as its beat", beat.Data)
		}
	}
	rig.Wait(t, "the list of members to be put back", func() bool { return stored() >= 2 })

	// What the server lets through must still be signed, by that machine, for this one.
	subject := desk.Mail(laptop.id, desk.id)
	misdirected := desk.key.Seal(wire.Current, desk.Mail(server.id, desk.id), batch("m_000000000003", "for another machine"))
	altered := desk.key.Seal(wire.Current, subject, batch("m_000000000004", "as signed"))
	misdirected.Subject, altered.Data = subject, batch("m_000000000004", "altered")
	for _, message := range []*nats.Msg{
		{Subject: subject, Data: batch("m_000000000001", "unsigned")},
		newKey(t).Seal(wire.Current, subject, batch("m_000000000002", "a stranger's")), misdirected, altered,
		desk.key.Seal(wire.Current, subject, []byte("not a batch")),
		desk.key.Seal(wire.Current, subject, batch("m_000000000005", "sound")),
	} {
		_, err := conn.RequestMsg(message, rig.Timeout)
		check(t, err)
	}
	got := next(t, all[2].Person())
	expect(t, "the one message", got.Body+" "+got.From, "sound script://me@desk")
	if problems := all[2].Run("panetalk", "log", "--problems").OK().Stdout; strings.Count(problems, "from the network was dropped: it is not signed") != 4 {
		t.Errorf("the log has:\n%s", problems)
	}
}

func TestAnInvitationWorksOnceInTimeAndAtItsOwnServer(t *testing.T) {
	t.Parallel()
	server, impostor := machines.Linked(t, "server")[0], machines.Linked(t, "impostor")[0]
	desk, twin := machines.New(t, "desk"), machines.New(t, "Desk")
	code := server.Invite()
	desk.Do("invite").Exits(6).Says("not linked", "link serve")
	desk.Do("join", "hello").Exits(2).Says("not an invitation")
	desk.Do("join", code[:len(code)-9]).Exits(2).Says("cut short")
	desk.Do("join", server.Invite("--ttl", "1ns")).Exits(4).Says("expired")
	desk.Do("join", code, "--via", impostor.Status().Addresses[0]).Exits(6).Says("not the one that the invitation named")
	server.Do("join", code).Exits(2).Says("this machine made")
	impostor.Do("join", code).Exits(4).Says("link leave")
	desk.Do("join", code[:100], code[100:]).OK()
	desk.Do("join", code).OK()
	desk.Do("invite").Exits(4).Says("run it on server")
	desk.Do("revoke", "server").Exits(4)
	desk.Do("serve").Exits(4).Says("link start")
	machines.New(t, "third").Do("join", code).Exits(4).Says("has been used")

	code = server.Invite()
	twin.Do("join", code).Exits(4).Says("named desk is linked already", "--name")
	twin.Setenv("PANETALK_MACHINE", "")
	twin.Do("join", code, "--name", "not a name").Exits(2)
	twin.Do("join", code, "--name", "attic").OK()
	twin.Run("panetalk", "where").OK().Says("attic")
	desk.Await("attic", "online")

	twin.Do("leave").OK()
	desk.Await("attic", "")
	twin.Do("status").OK().Says("not linked")
}

func TestARevokedMachineGetsNothingAtOnce(t *testing.T) {
	t.Parallel()
	all := machines.Linked(t, "server", "desk", "laptop")
	server, desk, laptop := all[0], all[1], all[2]
	stolen, friend := laptop.Script("stolen"), desk.Script("friend")
	desk.AwaitAgent("stolen", "laptop", "idle")
	laptop.AwaitAgent("friend", "desk", "idle")
	unread := send(friend, "stolen", "never read")
	awaitOutput(t, stolen, "never read", "panetalk", "inbox", "--peek")
	old := clientOf(t, laptop)
	held := old.connect(t)

	server.Do("revoke", "nobody").Exits(1).Says("desk, laptop")
	server.Do("revoke", "server").Exits(2)
	server.Do("revoke", "laptop").OK()
	if err := held.Flush(); err == nil {
		t.Error("its connection still works")
	}
	if _, err := transport.Connect(old.Config, old.key); !errors.Is(err, nats.ErrAuthorization) {
		t.Errorf("a new connection: %v", err)
	}
	awaitOutput(t, desk, "no longer linked", "panetalk", "trace", "--json", unread.ID) // the reason is written after the state
	expect(t, "the trace", awaitState(t, desk, unread.ID, "failed").Detail, "no longer linked")
	expect(t, "the notice", next(t, friend).Body, unread.ID)
	friend.Run("panetalk", "send", "stolen", "more").Exits(1)
	awaitOutput(t, laptop, "was revoked", "panetalk", "link", "status")
	laptop.Do("start").Exits(4).Says("revoked")

	laptop.Do("join", server.Invite()).OK()
	if clientOf(t, laptop).id == old.id {
		t.Error("it came back with the revoked key")
	}
	desk.AwaitAgent("stolen", "laptop", "idle")
	send(stolen, "friend", "back again")
	expect(t, "the only mail", next(t, friend).Body, "back again")
}

func TestSecretsStayInPrivateFiles(t *testing.T) {
	t.Parallel()
	server, desk := machines.New(t, "server"), machines.New(t, "desk")
	server.Sh("umask 0; panetalk link serve").OK().Says("serving on 127.0.0.1:")
	code := server.Invite()
	invitation, err := wire.ParseCode(code)
	check(t, err)
	desk.Sh("umask 0; panetalk link join " + code).OK()
	for _, m := range []*machines.Machine{server, desk} {
		secrets := []string{code, invitation.Seed, m.Read(m.Hub + "/link/key")}
		shown := m.Sh("ps -eww -o args; ps eww -p $(panetalk link status --json | sed 's/.*\"pid\":\\([0-9]*\\).*/\\1/'); panetalk link status --json; panetalk log").OK().Says("panetalk-link link run").Stdout
		check(t, filepath.WalkDir(m.Hub+"/link", func(path string, entry fs.DirEntry, _ error) error {
			if info, err := entry.Info(); err == nil && info.Mode().Perm()&0o077 != 0 {
				t.Errorf("%s has mode %s", path, info.Mode())
			}
			if entry.Name() != "key" {
				shown += m.Read(path)
			}
			return nil
		}))
		for _, secret := range secrets {
			if strings.Contains(shown, secret) {
				t.Errorf("%s shows a secret", m.Name)
			}
		}
	}
}

// runAs runs a machine's link in this process, as another version.
func runAs(t *testing.T, m *machines.Machine, version wire.Version) (stop func()) {
	t.Helper()
	m.Enter()
	h, err := hub.Open(hub.Options{})
	check(t, err)
	ctx, cancel := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() {
		ended <- (&transport.Transport{Hub: h, Version: version, Log: log.New(os.Stderr, "", 0)}).Run(ctx)
	}()
	return func() { cancel(); check(t, <-ended) }
}

func TestVersionsWorkTogetherOrSayWhichToUpgrade(t *testing.T) {
	all := machines.Linked(t, "server", "desk")
	server, desk := all[0], all[1]
	reader := desk.Script("reader")
	server.AwaitAgent("reader", "desk", "idle")
	desk.Do("stop").OK()

	stop := runAs(t, desk, wire.Version{Protocol: 9, MinProtocol: 9})
	server.Await("desk", "incompatible")
	server.Do("status").OK().Says("upgrade panetalk on server")
	expect(t, "the note", send(server, "reader", "waits").Note, "upgrade panetalk on server")
	stop()

	defer runAs(t, desk, wire.Version{Protocol: 9, MinProtocol: 1})()
	got := next(t, reader)
	reader.Run("panetalk", "reply", got.ID, "from a later version").OK()
	expect(t, "the exchange", got.Body+" "+next(t, server).Body, "waits from a later version")
}
