package harnesstest

import (
	"cmp"
	"fmt"
	"os"
	"slices"
	"strconv"
	"strings"
	"time"

	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// Options say how a harness is started. The zero value is a plain start.
type Options struct {
	Window string   // the window's name; by default the harness's and a number
	Dir    string   // the working folder, which is trusted; by default the world's
	Args   []string // more arguments, also given on a resume
	Env    []string // more KEY=VALUE entries
	Via    []string // a command that runs the harness, such as panetalk run --
}

// An Agent is a real harness in a pane of the world's tmux server.
type Agent struct {
	Options
	Kind  Kind
	Pane  string        // tmux's id, which lasts over a resume
	PID   int           // the harness, or the command in Via; for Codex only its UI
	Model *model.Script // this agent's own script

	h      *Hosts
	name   string // of its script, and of its folder in the world
	file   string // the conversation, as last found
	turns  int
	called int       // how often it had called the model when it was last launched
	drawn  time.Time // when its screen first showed after that

	parsed  string // the text of the conversation, as last read
	entries Conversation
	stamp   string // the state of a database when it was last read
}

// Start starts a harness in a new window, and waits until it takes prompts.
func (h *Hosts) Start(kind Kind, options Options) *Agent {
	h.t.Helper()
	a := h.Launch(kind, options)
	a.WaitReady()
	return a
}

// Launch is Start without the wait: to start several at once, or to see a start-up dialog.
func (h *Hosts) Launch(kind Kind, options Options) *Agent {
	h.t.Helper()
	h.started++
	a := &Agent{Options: options, Kind: kind, h: h, name: fmt.Sprintf("%s-%d", kind, h.started)}
	a.Window = cmp.Or(a.Window, a.name)
	a.Dir = h.w.Mkdir(cmp.Or(a.Dir, h.w.Dir))
	a.Model = h.Model.Script(a.name)
	a.Pane = h.w.Tmux().Window(a.Window)
	a.launch("")
	return a
}

// underShell runs a command below the pane's shell, as a person's would be, and notes its pid in the file $0.
// The shell has no job control, so it does not take the terminal from a frozen harness.
const underShell = `sh -c 'echo $$ >"$0"; exec env "$@"' "$0" "$@"; echo "` + exitMark + ` $?"; exec sh`

const exitMark = "harness exited with"

func (a *Agent) launch(file string) {
	a.h.t.Helper()
	a.called, a.drawn = len(a.Model.Requests()), time.Time{}
	env, args := a.Kind.driver().command(a, file)
	pidFile := a.h.w.Write(a.name+"/pid", "")
	a.tmux(slices.Concat([]string{"respawn-pane", "-k", "-t", a.Pane, "-c", a.Dir, "sh", "-c", underShell, pidFile},
		env, a.Env, a.Via, []string{string(a.Kind)}, args, a.Args)...)
	a.Wait("a process", func() bool {
		a.PID, _ = strconv.Atoi(strings.TrimSpace(a.h.w.Read(pidFile)))
		return a.PID > 0
	})
}

// WaitReady waits until a launched harness takes prompts. It trusts Codex's hooks, as a person must.
func (a *Agent) WaitReady() {
	a.h.t.Helper()
	a.Wait("its prompt", func() bool {
		screen := a.Screen()
		if strings.Contains(screen, exitMark) {
			a.h.t.Fatalf("%s did not start:\n%s", a.Window, screen)
		}
		return a.Kind.driver().ready(a, screen)
	})
}

// Resume starts an agent that has ended again, in its pane and its conversation.
// One that had no conversation file yet begins a new conversation.
func (a *Agent) Resume() {
	a.h.t.Helper()
	a.launch(a.File())
	a.WaitReady()
}

// Turn submits a prompt, has the model play the steps and then finish, and waits
// until the agent is at rest. It returns the last request, which has the tools' results.
func (a *Agent) Turn(prompt string, steps ...model.Step) model.Request {
	a.h.t.Helper()
	a.turns++
	end := fmt.Sprintf("End of turn %d", a.turns)
	a.Model.Queue(append(steps[:len(steps):len(steps)], model.Say(end+"."))...)
	a.Submit(prompt)
	a.Wait("the end of the turn", func() bool { return len(a.Conversation().With(Answer, end+".")) > 0 })
	a.WaitIdle()
	requests := a.Model.Requests()
	// Mail may have caused further calls, and those hold the turn's end.
	last := slices.IndexFunc(requests, func(r model.Request) bool {
		return slices.Contains(r.Messages, model.Message{Role: "assistant", Text: end + "."})
	})
	if last < 1 {
		last = len(requests)
	}
	return requests[last-1]
}

// WaitRequest waits for the first call to the model that holds a text, and returns it.
// The model's own words do not count. The call may still be pending.
func (a *Agent) WaitRequest(text string) (found model.Request) {
	a.h.t.Helper()
	a.Wait(fmt.Sprintf("a model call with %q", text), func() bool {
		for _, found = range a.Model.Requests() {
			if found.Count(text) > 0 {
				return true
			}
		}
		return false
	})
	return found
}

// Busy reports whether the harness shows a turn under way.
func (a *Agent) Busy() bool { return a.Kind.driver().busy(a) }

// WaitIdle waits until the agent is not busy. First wait for a sign that its turn has begun.
func (a *Agent) WaitIdle() {
	a.h.t.Helper()
	a.Wait("it to come to rest", func() bool { return !a.Busy() })
}

// Wait is [rig.Wait], but a failure prints the agent's screen and its last request.
func (a *Agent) Wait(what string, done func() bool) {
	a.h.t.Helper()
	arrived := false
	defer func() {
		if requests := a.Model.Requests(); !arrived {
			a.h.t.Logf("%s shows:\n%s\nIts last of %d requests: %v",
				a.Window, strings.TrimSpace(a.Screen()), len(requests), requests[max(0, len(requests)-1):])
		}
	}()
	rig.Wait(a.h.t, what+" ("+a.Window+")", done)
	arrived = true
}

func (a *Agent) tmux(args ...string) string {
	a.h.t.Helper()
	return a.h.w.Tmux().Run(args...)
}

// newest returns the file that was written last, or "".
func newest(paths []string) (found string) {
	var latest time.Time
	for _, path := range paths {
		if info, err := os.Stat(path); err == nil && !info.ModTime().Before(latest) {
			found, latest = path, info.ModTime()
		}
	}
	return found
}
