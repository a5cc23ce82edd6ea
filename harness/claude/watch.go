package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strings"
	"syscall"
	"time"

	"panetalk/harness/hook"
	"panetalk/hub"
)

const (
	tick = 250 * time.Millisecond
	// wakeCode is the exit code by which a background hook starts a turn.
	wakeCode = 2
	// carriedEvent hands a waiting process's event to its successor after an upgrade.
	carriedEvent = "PANETALK_HOOK_EVENT"
)

// A notice is a line that the watcher prints for the mod.
type notice struct {
	Ready   bool   `json:"ready,omitempty"`
	Urgency string `json:"urgency,omitempty"`
}

// watch tells the mod of mail, and keeps the command hooks from doing its work.
func (s *session) watch() {
	if !s.locks.Share(modLock()) || s.attach(true) != nil {
		return
	}
	hook.Print(s.out, notice{Ready: true})
	s.follow(true, func(rung bool) bool {
		if rung {
			if urgency := s.Urgency(); hub.Wakes(urgency) {
				hook.Print(s.out, notice{Urgency: urgency})
			}
		}
		return false
	})
}

// wait is the background hook that wakes a resting agent where there is no mod.
// Several events start one, since each wake ends it; all but the first leave.
func (s *session) wait(problems io.Writer) (code int) {
	if !attended() || s.Subagent != "" || s.locks.Held(modLock()) || !s.awaitSibling() || s.modLives() || !s.locks.Hold("claude waiter "+s.Session) {
		return 0
	}
	// Mail that was placed before a crash, and never read, gets one new wake.
	due := false
	if s.Name == "SessionStart" && s.Source == "resume" {
		s.recall(0)
		due = wakes(s.unread())
	}
	waiting := false
	s.follow(false, func(rung bool) bool {
		if rung || waiting {
			waiting = hub.Wakes(s.Urgency())
		}
		if s.locks.Held(modLock()) {
			return true
		}
		// Without Claude Code's word on it, "busy" may be a turn that Esc has ended.
		if (due || waiting) && (s.state() == hub.Idle || status() == "") {
			code = wakeCode
			fmt.Fprintln(problems, nudge)
		}
		return code != 0
	})
	return code
}

// awaitSibling gives the hook that runs beside the waiter time to attach the
// conversation, or to begin the turn and take its mail.
func (s *session) awaitSibling() bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && os.Getppid() > 1; time.Sleep(tick / 5) {
		s.Conversation = s.hub.Reopen(harness, s.Session)
		if s.Conversation != nil && (s.Name != "UserPromptSubmit" || s.state() != hub.Idle) {
			return true
		}
	}
	return s.Conversation != nil
}

// follow keeps the agent's state and receipts true until done says so, or the
// conversation has left its process. done is told whether the mailbox's bell rang.
func (s *session) follow(byMod bool, done func(rung bool) bool) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	bell, ticker := s.Watch(ctx), time.NewTicker(tick)
	defer ticker.Stop()
	program, _ := os.Executable()
	started, _ := os.Stat(program)
	states := mirror{byMod: byMod}
	for parent := os.Getppid(); os.Getppid() == parent; {
		rung := false
		select {
		case <-bell:
			rung = true
			s.restartIfUpgraded(program, started)
		case <-ticker.C:
			s.catchUp(&states)
		}
		if s.hub.Reopen(harness, s.Session) == nil || done(rung) {
			return
		}
	}
}

func (s *session) catchUp(states *mirror) {
	state := s.state()
	if corrected := states.correct(state, status()); corrected != state {
		s.set(corrected)
	}
	if state != hub.Idle {
		s.transcript.Confirm(s.Conversation, 0)
	}
}

func (s *session) restartIfUpgraded(program string, started os.FileInfo) {
	if now, err := os.Stat(program); err == nil && started != nil && !os.SameFile(now, started) {
		data, _ := json.Marshal(hook.Event{Session: s.Session, Transcript: s.Transcript})
		_ = os.Setenv(carriedEvent, string(data))
		_ = syscall.Exec(program, os.Args, os.Environ()) // on failure the old program goes on
	}
}

func eventSource(in io.Reader) io.Reader {
	if carried := os.Getenv(carriedEvent); carried != "" {
		return strings.NewReader(carried)
	}
	return in
}
