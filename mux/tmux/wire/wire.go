// Package wire queries a tmux server directly over its socket.
//
// It is an optimization: starting a tmux client for the query would cost as much as the call being checked. This package implements
// only the minimum of protocol 8 that a client needs, with no descriptor passing. That part has not changed since tmux 3.1. The
// server checks the protocol number, and tmux raises it with any change. For anything unexpected the error is [ErrNeedsClient], and
// the caller starts a real client.
package wire

import (
	"encoding/binary"
	"errors"
	"os"
	"strings"
	"time"

	"golang.org/x/sys/unix"
)

// ErrNeedsClient means that a real client should ask instead.
var ErrNeedsClient = errors.New("not a question for the short cut")

const (
	protocol    = 8
	headerSize  = 16
	messageSize = 16384
	clientUTF8  = 0x10000
)

// The messages, from tmux-protocol.h.
const (
	identifyFlags   = 100
	identifyTerm    = 101
	identifyTTYName = 102
	identifyEnviron = 105
	identifyDone    = 106
	identifyPID     = 107
	identifyCwd     = 108
	command         = 200
	exit            = 203
	flags           = 218
	writeOpen       = 303
	write           = 304
	writeReady      = 305
)

var order = binary.LittleEndian

// An Answer is what a client would have printed, and whether it would have failed.
type Answer struct {
	Stdout, Stderr string
	Failed         bool
}

// Ask runs commands, given as tmux's arguments, on the server at a socket. The server must be running exactly this program, since a
// wrapper might pick another server. If the server does not answer, the error is [os.ErrDeadlineExceeded].
func Ask(program, socket string, args []string, timeout time.Duration) (Answer, error) {
	packed := strings.Join(args, "\x00") + "\x00"
	if len(packed) > messageSize-headerSize-4 || strings.Count(packed, "\x00") != len(args) {
		return Answer{}, ErrNeedsClient
	}
	fd, err := dial(program, socket, timeout)
	if err != nil {
		return Answer{}, err
	}
	defer unix.Close(fd)
	c := connection{fd: fd, deadline: time.Now().Add(timeout)}
	c.queue(identifyFlags, number(clientUTF8))
	c.queue(identifyTerm, "\x00")
	c.queue(identifyCwd, "/\x00")
	c.queue(identifyPID, number(os.Getpid()))
	// The server uses these two to tell which pane the client is in.
	c.queue(identifyTTYName, terminal()+"\x00")
	if pane := os.Getenv("TMUX_PANE"); pane != "" && len(pane) < messageSize/2 {
		c.queue(identifyEnviron, "TMUX_PANE="+pane+"\x00")
	}
	c.queue(identifyDone, "")
	c.queue(command, number(len(args))+packed)
	return c.answer()
}

func number(n int) string { return string(order.AppendUint32(nil, uint32(n))) }

type connection struct {
	fd       int
	deadline time.Time
	out, in  []byte
}

func (c *connection) queue(kind int, body string) {
	for _, field := range [...]int{kind, headerSize + len(body), protocol, os.Getpid()} {
		c.out = order.AppendUint32(c.out, uint32(field))
	}
	c.out = append(c.out, body...)
}

func (c *connection) answer() (Answer, error) {
	var stdout, stderr []byte
	for {
		kind, body, err := c.next()
		if err != nil {
			return Answer{}, err
		}
		if len(body) < 4 {
			return Answer{}, ErrNeedsClient
		}
		switch first := order.Uint32(body); {
		case kind == exit:
			return Answer{string(stdout), string(stderr), first != 0}, nil
		case kind == writeOpen && (first == 1 || first == 2):
			c.queue(writeReady, string(body[:4])+number(0))
		case kind == write && first == 1:
			stdout = append(stdout, body[4:]...)
		case kind == write && first == 2:
			stderr = append(stderr, body[4:]...)
		case kind != flags:
			return Answer{}, ErrNeedsClient
		}
	}
}

// next sends what is queued, and returns the server's next message.
func (c *connection) next() (kind uint32, body []byte, err error) {
	var buffer [2048]byte
	for {
		if len(c.in) >= headerSize && len(c.out) == 0 {
			size := int(order.Uint32(c.in[4:]))
			if size < headerSize || size > messageSize {
				return 0, nil, ErrNeedsClient
			}
			if len(c.in) >= size {
				kind, body, c.in = order.Uint32(c.in), c.in[headerSize:size], c.in[size:]
				return kind, body, nil
			}
		}
		var n int
		if len(c.out) > 0 {
			n, err = unix.Write(c.fd, c.out)
			c.out = c.out[max(n, 0):]
		} else {
			n, err = unix.Read(c.fd, buffer[:])
			c.in = append(c.in, buffer[:max(n, 0)]...)
		}
		switch {
		case errors.Is(err, unix.EAGAIN) || n <= 0 && time.Now().After(c.deadline):
			return 0, nil, os.ErrDeadlineExceeded
		case n <= 0 && !errors.Is(err, unix.EINTR):
			return 0, nil, ErrNeedsClient
		}
	}
}
