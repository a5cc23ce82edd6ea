package courier

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"sync/atomic"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/hub"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

const (
	requestTimeout = 5 * time.Second
	slowestUpload  = 8 << 10 // bytes a second
)

// A session is the work done on one connection.
type session struct {
	*Courier
	ctx   context.Context
	end   context.CancelCauseFunc
	conn  *nats.Conn
	js    jetstream.JetStream
	state jetstream.Stream
	id    string

	mailDue, reportDue nudge
	behind             atomic.Int32 // first tasks that are not done: the link is up once there are none
	rtt                atomic.Int64
	announcing         sync.Mutex
	announced          int // the serial of the members that the server has been set up for
	provided           map[wire.PublicKey]wire.Machine
}

// A nudge tells a loop to look again, however often it is given.
type nudge chan struct{}

func (n nudge) give() {
	select {
	case n <- struct{}{}:
	default:
	}
}

// session connects, and works until that fails or ctx ends.
func (c *Courier) session(ctx context.Context) error {
	if err := c.reload(); err != nil {
		return err
	}
	s := &session{Courier: c, id: c.key.Public.ID(), mailDue: make(nudge, 1), reportDue: make(nudge, 1), provided: map[wire.PublicKey]wire.Machine{}}
	s.ctx, s.end = context.WithCancelCause(ctx)
	defer s.end(nil)
	if err := s.connect(); err != nil {
		return err
	}
	defer s.conn.Close()
	if err := s.prepare(); err != nil {
		return cmp.Or(context.Cause(s.ctx), err)
	}
	s.behind.Store(2) // the others' cards, and ours
	var loops sync.WaitGroup
	for _, loop := range []func() error{s.keepPresence, s.takeCards, s.takeMail, s.sendCards, s.sendMail} {
		loops.Go(func() { s.end(loop()) })
	}
	loops.Wait()
	if ctx.Err() != nil {
		s.beat(beat{Leaving: true})
		_ = s.conn.FlushTimeout(time.Second) // else they notice the silence
	}
	return context.Cause(s.ctx)
}

func (s *session) connect() (err error) {
	options := []nats.Option{
		nats.SetCustomDialer(&s.traffic),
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
	if s.conn, err = Connect(s.config, s.key, options...); err != nil {
		return err
	}
	s.js, err = jetstream.New(s.conn, jetstream.WithDefaultTimeout(requestTimeout))
	return err
}

// prepare learns who belongs before anything is taken from anyone.
func (s *session) prepare() (err error) {
	ctx, cancel := context.WithTimeout(s.ctx, 3*requestTimeout)
	defer cancel()
	if s.founder() {
		if err := Provision(ctx, s.js, s.config); err != nil {
			return err
		}
	}
	if s.state, err = s.js.Stream(ctx, s.network.StateStream()); err != nil {
		return err
	}
	if !s.founder() {
		return s.fetchMembers()
	}
	if err := s.announce(); err != nil {
		return err
	}
	_, err = s.conn.Subscribe(s.network.Ask(wire.Any), s.answer)
	return err
}

// request returns the context for one exchange with the server.
func (s *session) request(size int) (context.Context, context.CancelFunc) {
	return context.WithTimeout(s.ctx, requestTimeout+time.Duration(size/slowestUpload)*time.Second)
}

// publish returns once the server has stored a message.
func (s *session) publish(subject string, payload []byte, options ...jetstream.PublishOpt) error {
	message := s.key.Seal(s.Version, subject, payload)
	ctx, cancel := s.request(len(message.Data))
	defer cancel()
	_, err := s.js.PublishMsg(ctx, message, options...)
	return err
}

func (s *session) fetchMembers() error {
	ctx, cancel := s.request(0)
	defer cancel()
	message, err := s.state.GetLastMsgForSubject(ctx, s.network.Members())
	if err != nil {
		return err
	}
	return s.takeMembers(message.Header, message.Data)
}

// takeMembers puts a list in force, if the founder signed it and it is newer.
func (s *session) takeMembers(header nats.Header, data []byte) error {
	var members wire.Members
	payload, _, err := s.config.Founder.Open(s.network.Members(), header, data)
	if err := cmp.Or(err, json.Unmarshal(payload, &members)); err != nil {
		s.link.Dropped("the server", "a list of members was dropped: "+err.Error())
	} else if members.Serial > s.current().Serial {
		err := s.folder.Amend(func(ledger *store.Ledger) error {
			if members.Serial > ledger.Serial {
				ledger.Members = members
			}
			return nil
		})
		if err := cmp.Or(err, s.reload()); err != nil {
			return err
		}
		s.beat(beat{Hello: true})
		s.reportDue.give()
	}
	if self, _ := s.machine(s.id); self.Revoked {
		return errRevoked
	}
	return nil
}

// open returns who sent a stored message and what it holds. If it is not to be
// believed the reason is logged, and the payload is nil.
func (s *session) open(message jetstream.Msg) (from wire.Machine, payload []byte, err error) {
	id := wire.Sender(message.Subject())
	from, known := s.machine(id)
	if !known && !s.founder() { // it may have joined a moment ago
		if err := s.fetchMembers(); err != nil {
			return from, nil, err
		}
		from, known = s.machine(id)
	}
	payload, version, err := from.Key.Open(message.Subject(), message.Headers(), message.Data())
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

// consume hands each of a consumer's messages to take, in order, until the
// session ends. One that the hub cannot store now is left to come again.
func (s *session) consume(consumer jetstream.Consumer, take func(jetstream.Msg) error, options ...jetstream.PullMessagesOpt) error {
	messages, err := consumer.Messages(options...)
	if err != nil {
		return err
	}
	defer messages.Stop()
	for {
		message, err := messages.Next(jetstream.NextContext(s.ctx))
		if err != nil {
			return err
		}
		var problem *hub.Error
		switch err := take(message); {
		case errors.As(err, &problem):
			s.say("%v", problem)
		case err != nil:
			return err
		default:
			_ = message.Ack() // else it comes again, which does no harm
		}
	}
}

func (s *session) consumer(stream string) (jetstream.Consumer, error) {
	ctx, cancel := s.request(0)
	defer cancel()
	return s.js.Consumer(ctx, stream, s.id)
}

// caughtUp notes that one of the first tasks is done.
func (s *session) caughtUp() {
	s.behind.Add(-1)
	s.reportDue.give()
}
