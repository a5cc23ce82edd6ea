package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

const (
	requestTimeout = 5 * time.Second
	slowestUpload  = 1 << 10 // bytes a second
)

// A session is the work done from connecting until the first error.
type session struct {
	*Transport
	ctx   context.Context
	end   context.CancelCauseFunc
	conn  *nats.Conn
	js    jetstream.JetStream
	state jetstream.Stream
	id    string

	mailDue, reportDue wakeup
	startupTasksLeft   atomic.Int32 // the link is up once there are none
	rtt                atomic.Int64
	announcing         sync.Mutex
	announced          int // the serial of the members that the server has been set up for
	configured         map[wire.PublicKey]wire.Machine
}

// A wakeup tells a loop to run again. Several signals coalesce into one.
type wakeup chan struct{}

func (n wakeup) signal() {
	select {
	case n <- struct{}{}:
	default:
	}
}

// session connects, and works until that fails or ctx ends.
func (c *Transport) session(ctx context.Context) (err error) {
	if err := c.reload(); err != nil {
		return err
	}
	s := &session{Transport: c, id: c.key.Public.ID(), mailDue: make(wakeup, 1), reportDue: make(wakeup, 1), configured: map[wire.PublicKey]wire.Machine{}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	// This connection outlasts ctx, to say that the machine is leaving.
	if s.conn, err = s.connect(context.Background(), forControl); err != nil {
		return err
	}
	defer s.conn.Close()
	if s.js, err = jetstream.New(s.conn, jetstream.WithDefaultTimeout(requestTimeout)); err != nil {
		return err
	}
	if err := s.prepare(); err != nil {
		return cmp.Or(context.Cause(s.ctx), err)
	}
	s.startupTasksLeft.Store(2) // the others' agents, and ours
	var loops sync.WaitGroup
	for _, loop := range []func() error{s.keepPresence, s.receiveAgents, s.receiveMail, s.sendAgents, s.sendMail} {
		loops.Go(func() { s.end(loop()) })
	}
	loops.Wait()
	if c.traffic.downloaded.Swap(0) > largeMessage {
		c.traffic.interrupted.Add(1)
	}
	if ctx.Err() != nil {
		s.sendHeartbeat(heartbeat{Leaving: true})
		_ = s.conn.FlushTimeout(time.Second) // else they notice the silence
	}
	return context.Cause(s.ctx)
}

// connect makes one of the session's connections. Its loss ends the session.
func (s *session) connect(ctx context.Context, use purpose) (*nats.Conn, error) {
	options := []nats.Option{
		nats.SetCustomDialer(dialer{ctx, &s.traffic, use}), nats.NoCallbacksAfterClientClose(),
		nats.ClosedHandler(func(conn *nats.Conn) { s.end(errors.Join(nats.ErrConnectionClosed, conn.LastError())) }),
		nats.ErrorHandler(func(_ *nats.Conn, _ *nats.Subscription, err error) {
			if IsRefusal(err) {
				s.end(err)
			}
		}),
	}
	if s.broker != nil {
		options = append(options, nats.InProcessServer(s.broker))
	}
	config := s.config
	if use != forControl {
		// Pings only keep both ends hearing something. Answers and writes may wait behind a long message for any time.
		options = append(options, nats.PingInterval(heartbeatInterval), nats.MaxPingsOutstanding(math.MaxInt32), nats.FlusherTimeout(0))
		if address := strings.TrimPrefix(s.conn.ConnectedUrl(), "tls://"); slices.Contains(config.Server.Addresses, address) {
			config.Server.Addresses = []string{address}
		}
	}
	return Connect(config, s.key, options...)
}

// prepare loads the member list before any message is accepted.
func (s *session) prepare() (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, stallTimeout)
	defer cancel()
	if s.isAdmin() {
		if err := Provision(ctx, s.js, s.config); err != nil {
			return err
		}
	}
	if s.state, err = s.js.Stream(ctx, s.network.StateStream()); err != nil {
		return err
	}
	if !s.isAdmin() {
		return s.fetchMembers()
	}
	if err := s.applyMemberList(); err != nil {
		return err
	}
	_, err = s.conn.Subscribe(s.network.Ask(wire.Any), s.answer)
	return err
}

// request returns the context for one exchange with the server. It allows longer while a large transfer fills the network.
func (s *session) request(size int) (context.Context, context.CancelFunc) {
	timeout := requestTimeout + time.Duration(size/slowestUpload)*time.Second
	ctx, cancel := context.WithTimeout(s.ctx, timeout+stallTimeout)
	timer := time.AfterFunc(timeout, func() {
		if !s.traffic.transferring() {
			cancel()
		}
	})
	return ctx, func() { timer.Stop(); cancel() }
}

// publish returns once the server has stored a message.
func (s *session) publish(subject string, payload []byte, options ...jetstream.PublishOpt) error {
	message, js := s.key.Seal(s.Version, subject, payload), s.js
	ctx, cancel := s.request(len(message.Data))
	defer cancel()
	if len(message.Data) > largeMessage && s.broker == nil {
		s.traffic.upload.Store(&upload{len(message.Data), time.Now()})
		defer s.traffic.upload.Store(nil)
		conn, err := s.connect(ctx, forUpload)
		if err != nil {
			return err
		}
		defer conn.Close()
		if js, err = jetstream.New(conn); err != nil {
			return err
		}
	}
	_, err := js.PublishMsg(ctx, message, options...)
	return err
}

func (s *session) fetchMembers() error {
	ctx, cancel := s.request(0)
	defer cancel()
	message, err := s.state.GetLastMsgForSubject(ctx, s.network.Members())
	if err != nil {
		return err
	}
	return s.receiveMembers(message.Header, message.Data)
}

// receiveMembers activates a member list, if the admin machine signed it and it is newer.
func (s *session) receiveMembers(header nats.Header, data []byte) error {
	var members wire.Members
	payload, _, err := s.config.AdminKey.Open(s.network.Members(), header, data)
	if err := cmp.Or(err, json.Unmarshal(payload, &members)); err != nil {
		s.link.Dropped("the server", "a list of members was dropped: "+err.Error())
	} else if members.Serial > s.current().Serial {
		err := s.folder.UpdateMembership(func(membership *store.Membership) error {
			if members.Serial > membership.Serial {
				membership.Members = members
			}
			return nil
		})
		if err := cmp.Or(err, s.reload()); err != nil {
			return err
		}
		s.sendHeartbeat(heartbeat{Hello: true})
		s.reportDue.signal()
	}
	if self, _ := s.machine(s.id); self.Revoked {
		return errRevoked
	}
	return nil
}

// open returns a stored message's sender and payload. If the message fails verification, the reason is logged and the payload is nil.
func (s *session) open(message *nats.Msg) (from wire.Machine, payload []byte, err error) {
	id := wire.Sender(message.Subject)
	from, known := s.machine(id)
	if !known && !s.isAdmin() { // it may have joined a moment ago
		if err := s.fetchMembers(); err != nil {
			return from, nil, err
		}
		from, known = s.machine(id)
	}
	payload, version, err := from.Key.Open(message.Subject, message.Header, message.Data)
	switch mismatch := s.Version.Mismatch(s.config.Name, version, from.Name); {
	case !known:
		from.Name, err = id, errors.New("it is from no linked machine")
	case from.Revoked:
		err = errors.New("its key was revoked")
	case err == nil && mismatch != "":
		err = errors.New(mismatch)
	}
	if err != nil {
		s.link.Dropped(from.Name, fmt.Sprintf("a message from the network was dropped: %v", err))
		return from, nil, nil
	}
	return from, payload, nil
}

// caughtUp records that one of the start-up tasks is done.
func (s *session) caughtUp() {
	s.startupTasksLeft.Add(-1)
	s.reportDue.signal()
}
