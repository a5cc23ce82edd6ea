// Package remote asks a stand-in agent to run a command as its own child.
//
// Who is calling comes from the process tree, so a test can act as an agent
// only by having that agent start the command. The standard streams travel as
// descriptors: the command reads and writes the test's own files.
package remote

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"syscall"
	"time"
)

// A Request is one command. Env adds to the stand-in's own environment.
type Request struct{ Argv, Env []string }

// A Reply says how the command ended, and how long the stand-in waited for it.
type Reply struct {
	Code int
	Took time.Duration
}

// Streams are a command's standard input, output and error.
type Streams [3]*os.File

// Call runs a command below the stand-in at socket, and passes signals on to it.
// If the caller dies first, the stand-in kills the command.
func Call(socket string, req Request, streams Streams, signals <-chan os.Signal) (Reply, error) {
	conn, err := net.DialUnix("unix", nil, &net.UnixAddr{Name: socket, Net: "unix"})
	if err != nil {
		return Reply{}, fmt.Errorf("the stand-in is not running: %w", err)
	}
	defer conn.Close()
	rights := syscall.UnixRights(int(streams[0].Fd()), int(streams[1].Fd()), int(streams[2].Fd()))
	if _, _, err := conn.WriteMsgUnix([]byte{0}, rights, nil); err != nil {
		return Reply{}, err
	}
	out := json.NewEncoder(conn)
	if err := out.Encode(wire{bytesOf(req.Argv), bytesOf(req.Env)}); err != nil {
		return Reply{}, err
	}
	var reply Reply
	done := make(chan error, 1)
	go func() { done <- json.NewDecoder(conn).Decode(&reply) }()
	for {
		select {
		case sig := <-signals:
			_ = out.Encode(sig) // a failure shows as a missing reply
		case err := <-done:
			if err != nil {
				return Reply{}, fmt.Errorf("the stand-in ended before its command: %w", err)
			}
			return reply, nil
		}
	}
}

// A Runner runs one request. The channel ends with SIGKILL when the caller has gone.
type Runner func(Request, Streams, <-chan os.Signal) Reply

// Answer serves one connection made by [Call].
func Answer(conn *net.UnixConn, run Runner) error {
	defer conn.Close()
	streams, err := receive(conn)
	if err != nil {
		return err
	}
	in := json.NewDecoder(conn)
	var req wire
	if err := in.Decode(&req); err != nil {
		return err
	}
	signals := make(chan os.Signal, 16)
	go func() {
		for sig := syscall.Signal(0); in.Decode(&sig) == nil; {
			signals <- sig
		}
		signals <- syscall.SIGKILL
	}()
	reply := run(Request{stringsOf(req.Argv), stringsOf(req.Env)}, streams, signals)
	for _, f := range streams {
		_ = f.Close()
	}
	return json.NewEncoder(conn).Encode(reply)
}

func receive(conn *net.UnixConn) (Streams, error) {
	var streams Streams
	control := make([]byte, syscall.CmsgSpace(4*len(streams)))
	_, n, _, _, err := conn.ReadMsgUnix(make([]byte, 1), control)
	if err != nil {
		return streams, err
	}
	messages, err := syscall.ParseSocketControlMessage(control[:n])
	if err != nil || len(messages) != 1 {
		return streams, errors.New("the request came without its streams")
	}
	fds, err := syscall.ParseUnixRights(&messages[0])
	for i, fd := range fds {
		streams[i] = os.NewFile(uintptr(fd), "stream")
	}
	return streams, err
}

// wire holds bytes, because JSON would mend arguments that are not UTF-8.
type wire struct{ Argv, Env [][]byte }

func bytesOf(in []string) (out [][]byte) {
	for _, s := range in {
		out = append(out, []byte(s))
	}
	return out
}

func stringsOf(in [][]byte) (out []string) {
	for _, b := range in {
		out = append(out, string(b))
	}
	return out
}

// ExitCode is the code that a shell would report: 128 plus the signal, if one ended the process.
func ExitCode(state *os.ProcessState) int {
	if status, ok := state.Sys().(syscall.WaitStatus); ok && status.Signaled() {
		return 128 + int(status.Signal())
	}
	return state.ExitCode()
}
