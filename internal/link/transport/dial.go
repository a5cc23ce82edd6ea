package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"runtime"
	"strings"
	"syscall"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

// JetStream's errors for which its client has no name.
const (
	codeNoRoom      jetstream.ErrorCode = 10023
	codeStoreFailed jetstream.ErrorCode = 10077
)

// Connect makes one connection, over TLS, to any of a network's servers. It is not made again if it is lost.
func Connect(config store.Config, key wire.Key, more ...nats.Option) (*nats.Conn, error) {
	secure, err := config.Server.TLS()
	if err != nil {
		return nil, err
	}
	options := append([]nats.Option{
		nats.Name("panetalk " + config.Name), nats.Secure(secure), nats.NoReconnect(), nats.Timeout(stallTimeout),
		nats.SetCustomDialer(dialer{context.Background(), &traffic{}, forControl}),
		nats.SkipHostLookup(), nats.CustomInboxPrefix(config.Network().Inbox(key.Public.ID())),
		nats.ErrorHandler(func(*nats.Conn, *nats.Subscription, error) {}), // callers read LastError
	}, more...)
	credentials := nats.Nkey(string(key.Public), key.Sign)
	if config.Creds != "" {
		credentials = nats.UserCredentials(config.Creds)
	}
	var failure error
	for _, address := range config.Server.Addresses {
		conn, err := nats.Connect("tls://"+address, append(options, credentials)...)
		if errors.Is(err, nats.ErrNkeysNotSupported) && !config.Server.Embedded() {
			conn, err = nats.Connect("tls://"+address, options...) // a cluster that asks for no login
		}
		if err == nil {
			return conn, nil
		}
		if failure == nil || IsRefusal(err) || (errors.Is(failure, nats.ErrNoServers) && !errors.Is(err, nats.ErrNoServers)) {
			failure = err // a server's own error says more than another being unreachable
		}
	}
	return nil, failure
}

// IsRefusal reports whether the server rejected a key, or an operation for lack of permission.
func IsRefusal(err error) bool {
	return errors.Is(err, nats.ErrAuthorization) || errors.Is(err, nats.ErrPermissionViolation) || errors.Is(err, nats.ErrAuthExpired)
}

// Explain turns an error from a server into a message for people.
func Explain(err error, server wire.Server) string {
	where := strings.Join(server.Addresses, ", ")
	var network *net.OpError
	var answer *jetstream.APIError
	switch {
	case errors.Is(err, wire.ErrWrongServer):
		return fmt.Sprintf("the server at %s is not the one that the invitation named", where)
	case errors.Is(err, nats.ErrSecureConnWanted):
		return fmt.Sprintf("the server at %s offers no TLS, which the link always needs", where)
	case IsRefusal(err):
		return fmt.Sprintf("the server at %s refuses this machine (%v)", where, err)
	case errors.Is(err, context.DeadlineExceeded), errors.Is(err, context.Canceled),
		errors.Is(err, os.ErrDeadlineExceeded), errors.Is(err, nats.ErrTimeout):
		return fmt.Sprintf("the server at %s does not answer", where)
	case errors.Is(err, nats.ErrNoServers), errors.Is(err, nats.ErrConnectionClosed):
		return fmt.Sprintf("the server at %s cannot be reached", where)
	case runtime.GOOS == "darwin" && errors.Is(err, syscall.EHOSTUNREACH): // also how it denies a launchd agent the local network
		return fmt.Sprintf("the server at %s cannot be reached: no route to host; if it is on, allow panetalk-link in System Settings, "+
			"Privacy & Security, Local Network, or run panetalk link stop --service and panetalk link start in a terminal", where)
	case errors.As(err, &network):
		return fmt.Sprintf("the server at %s cannot be reached: %v", where, network.Err)
	case errors.Is(err, nats.ErrNoResponders), errors.Is(err, jetstream.ErrJetStreamNotEnabled), errors.Is(err, jetstream.ErrJetStreamNotEnabledForAccount):
		return fmt.Sprintf("JetStream is off or not ready at %s", where)
	case errors.As(err, &answer) && (answer.ErrorCode == codeNoRoom || answer.ErrorCode == codeStoreFailed):
		return fmt.Sprintf("the server at %s cannot store mail (%s): check that its disk has room", where, answer.Description)
	}
	return err.Error()
}
