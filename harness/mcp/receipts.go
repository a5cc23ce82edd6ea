package mcp

import (
	"bytes"
	"errors"
	"io"
	"sync"
	"time"
)

// writeTimeout bounds the wait for an answer that the SDK has dropped.
const writeTimeout = 30 * time.Second

var errUnwritten = errors.New("the answer was not written")

// receipts is the server's output. It tells when an answer that holds a message has been written.
type receipts struct {
	out     io.Writer
	mu      sync.Mutex
	waiting map[string]chan error
}

// expect returns a function that waits until a message's id has been written.
func (r *receipts) expect(id string) (written func() error) {
	done := make(chan error, 1)
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.waiting == nil {
		r.waiting = map[string]chan error{}
	}
	r.waiting[id] = done
	return func() error {
		select {
		case err := <-done:
			return err
		case <-time.After(writeTimeout):
			return errUnwritten
		}
	}
}

func (r *receipts) Write(data []byte) (int, error) {
	n, err := r.out.Write(data)
	r.tell(err, func(id string) bool { return bytes.Contains(data, []byte(" id "+id)) })
	return n, err
}

// Close ends every wait.
func (r *receipts) Close() error {
	r.tell(errUnwritten, func(string) bool { return true })
	return nil
}

func (r *receipts) tell(err error, concerns func(id string) bool) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for id, done := range r.waiting {
		if concerns(id) {
			done <- err
			delete(r.waiting, id)
		}
	}
}
