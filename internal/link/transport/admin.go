package transport

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/hub/errs"
	"panetalk/hub/store/disk"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

const (
	keepFor        = 90 * 24 * time.Hour // how long data waits for a machine that does not come back
	agentsInFlight = 256
	// redeliverAfter is the delay that a crash in the middle of a batch causes. A repeat is harmless, so it is short.
	redeliverAfter = 2 * time.Second
)

// Provision makes a network's streams, if they are not there.
func Provision(ctx context.Context, js jetstream.JetStream, config store.Config) error {
	network, copies := config.Network(), config.Copies
	if copies == 0 && js.Conn().ConnectedClusterName() != "" {
		copies = 3
	}
	for _, stream := range []jetstream.StreamConfig{
		{Name: network.MailStream(), Subjects: []string{network.Mail(wire.Any, wire.Any)}, Retention: jetstream.WorkQueuePolicy, MaxAge: keepFor},
		{Name: network.StateStream(), Subjects: []string{network.State(wire.Any, wire.Any)}, MaxMsgsPerSubject: 1, AllowMsgTTL: true},
	} {
		stream.Replicas = copies
		_, err := js.Stream(ctx, stream.Name)
		if errors.Is(err, jetstream.ErrStreamNotFound) {
			_, err = js.CreateStream(ctx, stream)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// applyMemberList activates the stored member list. On the admin machine it also publishes the list, and gives each member, and
// no one else, its two consumers.
func (s *session) applyMemberList() error {
	defer s.reportDue.signal()
	s.announcing.Lock()
	defer s.announcing.Unlock()
	if err := s.reload(); err != nil || !s.isAdmin() {
		return err
	}
	members := s.current()
	if members.Serial == s.announced {
		return nil
	}
	if err := s.publish(s.network.Members(), disk.JSON(members)); err != nil {
		return err
	}
	for _, machine := range members.Machines {
		if done, known := s.configured[machine.Key]; known && done == machine {
			continue
		}
		apply := s.createConsumers
		if machine.Revoked {
			apply = s.purgeMachine
		}
		ctx, cancel := context.WithTimeout(s.ctx, 3*requestTimeout)
		err := apply(ctx, machine.Key.ID())
		if cancel(); err != nil {
			return err
		}
		s.configured[machine.Key] = machine
	}
	s.announced = members.Serial
	return nil
}

// restoreMembers publishes the list again if something else has taken its place on the server.
func (s *session) restoreMembers(message *nats.Msg) error {
	var members wire.Members
	payload, _, _ := s.key.Public.Open(message.Subject, message.Header, message.Data)
	if json.Unmarshal(payload, &members) == nil && members.Serial >= s.current().Serial {
		return nil
	}
	s.announcing.Lock()
	s.announced = 0
	s.announcing.Unlock()
	return s.applyMemberList()
}

func (s *session) createConsumers(ctx context.Context, id string) error {
	for stream, consumer := range map[string]jetstream.ConsumerConfig{
		s.network.MailStream():  {Durable: id, FilterSubject: s.network.Mail(id, wire.Any), MaxAckPending: 1, AckWait: redeliverAfter},
		s.network.StateStream(): {Durable: id, MaxAckPending: agentsInFlight, AckWait: requestTimeout},
	} {
		_, err := s.js.Consumer(ctx, stream, id)
		if errors.Is(err, jetstream.ErrConsumerNotFound) {
			_, err = s.js.CreateConsumer(ctx, stream, consumer)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// purgeMachine removes all that the server holds for and from a machine.
func (s *session) purgeMachine(ctx context.Context, id string) error {
	for name, subjects := range map[string][]string{
		s.network.MailStream():  {s.network.Mail(id, wire.Any), s.network.Mail(wire.Any, id)},
		s.network.StateStream(): {s.network.State(id, wire.Any)},
	} {
		stream, err := s.js.Stream(ctx, name)
		if err != nil {
			return err
		}
		if err := stream.DeleteConsumer(ctx, id); err != nil && !errors.Is(err, jetstream.ErrConsumerNotFound) {
			return err
		}
		for _, subject := range subjects {
			if err := stream.Purge(ctx, jetstream.WithPurgeSubject(subject)); err != nil {
				return err
			}
		}
	}
	return nil
}

// refuse returns an answer that changes nothing.
func refuse(code, message string, args ...any) error {
	return errs.Named(errs.Refused, code).New(message, args...)
}

// answer lets a machine join or leave.
func (s *session) answer(message *nats.Msg) {
	// The answer is signed for the subject that it goes to, which the caller chose.
	if !strings.HasPrefix(message.Reply, s.network.Inbox("")) {
		return
	}
	var answer wire.Answer
	var leaving bool
	err := s.folder.UpdateMembership(func(membership *store.Membership) (err error) {
		leaving, err = s.decide(message, membership)
		answer.Members = membership.Members
		return err
	})
	if err == nil && !leaving { // a machine that leaves must get the answer before it is cut off
		err = s.applyMemberList()
	}
	if problem := errs.As(err); problem != nil && problem.Kind == errs.Refused {
		answer = wire.Answer{Code: problem.Code, Message: problem.Message}
	} else if err != nil {
		answer = wire.Answer{Code: wire.CodeFailed, Message: fmt.Sprintf("%s could not finish this: %v", s.config.Name, err)}
	}
	_ = s.conn.PublishMsg(s.key.Seal(s.Version, message.Reply, disk.JSON(answer))) // the other side can ask again
	if leaving {
		time.AfterFunc(helloWait/4, func() { _ = s.applyMemberList() }) // else the next heartbeat does it
	}
}

func (s *session) decide(message *nats.Msg, membership *store.Membership) (leaving bool, err error) {
	id := wire.Sender(message.Subject)
	member, _ := membership.ByID(id)
	invited := membership.Invited[id]
	var request wire.Request
	payload, version, err := cmp.Or(member.Key, invited.Key).Open(message.Subject, message.Header, message.Data)
	unread := json.Unmarshal(payload, &request)
	holder, taken := membership.ByName(request.Name)
	known, _ := membership.ByID(request.Key.ID())
	switch mismatch := s.Version.Mismatch(s.config.Name, version, cmp.Or(request.Name, "the other machine")); {
	case err == nil && request.Leave && member.Key != "" && member.Key != s.key.Public:
		membership.Revoke(member.Key)
		return true, nil
	case err != nil, invited.Key == "", invited.UsedBy != "" && invited.UsedBy != request.Key:
		return false, refuse(wire.CodeInvitation, "this invitation has been used or has expired: get another with panetalk link invite on %s", s.config.Name)
	case mismatch != "":
		return false, refuse(wire.CodeVersion, "%s", mismatch)
	case unread != nil, !request.Key.Signed([]byte(message.Subject), request.Proof), wire.CheckName(request.Name) != nil:
		return false, refuse(wire.CodeBadRequest, "the request to join is malformed")
	case known.Revoked:
		return false, refuse(wire.CodeRevoked, "this machine's key was revoked")
	case taken && holder.Key != request.Key, !taken && known.Key != "":
		return false, refuse(wire.CodeNameTaken, "a machine named %s is linked already: join with --name and another name, or if that one is gone run panetalk link revoke %[1]s on %s; the invitation is still good",
			cmp.Or(holder.Name, known.Name), s.config.Name)
	case !taken:
		membership.Add(wire.Machine{Name: request.Name, Key: request.Key})
	}
	invited.UsedBy = request.Key
	membership.Invited[id] = invited
	return false, nil
}
