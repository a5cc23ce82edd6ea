package codex_test

import (
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"testing"

	"panetalk/harness/codex"
	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

const thread = "0190aaaa-bbbb-7ccc-8ddd-eeeeffff0000"

// A stage plays Codex's side of the hooks, for what the real one cannot be made to do on cue.
type stage struct {
	*rig.World
	t      *testing.T
	engine *rig.Agent
}

func newStage(t *testing.T, engine rig.StandIn) *stage {
	t.Parallel()
	w := rig.New(t)
	engine.Process = "codex"
	return &stage{w, t, w.Agent(engine)}
}

func (s *stage) fire(name string, fields args) string {
	s.t.Helper()
	event := args{"hook_event_name": name, "session_id": thread, "transcript_path": s.Root + "/rollout.jsonl", "cwd": s.Dir}
	maps.Copy(event, fields)
	input, _ := json.Marshal(event) // it holds only strings
	return s.engine.Stdin(string(input)).Run("panetalk", "hook", "codex").OK().Stdout
}

func (s *stage) send(text string) string {
	var sent hub.Sent
	s.Run("panetalk", "send", "--json", "billing", text).OK().JSON(&sent)
	return sent.Deliveries[0].ID
}

func (s *stage) trace(id string) (trace hub.Trace) {
	s.Person().Run("panetalk", "trace", "--json", id).OK().JSON(&trace)
	return trace
}

func (s *stage) roster() (agents []hub.Agent) {
	s.Run("panetalk", "roster", "--json").OK().JSON(&agents)
	return agents
}

func (s *stage) wants(text string, parts ...string) {
	s.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			s.t.Errorf("want %q in:\n%s", part, text)
		}
	}
}

// The lines of a transcript that a model call leaves: the agent's own, and a compaction's.
const (
	summaryCall = `{"type": "response_item", "payload": {"type": "message", "role": "assistant"}}
{"type": "token_usage_record"}
`
	ownCall   = `{"type": "event_msg", "payload": {"type": "item_completed", "item": {"type": "AgentMessage"}}}` + "\n" + summaryCall
	compacted = `{"type": "compacted"}` + "\n"
)

// stored is the line of a transcript that holds a hook's answer.
func stored(answer string) string {
	return `{"type": "response_item", "payload": {"type": "message", "role": "developer", "content": ` + strings.TrimSpace(answer) + "}}\n"
}

func TestHooksAloneHandLostMailOverAgain(t *testing.T) {
	s := newStage(t, rig.StandIn{Window: "billing"})
	s.fire("UserPromptSubmit", args{"prompt": "go"})
	id := s.send("once")
	if got := s.fire("PostToolUse", args{"agent_id": "helper"}); got != "" {
		t.Errorf("a subagent got %s", got)
	}
	s.wants(s.fire("PostToolUse", nil), id)
	if got := s.fire("PostToolUse", nil); got != "" {
		t.Errorf("the hook of a parallel tool call got a second copy: %s", got)
	}
	s.fire("Interrupt", nil) // before Codex stored it
	again := s.fire("UserPromptSubmit", args{"prompt": codex.WakePrompt})
	if !strings.Contains(again, id) || strings.Contains(again, "repeat") {
		t.Errorf("want %s, and no mark of a repeat: %s", id, again)
	}
	s.Write("rollout.jsonl", stored(again))
	s.fire("PostModelRequest", args{"status": "failed", "error": "no credit"})
	if trace := s.trace(id); trace.State != "failed" || trace.Detail != "no credit" || s.roster()[0].State != hub.Idle {
		t.Errorf("a failed call left %+v", trace)
	}
	s.wants(s.fire("UserPromptSubmit", args{"prompt": codex.WakePrompt}), `"block"`)
	s.Write("rollout.jsonl", stored(again)+ownCall)
	s.fire("PostModelRequest", args{"status": "completed"})
	if trace := s.trace(id); trace.State != "read" {
		t.Errorf("a completed call left %+v", trace)
	}
}

func TestAfterACompactionOnlyUnreadMailIsGivenAgain(t *testing.T) {
	s := newStage(t, rig.StandIn{Window: "billing"})
	s.fire("UserPromptSubmit", args{"prompt": "go"})
	store := func(text string) (id, entry string) {
		id = s.send(text)
		return id, stored(s.fire("PostToolUse", nil))
	}
	read, first := store("a call had this, and its hook did not run")
	unread, second := store("only compactions had this")
	s.Write("rollout.jsonl", first+ownCall+second+summaryCall+compacted+summaryCall+compacted)
	again := s.fire("SessionStart", args{"source": "compact"})
	if strings.Contains(again, read) || !strings.Contains(again, unread) || s.trace(read).State != "read" || s.trace(unread).State != "placed" {
		t.Errorf("want %s again, and %s read: %s", unread, read, again)
	}
}

// Some versions of Codex fire the hooks of a model call for a compaction's call too.
func TestACompactionsOwnCallReadsNothing(t *testing.T) {
	s := newStage(t, rig.StandIn{Window: "billing"})
	s.fire("UserPromptSubmit", args{"prompt": "go"})
	id := s.send("not for a summary")
	entry := stored(s.fire("PostToolUse", nil))
	s.Write("rollout.jsonl", entry+summaryCall)
	s.fire("PostModelRequest", args{"status": "completed"})
	if state := s.trace(id).State; state != "placed" {
		t.Errorf("after the summary's call it is %s", state)
	}
	// Even if no hook tells of the compaction, the turn does not end without the message.
	s.Write("rollout.jsonl", entry+summaryCall+compacted+ownCall)
	again := s.fire("Stop", nil)
	s.wants(again, `"block"`, "not for a summary")
	s.Write("rollout.jsonl", entry+summaryCall+compacted+ownCall+stored(again)+ownCall)
	if got := s.fire("Stop", nil); strings.Contains(got, "block") || s.trace(id).State != "read" {
		t.Errorf("it is %s, and the hook said %s", s.trace(id).State, got)
	}
}

func TestWithNoEvidenceMailStaysQueuedAndIsReported(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	for name, c := range map[string]struct {
		transcript func(s *stage) any
		copies     int
	}{
		"no transcript":         {func(*stage) any { return nil }, 1},
		"one that is elsewhere": {func(s *stage) any { return s.Root + "/moved.jsonl" }, 1},
		"one of another format": {func(s *stage) any { return s.Write("other.jsonl", `{"kind": "new"}`+"\n"+ownCall) }, 3},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStage(t, rig.StandIn{Window: "billing"})
			turn := args{"prompt": "go", "status": "completed", "last_assistant_message": "done", "transcript_path": c.transcript(s)}
			s.fire("UserPromptSubmit", turn)
			id, given := s.send("once"), ""
			for range 2 {
				for _, event := range []string{"PostToolUse", "PostModelRequest", "Stop", "UserPromptSubmit", "Stop", "UserPromptSubmit"} {
					given += s.fire(event, turn)
				}
			}
			given += s.fire("Interrupt", turn) + s.fire("UserPromptSubmit", turn)
			trace := s.trace(id)
			claimed := slices.ContainsFunc(trace.Receipts, func(r hub.Receipt) bool { return r.State == "placed" || r.State == "read" })
			if copies := strings.Count(given, "· id "+id); copies != c.copies || claimed {
				t.Errorf("it was given %d times, and has %+v", copies, trace.Receipts)
			}
			s.Run("panetalk", "inbox").Says(id, "its reader's harness was given it", "It is kept")
		})
	}
}

// No hook follows the call of the person's /compact, and one in the background ends no turn.
func TestOnlyItsOwnModelCallsChangeTheAgentsState(t *testing.T) {
	s := newStage(t, rig.StandIn{Window: "billing"})
	s.fire("SessionStart", nil)
	s.fire("Stop", nil)
	for _, step := range [][3]string{
		{"PreModelRequest", "foreground_compaction", hub.Idle}, {"PreModelRequest", "a new kind", hub.Idle},
		{"PreModelRequest", "sampling", hub.Busy}, {"PostModelRequest", "background_compaction", hub.Busy},
		{"PostModelRequest", "foreground_compaction", hub.Idle},
	} {
		s.fire(step[0], args{"kind": step[1], "status": "failed"})
		if state := s.roster()[0].State; state != step[2] {
			t.Errorf("%q left it %s", step, state)
		}
	}
}

func TestTheEndOfATurnWithNoAnswerReadsNothing(t *testing.T) {
	s := newStage(t, rig.StandIn{Window: "billing"})
	s.fire("UserPromptSubmit", args{"prompt": "go"})
	id := s.send("stored, and in no call")
	s.Write("rollout.jsonl", stored(s.fire("PostToolUse", nil)))
	s.fire("PostModelRequest", args{"status": "completed"})
	s.fire("Stop", nil)
	if state := s.trace(id).State; state != "placed" {
		t.Errorf("it is %s", state)
	}
}

func TestOnlyAKeyboardHasThePersonsControls(t *testing.T) {
	s := newStage(t, rig.StandIn{Window: "billing", Args: []string{"exec"}})
	s.wants(s.fire("UserPromptSubmit", args{"prompt": "$talk pause --all"}), "only a person")
	if got := s.fire("UserPromptSubmit", args{"prompt": "$talkative pause --all"}); got != "" {
		t.Errorf("another word is no command: %s", got)
	}
}

func TestAHookSaysNothingToWhatItCannotRead(t *testing.T) {
	s := newStage(t, rig.StandIn{})
	for _, input := range []string{"", "{", "[]", `{"hook_event_name": "Later"}`, `{"hook_event_name": "SessionStart"}`, "\xff\x00"} {
		if got := s.engine.Stdin(input).Run("panetalk", "hook", "codex").OK(); got.Stdout+got.Stderr != "" {
			t.Errorf("for %q: %v", input, got)
		}
	}
}

func TestOnlyATitleAboveALiveCodexGivesAPane(t *testing.T) {
	s := newStage(t, rig.StandIn{Window: "first", Args: []string{"app-server", "--managed-daemon"}})
	shown := thread[:29] + "..."
	title := func(pane, text string) { s.Tmux().Run("select-pane", "-t", pane, "-T", text) }
	title(s.Tmux().Window("killed"), "work | "+shown)
	title(s.Agent(rig.StandIn{Process: "codex", Window: "curious"}).Pane, "Look into "+shown+" | work")
	s.fire("SessionStart", nil)
	if agents := s.roster(); len(agents) != 1 || agents[0].Pane != "" {
		t.Errorf("want one agent, with no pane: %+v", agents)
	}
	s.fire("SessionEnd", nil)
	right := s.Agent(rig.StandIn{Process: "codex", Window: "right"})
	title(right.Pane, "⠋ "+shown+" | work")
	s.fire("SessionStart", nil)
	for _, agent := range s.roster() {
		if (len(agent.Can) > 0) != (agent.Pane == right.Pane) {
			t.Errorf("the conversation is in %s, but the roster has %+v", right.Pane, agent)
		}
	}
}

func TestAPaneIsFoundThoughItsMultiplexerAnswersAfterTheWaitForATitle(t *testing.T) {
	w := rig.New(t)
	ui := w.Agent(rig.StandIn{Process: "codex", Window: "billing"})
	w.Tmux().Run("select-pane", "-t", ui.Pane, "-T", thread)
	w.Enter()
	over, cancel := context.WithCancel(t.Context())
	cancel()
	if found := (codex.Thread{ID: thread}).FindUI(over); found == 0 {
		t.Errorf("the Codex in %s was not found", ui.Pane)
	}
}
