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
	// lockTimeout is how long a hook waits for the previous one. The harness gives each hook 15 seconds.
	lockTimeout = 10 * time.Second
	// stateSize is the size that the stored state is padded to, so that it can be rewritten in place even on a full disk.
	stateSize = 16 << 10
)

// state is shared by the hooks and the follower of one harness process.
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
	// Posted is the mail covered by a post to the inbox. A post may wait there indefinitely, so this mail is never redelivered.
	Posted []string
	// PostedAt is the time of the last post.
	PostedAt time.Time
	// Announced has the message ids of each post that only announced its mail.
	Announced [][]string
	// Ignored says that the model did not follow the last announcement, so the next post carries the mail itself.
	Ignored bool
	// Unshown are lines waiting to be shown to the person.
	Unshown []string
}

// A session is a conversation, locked by one hook or one poll of the follower at a time.
type session struct {
	Config
	state
	*plugin.Conversation
	hub            *hub.Hub
	harnessProcess place.Process
	// save stores the state, if it has changed.
	save func() error
}

// withSession calls do with the state of a harness process, and stores any changes.
func (cfg Config) withSession(h *hub.Hub, harnessProcess place.Process, do func(*session) error) error {
	lock, err := disk.Acquire(h.Store().PluginFile(fmt.Sprintf("%s-%d", cfg.Harness, harnessProcess.PID)), disk.AtMost(lockTimeout))
	if err != nil {
		return err
	}
	defer lock.Release()
	var stored struct {
		Runner place.ID
		State  state
	}
	before := lock.Data()
	if json.Unmarshal(before, &stored) != nil || stored.Runner != harnessProcess.ID {
		stored.Runner, stored.State = harnessProcess.ID, state{}
	}
	s := &session{Config: cfg, state: stored.State, hub: h, harnessProcess: harnessProcess}
	s.save = func() error {
		stored.State = s.state
		after, _ := json.Marshal(stored)
		if bytes.Equal(bytes.TrimSpace(before), after) {
			return nil
		}
		// The data never shrinks, since a kill before the file was truncated would leave it unreadable.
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

// findHarnessProcess returns the ancestor that is the harness, if no more than between processes separate it from this one.
func (cfg Config) findHarnessProcess(between int) (place.Process, bool) {
	above := place.Ancestry(os.Getppid())
	for _, process := range above[:min(len(above), between+1)] {
		if harness.Of(process) == cfg.Harness {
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

// join attaches the event's conversation, unless it is already attached with its current capabilities.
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

// report passes an event to the engine. An error is dropped: there is nobody to show it to, and the next event tries again.
func (s *session) report(e engine.Event) engine.Action {
	action, _ := s.delivery().Handle(e)
	return action
}

// Find implements [engine.Evidence] from the transcript, except that mail still in the inbox is pending.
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
