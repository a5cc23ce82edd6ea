package transport

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/nats-io/nats.go"

	"panetalk/hub/store/disk"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
	"panetalk/internal/textutil"
)

const (
	heartbeatInterval = 3 * time.Second  // well under idleTimeout, or a healthy connection would look frozen
	awayAfter         = 10 * time.Second // longer than idleTimeout, so that our own outage is never mistaken for theirs
	helloWait         = time.Second      // for answers to a hello, before silent machines count as offline
	statusInterval    = 10 * time.Minute
)

// A heartbeat says that a machine is online.
type heartbeat struct {
	Hello   bool          `json:"hello,omitempty"` // it has just connected, and wants a heartbeat back
	Leaving bool          `json:"leaving,omitempty"`
	RTT     time.Duration `json:"rtt,omitempty"`
	Release string        `json:"release,omitempty"`
	Parts   bool          `json:"parts,omitempty"` // it accepts a batch in parts
}

func (s *session) sendHeartbeat(b heartbeat) {
	b.RTT, b.Release, b.Parts = time.Duration(s.rtt.Load()), s.Release, true
	_ = s.conn.PublishMsg(s.key.Seal(s.Version, s.network.Beat(s.id), disk.JSON(b))) // a lost connection ends the session
}

// presence tracks which machines have been heard from in a session. One goroutine owns it.
type presence struct {
	*session
	began, lastSent time.Time
	echoed          time.Time // when the server last sent one of our own heartbeats back
	heard           map[string]time.Time
	statusAsked     map[string]time.Time
}

// keepPresence sends heartbeats, listens for the others' heartbeats, and reports.
func (s *session) keepPresence() error {
	heartbeats := make(chan *nats.Msg, 1024)
	if _, err := s.conn.ChanSubscribe(s.network.Beat(wire.Any), heartbeats); err != nil {
		return err
	}
	p := presence{
		session: s, began: time.Now(), lastSent: time.Now(), echoed: time.Now(),
		heard: map[string]time.Time{}, statusAsked: map[string]time.Time{},
	}
	s.sendHeartbeat(heartbeat{Hello: true})
	timer := time.NewTicker(heartbeatInterval)
	defer timer.Stop()
	defer time.AfterFunc(helloWait, s.reportDue.signal).Stop()
	for {
		var err error
		select {
		case <-s.ctx.Done():
			return nil
		case message := <-heartbeats:
			p.hear(message)
		case <-s.reportDue:
			if err = p.awake(); err == nil {
				p.reportPresence()
			}
		case <-s.Reload:
			err = s.applyMemberList()
		case <-timer.C:
			if err = cmp.Or(p.awake(), s.serverProblem(), p.stalled(s.traffic.timeout())); err == nil {
				p.lastSent = time.Now()
				s.sendHeartbeat(heartbeat{})
				err = s.applyMemberList()
			}
		}
		if err != nil {
			return err
		}
	}
}

// awake fails if this machine was asleep or frozen, so that the gap is not mistaken for silence from the others.
func (p *presence) awake() error {
	// The wall clock keeps running during sleep, and the monotonic clock does not.
	if max(time.Since(p.lastSent), time.Since(p.lastSent.Round(0))) > idleTimeout {
		return errors.New("this machine was asleep or frozen; it is connecting again")
	}
	return nil
}

// stalled fails if the link has made no progress for longer than limit. The echo of a heartbeat proves both directions.
func (p *presence) stalled(limit time.Duration) error {
	if stall := max(time.Since(p.echoed), p.traffic.downloadStall()); stall > limit {
		return fmt.Errorf("the connection to the server at %s makes no progress", strings.Join(p.config.Server.Addresses, ", "))
	}
	return nil
}

func (p *presence) hear(message *nats.Msg) {
	id := wire.Sender(message.Subject)
	if id == p.id {
		p.echoed = time.Now()
		if p.heard[id].Before(p.lastSent) { // the echo of the latest regular heartbeat
			p.heard[id] = time.Now()
			p.rtt.Store(int64(time.Since(p.lastSent)))
		}
		return
	}
	from, _ := p.machine(id)
	payload, version, err := from.Key.Open(message.Subject, message.Header, message.Data)
	if err != nil || from.Revoked {
		return
	}
	var b heartbeat
	_ = json.Unmarshal(payload, &b) // it may be from a much later version; then only the version matters
	if b.Hello {
		p.sendHeartbeat(heartbeat{})
	}
	seen := store.Seen{
		Online: !b.Leaving, At: time.Now().UTC(), RTT: min(max(b.RTT, 0), time.Hour), Release: textutil.Escape(fmt.Sprintf("%.64s", b.Release)),
		Problem: p.Version.Mismatch(p.config.Name, version, from.Name), Parts: b.Parts,
	}
	p.mu.Lock()
	before := p.seen[id]
	p.seen[id] = seen
	p.mu.Unlock()
	changed := p.heard[id].IsZero() || before.Online != seen.Online || before.Problem != seen.Problem
	p.heard[id] = time.Now()
	if seen.Online && seen.Problem == "" && (changed || b.Hello || time.Since(p.statusAsked[id]) > statusInterval) {
		p.statusAsked[id] = time.Now()
		if err := p.link.RequestStatus(from.Name); err != nil {
			p.logf("%v", err)
		}
	}
	if changed {
		p.mailDue.signal()
		p.reportDue.signal()
	}
}

// reportPresence reports which machines are online. The link is up once it has caught up, and all have answered or timed out.
func (p *presence) reportPresence() {
	if err := p.stalled(idleTimeout); err != nil {
		p.down(err)
		return
	}
	away, up := map[string]string{}, p.startupTasksLeft.Load() == 0
	others := p.current().Others(p.key.Public)
	p.mu.Lock()
	for _, machine := range others {
		id := machine.Key.ID()
		seen := p.seen[id]
		up = up && (!p.heard[id].IsZero() || time.Since(p.began) >= helloWait)
		seen.Online = seen.Online && time.Since(p.heard[id]) < awayAfter
		p.seen[id] = seen
		if !seen.Online {
			away[machine.Name] = "offline"
		} else if seen.Problem != "" {
			away[machine.Name] = "out of reach (" + seen.Problem + ")"
		}
	}
	p.mu.Unlock()
	if up {
		p.began = time.Time{} // a machine that joins later must not make the link count as down
		p.logf("up")
	}
	p.report(store.Report{Up: up, RTT: time.Duration(p.rtt.Load())}, away)
}
