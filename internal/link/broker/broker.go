// Package broker runs the embedded NATS server through which linked machines exchange mail. It always uses TLS, and gives
// each client only the permissions that the membership allows.
package broker

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base64"
	"encoding/pem"
	"errors"
	"fmt"
	"net"
	"strconv"
	"sync"
	"time"

	"github.com/nats-io/nats-server/v2/server"

	"panetalk/hub/store/disk"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

const (
	// unlimited leaves the disk as the only limit. By default the server uses only the space that was free at its start, so
	// one that started on a full disk would never store mail.
	unlimited = 1 << 60
	// longestTransfer allows the largest message about 1 kB/s. The server times a write as a whole, and its pings wait behind one.
	longestTransfer = 30 * time.Minute
)

// A Broker is a running server.
type Broker struct {
	server  *server.Server
	folder  store.Folder
	network wire.Network

	mu      sync.Mutex                // held from a membership check until its outcome is recorded, so no revocation is missed
	clients map[uint64]wire.PublicKey // the members' connections
	fatal   chan string
}

// Start starts the server, and returns once it listens.
func Start(folder store.Folder, config store.Config) (*Broker, error) {
	certificate, err := tls.LoadX509KeyPair(folder.ServerIdentityFile(), folder.ServerIdentityFile())
	if err != nil {
		return nil, fmt.Errorf("the server's identity in %s cannot be read (%w): "+
			"restore it, or run panetalk link leave and link the machines again", folder.ServerIdentityFile(), err)
	}
	host, portText, err := net.SplitHostPort(config.Listen)
	if err != nil {
		return nil, err
	}
	port, err := strconv.Atoi(portText)
	if err != nil {
		return nil, err
	}
	b := &Broker{folder: folder, network: config.Network(), clients: map[uint64]wire.PublicKey{}, fatal: make(chan string, 1)}
	b.server, err = server.NewServer(&server.Options{
		ServerName: "panetalk", Host: host, Port: port, NoSigs: true, MaxConn: 4096,
		TLSConfig:  &tls.Config{Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS13},
		TLSTimeout: 10, AuthTimeout: 10, CustomClientAuthentication: b, AlwaysEnableNonce: true,
		MaxPayload: wire.MaxPayload, WriteDeadline: longestTransfer,
		PingInterval: time.Minute, MaxPingsOut: int(longestTransfer / time.Minute),
		JetStream: true, StoreDir: folder.ServerDir(), SyncAlways: true, DisableJetStreamBanner: true,
		JetStreamMaxStore: unlimited,
	})
	if err != nil {
		return nil, err
	}
	b.server.SetLogger(logger{b.fatal}, false, false)
	b.server.Start()
	select {
	case why := <-b.fatal:
		err = errors.New(why)
	default:
		if !b.server.ReadyForConnections(time.Minute) {
			err = errors.New("it is not ready after a minute")
		}
	}
	if err != nil {
		b.Stop()
		return nil, fmt.Errorf("the server cannot start on %s: %w", config.Listen, err)
	}
	return b, nil
}

// NewIdentity makes the server's TLS key and certificate, and returns the fingerprint that other machines pin. The
// certificate's dates are not checked.
func NewIdentity(folder store.Folder) (pin []byte, err error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "panetalk link"}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	certificate, err := x509.ParseCertificate(der)
	if err != nil {
		return nil, err
	}
	private, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	text := append(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: der}), pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: private})...)
	return wire.Pin(certificate), disk.Write(folder.ServerIdentityFile(), text)
}

// Stop ends the server.
func (b *Broker) Stop() { b.server.Shutdown() }

// Problem returns why the server cannot store mail, or nil. After one failed write, as on a full disk, it stores none
// until it is restarted.
func (b *Broker) Problem() error {
	if !b.server.Running() {
		return errors.New("the server has stopped")
	}
	for _, problem := range b.server.Healthz(&server.HealthzOptions{Details: true}).Errors {
		// Its other checks fail for a busy machine, or for a stray file in the store.
		if problem.Type == server.HealthzErrorJetStream || problem.Stream == b.network.MailStream() || problem.Stream == b.network.StateStream() {
			return fmt.Errorf("the server cannot store mail in %s (%s): check that the disk has room", b.folder.ServerDir(), problem.Error)
		}
	}
	return nil
}

// InProcessConn connects this machine's own link, without the network.
func (b *Broker) InProcessConn() (net.Conn, error) { return b.server.InProcessConn() }

// Check admits a client that proves the key of a member, or of an invitation that has not expired.
func (b *Broker) Check(client server.ClientAuthentication) bool {
	key := wire.PublicKey(client.GetOpts().Nkey)
	signature, err := base64.RawURLEncoding.DecodeString(client.GetOpts().Sig)
	if err != nil || len(client.GetNonce()) == 0 || !key.Signed(client.GetNonce(), signature) {
		return false
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	membership, err := b.folder.Membership()
	if err != nil {
		return false
	}
	if machine, _ := membership.ByID(key.ID()); machine.Key == key && !machine.Revoked {
		for id := range b.clients {
			if b.server.GetClient(id) == nil {
				delete(b.clients, id)
			}
		}
		b.clients[client.GetID()] = key
		client.RegisterUser(user(b.network.Member(key.ID()), time.Time{}))
		return true
	}
	if invited := membership.Invited[key.ID()]; invited.Key == key {
		client.RegisterUser(user(b.network.Guest(key.ID()), invited.Expires))
		return true
	}
	return false
}

func user(p wire.Permissions, until time.Time) *server.User {
	return &server.User{ConnectionDeadline: until, Permissions: &server.Permissions{
		Publish: &server.SubjectPermission{Allow: p.Publish}, Subscribe: &server.SubjectPermission{Allow: p.Subscribe},
	}}
}

// Expel drops the connections of revoked machines.
func (b *Broker) Expel(members wire.Members) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for id, key := range b.clients {
		if machine, _ := members.ByID(key.ID()); machine.Revoked {
			_ = b.server.DisconnectClientByID(id) // it may be gone already
			delete(b.clients, id)
		}
	}
}

// logger keeps the reason that the server cannot start. The rest is dropped, since unauthenticated clients could fill a log with it.
type logger struct{ fatal chan<- string }

func (l logger) Fatalf(format string, args ...any) {
	select {
	case l.fatal <- fmt.Sprintf(format, args...):
	default:
	}
}

func (logger) Noticef(string, ...any) {}
func (logger) Warnf(string, ...any)   {}
func (logger) Errorf(string, ...any)  {}
func (logger) Debugf(string, ...any)  {}
func (logger) Tracef(string, ...any)  {}
