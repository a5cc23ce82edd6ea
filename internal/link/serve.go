package link

import (
	"cmp"
	"context"
	"encoding/pem"
	"errors"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/link/broker"
	"panetalk/internal/link/store"
	"panetalk/internal/link/transport"
	"panetalk/internal/link/wire"
	"panetalk/internal/textfile"
)

const (
	loopback    = "127.0.0.1"
	defaultPort = "7477"
	natsPort    = "4222"
)

// ServeOptions says how to serve. What is left empty stays as it was.
type ServeOptions struct {
	Name    string
	Listen  string   // HOST:PORT for the embedded server; at first, loopback
	NATS    []string // an outside cluster's servers, instead of the embedded one
	CA      string   // a file of the CA certificates for those servers
	Creds   string
	Copies  int
	Service bool
}

// Serve makes this machine the one that others join, and returns once its link is up.
func (m *Machine) Serve(how ServeOptions) error {
	return m.folder.WithCommandLock(func() error {
		before, err := m.folder.Config()
		first := errors.Is(err, fs.ErrNotExist)
		if first {
			before.Name, err = m.name(how.Name)
		}
		if err != nil {
			return err
		}
		key, err := m.folder.EnsureKey()
		switch {
		case err != nil:
			return err
		case first:
			before.AdminKey = key.Public
		case before.AdminKey != key.Public:
			return errs.AlreadyLinked.New("%s has joined %s, and cannot serve as well: "+
				"start its link with panetalk link start, or first run panetalk link leave", before.Name, m.adminName(before))
		case how.Name != "" && how.Name != before.Name, before.Server.Embedded() && len(how.NATS) > 0, !before.Server.Embedded() && how.Listen != "":
			return errs.AlreadyLinked.New("the other machines know %s by its name and its kind of server: "+
				"to change either, run panetalk link leave, and link them again", before.Name)
		}
		config, err := m.configure(before, how, key)
		if err != nil {
			return err
		}
		if first {
			err = m.saveLinked(config, wire.Members{Serial: 1, Machines: []wire.Machine{{Name: config.Name, Key: key.Public}}})
		} else if !reflect.DeepEqual(config, before) {
			err = cmp.Or(m.stopProcess(), m.folder.SetConfig(config))
		}
		if err != nil {
			return err
		}
		return m.start(how.Service)
	})
}

func (m *Machine) configure(config store.Config, how ServeOptions, key wire.Key) (_ store.Config, err error) {
	outside := len(how.NATS) > 0 || (len(config.Server.Addresses) > 0 && !config.Server.Embedded())
	switch {
	case outside && how.Listen != "", !outside && (how.CA != "" || how.Creds != "" || how.Copies != 0):
		return config, errs.Usage.New("--listen is for the embedded server; --ca, --creds and --replicas go with --nats")
	case outside:
		return m.useCluster(config, how, key)
	case config.Listen == "" || (how.Listen != "" && how.Listen != config.Listen):
		if config.Listen, err = m.listenOn(how.Listen, config.Listen); err != nil {
			return config, err
		}
		config.Server.Addresses = []string{config.Listen}
	}
	if !config.Server.Embedded() {
		config.Server.Pin, err = broker.NewIdentity(m.folder)
	}
	return config, err
}

// listenOn returns an address that can be listened on. It keeps the last port by default, since other machines store it.
func (m *Machine) listenOn(asked, before string) (string, error) {
	_, lastPort, _ := net.SplitHostPort(before)
	address, err := hostAndPort(cmp.Or(asked, loopback), cmp.Or(lastPort, defaultPort))
	if err != nil {
		return "", err
	}
	host, port, _ := net.SplitHostPort(address)
	host = cmp.Or(host, "0.0.0.0")
	if port == "0" {
		port = cmp.Or(lastPort, port)
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(host, port))
	switch _, running := m.folder.Running(); {
	case errors.Is(err, syscall.EADDRINUSE) && running && port == lastPort:
		return net.JoinHostPort(host, port), nil // in use by the link itself, which will release it
	case errors.Is(err, syscall.EADDRINUSE) && asked == "":
		listener, err = net.Listen("tcp", net.JoinHostPort(host, "0"))
	}
	if err != nil {
		return "", errs.CannotListen.New("%v: give --listen an address of this machine and a free port", err)
	}
	_, port, _ = net.SplitHostPort(listener.Addr().String())
	return net.JoinHostPort(host, port), listener.Close()
}

// hostAndPort reads HOST:PORT, a host alone, or a NATS URL.
func hostAndPort(text, port string) (string, error) {
	if strings.Contains(text, "@") {
		return "", errs.Usage.New("a password in an address shows in the process list: use this machine's key (see panetalk link permissions), or --creds FILE")
	}
	address := strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(strings.TrimSpace(text), "tls://"), "nats://"), "/")
	host, given, err := net.SplitHostPort(address)
	if err != nil {
		host, given = strings.Trim(address, "[]"), port
	}
	_, err = strconv.ParseUint(given, 10, 16)
	brokenIP := net.ParseIP(host) == nil && (strings.Contains(host, ":") || (host != "" && strings.Trim(host, "0123456789") == ""))
	if err != nil || address == "" || strings.ContainsAny(host, "/ ,") || brokenIP {
		return "", errs.Usage.New("invalid address %.80q: write HOST:PORT, such as %s:%s", text, loopback, port)
	}
	return net.JoinHostPort(host, given), nil
}

func hostsAndPorts(texts []string, port string) (addresses []string, err error) {
	for _, text := range texts {
		address, bad := hostAndPort(text, port)
		addresses, err = append(addresses, address), cmp.Or(err, bad)
	}
	return addresses, err
}

// useCluster tests an outside cluster, so that only working settings are stored.
func (m *Machine) useCluster(config store.Config, how ServeOptions, key wire.Key) (_ store.Config, err error) {
	if len(how.NATS) > 0 {
		config.Server.Addresses, err = hostsAndPorts(how.NATS, natsPort)
	}
	if how.CA != "" && err == nil {
		config.Server.CA, err = readAuthorities(how.CA)
	}
	if how.Creds != "" && err == nil {
		config.Creds, err = credentials(how.Creds)
	}
	if err != nil {
		return config, err
	}
	config.Copies = cmp.Or(how.Copies, config.Copies)
	return config, m.withConnection(config, key, key, func(ctx context.Context, conn *nats.Conn) error {
		js, err := jetstream.New(conn)
		if err != nil {
			return err
		}
		return transport.Provision(ctx, js, config)
	})
}

// withConnection logs in with a key, does one thing, and explains a failure.
func (m *Machine) withConnection(config store.Config, login, own wire.Key, do func(context.Context, *nats.Conn) error) error {
	const timeout = 20 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), timeout)
	defer cancel()
	conn, err := transport.Connect(config, login, nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
		if transport.IsRefusal(err) {
			cancel()
		}
	}))
	if err == nil {
		defer conn.Close()
		if err = do(ctx, conn); err != nil && transport.IsRefusal(conn.LastError()) {
			err = conn.LastError()
		}
	}
	var worded *hub.Error
	switch {
	case err == nil, errors.As(err, &worded):
		return err
	case transport.IsRefusal(err) && config.Server.Embedded():
		return errs.Named(errs.Refused, wire.CodeInvitation).New("this invitation has been used or has expired: get another with panetalk link invite")
	case transport.IsRefusal(err):
		return errs.Permissions.New("%s\nAdd this to the users of the cluster's account, reload it, and run the command again:\n%s",
			transport.Explain(err, config.Server), config.Network().User(own.Public))
	case config.Server.Embedded() && !slices.ContainsFunc(config.Server.Addresses, notLoopback):
		return errs.Unreachable.New("%s\nIt listens on its own loopback only: open a tunnel to it "+
			"(with --via if the port differs here), or have it serve with --listen", transport.Explain(err, config.Server))
	}
	return errs.Unreachable.New("%s", transport.Explain(err, config.Server))
}

func notLoopback(address string) bool {
	host, _, _ := net.SplitHostPort(address)
	return host != "localhost" && !net.ParseIP(host).IsLoopback()
}

func readAuthorities(path string) (der []byte, err error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, errs.Usage.New("--ca: %v", err)
	}
	defer file.Close()
	text, err := textfile.Read(file, 64<<10)
	for block, rest := pem.Decode([]byte(text)); block != nil; block, rest = pem.Decode(rest) {
		if block.Type == "CERTIFICATE" {
			der = append(der, block.Bytes...)
		}
	}
	if _, bad := (wire.Server{CA: der}).TLS(); err != nil || bad != nil || der == nil {
		return nil, errs.Usage.New("%s holds no certificate that can be read: --ca takes a PEM file of up to 64 KiB", path)
	}
	return der, nil
}

func credentials(path string) (string, error) {
	if _, err := os.Stat(path); err != nil {
		return "", errs.Usage.New("--creds: %v", err)
	}
	return filepath.Abs(path)
}

// Permissions returns this machine's entry for an outside cluster's users.
func (m *Machine) Permissions() (string, error) {
	config, key, err := m.loadSettings()
	if err != nil {
		return "", err
	}
	return config.Network().User(key.Public), nil
}
