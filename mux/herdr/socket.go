package herdr

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"time"

	"golang.org/x/sys/unix"

	"panetalk/mux"
)

// maxReply keeps a server that never ends its line from filling memory.
const maxReply = 64 << 20

// An Error is herdr's own refusal of a request, such as "pane_not_found".
type Error struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *Error) Error() string { return "herdr: " + e.Message + " (" + e.Code + ")" }

// IsError reports whether err is herdr's refusal, with one of these codes.
func IsError(err error, codes ...string) bool {
	refusal, ok := errors.AsType[*Error](err)
	return ok && slices.Contains(codes, refusal.Code)
}

// Request sends one request to a server's socket, and decodes the reply's
// result. Both params and result may be nil. A refusal is an [*Error].
func Request(ctx context.Context, socket, method string, params, result any) error {
	if params == nil {
		params = struct{}{}
	}
	request, err := json.Marshal(map[string]any{"id": "panetalk", "method": method, "params": params})
	if err != nil {
		return fmt.Errorf("herdr %s: %w", method, err)
	}
	ctx, cancel := mux.WithDefaultTimeout(ctx)
	defer cancel()
	line, err := exchange(ctx, socket, append(request, '\n'))
	if err != nil {
		return Server(socket).NoResponseError(cmp.Or(ctx.Err(), err))
	}
	reply := struct {
		Result json.RawMessage
		Error  *Error
	}{}
	err = json.Unmarshal(line, &reply)
	switch {
	case err == nil && reply.Error != nil:
		return reply.Error
	case err == nil && result != nil:
		err = json.Unmarshal(reply.Result, result)
	}
	if err != nil {
		return fmt.Errorf("herdr's reply to %s cannot be read: %w", method, err)
	}
	return nil
}

// exchange writes one line and reads one.
func exchange(ctx context.Context, socket string, request []byte) ([]byte, error) {
	fd, err := Server(socket).Dial(ctx)
	if err != nil {
		return nil, err
	}
	// herdr sleeps for 100 ms if it reads before the request has arrived, so write it at once. An error here recurs below.
	sent, _ := unix.Write(fd, request)
	conn := os.NewFile(uintptr(fd), socket)
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	if rest := request[max(sent, 0):]; len(rest) > 0 {
		if _, err := conn.Write(rest); err != nil {
			return nil, err
		}
	}
	return bufio.NewReader(io.LimitReader(conn, maxReply)).ReadBytes('\n')
}
