package transport

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strings"
	"sync/atomic"
	"time"
)

const (
	dialTimeout = 3 * time.Second
	// idleTimeout is how long a connection may receive nothing. Counting bytes, not pings, tells a dead network from a slow
	// one that is busy with a long message.
	idleTimeout = 7 * time.Second
	// stallTimeout replaces idleTimeout during a large transfer, which a new connection would have to begin again.
	stallTimeout = 30 * time.Second
	// largeMessage is the size from which a message holds up a slow connection for seconds.
	largeMessage = 16 << 10
)

// traffic counts the bytes on a link's connections, and follows its large transfers.
type traffic struct {
	in, out     atomic.Uint64
	downloaded  atomic.Int64              // bytes of the mail that is arriving
	downloadAt  atomic.Pointer[time.Time] // when the last of them came
	interrupted atomic.Int32              // large downloads that were cut off since mail last arrived
	upload      atomic.Pointer[upload]
	partsIn     atomic.Int64 // bytes received so far of a batch that comes in parts
	partsOut    atomic.Int64 // bytes still to send of a batch that goes in parts
}

// An upload is a large message that the server has not confirmed. Buffers on the way hide how far it has got.
type upload struct {
	size  int
	began time.Time
}

func (t *traffic) downloading() bool { return t.downloaded.Load() > largeMessage }

func (t *traffic) transferring() bool { return t.downloading() || t.upload.Load() != nil }

// timeout is how long the network may be silent before the link connects again.
func (t *traffic) timeout() time.Duration {
	if t.transferring() {
		return stallTimeout
	}
	return idleTimeout
}

// downloadStall is how long a large download has stood still, or 0 if there is none.
func (t *traffic) downloadStall() time.Duration {
	if !t.downloading() {
		return 0
	}
	return time.Since(*t.downloadAt.Load())
}

// describe says what large mail is on its way, for `link status`.
func (t *traffic) describe() string {
	var parts []string
	if whole := t.partsIn.Load(); whole > 0 || t.downloading() {
		parts = append(parts, fmt.Sprintf("receiving a large message: %d kB so far", (whole+t.downloaded.Load())/1000))
	}
	if left := t.partsOut.Load(); left > 0 {
		parts = append(parts, fmt.Sprintf("sending a large message: %d kB to go", left/1000))
	}
	if times := t.interrupted.Load(); times > 0 {
		parts = append(parts, fmt.Sprintf("downloads cut off since mail last arrived: %d", times))
	}
	if sending := t.upload.Load(); sending != nil {
		parts = append(parts, fmt.Sprintf("sending %d kB, for %s so far", sending.size/1000, time.Since(sending.began).Round(time.Second)))
	}
	return strings.Join(parts, "; ")
}

// A purpose is what a connection carries. Each has a connection of its own, so that nothing waits behind a long message.
type purpose int

const (
	forControl purpose = iota // heartbeats, requests and small messages
	forAgents                 // the other machines' agents
	forMail                   // incoming mail
	forUpload                 // one large outgoing message
)

// A dialer makes connections that are counted, and that end with ctx or when they fall silent.
type dialer struct {
	ctx     context.Context
	traffic *traffic
	purpose purpose
}

// Dial implements [nats.CustomDialer].
func (d dialer) Dial(network, address string) (net.Conn, error) {
	timeout := dialTimeout
	if d.purpose != forControl { // the server is known to be there, and the network may be full
		timeout = stallTimeout
	}
	conn, err := (&net.Dialer{Timeout: timeout}).DialContext(d.ctx, network, address)
	if err != nil {
		return nil, err
	}
	// The NATS client cannot be closed while it is blocked in a write.
	context.AfterFunc(d.ctx, func() { _ = conn.Close() })
	return &watchedConn{conn, d}, nil
}

type watchedConn struct {
	net.Conn
	dialer
}

func (c *watchedConn) Read(data []byte) (int, error) {
	for began := time.Now(); ; {
		_ = c.SetReadDeadline(time.Now().Add(idleTimeout)) // if it is closed, the read says so
		n, err := c.Conn.Read(data)
		// The server says nothing until an upload is complete.
		if errors.Is(err, os.ErrDeadlineExceeded) && (c.purpose == forUpload || time.Since(began) < c.traffic.timeout()) {
			continue
		}
		c.traffic.in.Add(uint64(n))
		if c.purpose == forMail && n > 0 {
			now := time.Now()
			c.traffic.downloadAt.Store(&now)
			c.traffic.downloaded.Add(int64(n))
		}
		return n, err
	}
}

func (c *watchedConn) Write(data []byte) (int, error) {
	n, err := c.Conn.Write(data)
	c.traffic.out.Add(uint64(n))
	return n, err
}
