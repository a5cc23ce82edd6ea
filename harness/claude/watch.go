package claude

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

const (
	tick = 250 * time.Millisecond
	// wakeCode is the exit code by which a background hook starts a turn.
	wakeCode = 2
	// carriedEvent is the variable that passes a waiting process's event on when it re-executes after an upgrade.
	carriedEvent = "PANETALK_HOOK_EVENT"
)

// watch tells the mod (our script inside Claude Code) of mail, and keeps the command hooks from doing its work.
func (s *session) watch() {
	if s.Version != modVersion {
		if s.reopen(false) == nil && s.can(hub.CanInterrupt) {
			_ = s.attach(false) // the mod tries again
		}
		return
	}
	if !s.locks.Share(modLock()) || s.attach(true) != nil {
		return
	}
	hook.Print(s.out, map[string]bool{"ready": true})
	s.follow(true, func(status engine.MailboxStatus) bool {
		if status.Urgent || status.Pinged {
			hook.Print(s.out, status)
		}
		return false
	})
}

func (s *session) can(ability string) bool {
	me, _ := s.Agent()
	return slices.Contains(me.Can, ability)
}

// wait is the background hook that wakes an idle agent where there is no mod. Several events start
// one, since each wake ends it; all but the first exit.
func (s *session) wait(errs io.Writer) (code int) {
	if !isInteractive() || s.Subagent != "" || s.locks.Held(modLock()) || !s.awaitSibling() {
		return 0
	}
	if s.modIsRunning() || !s.locks.Hold("claude waiter "+s.Session) {
		return 0
	}
	ask := s.Name == "SessionStart" && s.Source == "resume"
	if ask {
		s.report(engine.Event{Kind: engine.Started, NoMailInTransit: true})
	}
	s.follow(false, func(status engine.MailboxStatus) bool {
		if s.locks.Held(modLock()) {
			return true
		}
		if status.Pinged {
			s.AnswerPing(plugin.FromHelper)
		}
		ask = ask || status.Urgent
		// Unless Claude Code's status confirms it, "busy" may be a turn that Esc has ended.
		if !ask || (s.state() != hub.Idle && registered().state() != "") {
			return false
		}
		ask = false
		if s.report(engine.Event{Kind: engine.CanWake, WakeOnly: true}).Wake {
			code = wakeCode
			fmt.Fprintln(errs, wakePrompt)
		}
		return code != 0
	})
	return code
}

// awaitSibling gives the hook that runs concurrently with wait time to attach the conversation, or to
// begin the turn and take its mail.
func (s *session) awaitSibling() bool {
	for deadline := time.Now().Add(time.Minute); time.Now().Before(deadline) && os.Getppid() > 1; time.Sleep(tick / 5) {
		s.Conversation = plugin.Reopen(s.hub, harnessName, s.Session)
		if s.Conversation != nil && (s.Name != "UserPromptSubmit" || s.state() != hub.Idle) {
			return true
		}
	}
	return s.Conversation != nil
}

// follow keeps the agent's state and receipts up to date until done returns true, or the conversation
// has left its process. done is called with each mailbox status, and with an empty one at each tick.
func (s *session) follow(byMod bool, done func(engine.MailboxStatus) bool) {
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	statuses, ticker := s.engine(hookLimit).Watch(ctx), time.NewTicker(tick)
	defer ticker.Stop()
	program, _ := os.Executable()
	states := mirror{byMod: byMod}
	for parent := os.Getppid(); os.Getppid() == parent; {
		var status engine.MailboxStatus
		select {
		case status = <-statuses:
		case <-ticker.C:
			s.catchUp(&states)
		}
		if status.Upgraded {
			data, _ := json.Marshal(map[string]any{"session_id": s.Session, "transcript_path": s.Transcript, "version": s.Version})
			_ = syscall.Exec(program, os.Args, append(os.Environ(), carriedEvent+"="+string(data))) // on failure the old program goes on
		}
		if plugin.Reopen(s.hub, harnessName, s.Session) == nil || done(status) {
			return
		}
	}
}

func (s *session) catchUp(states *mirror) {
	state, now := s.state(), registered()
	if now.SessionID == s.Session && now.Name != states.name {
		states.name = now.Name
		s.report(now.names())
	}
	if corrected := states.correct(state, now.state()); corrected != state {
		s.become(corrected)
	}
	if state != hub.Idle {
		s.report(engine.Event{Kind: engine.Update})
	}
}

// become reports a state change that had no event. A turn that ends with no event was stopped with Esc.
func (s *session) become(state string) {
	s.report(engine.Event{Kind: engine.KindOf(state), Stopped: state == hub.Idle})
}

func eventSource(in io.Reader) io.Reader {
	if carried := os.Getenv(carriedEvent); carried != "" {
		return strings.NewReader(carried)
	}
	return in
}
