package courier

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"time"

	"github.com/nats-io/nats.go"

	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
	"panetalk/internal/textutil"
)

const (
	beatEvery    = 3 * time.Second
	awayAfter    = 10 * time.Second // longer than silence, so that our own cut is never taken for theirs
	helloWait    = time.Second      // for answers to a hello, before the silent count as away
	enquireEvery = 10 * time.Minute
)

// A beat says that a machine is there.
type beat struct {
	Hello   bool          `json:"hello,omitempty"` // it has just come, and wants a beat back
	Leaving bool          `json:"leaving,omitempty"`
	RTT     time.Duration `json:"rtt,omitempty"`
	Release string        `json:"release,omitempty"`
}

func (s *session) beat(b beat) {
	b.RTT, b.Release = time.Duration(s.rtt.Load()), s.Release
	payload, _ := json.Marshal(b)                                               // it holds nothing that can fail
	_ = s.conn.PublishMsg(s.key.Seal(s.Version, s.network.Beat(s.id), payload)) // a lost connection ends the session
}

// presence is who has been heard in a session. One goroutine owns it.
type presence struct {
	*session
	began, beaten time.Time
	heard         map[string]time.Time
	enquired      map[string]time.Time
}

// keepPresence beats, listens for the others' beats, and reports.
func (s *session) keepPresence() error {
	beats := make(chan *nats.Msg, 1024)
	if _, err := s.conn.ChanSubscribe(s.network.Beat(wire.Any), beats); err != nil {
		return err
	}
	p := presence{session: s, began: time.Now(), beaten: time.Now(), heard: map[string]time.Time{}, enquired: map[string]time.Time{}}
	s.beat(beat{Hello: true})
	timer := time.NewTicker(beatEvery)
	defer timer.Stop()
	defer time.AfterFunc(helloWait, s.reportDue.give).Stop()
	for {
		var err error
		select {
		case <-s.ctx.Done():
			return nil
		case message := <-beats:
			p.hear(message)
		case <-s.reportDue:
			if err = p.awake(); err == nil {
				p.tell()
			}
		case <-s.Reload:
			err = s.announce()
		case <-timer.C:
			if err = cmp.Or(p.awake(), s.serverTrouble()); err == nil {
				p.beaten = time.Now()
				s.beat(beat{})
				err = s.announce()
			}
		}
		if err != nil {
			return err
		}
	}
}

// awake fails after a gap in which nothing could be heard, so that the others are not taken to have been silent.
func (p *presence) awake() error {
	// The wall clock goes on in a sleep, and the other one does not.
	if max(time.Since(p.beaten), time.Since(p.beaten.Round(0))) > silence {
		return errors.New("this machine was asleep or frozen; it is connecting again")
	}
	return nil
}

func (p *presence) hear(message *nats.Msg) {
	id := wire.Sender(message.Subject)
	if id == p.id {
		if p.heard[id].Before(p.beaten) { // the echo of the latest regular beat
			p.heard[id] = time.Now()
			p.rtt.Store(int64(time.Since(p.beaten)))
		}
		return
	}
	from, _ := p.machine(id)
	payload, version, err := from.Key.Open(message.Subject, message.Header, message.Data)
	if err != nil || from.Revoked {
		return
	}
	var b beat
	_ = json.Unmarshal(payload, &b) // of a much later version, only that matters
	if b.Hello {
		p.beat(beat{})
	}
	seen := store.Seen{
		Online: !b.Leaving, At: time.Now().UTC(), RTT: min(max(b.RTT, 0), time.Hour), Release: textutil.Escape(fmt.Sprintf("%.64s", b.Release)),
		Problem: p.Version.Mismatch(p.config.Name, version, from.Name),
	}
	p.mu.Lock()
	before := p.seen[id]
	p.seen[id] = seen
	p.mu.Unlock()
	changed := p.heard[id].IsZero() || before.Online != seen.Online || before.Problem != seen.Problem
	p.heard[id] = time.Now()
	if seen.Online && seen.Problem == "" && (changed || b.Hello || time.Since(p.enquired[id]) > enquireEvery) {
		p.enquired[id] = time.Now()
		if err := p.link.RequestStatus(from.Name); err != nil {
			p.say("%v", err)
		}
	}
	if changed {
		p.mailDue.give()
		p.reportDue.give()
	}
}

// tell reports who is there. The link is up once it has caught up, and all have answered or had their chance.
func (p *presence) tell() {
	away, up := map[string]string{}, p.behind.Load() == 0
	others := p.current().Others(p.key.Public)
	p.mu.Lock()
	for _, machine := range others {
		id := machine.Key.ID()
		seen := p.seen[id]
		up = up && (!p.heard[id].IsZero() || time.Since(p.began) >= helloWait)
		seen.Online = seen.Online && time.Since(p.heard[id]) < awayAfter
		if p.seen[id] = seen; !seen.Online {
			away[machine.Name] = "offline"
		} else if seen.Problem != "" {
			away[machine.Name] = "out of reach (" + seen.Problem + ")"
		}
	}
	p.mu.Unlock()
	if up {
		p.began = time.Time{} // one who joins later does not bring it down
		p.say("up")
	}
	p.report(store.Report{Up: up, RTT: time.Duration(p.rtt.Load())}, away)
}
