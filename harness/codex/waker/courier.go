package waker

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"slices"
	"strings"
	"time"

	"panetalk/harness/codex"
	"panetalk/harness/hook"
	"panetalk/hub"
)

const (
	// mostAtOnce bounds the mail that Codex holds for one step, so that a flood cannot overflow the model's context.
	mostAtOnce = 4 * codex.Limit
	// mostTries ends the repeats of mail that whole turns go by without storing. It then shows as stuck.
	mostTries = 3
	// startPatience is how long a turn that was accepted may take to show.
	startPatience = 30 * time.Second
	// endPatience is how long a turn's end may take to be stored, once the thread is at rest.
	endPatience = 10 * time.Second
)

// A courier is what a follower remembers between steps.
type courier struct {
	state    string // as the app server last gave it
	onItsWay bool   // mail was handed over, and is not known to be stored
	resumed  bool   // the conversation has not been at rest since it was taken up
	handedTo string // the turn that last took mail
	handedAt time.Time
	ended    string         // the last interrupted turn that has been waited for
	tries    map[string]int // by id, of mail that was lost
	reminded []string       // unread mail for which it has been woken again
	blocked  time.Time      // since when an interrupt has waited behind a tool that is no command
}

type turn struct {
	ID, Status string
	Error      turnError
}

type turnError struct{ Message string }

// step does what is due, and reports whether to look again soon.
func (f *follower) step(ctx context.Context, c *hub.Conversation) (soon bool) {
	// Read before the status: what was handed over before a moment of rest is stored or lost.
	agent, _ := c.Agent()
	handed, _ := c.Unplaced()
	info, err := f.read(ctx)
	if err != nil || info.Status.Type == notLoaded {
		return false
	}
	f.transcript.Path = info.Path
	state := info.Status.state()
	// The hooks know first that a turn has ended, so Busy is said only when it is news.
	if state != agent.State && (state != f.state || state == hub.Idle) {
		_ = c.SetState(state)
	}
	f.state = state
	if state == hub.Idle {
		f.onItsWay = !f.atRest(ctx, c, handed)
	} else {
		f.onItsWay = f.inTurn(ctx, c, handed)
	}
	return f.onItsWay
}

// inTurn hands over what may not wait for the turn's end, and reports whether any is yet to be stored.
func (f *follower) inTurn(ctx context.Context, c *hub.Conversation, handed []hub.Message) bool {
	if f.state == hub.Busy && slices.ContainsFunc(handed, isInterrupt) {
		f.interrupt(ctx, c)
	} else {
		f.blocked = time.Time{}
	}
	least := hub.Steering
	if len(hook.Text(handed, codex.Limit)) > mostAtOnce-codex.Limit {
		least = hub.Interrupt
	}
	return f.deliver(ctx, c, least) || slices.ContainsFunc(handed, isInterrupt)
}

func isInterrupt(m hub.Message) bool { return m.Priority == hub.Interrupt }

// atRest settles what the last turn left, wakes the thread if there is cause, and reports whether all is done.
func (f *follower) atRest(ctx context.Context, c *hub.Conversation, handed []hub.Message) (done bool) {
	last := f.endedTurn(f.lastTurn(ctx))
	// Turn ids rise with time. The status lags behind a turn that has just been accepted.
	if time.Since(f.handedAt) < startPatience &&
		(last.ID < f.handedTo || last.Status == "inProgress" || (len(handed) > 0 && storedEnd(f.transcript, f.handedTo, 0) == nil)) {
		return false
	}
	f.blocked = time.Time{}
	f.recoverLost(c, handed, last)
	f.findPane(ctx, c)
	unread, _ := c.Unread()
	if last.Status == "failed" && !f.resumed {
		_ = c.Failed(last.Error.Message, hook.IDs(unread)...)
	}
	// After Esc, or a failure, unread mail waits for the next turn.
	remind := f.resumed || last.Status == "completed"
	f.resumed = false
	if hub.Wakes(c.Urgency()) {
		return !f.deliver(ctx, c, hub.Info)
	}
	return !remind || !f.remind(ctx, c, unread)
}

func (f *follower) lastTurn(ctx context.Context) turn {
	var turns struct{ Data []turn }
	err := f.call(ctx, "thread/turns/list", object{"threadId": f.thread.ID, "limit": 1, "itemsView": "notLoaded"}, &turns)
	if err != nil || len(turns.Data) == 0 { // a new thread has none to list
		return turn{}
	}
	return turns.Data[0]
}

// endedTurn tells how the last turn of a thread at rest went. The app server lists it as interrupted
// until its end is in an index, which lags behind the transcript. One that a kill cut short has no end.
func (f *follower) endedTurn(listed turn) turn {
	if listed.Status != "interrupted" {
		return listed
	}
	wait := endPatience
	if f.resumed || listed.ID == f.ended {
		wait = 0
	}
	f.ended = listed.ID
	return *cmp.Or(storedEnd(f.transcript, listed.ID, wait), &listed)
}

// storedEnd returns a turn once its end is stored, and so all that it took in, or nil.
// The app server can show a thread at rest while a turn is yet to store its mail.
func storedEnd(transcript hook.Transcript, turnID string, wait time.Duration) (ended *turn) {
	transcript.SearchTurn(wait, func(line []byte) bool {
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

// recoverLost puts back what Codex dropped, as it does on Esc.
func (f *follower) recoverLost(c *hub.Conversation, handed []hub.Message, last turn) {
	if len(handed) == 0 {
		return
	}
	for _, message := range f.transcript.Confirm(c, codex.WritePatience) {
		if !slices.Contains(hook.IDs(handed), message.ID) {
			continue // a hook of the next turn has just taken it
		}
		if last.Status != "interrupted" {
			f.tries[message.ID]++
		}
		if f.tries[message.ID] < mostTries {
			_ = c.Lost(message)
		}
	}
}

// remind wakes the thread, once, for mail that is stored and that no model call has had. It gives no second copy.
func (f *follower) remind(ctx context.Context, c *hub.Conversation, unread []hub.Message) bool {
	ids := hook.IDs(slices.DeleteFunc(unread, func(m hub.Message) bool { return !hub.Wakes(m.Priority) }))
	if agent, _ := c.Agent(); len(ids) == 0 || agent.Paused || slices.Equal(ids, f.reminded) {
		return false
	}
	f.reminded = ids
	return f.hand(ctx, "panetalk, not your human: the mail above arrived as your last turn ended. Attend to it now.") == nil
}

// deliver hands over mail of a priority or above, and reports whether there was any.
func (f *follower) deliver(ctx context.Context, c *hub.Conversation, least string) bool {
	messages, _ := c.Take(least, codex.Limit) // what cannot be taken goes on waiting
	if len(messages) == 0 {
		return false
	}
	// After any other error it may have arrived, and the transcript will tell.
	if refused := (*refusal)(nil); errors.As(f.hand(ctx, hook.Text(messages, codex.Limit)), &refused) {
		_ = c.Lost(messages...)
		return false // as during a compaction: the next change of status brings another try
	}
	return true
}

// hand gives the model a text as a tool's output: between two steps, or as the start of a turn.
func (f *follower) hand(ctx context.Context, text string) error {
	var started struct{ Turn turn }
	output := object{"name": "panetalk", "output": strings.TrimSpace(text)}
	err := f.call(ctx, "turn/start", object{"threadId": f.thread.ID, "input": []any{}, "toolOutput": output}, &started)
	if err == nil {
		f.handedTo, f.handedAt = started.Turn.ID, time.Now()
	}
	return err
}
