package machines

import (
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"
)

// A Throttle is a slow network between a machine and its server. Like a tunnel, it takes
// data at once and passes it on later, so a sender cannot tell how far its data has got.
type Throttle struct {
	Address  string
	Up, Down Direction // to the server, and from it
}

// A Direction is one way through a [Throttle]. All connections share its rate.
type Direction struct {
	Rate    atomic.Int64 // bytes a second; 0 is no limit
	Delay   atomic.Int64 // a time.Duration
	Stalled atomic.Bool

	mu   sync.Mutex
	free time.Time // when all that has been let through is sent
}

// NewThrottle passes connections on to a server, at first without limits.
func NewThrottle(t testing.TB, server string) *Throttle {
	throttle := &Throttle{}
	t.Cleanup(func() { throttle.Up.Stalled.Store(false); throttle.Down.Stalled.Store(false) })
	throttle.Address = proxy(t, server, throttle.Up.pass, throttle.Down.pass)
	return throttle
}

func (d *Direction) pass(to, from net.Conn) {
	type packet struct {
		data []byte
		due  time.Time
	}
	packets := make(chan packet, 4096)
	go func() {
		defer close(packets)
		for {
			data := make([]byte, 1400)
			n, err := from.Read(data)
			if err != nil {
				return
			}
			packets <- packet{data[:n], time.Now().Add(time.Duration(d.Delay.Load()))}
		}
	}()
	var err error
	for packet := range packets {
		if err != nil {
			continue
		}
		time.Sleep(time.Until(packet.due))
		time.Sleep(time.Until(d.reserve(len(packet.data))))
		for d.Stalled.Load() {
			time.Sleep(50 * time.Millisecond)
		}
		_, err = to.Write(packet.data)
	}
	_ = to.Close()
}

// reserve returns when a packet will have been sent.
func (d *Direction) reserve(size int) time.Time {
	d.mu.Lock()
	defer d.mu.Unlock()
	rate := d.Rate.Load()
	if rate == 0 {
		return time.Time{}
	}
	// A late wake-up on a busy machine is made up for.
	if earliest := time.Now().Add(-200 * time.Millisecond); d.free.Before(earliest) {
		d.free = earliest
	}
	d.free = d.free.Add(time.Duration(size) * time.Second / time.Duration(rate))
	return d.free
}
