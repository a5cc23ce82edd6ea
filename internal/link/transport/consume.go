package transport

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/hub"
	"panetalk/hub/store/disk"
)

const pullExpiry = 30 * time.Second

// A pull is JetStream's request for a consumer's next messages.
type pull struct {
	Batch     int           `json:"batch"`
	Expires   time.Duration `json:"expires"`
	Heartbeat time.Duration `json:"idle_heartbeat"`
}

// consume passes each of a stream's messages for this machine to the callback take, in order, until the session ends.
//
// It does not use the client library's iterators. They time whole messages, so during a long download
// they give up or pull again, and the server, which has had no acknowledgement, sends the message again.
func (s *session) consume(stream string, use purpose, request pull, take func(*nats.Msg) error) error {
	conn, err := s.connect(s.ctx, use)
	if err != nil {
		return err
	}
	defer conn.Close()
	inbox, replies := conn.NewInbox(), make(chan *nats.Msg, request.Batch+64) // with room for heartbeats
	if _, err := conn.ChanSubscribe(inbox, replies); err != nil {
		return err
	}
	payload := disk.JSON(request)
	for left := 0; ; {
		if left == 0 {
			if err := conn.PublishRequest("$JS.API.CONSUMER.MSG.NEXT."+stream+"."+s.id, inbox, payload); err != nil {
				return err
			}
			left = request.Batch
		}
		message, err := s.nextReply(conn, replies, 2*request.Heartbeat)
		if err != nil {
			return err
		}
		switch status := message.Header.Get("Status"); {
		case message.Reply != "":
			left--
			err = s.deliver(message, take)
		case status == "408": // the pull has expired
			left = 0
		case status != "100": // a heartbeat
			err = fmt.Errorf("the server has stopped delivering (%s %s)", status, message.Header.Get("Description"))
		}
		if use == forMail {
			s.traffic.downloaded.Store(0)
		}
		if err != nil {
			return err
		}
	}
}

// nextReply waits for the next answer to a pull, however slowly it arrives. It fails if the server has forgotten the pull.
func (s *session) nextReply(conn *nats.Conn, replies <-chan *nats.Msg, due time.Duration) (*nats.Msg, error) {
	select {
	case <-s.ctx.Done():
		return nil, s.ctx.Err()
	case message := <-replies:
		return message, nil
	case <-time.After(due):
	}
	// The answer to a ping comes after all that the server has sent before it. A connection that falls silent ends by itself.
	ctx, cancel := context.WithTimeout(s.ctx, 24*time.Hour) // the library insists on a deadline
	defer cancel()
	if err := conn.FlushWithContext(ctx); err != nil {
		return nil, err
	}
	select {
	case message := <-replies:
		return message, nil
	case <-time.After(due): // the pull itself may have been held up on its way
		return nil, jetstream.ErrNoHeartbeat
	}
}

// deliver acknowledges a message that take has stored. One that the hub cannot store now is left for redelivery.
func (s *session) deliver(message *nats.Msg, take func(*nats.Msg) error) error {
	var problem *hub.Error
	switch err := take(message); {
	case errors.As(err, &problem):
		s.logf("%v", problem)
	case err != nil:
		return err
	case len(message.Data) > largeMessage: // it may be due for redelivery, and the next pull could overtake a plain acknowledgement
		ctx, cancel := s.request(0)
		defer cancel()
		return message.AckSync(nats.Context(ctx))
	default:
		_ = message.Ack() // else it comes again, which does no harm
	}
	return nil
}

func (s *session) consumerInfo(stream string) (*jetstream.ConsumerInfo, error) {
	ctx, cancel := s.request(0)
	defer cancel()
	consumer, err := s.js.Consumer(ctx, stream, s.id)
	if err != nil {
		return nil, err
	}
	return consumer.CachedInfo(), nil
}
