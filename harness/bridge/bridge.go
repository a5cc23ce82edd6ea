// Package bridge is the hub for a plugin that is not written in Go: the hidden
// command `panetalk bridge`, which speaks one JSON object a line.
//
// The plugin says hello, attaches its conversation, and then makes calls, which
// are carried out in order. Only tools and commands run beside the others. The
// bridge keeps nothing that matters: a new one takes over with the call recover.
package bridge

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"sync"

	"panetalk/hub"
)

const (
	// harness is the one host whose model's commands are known to run outside its
	// session, which is what keeps a model from holding the bridge itself.
	harness = "pi"

	textLimit = 50 << 10        // of mail for one step; Pi cuts its own tools' output there
	lineLimit = 8 * hub.MaxBody // a body with every byte escaped
)

type bridge struct {
	output  sync.Mutex
	encoder *json.Encoder
	work    sync.WaitGroup

	greeted bool
	guarded bool
	program program

	conversation *hub.Conversation // nil until attached
	release      func()
	dialogs      bool          // a person is there to answer
	active       chan struct{} // the agent may just have sent something
	running      sync.Map      // of *running, by call id

	looking sync.Mutex
	urgency string // as last told
}

// Serve answers calls until the input ends.
func Serve(input io.Reader, output io.Writer) error {
	b := &bridge{encoder: json.NewEncoder(output), program: installed(), release: func() {}, active: make(chan struct{}, 1)}
	ctx, stop := context.WithCancel(context.Background())
	defer func() {
		stop()
		b.work.Wait()
		b.release()
	}()
	lines := bufio.NewScanner(input)
	lines.Buffer(nil, lineLimit)
	for lines.Scan() {
		var r request
		if err := json.Unmarshal(lines.Bytes(), &r); err != nil {
			_ = b.respond(r.ID, nil, misuse("usage", "a call is one JSON object on one line: %v", err))
		} else if (r.Op == "tool" || r.Op == "command") && b.conversation != nil {
			b.start(ctx, r)
		} else {
			result, err := b.handle(ctx, r)
			_ = b.respond(r.ID, result, err)
		}
	}
	if err := lines.Err(); err != nil {
		return misuse("usage", "a call could not be read (the limit is %d MiB): %v", lineLimit>>20, err)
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

// emit ignores a failure: the plugin is gone then, and the input ends too.
func (b *bridge) emit(e event) { _ = b.write(e) }

func (b *bridge) write(line any) error {
	b.output.Lock()
	defer b.output.Unlock()
	return b.encoder.Encode(line)
}

func misuse(code, message string, args ...any) error {
	return &hub.Error{Kind: hub.BadInput, Code: code, Message: fmt.Sprintf(message, args...)}
}
