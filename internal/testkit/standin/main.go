// Standin plays the callers that tests need. Its name picks the part:
//
//	person CMD…      runs CMD with a controlling terminal
//	as NAME CMD…     has the stand-in NAME run CMD
//	ANY DIR [ARG…]   is a stand-in whose process is named ANY
//
// A stand-in keeps its socket, its pid and every byte typed at it in DIR.
package main

import (
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/creack/pty"

	"panetalk/internal/testkit/remote"
)

// rigFailed is an exit code that no command under test uses.
const rigFailed = 125

func main() {
	switch filepath.Base(os.Args[0]) {
	case "person":
		os.Exit(person(os.Args[1:]))
	case "as":
		os.Exit(as(os.Args[1], os.Args[2:]))
	default:
		serve(os.Args[1])
	}
}

func check(err error) {
	if err != nil {
		fmt.Fprintln(os.Stderr, "rig:", err)
		os.Exit(rigFailed)
	}
}

func ownStreams() remote.Streams { return remote.Streams{os.Stdin, os.Stdout, os.Stderr} }

func caught() <-chan os.Signal {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT)
	return signals
}

func person(argv []string) int {
	control, terminal, err := pty.Open()
	check(err)
	go func() { _, _ = io.Copy(io.Discard, control) }()
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.ExtraFiles = []*os.File{terminal}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Setctty: true, Ctty: 3}
	return run(cmd, ownStreams(), caught()).Code
}

func as(name string, argv []string) int {
	// What tells where the agent sits stays the agent's own.
	env := slices.DeleteFunc(os.Environ(), func(entry string) bool {
		key, _, _ := strings.Cut(entry, "=")
		return slices.Contains([]string{"PATH", "PWD", "TERM", "TMUX", "TMUX_PANE"}, key)
	})
	socket := filepath.Join(os.Getenv("RIG_WORLD"), "agents", name, "socket")
	reply, err := remote.Call(socket, remote.Request{Argv: argv, Env: env}, ownStreams(), caught())
	check(err)
	return reply.Code
}

func serve(dir string) {
	typed, err := os.Create(filepath.Join(dir, "typed"))
	check(err)
	raw := exec.Command("stty", "raw", "-echo")
	raw.Stdin = os.Stdin
	if raw.Run() == nil {
		go func() { _, _ = io.Copy(typed, os.Stdin) }()
	}
	listener, err := net.ListenUnix("unix", &net.UnixAddr{Name: filepath.Join(dir, "socket"), Net: "unix"})
	check(err)
	check(os.WriteFile(filepath.Join(dir, "pid"), []byte(strconv.Itoa(os.Getpid())+"\n"), 0o600))
	for {
		conn, err := listener.AcceptUnix()
		check(err)
		go func() { _ = remote.Answer(conn, runRequest) }() // the caller sees a failure as a missing reply
	}
}

// runRequest gives the command a session of its own, as harnesses do for their tools.
func runRequest(req remote.Request, streams remote.Streams, signals <-chan os.Signal) remote.Reply {
	cmd := exec.Command(req.Argv[0], req.Argv[1:]...)
	cmd.Env = append(os.Environ(), req.Env...)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: os.Getenv("RIG_SHARE_TERMINAL") == ""}
	return run(cmd, streams, signals)
}

func run(cmd *exec.Cmd, streams remote.Streams, signals <-chan os.Signal) remote.Reply {
	cmd.Stdin, cmd.Stdout, cmd.Stderr = streams[0], streams[1], streams[2]
	start := time.Now()
	if err := cmd.Start(); err != nil {
		fmt.Fprintln(streams[2], "rig:", err)
		return remote.Reply{Code: 127}
	}
	go func() {
		for sig := range signals {
			if _ = cmd.Process.Signal(sig); sig == syscall.SIGKILL {
				return
			}
		}
	}()
	_ = cmd.Wait() // the code says how it ended
	return remote.Reply{Took: time.Since(start), Code: remote.ExitCode(cmd.ProcessState)}
}
