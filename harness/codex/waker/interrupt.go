package waker

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"time"

	"panetalk/harness/engine"
)

// toolTimeout is how long an interrupt waits behind a tool that can be stopped only with its whole turn.
const toolTimeout = 2 * time.Second

// resultTimeout is how long it waits for the result of a command that it has ended.
const resultTimeout = 30 * time.Second

// interrupt clears the way for mail that Codex holds for the next step. It ends
// the commands that the model is waiting for, which keeps their output and lets
// the turn go on. One that the model has left running, such as a server, is spared.
func (f *follower) interrupt(ctx context.Context, calls []toolCall) {
	if f.endCommands(ctx, calls) {
		f.blocked = time.Time{}
		return
	}
	timeout := resultTimeout
	if slices.ContainsFunc(calls, func(call toolCall) bool { return !slices.Contains(f.cutShort, call.id) }) {
		timeout = toolTimeout
	}
	if f.blocked.IsZero() {
		f.blocked = time.Now()
	} else if time.Since(f.blocked) > timeout {
		// Codex then drops the mail, which is delivered again once the thread is idle.
		_ = f.call(ctx, "turn/interrupt", object{"threadId": f.thread.ID, "turnId": f.lastTurn(ctx).ID}, nil)
		f.blocked = time.Time{}
	}
}

func (f *follower) endCommands(ctx context.Context, calls []toolCall) (ended bool) {
	var running struct {
		Data []struct{ ItemID, ProcessID string }
	}
	_ = f.call(ctx, "thread/backgroundTerminals/list", object{"threadId": f.thread.ID}, &running) // else the turn is ended
	for _, command := range running.Data {
		awaits := func(call toolCall) bool { return call.id == command.ItemID || call.process == command.ProcessID }
		if i := slices.IndexFunc(calls, awaits); i >= 0 {
			err := f.call(ctx, "thread/backgroundTerminals/terminate", object{"threadId": f.thread.ID, "processId": command.ProcessID}, nil)
			if err == nil {
				ended, f.cutShort = true, append(f.cutShort, calls[i].id)
			}
		}
	}
	return ended
}

// A toolCall is a call of the model's. process is the earlier command that it waits on, if any.
type toolCall struct{ id, process string }

// openCalls returns the calls of the present turn that have no result yet.
func openCalls(transcript engine.Transcript) (calls []toolCall) {
	transcript.SearchTail(0, func(line []byte) bool {
		var entry struct {
			Payload struct {
				Type, Name, Arguments string
				CallID                string `json:"call_id"`
			}
		}
		_ = json.Unmarshal(line, &entry) // the first line may be cut
		switch item := entry.Payload; {
		case item.Type == "task_started":
			calls = nil
		case item.Type == "function_call", item.Type == "custom_tool_call":
			var arguments struct {
				Process json.Number `json:"session_id"`
			}
			if item.Name == "write_stdin" {
				_ = json.Unmarshal([]byte(item.Arguments), &arguments)
			}
			calls = append(calls, toolCall{item.CallID, arguments.Process.String()})
		case strings.HasSuffix(item.Type, "_call_output"):
			calls = slices.DeleteFunc(calls, func(call toolCall) bool { return call.id == item.CallID })
		}
		return false
	})
	return calls
}
