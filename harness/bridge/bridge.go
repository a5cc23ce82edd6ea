// Package bridge gives plugins that are not written in Go access to the delivery engine and the talk tools. It is the hidden
// command `panetalk bridge`, which reads and writes one JSON object per line. The client folder has its TypeScript client.
//
// The plugin says hello, attaches its conversation, and then makes calls, which are handled in order. Only tools and commands
// run concurrently with other calls. The bridge keeps no state that matters, so it may be killed and restarted at any moment.
package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"io"
	"sync"

	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/errs"
)

const (
	lineLimit = 8 * hub.MaxBody // a body with every byte escaped
	maxQueued = 1024            // calls that have been read and not begun
)

// A Plugin describes a harness whose plugin uses the bridge. The harness must run its model's commands
// in separate process sessions: that is what keeps a model from attaching through a bridge of its own.
type Plugin struct {
	// Limit is how many bytes of mail go to the model in one step.
	Limit int
	// Depth is how many processes are between the harness and the bridge: 0 if the plugin runs inside the harness.
	Depth int
	// Confirms says that the harness itself asks its person before each [talk.Tool.Confirm] tool. Otherwise the bridge asks.
	Confirms bool
}

type bridge struct {
	output  sync.Mutex
	encoder *json.Encoder
	work    sync.WaitGroup

	plugins map[string]Plugin
	harness string // empty until hello
	plugin  Plugin
	guarded bool

	engine  *engine.Session // nil until attached
	release func()
	dialogs bool          // a person is there to answer
	active  chan struct{} // the agent may just have sent something
	running sync.Map      // of *running, by call id
	current int           // the id of the report that is being handled
	found   chan request  // the plugin's answers to find; closed when its input ends

	sendingStatus sync.Mutex
	hint          engine.MailboxStatus // as last sent
}

// Serve answers calls until the input ends. plugins has the harnesses that may connect, by name.
func Serve(plugins map[string]Plugin, input io.Reader, output io.Writer) (err error) {
	b := &bridge{
		plugins: plugins, encoder: json.NewEncoder(output), release: func() {},
		active: make(chan struct{}, 1), found: make(chan request, maxQueued),
	}
	ctx, stop := context.WithCancel(context.Background())
	defer func() {
		stop()
		b.work.Wait()
		b.release()
	}()
	requests := make(chan request, maxQueued)
	go func() {
		defer close(requests)
		defer close(b.found)
		err = b.read(input, requests)
	}()
	for r := range requests {
		if (r.Op == "tool" || r.Op == "command") && b.engine != nil {
			b.start(ctx, r)
		} else {
			result, err := b.handle(ctx, r)
			_ = b.respond(r.ID, result, err)
		}
	}
	return err
}

// read queues each call, except an answer to find, which goes straight to the call that is waiting for it.
func (b *bridge) read(input io.Reader, requests chan<- request) error {
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, lineLimit)
	for lines.Scan() {
		var r request
		switch err := json.Unmarshal(lines.Bytes(), &r); {
		case err != nil:
			_ = b.respond(r.ID, nil, errs.Usage.New("a call is one JSON object on one line: %v", err))
		case r.Op == "found":
			b.found <- r
			_ = b.respond(r.ID, nil, nil)
		default:
			requests <- r
		}
	}
	if err := lines.Err(); err != nil {
		return errs.Usage.New("a call could not be read (the limit is %d MiB): %v", lineLimit>>20, err)
	}
	return nil
}

func (b *bridge) respond(id int, result any, err error) error {
	if err == nil {
		return b.write(response{ID: id, Result: result})
	}
	problem := &hub.Error{Code: "failed", Message: err.Error()}
	errors.As(err, &problem)
	return b.write(response{ID: id, Error: problem})
}

// notify ignores a failure: the plugin is gone then, and the input ends too.
func (b *bridge) notify(n notice) { _ = b.write(n) }

func (b *bridge) write(line any) error {
	b.output.Lock()
	defer b.output.Unlock()
	return b.encoder.Encode(line)
}
