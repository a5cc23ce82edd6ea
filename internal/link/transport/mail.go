package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"github.com/nats-io/nats.go"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/store/disk"
	"panetalk/internal/link/wire"
)

// receiveMail gives the hub each batch for this machine. The server hands over
// the next only when one is acknowledged, which is what keeps their order.
func (s *session) receiveMail() error {
	info, err := s.consumerInfo(s.network.MailStream())
	if err != nil {
		return err
	}
	// A batch's wait on the server is measured by the server's clock alone.
	serverTime, asked := info.TimeStamp, time.Now()
	request := pull{Batch: 1, Expires: pullExpiry, Heartbeat: heartbeatInterval}
	return s.consume(s.network.MailStream(), forMail, request, func(message *nats.Msg) error {
		s.traffic.interrupted.Store(0)
		s.traffic.partsIn.Store(0)
		from, batch, err := s.open(message)
		if batch == nil {
			return err
		}
		var waited time.Duration
		if stored, err := message.Metadata(); err == nil && !serverTime.IsZero() {
			waited = serverTime.Add(time.Since(asked)).Sub(stored.Timestamp)
		}
		if part, isPart := wire.ParsePart(batch); isPart {
			return s.receivePart(from, part, waited)
		}
		return s.link.Receive(from.Name, batch, waited)
	})
}

// sendMail empties the outboxes whenever they fill.
func (s *session) sendMail() error {
	filled := s.link.Outgoing(s.ctx)
	for s.ctx.Err() == nil {
		select {
		case <-filled:
		case <-s.mailDue:
		}
		for _, machine := range s.current().Others(s.key.Public) {
			var problem *hub.Error
			if err := s.forward(machine); errors.As(err, &problem) {
				s.logf("%v", problem)
			} else if err != nil {
				return err
			}
		}
	}
	return nil
}

func (s *session) forward(to wire.Machine) error {
	id := to.Key.ID()
	s.mu.Lock()
	seen := s.seen[id]
	s.mu.Unlock()
	// If the server runs on this machine, mail for an offline machine stays in the outbox: it is no further from its recipient
	// there, and can still be cancelled or expire at once.
	if seen.Problem != "" || (!seen.Online && s.broker != nil) {
		return nil
	}
	return s.link.Forward(to.Name, func(batch []byte) error {
		if len(batch) > wire.PartSize && seen.Parts && !s.config.Server.Embedded() {
			return s.sendParts(s.network.Mail(id, s.id), batch)
		}
		err := s.publish(s.network.Mail(id, s.id), batch)
		if errors.Is(err, nats.ErrMaxPayload) {
			return errs.TooLong.With(errs.Refused).New(
				"it is larger than the %d bytes that the NATS server takes: raise its max_payload to 2MB", s.conn.MaxPayload())
		}
		return err
	})
}

// sendParts sends a large batch in pieces. An outside server's limits, of size and of time, apply to each message.
func (s *session) sendParts(subject string, batch []byte) error {
	defer s.traffic.partsOut.Store(0)
	parts := wire.Split(batch)
	for i, part := range parts {
		s.traffic.partsOut.Store(int64(len(parts)-i) * wire.PartSize)
		if err := s.publish(subject, part); err != nil {
			return err
		}
	}
	return nil
}

// receivePart stores a part, which the server then forgets, and gives the hub the batch once it is whole.
func (s *session) receivePart(from wire.Machine, part wire.Part, waited time.Duration) error {
	path := s.folder.PartsFile(from.Key.ID())
	before, err := os.ReadFile(path)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(before) < part.Offset { // a repeat after the end, or the server lost the start and the sender will be asked again
		return nil
	}
	whole := append(before[:part.Offset], part.Data...)
	if len(whole) < part.Total {
		s.traffic.partsIn.Store(int64(len(whole)))
		return disk.Write(path, whole)
	}
	if batch, err := part.Join(whole); err != nil {
		s.link.Dropped(from.Name, fmt.Sprintf("a message from the network was dropped: %v", err))
	} else if err := s.link.Receive(from.Name, batch, waited); err != nil {
		return err
	}
	_ = os.Remove(path) // a batch of one part has no file, and the next batch replaces one that stays
	return nil
}
