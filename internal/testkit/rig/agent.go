package rig

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"panetalk/internal/testkit/remote"
)

// A StandIn describes a long-lived process that runs commands for a test.
// The zero value is a Pi outside any multiplexer, with the guards first on its PATH.
type StandIn struct {
	Process   string                            // its process name: "pi" unless given. Any but a harness's is an agent only once it joins
	Args      []string                          // further arguments for others to see, such as "app-server"
	Window    string                            // it runs below a shell, in a new window of this name…
	Split     string                            // …or in a new pane beside this one
	Open      func(argv []string) (pane string) // …or in a pane of another multiplexer, which this opens
	Server    *Tmux                             // the world's default server unless given
	Dir       string                            // its working folder
	Env       []string                          // KEY=VALUE
	Via       []string                          // a command that starts it, such as panetalk run --
	Unguarded bool                              // leaves the guards off its PATH
	Terminal  bool                              // its commands share its pane's terminal, as a person's do
	label     string
}

// An Agent is a running stand-in. Its commands are its own children. Like a
// harness's tools, they have no terminal.
type Agent struct {
	Caller
	PID  int
	Pane string // empty outside a multiplexer

	dir    string
	server *Tmux
	read   int // how much of the typed bytes Typed has returned
}

// Agent starts a stand-in, and waits until it is ready. It does not join the hub.
func (w *World) Agent(s StandIn) *Agent {
	w.t.Helper()
	a := &Agent{dir: w.agentDir(s.label)}
	a.Caller = Caller{w: w, via: []string{w.standInAs("as"), filepath.Base(a.dir)}}
	var env []string
	if !s.Unguarded {
		env = append(env, "PATH="+w.Shims+":"+w.Getenv("PATH"))
	}
	if s.Terminal {
		env = append(env, "RIG_SHARE_TERMINAL=1")
	}
	argv := slices.Concat(env, s.Env, s.Via, []string{w.standInAs(cmp.Or(s.Process, "pi")), a.dir}, s.Args)
	a.start(s, append([]string{"/usr/bin/env"}, argv...))
	Wait(w.t, "the stand-in to start", func() bool {
		text, whole := strings.CutSuffix(w.Read(a.dir+"/pid"), "\n")
		a.PID, _ = strconv.Atoi(text)
		return whole
	})
	return a
}

// Join starts a stand-in Pi in a new window, and has it join under the window's name.
// The flags, such as --role, go to panetalk join.
func (w *World) Join(name string, flags ...string) *Agent {
	w.t.Helper()
	a := w.Agent(StandIn{Window: name})
	a.Run(append([]string{"panetalk", "join", "--name", name}, flags...)...).OK()
	return a
}

func (w *World) agentDir(label string) string {
	w.t.Helper()
	if label != "" {
		must(w.t, os.RemoveAll(w.abs("agents/"+label)))
		return w.Mkdir("agents/" + label)
	}
	dir, err := os.MkdirTemp(w.Mkdir("agents"), "")
	must(w.t, err)
	return dir
}

func (a *Agent) start(s StandIn, argv []string) {
	w := a.w
	w.t.Helper()
	dir := cmp.Or(s.Dir, w.Dir)
	if s.Open != nil {
		a.Pane = s.Open(slices.Concat([]string{"/bin/sh", "-c", `cd "$0" && "$@"; stty sane; exec sh`, dir}, argv))
		return
	}
	if s.Window == "" && s.Split == "" {
		w.Start(slices.Concat([]string{"/bin/sh", "-c", `cd "$0" && exec "$@"`, dir}, argv)...)
		return
	}
	if a.server = s.Server; a.server == nil {
		a.server = w.Tmux()
	}
	how := []string{"new-window", "-t", "lab:", "-n", s.Window}
	if s.Split != "" {
		how = []string{"split-window", "-t", s.Split}
	}
	a.Pane = a.server.open(how, dir, slices.Concat([]string{"/bin/sh", "-c", `"$@"; stty sane; exec sh`, "sh"}, argv))
}

// Kill ends the stand-in as kill -9 does, and waits until it is gone. Its pane stays, with a shell.
func (a *Agent) Kill() {
	a.w.t.Helper()
	must(a.w.t, syscall.Kill(a.PID, syscall.SIGKILL))
	Wait(a.w.t, "the stand-in to end", func() bool { return syscall.Kill(a.PID, 0) != nil })
}

// Received returns all bytes that have reached the stand-in so far, in any multiplexer.
func (a *Agent) Received() string { return a.w.Read(a.dir + "/typed") }

// Typed returns the bytes that reached the stand-in's pane since the last call.
// It sends a marker after them and waits for that, so "nothing" is proved, not
// just not seen yet. Keys that a background job types later need a [Wait].
func (a *Agent) Typed() string {
	a.w.t.Helper()
	return Typed(a)[0]
}

// Typed is [Agent.Typed] for several stand-ins on one server, at the cost of one.
func Typed(agents ...*Agent) []string {
	agents[0].w.t.Helper()
	const marker = "<rig-marker>"
	chain := []string{"set-buffer", "-b", "rig", marker}
	for _, a := range agents {
		chain = append(chain, ";", "paste-buffer", "-b", "rig", "-t", a.Pane)
	}
	agents[0].server.Run(append(chain, ";", "delete-buffer", "-b", "rig")...)
	typed := make([]string, len(agents))
	for i, a := range agents {
		Wait(a.w.t, "the marker to reach the pane", func() (found bool) {
			typed[i], _, found = strings.Cut(a.w.Read(a.dir + "/typed")[a.read:], marker)
			return found
		})
		a.read += len(typed[i]) + len(marker)
	}
	return typed
}

// Time runs a command that must exit with this code, and returns how long it took
// as the stand-in saw it, so that a benchmark does not measure the rig.
func (a *Agent) Time(code int, argv ...string) time.Duration {
	a.w.t.Helper()
	return a.TimeWith(os.DevNull, code, argv...)
}

// TimeWith is [Agent.Time] with a file as the command's input.
func (a *Agent) TimeWith(input string, code int, argv ...string) time.Duration {
	a.w.t.Helper()
	in, err := os.Open(input)
	must(a.w.t, err)
	defer in.Close()
	null, err := os.OpenFile(os.DevNull, os.O_RDWR, 0)
	must(a.w.t, err)
	defer null.Close()
	reply, err := remote.Call(a.dir+"/socket", remote.Request{Argv: argv, Env: a.env}, remote.Streams{in, null, null}, nil)
	must(a.w.t, err)
	if reply.Code != code {
		a.w.t.Fatalf("%q exited %d, not %d", argv, reply.Code, code)
	}
	return reply.Took
}
