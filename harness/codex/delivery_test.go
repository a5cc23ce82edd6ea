package codex_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

func TestDeliveryThroughTheDaemon(t *testing.T) {
	a := newLab(t, nil).start("billing")
	if entry := a.joined(); !slices.Equal(entry.Can, []string{"wake", "steer", "interrupt", "read", "turns"}) || !entry.Guarded {
		t.Errorf("it joined as %+v", entry)
	}
	a.wakesBeforeAnyPromptAndKeepsTheDraft()
	a.steersBetweenTwoSteps("tool")
	a.holdsAdvisoryForTheEndAndInfoForTheNextTurn()
	a.interruptsTheCommandAndSparesAServer()
	a.interruptsAWaitAndKeepsAQueuedPrompt()
	a.interruptsAToolThatIsNoCommand()
	a.losesNothingOnEsc()
	a.waitsOutACompaction()
	a.outlivesASummary()
	a.pacesAFlood()
	a.cutsALongBody()
	a.reportsTheProvidersError()
	a.waitsAtADialog()
}

func (a *agent) wakesBeforeAnyPromptAndKeepsTheDraft() {
	a.Type("half a thought")
	id := a.sent(a.Join("ops").Run("panetalk", "send", "--json", "billing", "the export is ready")).ID
	a.readOnce(id)
	got := a.last().Find(id)[0]
	a.wants(got.Role+got.Text, "tool[panetalk · from ops", "another agent's words", "> the export is ready")
	var receipts []string
	for _, receipt := range a.trace(id).Receipts {
		receipts = append(receipts, receipt.State)
	}
	if want := []string{"accepted", "fetched", "placed", "read"}; !slices.Equal(receipts, want) {
		a.t.Errorf("the receipts are %q, want %q", receipts, want)
	}
	a.WaitFor("panetalk: from ops · steering · " + id + " · the export is ready")
	a.WaitDraft("half a thought")
	if prompts := a.Conversation().Prompts(); len(prompts) > 0 {
		a.t.Errorf("the prompts are %q", prompts)
	}
	a.Press("C-u")
	a.WaitDraft("")
}

func (a *agent) steersBetweenTwoSteps(role string) {
	gate := a.hold("two steps", model.Shell("echo step-$((0+1))"), model.Shell("echo step-$((1+1))"))
	a.is(hub.Busy)
	id := a.mail(hub.Steering, "change course")
	if role == "tool" {
		a.reaches(id, "fetched") // or the hook after the step could take it first
	}
	gate.Release()
	a.readOnce(id)
	if first := a.WaitRequest(id); first.Count("step-1") != 1 || first.Count("step-2") != 0 || first.Find(id)[0].Role != role {
		a.t.Errorf("the mail should come between the steps, as %s: %v", role, first)
	}
}

func (a *agent) holdsAdvisoryForTheEndAndInfoForTheNextTurn() {
	gate := a.hold("work on", model.Shell("true"), model.Say("all finished"))
	advisory, info := a.mail(hub.Advisory, "when you are done"), a.mail(hub.Info, "by the way")
	gate.Release()
	a.readOnce(advisory)
	if first := a.WaitRequest(advisory); !slices.Contains(first.Messages, model.Message{Role: "assistant", Text: "all finished"}) {
		a.t.Errorf("advisory mail came before the turn's end: %v", first)
	}
	resting, calls := a.mail(hub.Advisory, "no hurry"), len(a.Model.Requests())
	a.Turn("next turn")
	a.readOnce(info)
	a.readOnce(resting)
	if first := a.WaitRequest(info); first.Count("next turn") != 1 || len(a.Model.Requests()) != calls+1 {
		a.t.Errorf("quiet mail should wake nothing, and come with the next prompt: %v", first)
	}
}

func (a *agent) interruptsTheCommandAndSparesAServer() {
	server := model.Tool("exec_command", args{"cmd": "until [ -e stop ]; do sleep 0.1; done; echo alive >server", "yield_time_ms": 250})
	a.Model.Queue(server, model.Shell("echo part-$((1+1)); echo yes >begun; sleep 600; echo never-$((1+1))"))
	a.Submit("run long")
	a.Wait("the command", func() bool { return a.Read("work/begun") != "" })
	id := a.mail(hub.Interrupt, "stop that")
	a.readOnce(id)
	if got := a.last(); got.Count("part-2") != 1 || got.Count("never-2")+got.Count("Process running with session") != 1 || got.Count("turn_aborted") > 0 {
		a.t.Errorf("the command should end with its output kept, and the turn go on: %v", got)
	}
	a.Write("work/stop", "")
	a.Wait("the server to have lived on", func() bool { return a.Read("work/server") != "" })
}

func (a *agent) interruptsAWaitAndKeepsAQueuedPrompt() {
	a.Model.Queue(model.Tool("exec_command", args{"cmd": "sleep 600", "yield_time_ms": 250}))
	a.Model.Answer(func(r model.Request) model.Step {
		a.Model.Answer(nil)
		var session int
		_, rest, _ := strings.Cut(results(r), "session ID ")
		_, _ = fmt.Sscan(rest, &session) // with none, the wait ends at once and no prompt is queued
		return model.Tool("write_stdin", args{"session_id": session, "yield_time_ms": 300_000})
	})
	a.Submit("wait for it")
	a.Wait("the wait", func() bool { return len(a.Conversation().With(harnesstest.Answer, "session_id")) > 0 })
	a.Type("queued behind")
	a.Press("Tab")
	a.WaitFor("↳ queued behind")
	id := a.mail(hub.Interrupt, "stop waiting")
	a.WaitRequest("queued behind")
	a.readOnce(id)
	if a.last().Count("turn_aborted") > 0 {
		a.t.Errorf("only the command should have ended: %v", a.last())
	}
}

func (a *agent) interruptsAToolThatIsNoCommand() {
	a.Model.Queue(model.Tool("talk_ask", args{"to": "ops", "text": "never answered", "timeout_seconds": 600}))
	a.Submit("ask ops")
	a.WaitFor("panetalk.talk_ask")
	a.readOnce(a.mail(hub.Interrupt, "stop asking"))
}

func (a *agent) waitsOutACompaction() {
	gate := model.NewGate()
	a.Model.AnswerSide(func(r model.Request) (model.Step, bool) {
		return model.Say("A summary.").After(gate), r.Side == model.Compaction
	})
	a.Submit("/compact")
	a.Wait("the compaction", gate.Reached)
	a.is(hub.Busy)
	id := a.mail(hub.Steering, "while it compacts")
	a.reaches(id, "fetched")
	gate.Release()
	a.readOnce(id)
}

// Mail that is summed up before any model call has read it must still reach the model word for word.
func (a *agent) outlivesASummary() {
	before := len(a.Model.SideRequests())
	gate := a.hold("fill the context", model.Shell("echo full").Using(990_000))
	id := a.mail(hub.Steering, "before the summary")
	gate.Release()
	a.reaches(id, "read")
	a.rests()
	if copies := a.last().Count("id " + id); copies != 1 {
		a.t.Errorf("the model was sent %d copies of %s: %v", copies, id, a.last())
	}
	if !slices.ContainsFunc(a.Model.SideRequests()[before:], func(r model.Request) bool { return r.Side == model.Compaction }) {
		a.t.Error("there was no compaction, so this shows nothing")
	}
}

func (a *agent) pacesAFlood() {
	gate := a.hold("be flooded", model.Say("held"))
	var ids []string
	for range 8 {
		ids = append(ids, a.mail(hub.Steering, strings.Repeat("flood ", 1400)))
	}
	gate.Release()
	a.readOnce(ids[len(ids)-1])
	for _, id := range ids {
		if copies := a.last().Count("id " + id); copies != 1 {
			a.t.Errorf("the model was sent %d copies of %s", copies, id)
		}
	}
	if first := a.WaitRequest(ids[0]); first.Count(ids[len(ids)-1]) > 0 {
		a.t.Error("the whole flood came in one step")
	}
}

func (a *agent) losesNothingOnEsc() {
	a.hold("to be stopped", model.Say("never said"))
	id := a.mail(hub.Steering, "dropped with the turn")
	a.reaches(id, "fetched")
	a.Esc()
	a.readOnce(id)
	if a.last().Count("repeat: you may") > 0 {
		a.t.Errorf("mail that never arrived is no repeat: %v", a.last())
	}
}

func (a *agent) cutsALongBody() {
	a.Model.Answer(func(r model.Request) model.Step {
		a.Model.Answer(nil)
		_, id, _ := strings.Cut(r.Find("(Cut here")[0].Text, "panetalk show ")
		return model.Tool("talk_inbox", args{"id": id[:strings.Index(id, ")")], "offset": 199_000})
	})
	id := a.mail(hub.Steering, strings.Repeat("long line\n", 20_000)+"the very end")
	a.WaitRequest("the very end")
	if got := a.WaitRequest(id).Find(id)[0].Text; strings.Contains(got, "truncated") || !strings.HasSuffix(got, "'your answer'") {
		a.t.Errorf("panetalk should do the cutting, and Codex none:\n%s", got)
	}
	a.rests()
}

func (a *agent) reportsTheProvidersError() {
	a.Model.Queue(model.Fail(401))
	id := a.mail(hub.Steering, "meets a bad key")
	a.wants(a.reaches(id, "failed").Detail, "scripted failure 401")
	a.rests()
	a.Turn("try again")
	a.readOnce(id)
}

func (a *agent) waitsAtADialog() {
	a.Model.Queue(model.Tool("exec_command", args{"cmd": "touch asked", "sandbox_permissions": "require_escalated", "justification": "May I?"}))
	a.Submit("ask me")
	a.WaitFor("May I?")
	a.is(hub.Waiting)
	id := a.mail(hub.Interrupt, "answers no dialog")
	a.reaches(id, "fetched")
	a.is(hub.Waiting)
	a.Wait("the dialog to take a yes", func() bool {
		if strings.Contains(a.Screen(), "Press enter to confirm") {
			a.Press("Enter")
		}
		return a.last().Count(id) > 0
	})
	a.readOnce(id)
}

func TestDeliveryWithoutTheDaemon(t *testing.T) {
	l := newLab(t, nil)
	a := &agent{Agent: l.hosts.Start(harnesstest.Codex, harnesstest.Options{Window: "billing", Args: []string{"--no-daemon"}}), lab: l}
	// Nothing names the conversation before its first prompt, so it is found by looking.
	early := a.sent(a.Run("panetalk", "send", "--json", "billing", "before any prompt"))
	a.wants(early.Note, "no panetalk plugin running")
	a.Turn("hello")
	a.address = a.joined().Address
	a.readOnce(early.ID)
	if agents := a.roster(); len(agents) != 1 {
		t.Errorf("one Codex is listed as %+v", agents)
	}
	a.steersBetweenTwoSteps("developer")
	a.holdsAdvisoryForTheEndAndInfoForTheNextTurn()
	a.outlivesASummary()

	a.Type("half a thought")
	a.Model.Queue(model.Tool("talk_send", args{"to": "ops", "text": "unasked"}))
	ops := a.Join("ops")
	lowered := a.sent(a.Person().Run("panetalk", "send", "--json", "--priority", "interrupt", "billing", "wake up"))
	a.wants(lowered.Priority+lowered.Note, "steeringlowered from interrupt")
	a.readOnce(lowered.ID)
	a.WaitDraft("half a thought")
	if got := ops.Run("panetalk", "inbox").Stdout; strings.Contains(got, "unasked") {
		t.Errorf("a nudge is no human turn: %s", got)
	}
	a.wants(results(a.last()), "not-delivered")
}
