package transport

import (
	"hash/fnv"
	"sync"
	"time"

	"github.com/nats-io/nats.go"
	"github.com/nats-io/nats.go/jetstream"

	"panetalk/hub/errs"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

const (
	scanEvery    = 2 * time.Second  // an agent's exit causes no notification
	scanInterval = 10 * time.Second // nor does a renamed window, or a harness with no plugin
	// scanPause lets a burst of changes settle, and the mail that came with them go first.
	scanPause = 15 * time.Millisecond
	// scanShare limits scanning to 1/scanShare of the time, however busy the hub.
	scanShare = 20
	// agentsPerPull is few enough to cross a slow network before the server sends them again.
	agentsPerPull = 32
)

// receiveAgents mirrors the other machines' agents, and follows the list of members.
func (s *session) receiveAgents() error {
	info, err := s.consumerInfo(s.network.StateStream())
	if err != nil {
		return err
	}
	caughtUp := sync.OnceFunc(s.caughtUp)
	if info.NumPending == 0 {
		caughtUp()
	}
	defer time.AfterFunc(requestTimeout, caughtUp).Stop() // what was pending may have been purged
	request := pull{Batch: agentsPerPull, Expires: pullExpiry, Heartbeat: pullExpiry / 3}
	return s.consume(s.network.StateStream(), forAgents, request, func(message *nats.Msg) error {
		if place, err := message.Metadata(); err != nil || place.NumPending == 0 {
			defer caughtUp()
		}
		return s.receiveAgent(message)
	})
}

func (s *session) receiveAgent(message *nats.Msg) error {
	id := wire.Sender(message.Subject)
	switch machine, _ := s.machine(id); {
	case message.Subject == s.network.Members() && s.isAdmin():
		return s.restoreMembers(message)
	case message.Subject == s.network.Members():
		return s.receiveMembers(message.Header, message.Data)
	case id == s.id, machine.Revoked:
		return nil
	}
	from, info, err := s.open(message)
	if info == nil {
		return err
	}
	err = s.link.Mirror(from.Name, info)
	if problem := errs.As(err); problem != nil && problem.Kind == errs.BadInput {
		s.link.Dropped(from.Name, problem.Message)
		return nil
	}
	return err
}

// sendAgents publishes each change to this machine's agents. Unchanged agents are not sent again.
func (s *session) sendAgents() error {
	if made := s.state.CachedInfo().Created; !made.Equal(s.published.Stream) {
		s.published = store.Published{Stream: made, Checksums: map[string]uint64{}}
	}
	changes, timer := s.Hub.Store().Changes(s.ctx), time.NewTicker(scanEvery)
	defer timer.Stop()
	caughtUp := sync.OnceFunc(s.caughtUp)
	var panesScanned time.Time
	for s.ctx.Err() == nil {
		began, scanPanes := time.Now(), time.Since(panesScanned) > scanInterval
		agents, err := s.link.Agents(scanPanes)
		interval := min(scanShare*time.Since(began), scanEvery)
		if scanPanes {
			panesScanned, interval = time.Now(), 0
		}
		if err != nil {
			s.logf("%v", err)
		} else if err := s.publishChanges(agents); err != nil {
			return err
		}
		caughtUp()
		select {
		case <-changes:
		case <-timer.C:
		}
		select {
		case <-s.ctx.Done():
		case <-time.After(max(scanPause, interval-time.Since(began))):
		}
	}
	return nil
}

func (s *session) publishChanges(agents map[string][]byte) error {
	published := s.published
	var changed []string
	for address, info := range agents {
		if published.Checksums[address] != checksum(info) {
			changed = append(changed, address)
		}
	}
	for address := range published.Checksums {
		if agents[address] == nil {
			changed = append(changed, address)
		}
	}
	if len(changed) == 0 {
		return nil
	}
	// Recorded as unconfirmed first, so that after a crash each is sent again, or withdrawn.
	for _, address := range changed {
		published.Checksums[address] = 0
	}
	_ = s.folder.SetPublished(published) // on a full disk, the copy in memory is still right while this process lives
	defer func() { _ = s.folder.SetPublished(published) }()
	for _, address := range changed {
		subject := s.network.State(s.id, wire.PublicKey(address).ID())
		if info := agents[address]; info != nil {
			if err := s.publish(subject, info); err != nil {
				return err
			}
			published.Checksums[address] = checksum(info)
		} else if err := s.publish(subject, s.link.Tombstone(address), jetstream.WithMsgTTL(keepFor)); err != nil {
			return err
		} else {
			delete(published.Checksums, address)
		}
	}
	return nil
}

func checksum(info []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(info)
	return hash.Sum64()
}
