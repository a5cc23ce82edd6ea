package adapter

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/harness"
	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/identity"
	"panetalk/hub/plugin"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

const (
	// lockTimeout is how long a hook waits for the one before it. They are given 15 seconds.
	lockTimeout = 10 * time.Second
	// stateSize is what the stored state is padded to. It is then rewritten in place, which takes no room on a full disk.
	stateSize = 16 << 10
)

// state is what the hooks and the follower of one process tell each other.
type state struct {
	Session, Transcript, Inbox string
	// First is the conversation that the process began with.
	First string
	// Latest is the time of the newest event, since hooks that the harness does not wait for may run late.
	Latest time.Time
	// Since is the time up to which the person's typing is accounted for.
	Since time.Time
	// Resting says that no turn is known to run, and Finished that the last one ended by itself.
	Resting, Finished bool
	// StaysBusy says that mail was due as the last turn finished, so the agent shows as busy until the follower starts the next.
	StaysBusy bool
	// Delegated counts the subagents that are running.
	Delegated int
	// Carried is mail for the prompt hook that follows a continued turn.
	Carried string
	// Posted is the mail that a post to the inbox stands for. That may wait there for any time, so the mail is never given again.
	Posted []string
	// PostedAt is the time of the last post.
	PostedAt time.Time
	// Announced has the ids for each post that only told of its mail.
	Announced [][]string
	// Ignored says that the model did not follow the last announcement, so the next post carries the mail itself.
	Ignored bool
	// Unshown are lines for the person.
	Unshown []string
}

// A session is a conversation, held by one hook or one look of the follower's at a time.
type session struct {
	Config
	state
	*plugin.Conversation
	hub            *hub.Hub
	harnessProcess place.Process
	// save stores the state, if it has changed.
	save func() error
}

// withSession calls do with the runner's state, and stores what it changes.
func (r Config) withSession(h *hub.Hub, runner place.Process, do func(*session) error) error {
	lock, err := disk.Acquire(h.Store().PluginFile(fmt.Sprintf("%s-%d", r.Harness, runner.PID)), disk.AtMost(lockTimeout))
	if err != nil {
		return err
	}
	defer lock.Release()
	var stored struct {
		Runner place.ID
		State  state
	}
	before := lock.Data()
	if json.Unmarshal(before, &stored) != nil || stored.Runner != runner.ID {
		stored.Runner, stored.State = runner.ID, state{}
	}
	s := &session{Config: r, state: stored.State, hub: h, harnessProcess: runner}
	s.save = func() error {
		stored.State = s.state
		after, _ := json.Marshal(stored)
		if bytes.Equal(bytes.TrimSpace(before), after) {
			return nil
		}
		// It never shrinks, since a kill before the file was cut would leave it unreadable.
		after = append(after, bytes.Repeat([]byte(" "), max(stateSize, len(before), len(after))-len(after))...)
		err := lock.SetData(after)
		if err == nil {
			before = after
		}
		return err
	}
	err = do(s)
	return cmp.Or(err, s.save())
}

// findHarnessProcess returns the harness's process, if at most so many others are between it and this one.
func (r Config) findHarnessProcess(between int) (place.Process, bool) {
	above := place.Ancestry(os.Getppid())
	for _, process := range above[:min(len(above), between+1)] {
		if harness.Of(process) == r.Harness {
			return process, true
		}
	}
	return place.Process{}, false
}

// isInteractive reports whether prompts come from a keyboard. Those of a harness that another agent runs as a command do not.
func (s *session) isInteractive() bool {
	headless := slices.ContainsFunc(s.harnessProcess.Args(), func(arg string) bool {
		flag, _, _ := strings.Cut(arg, "=")
		return slices.Contains(s.Headless, flag)
	})
	return s.harnessProcess.Terminal && !headless && len(harness.Agents(place.Ancestry(s.harnessProcess.PID))) == 1
}

func guarded() bool { return identity.GuardsFirst(os.Getenv("PATH")) }

// join attaches the event's conversation, unless it is attached with the abilities that it has now.
func (s *session) join(e Event) (err error) {
	if e.Session != s.Session {
		s.state = state{Session: e.Session, First: cmp.Or(s.First, e.Session), Since: e.At, Resting: true}
	}
	inbox := s.state.Inbox
	if inbox == "" && s.Config.Inbox != nil {
		inbox = s.Config.Inbox(e)
	}
	s.Conversation = plugin.Reopen(s.hub, s.Harness, e.Session)
	if s.Conversation != nil && inbox == s.state.Inbox {
		return nil
	}
	can := []string{hub.CanSteer, hub.CanRead}
	if s.isInteractive() {
		can = append(can, hub.CanTurns)
		if inbox != "" {
			can = slices.Insert(can, 0, hub.CanWake)
		}
	}
	s.Conversation, err = plugin.Attach(s.hub, plugin.Attachment{
		Harness: s.Harness, Conversation: e.Session, Cwd: e.Cwd, Can: can, Guarded: guarded(),
	})
	if err == nil {
		s.state.Inbox = inbox
	}
	return err
}

func (s *session) transcript() engine.Transcript { return s.Config.Transcript(s.state.Transcript) }

func (s *session) delivery() *engine.Session {
	return &engine.Session{Conversation: s.Conversation, Evidence: s, Limit: Limit}
}

// report passes an event on. There is nobody to tell of an error, and the next event tries again.
func (s *session) report(e engine.Event) engine.Action {
	action, _ := s.delivery().Handle(e)
	return action
}

// Find implements [engine.Evidence]: it is the transcript, but for mail that is still in the inbox.
func (s *session) Find(ids []string, wait bool) map[string]engine.Status {
	byHook := slices.ContainsFunc(ids, func(id string) bool { return !slices.Contains(s.Posted, id) })
	found := s.transcript().Find(ids, wait && byHook)
	s.Posted = slices.DeleteFunc(s.Posted, func(id string) bool {
		waits := found[id] == engine.Absent || found[id] == engine.Unsaved || found[id] == engine.Unknown
		if waits {
			found[id] = engine.Pending
		}
		return !waits
	})
	return found
}
