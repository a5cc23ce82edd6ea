package place

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// maxHerdrReply keeps a server that never ends its line from filling memory.
const maxHerdrReply = 64 << 20

// A HerdrError is herdr's own refusal of a request, such as "pane_not_found".
type HerdrError struct {
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (e *HerdrError) Error() string { return "herdr: " + e.Message + " (" + e.Code + ")" }

// Herdr sends one request to this server's socket, and decodes the reply's
// result. Both params and result may be nil. A refusal is a [*HerdrError].
func (s Server) Herdr(ctx context.Context, method string, params, result any) error {
	if params == nil {
		params = struct{}{}
	}
	request, err := json.Marshal(map[string]any{"id": "panetalk", "method": method, "params": params})
	if err != nil {
		return fmt.Errorf("herdr %s: %w", method, err)
	}
	ctx, cancel := bounded(ctx)
	defer cancel()
	line, err := exchange(ctx, s.Socket, append(request, '\n'))
	if err != nil {
		return s.silent(cmp.Or(ctx.Err(), err))
	}
	reply := struct {
		Result json.RawMessage
		Error  *HerdrError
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

// exchange writes one line and reads one. It does without package net, which
// would slow the start of every guarded command.
func exchange(ctx context.Context, socket string, request []byte) ([]byte, error) {
	fd, err := dial(ctx, socket)
	if err != nil {
		return nil, err
	}
	// herdr sleeps for 100 ms if it looks before the request is there, so nothing
	// comes between. An error here shows again below.
	sent, _ := unix.Write(fd, request)
	conn := os.NewFile(uintptr(fd), socket)
	defer func() { _ = conn.Close() }()
	defer context.AfterFunc(ctx, func() { _ = conn.SetDeadline(time.Now()) })()
	if rest := request[max(sent, 0):]; len(rest) > 0 {
		if _, err := conn.Write(rest); err != nil {
			return nil, err
		}
	}
	return bufio.NewReader(io.LimitReader(conn, maxHerdrReply)).ReadBytes('\n')
}

func dial(ctx context.Context, socket string) (int, error) {
	syscall.ForkLock.RLock() // macOS cannot set close-on-exec in the same call
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return -1, err
	}
	if err = unix.SetNonblock(fd, true); err == nil {
		err = connect(ctx, fd, socket)
	}
	if err != nil {
		closeFD(fd)
		return -1, err
	}
	return fd, nil
}

// connect waits while the server's queue of connections is full.
func connect(ctx context.Context, fd int, socket string) error {
	for {
		err := unix.Connect(fd, &unix.SockaddrUnix{Name: socket})
		if !errors.Is(err, unix.EAGAIN) && !errors.Is(err, unix.EINTR) {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// HerdrSession gives the server of a named herdr session, running or not.
func HerdrSession(name string) Server { return herdrSession(os.Environ(), name) }

func herdrSession(env []string, name string) Server {
	if name == "default" {
		return Server{Herdr, filepath.Join(herdrFolder(env), "herdr.sock")}
	}
	return Server{Herdr, filepath.Join(herdrFolder(env), "sessions", name, "herdr.sock")}
}

func herdrFolder(env []string) string {
	return filepath.Join(cmp.Or(Getenv(env, "XDG_CONFIG_HOME"), Getenv(env, "HOME")+"/.config"), "herdr")
}

func herdrNamed(env []string) []Server {
	if socket := Getenv(env, "HERDR_SOCKET_PATH"); socket != "" {
		return []Server{{Herdr, socket}}
	}
	return nil
}

func herdrServers(env []string) []Server {
	servers := []Server{herdrSession(env, "default")}
	for _, name := range listFolder(filepath.Join(herdrFolder(env), "sessions")) {
		servers = append(servers, herdrSession(env, name))
	}
	return servers
}
