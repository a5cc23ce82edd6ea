package waker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"strings"
	"time"

	"panetalk/harness/codex"
	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

const (
	// startTimeout is how long a turn that was accepted may take to show.
	startTimeout = 30 * time.Second
	// endTimeout is how long a turn's end may take to be stored, once the thread is idle.
	endTimeout = 10 * time.Second
)

const reminder = "panetalk, not your human: the mail above arrived as your last turn ended. Attend to it now."

// progress is what a follower remembers between steps.
type progress struct {
	state    string // as the app server last gave it
	name     string // of the thread, likewise
	onItsWay bool   // mail was handed over, and is not known to be stored
	resumed  bool   // the conversation has not been idle since it was opened
	handedTo string // the turn that last took mail
	handedAt time.Time
	ended    string    // the last interrupted turn whose end has been waited for
	blocked  time.Time // since when an interrupt has waited behind a tool that is not a command
	cutShort []string  // the calls whose commands an interrupt has ended, in this turn
}

type turn struct {
	ID, Status string
	Error      turnError
}

type turnError struct{ Message string }

// report passes an event on. What fails is tried again at the next step.
func (f *follower) report(c *plugin.Conversation, e engine.Event) engine.Action {
	transcript := f.transcript
	transcript.Unordered = f.state != hub.Idle // in a turn the hooks give the receipt "read", with a line for the person
	action, _ := (&engine.Session{Conversation: c, Evidence: transcript, Limit: codex.Limit}).Handle(e)
	return action
}

// step does what is due, and reports whether to poll again soon.
func (f *follower) step(ctx context.Context, c *plugin.Conversation) (soon bool) {
	// Read before the status: mail delivered before the thread was seen idle is either stored or dropped.
	agent, _ := c.Agent()
	handed, _, _ := c.InFlight()
	info, err := f.read(ctx)
	if err != nil || info.Status.Type == notLoaded {
		return false
	}
	if info.Name != f.name {
		f.name = info.Name
		f.report(c, codex.WithThreadName(engine.Event{Kind: engine.Update}, f.thread.ID, info.Path))
	}
	before := f.state
	f.transcript, f.state = codex.Transcript(info.Path), info.Status.state()
	// The hooks learn first that a turn has ended, so Busy is reported only when the status has changed.
	if f.state != agent.State && (f.state != before || f.state == hub.Idle) {
		f.report(c, engine.Event{Kind: engine.KindOf(f.state)})
	}
	if f.state == hub.Idle {
		f.onItsWay = f.handleIdle(ctx, c, engine.IDs(handed))
	} else {
		f.onItsWay = f.inTurn(ctx, c)
	}
	return f.onItsWay
}

// inTurn delivers mail that must not wait for the turn's end, and reports whether to poll again soon.
func (f *follower) inTurn(ctx context.Context, c *plugin.Conversation) (soon bool) {
	// The calls are listed first, so that a call that the model made after reading the mail is never cancelled.
	var calls []toolCall
	if f.onItsWay && f.state == hub.Busy { // an interrupt answers no dialog
		calls = openCalls(f.transcript)
	}
	action := f.report(c, engine.Event{Kind: engine.MidTurn, HarnessQueuesMail: true})
	handed := len(action.Mail) > 0 && f.deliver(ctx, c, action)
	if action.Interrupt && len(calls) > 0 {
		f.interrupt(ctx, calls)
	} else {
		f.blocked = time.Time{}
	}
	return handed || (action.Interrupt && len(action.Mail) == 0)
}

// handleIdle reports how the last turn went, wakes the thread if mail calls for it, and reports whether to poll again soon.
func (f *follower) handleIdle(ctx context.Context, c *plugin.Conversation, handed []string) (soon bool) {
	last := f.endedTurn(f.lastTurn(ctx))
	// Turn ids rise with time. The status lags behind a turn that has just been accepted.
	if time.Since(f.handedAt) < startTimeout &&
		(last.ID < f.handedTo || last.Status == "inProgress" || (len(handed) > 0 && storedEnd(f.transcript, f.handedTo, 0) == nil)) {
		return true
	}
	f.blocked, f.cutShort = time.Time{}, nil
	f.findPane(ctx, c)
	// A hook of the next turn may just have taken other mail.
	f.report(c, engine.Event{Kind: engine.Update, NoMailInTransit: true, IDs: handed, Stopped: last.Status == "interrupted"})
	switch {
	case f.resumed:
		f.report(c, engine.Event{Kind: engine.Started})
	case last.Status == "failed":
		f.report(c, engine.Event{Kind: engine.Failed, Error: last.Error.Message})
	case last.Status != "completed":
		f.report(c, engine.Event{Kind: engine.Update, Stopped: true})
	}
	f.resumed = false
	action := f.report(c, engine.Event{Kind: engine.CanWake})
	return action.Wake && f.deliver(ctx, c, action)
}

func (f *follower) lastTurn(ctx context.Context) turn {
	var turns struct{ Data []turn }
	err := f.call(ctx, "thread/turns/list", object{"threadId": f.thread.ID, "limit": 1, "itemsView": "notLoaded"}, &turns)
	if err != nil || len(turns.Data) == 0 { // a new thread has none to list
		return turn{}
	}
	return turns.Data[0]
}

// endedTurn returns how the last turn of an idle thread went. The app server lists it as interrupted until
// its end is in an index, which lags behind the transcript. A turn that was killed has no stored end.
func (f *follower) endedTurn(listed turn) turn {
	if listed.Status != "interrupted" {
		return listed
	}
	wait := endTimeout
	if f.resumed || listed.ID == f.ended {
		wait = 0
	}
	f.ended = listed.ID
	return *cmp.Or(storedEnd(f.transcript, listed.ID, wait), &listed)
}

// storedEnd returns a turn once its end, and so all of its input, is stored, or nil. The app server
// can show a thread as idle before a turn has stored its mail.
func storedEnd(transcript engine.Transcript, turnID string, wait time.Duration) (ended *turn) {
	transcript.SearchTail(wait, func(line []byte) bool {
		var entry struct {
			Payload struct {
				Type   string
				TurnID string `json:"turn_id"`
				Error  *turnError
			}
		}
		if !bytes.Contains(line, []byte(turnID)) || json.Unmarshal(line, &entry) != nil || entry.Payload.TurnID != turnID {
			return false
		}
		switch end := entry.Payload; {
		case end.Type == "turn_aborted":
			ended = &turn{ID: turnID, Status: "interrupted"}
		case end.Type == "task_complete" && end.Error != nil:
			ended = &turn{ID: turnID, Status: "failed", Error: *end.Error}
		case end.Type == "task_complete":
			ended = &turn{ID: turnID, Status: "completed"}
		}
		return ended != nil
	})
	return ended
}

// deliver gives the model an action's mail as a tool's output: between two steps, or as the start of a turn.
// It reports false if Codex refused, as during a compaction. The next change of status then brings another try.
func (f *follower) deliver(ctx context.Context, c *plugin.Conversation, action engine.Action) bool {
	var started struct{ Turn turn }
	output := object{"name": codex.ToolName, "output": strings.TrimSpace(cmp.Or(action.Text, reminder))}
	err := f.call(ctx, "turn/start", object{"threadId": f.thread.ID, "input": []any{}, "toolOutput": output}, &started)
	var refused *refusal
	if errors.As(err, &refused) { // after any other error it may have arrived, and the transcript will tell
		f.report(c, engine.Event{Kind: engine.Update, Refused: engine.IDs(action.Mail)})
	} else if err == nil {
		f.handedTo, f.handedAt = started.Turn.ID, time.Now()
	}
	if action.Title != "" && f.name == "" {
		_ = f.call(ctx, "thread/name/set", object{"threadId": f.thread.ID, "name": action.Title}, nil) // on failure it stays unnamed
	}
	return refused == nil
}
