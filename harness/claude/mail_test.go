package claude_test

import (
	"fmt"
	"slices"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/place"
)

func TestMail(t *testing.T) {
	eachLayer(t, func(d *desk) {
		d.open()
		d.check("joining", joins)
		d.check("waking a new conversation", wakes)
		d.check("steering", steers)
		d.check("a killed watcher", survivesItsWatcher)
		d.check("advisory and info", waitTheirTurn)
		d.check("interrupt", interrupts)
		d.check("a long body", cutsLongBodies)
		d.check("a failed model call", reportsFailure)
		d.check("Esc", survivesEsc)
		d.check("a subagent", keepsMailFromSubagents)
		d.check("kill -9 and resume", survivesACrash)
		d.check("/clear", startsAfresh)
	})
}

func joins(d *desk) {
	want := []string{"wake", "steer", "read", "turns"}
	if d.mod {
		want = append(want, "interrupt")
	}
	if me := d.entry(); !slices.Equal(me.Can, want) || !me.Guarded || me.Pane != d.Pane || me.PID != d.PID {
		d.t.Errorf("in the roster as %+v", me)
	}
}

func wakes(d *desk) {
	d.Type("half a thought")
	id := d.send("The export is ready.")
	d.arrivedOnce(id)
	d.expect("the model's input", d.WaitRequest(id).Find(id)[0].Text, "[panetalk · from reviewer", "> The export is ready.")
	d.WaitDraft("half a thought")
	if prompts, calls := d.Conversation().Prompts(), len(d.Model.Requests()); len(prompts) > 0 || calls != 1 {
		d.t.Errorf("prompts %q, %d model calls", prompts, calls)
	}
	if history := d.w.Read("home/.claude/history.jsonl"); history != "" {
		d.t.Errorf("the prompt history holds %s", history)
	}
	d.Press("C-u")
	d.WaitDraft("")
}

func steers(d *desk) {
	calls := len(d.Model.Requests())
	gate := d.hold("two steps", model.Shell("echo step one"))
	d.waitState(hub.Busy)
	id := d.send("Use batch 7.")
	second := model.NewGate()
	d.Model.Queue(model.Say("will do").After(second))
	gate.Release()
	d.expect("the step that brought the mail", lastResult(d.WaitRequest(id)), "step one")
	d.waitReceipt(id, "placed") // and not read, while the call is open
	second.Release()
	d.arrivedOnce(id)
	if got := len(d.Model.Requests()) - calls; got != 2 {
		d.t.Errorf("the turn took %d model calls, not 2", got)
	}
}

// The command hooks must not step in, and hand over again what the mod has just added.
func survivesItsWatcher(d *desk) {
	if !d.mod {
		return
	}
	kill := func() (killed bool) {
		for _, process := range place.Below(d.PID) {
			if slices.Contains(process.Args(), "watch") {
				killed = syscall.Kill(process.PID, syscall.SIGKILL) == nil
			}
		}
		return killed
	}
	gate := d.hold("with no watcher", model.Shell("true"))
	id := d.send("Only once.")
	d.Wait("a watcher to kill", kill)
	gate.Release()
	d.Wait("the step that brings the mail", func() bool {
		kill()
		return slices.ContainsFunc(d.Model.Requests(), func(r model.Request) bool { return r.Count(id) > 0 })
	})
	d.arrivedOnce(id)
	d.arrivedOnce(d.send("A new watcher wakes it."))
}

func waitTheirTurn(d *desk) {
	calls := len(d.Model.Requests())
	early := []string{d.send("No hurry.", "--priority", "advisory"), d.send("For the record.", "--priority", "info")}
	gate := d.hold("carry on", model.Shell("true"))
	advisory, info := d.send("When you are done.", "--priority", "advisory"), d.send("Next time.", "--priority", "info")
	gate.Release()
	d.arrivedOnce(advisory)
	requests := d.Model.Requests()[calls:]
	if len(requests) != 3 || requests[0].Count("carry on") != 1 || requests[0].Count(" · id "+early[0]) != 1 || requests[0].Count(" · id "+early[1]) != 1 {
		d.t.Fatalf("mail that does not wake should come with the next prompt: %v", requests)
	}
	if requests[1].Count(advisory)+requests[1].Count(info) > 0 {
		d.t.Errorf("it should not come between two steps: %v", requests[1])
	}
	d.Turn("and again")
	d.arrivedOnce(info)
}

func interrupts(d *desk) {
	calls := len(d.Model.Requests())
	d.Model.Queue(model.Shell(`echo "first" half; touch running; until [ -e finish ]; do sleep 0.05; done; touch finished`))
	d.Submit("a long job")
	d.Wait("the job", func() bool { return d.exists("running") })
	d.Submit("typed ahead")
	sent := d.sendAs(d.w.Person(), "coder", "Stop that.", "--priority", "interrupt")
	if !d.mod {
		if sent.Priority != hub.Steering {
			d.t.Errorf("with hooks alone the priority should be lowered: %+v", sent)
		}
		d.w.Write("work/finish", "")
	}
	request := d.WaitRequest(sent.ID)
	d.expect("the tool's result", lastResult(request), "first half")
	d.arrivedOnce(sent.ID)
	if prompts := d.Conversation().With(harnesstest.Prompt, "typed ahead"); len(prompts) != 1 {
		d.t.Errorf("the queued prompt is stored as %v", prompts)
	}
	if len(d.Model.Requests()) != calls+2 {
		d.t.Errorf("one model call should follow the job, not %d", len(d.Model.Requests())-calls-1)
	}
	d.Turn("is it gone", model.Shell("touch finish; sleep 0.3"))
	if d.exists("finished") == d.mod {
		d.t.Errorf("the job finished: %v", d.exists("finished"))
	}
}

func cutsLongBodies(d *desk) {
	body := func(lines int) string {
		var text strings.Builder
		for n := range lines {
			fmt.Fprintf(&text, "line %d of %d, with an é\n", n+1, lines)
		}
		return text.String()
	}
	for _, lines := range []int{2000, 20000} {
		id := d.send(body(lines))
		d.arrivedOnce(id)
		if request := d.WaitRequest(id); d.mod && lines == 2000 {
			d.expect("the message", request.Find(id)[0].Text, "> line 2000 of 2000")
		} else {
			d.expect("the message", request.Find(id)[0].Text, "> line 200 of", "panetalk show "+id)
		}
	}
}

func reportsFailure(d *desk) {
	d.Model.Answer(model.Always(model.Fail(400)))
	id := d.send("Are you there?")
	d.waitReceipt(id, "failed")
	d.expect("the receipt", d.trace(id).Detail, "scripted failure 400")
	d.rest()
	d.Model.Answer(nil)
	d.Turn("try again")
	d.arrivedOnce(id)
}

func survivesEsc(d *desk) {
	gate := model.NewGate()
	defer gate.Release()
	d.Model.Queue(model.Say("never said").After(gate))
	first := d.send("Before the Esc.")
	d.Wait("the held call", gate.Reached)
	d.waitReceipt(first, "placed")
	second := d.send("During the call.")
	d.Esc()
	if d.mod { // which may begin no turn until the person has
		d.WaitFor("waits for your next prompt")
		d.Turn("go on")
	}
	d.arrivedOnce(second)
	d.arrivedOnce(first)
}

func keepsMailFromSubagents(d *desk) {
	const task = "a subagent's task"
	gate := model.NewGate()
	inSubagent := func(r model.Request) bool { return r.Count(task) > 0 && r.Count("delegate this") == 0 }
	d.Model.Queue(model.Tool("Agent", map[string]any{"description": "look", "prompt": task}))
	d.Model.Answer(func(r model.Request) model.Step {
		if inSubagent(r) && len(r.Results()) == 0 {
			return model.Tool("talk_inbox", nil).After(gate)
		}
		return model.Say("ok")
	})
	defer d.Model.Answer(nil)
	d.Submit("delegate this")
	d.Wait("the subagent's call", gate.Reached)
	d.waitState(hub.Idle) // the subagent works in the background
	id := d.send("For the main conversation.", "--priority", "info")
	gate.Release()
	if request := d.WaitRequest("mail is for the main conversation"); !inSubagent(request) || request.Count(id) > 0 {
		d.t.Errorf("the subagent should be refused, and get no mail: %v", request)
	}
	d.arrivedOnce(id) // with the turn that the subagent's report begins
}

func survivesACrash(d *desk) {
	address, gate := d.entry().Address, model.NewGate()
	defer gate.Release()
	d.Model.Queue(model.Say("never said").After(gate))
	placed := d.send("Placed, and never read.")
	d.waitReceipt(placed, "placed")
	d.Wait("the held call", gate.Reached)
	d.Kill()
	offline := d.sendAs(d.reviewer.Caller, address, "While you were away.", "--priority", "info").ID
	d.Resume()
	d.arrivedOnce(placed)
	d.arrivedOnce(offline)
	if got := d.entry().Address; got != address {
		d.t.Errorf("the address was %s, and is %s", address, got)
	}
}

func startsAfresh(d *desk) {
	old := d.entry().Address
	stale := d.send("For the old conversation.", "--priority", "info")
	outsider := d.w.Join("outsider")
	d.w.Person().Run("panetalk", "deny", old, "outsider").OK()
	d.Submit("/clear")
	d.Wait("a new address", func() bool { now := d.entry().Address; return now != old && now != "" })
	outsider.Run("panetalk", "send", d.entry().Address, "hello").Exits(4).Says("a person has refused")
	d.w.Run("panetalk", "trace", stale).OK().Says("state: stuck", "new conversation")
	id := d.send("For the new one.")
	d.arrivedOnce(id)
	if request := d.WaitRequest(id); request.Count(stale) > 0 {
		d.t.Errorf("the new conversation got the old one's mail: %v", request)
	}
}
