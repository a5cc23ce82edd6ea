package waker

import (
	"context"
	"encoding/json"
	"net"
	"net/http"
	"path/filepath"
	"sync"
	"sync/atomic"
	"time"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"panetalk/harness/codex"
)

const (
	callTimeout = 30 * time.Second
	maxFrame    = 64 << 20
)

type object = map[string]any

// A client speaks JSON-RPC to the app server. It subscribes to no thread, so it
// keeps none loaded, and is never asked to answer a dialog.
type client struct {
	socket  *websocket.Conn
	last    atomic.Int64
	waiting sync.Map // by id, a chan frame
}

type frame struct {
	ID     any
	Method string
	Params json.RawMessage
	Result json.RawMessage
	Error  *refusal
}

// A refusal is an error response from the server: the request had no effect.
type refusal struct{ Message string }

func (r *refusal) Error() string { return r.Message }

func dial(ctx context.Context) (*client, error) {
	// The link's own path may be too long for a socket.
	path, err := filepath.EvalSymlinks(codex.Home("app-server-control", "app-server-control.sock"))
	if err != nil {
		return nil, err
	}
	transport := &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		return new(net.Dialer).DialContext(ctx, "unix", path)
	}}
	socket, _, err := websocket.Dial(ctx, "ws://localhost/", &websocket.DialOptions{HTTPClient: &http.Client{Transport: transport, Timeout: callTimeout}})
	if err != nil {
		return nil, err
	}
	socket.SetReadLimit(maxFrame)
	return &client{socket: socket}, nil
}

// listen reads until the connection ends. notified must not block.
func (c *client) listen(ctx context.Context, notified func(method string, params json.RawMessage)) {
	defer c.socket.CloseNow() //nolint:errcheck // it has failed already
	for {
		var in frame
		if wsjson.Read(ctx, c.socket, &in) != nil {
			return
		}
		if in.Method != "" {
			notified(in.Method, in.Params)
		} else if answers, found := c.waiting.LoadAndDelete(in.ID); found {
			answers.(chan frame) <- in
		}
	}
}

func (c *client) greet(ctx context.Context) error {
	hello := object{"clientInfo": object{"name": "panetalk", "version": "1"}, "capabilities": object{"experimentalApi": true}}
	if err := c.call(ctx, "initialize", hello, nil); err != nil {
		return err
	}
	return wsjson.Write(ctx, c.socket, object{"method": "initialized"})
}

// call sends a request, and decodes its result unless that is nil.
func (c *client) call(ctx context.Context, method string, params object, result any) error {
	id, answers := float64(c.last.Add(1)), make(chan frame, 1)
	c.waiting.Store(id, answers)
	defer c.waiting.Delete(id)
	// A write that is cancelled closes the connection, which other threads share.
	writing, cancel := context.WithTimeout(context.WithoutCancel(ctx), callTimeout)
	defer cancel()
	if err := wsjson.Write(writing, c.socket, object{"id": id, "method": method, "params": params}); err != nil {
		return err
	}
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-writing.Done():
		return writing.Err()
	case answer := <-answers:
		if answer.Error != nil {
			return answer.Error
		} else if result == nil {
			return nil
		}
		return json.Unmarshal(answer.Result, result)
	}
}
