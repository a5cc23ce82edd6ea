package teamwork

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// A leadKind is a harness as a lead, with the dialog in which its person approves talk_spawn.
type leadKind struct {
	args        []string
	sign, words string
	sandboxed   bool
}

var leadKinds = map[harnesstest.Kind]leadKind{
	harnesstest.Claude: {args: []string{"--permission-mode", "manual"}, sign: "❯", words: "1. Yes"},
	harnesstest.Codex:  {sign: "›", words: "1. Allow", sandboxed: true},
	harnesstest.Pi:     {sign: "→", words: "Yes, start it"},
}

func liveAgents(w *rig.World) map[string]hub.Agent {
	var all []hub.Agent
	w.Run("panetalk", "roster", "--json").OK().JSON(&all)
	agents := map[string]hub.Agent{}
	for _, agent := range all {
		agents[agent.Name] = agent
	}
	return agents
}

func windowNames(w *rig.World) []string {
	return strings.Fields(w.Tmux().Run("list-windows", "-a", "-F", "#W"))
}

var taskID = regexp.MustCompile(` · id (m_\w+)`)

// playWorkers is the model of every worker. The one that is to count the tables never calls a tool.
func playWorkers(working *model.Gate) func(model.Request) model.Step {
	return func(request model.Request) model.Step {
		for _, message := range request.Fresh() {
			id := taskID.FindStringSubmatch(message.Text)
			switch {
			case id == nil:
			case strings.Contains(message.Text, "> count the tables"):
				return model.Say("seven tables").After(working)
			case strings.Contains(message.Text, "> and the views?"):
				return model.Say("two views")
			case strings.Contains(message.Text, "> count the rows"):
				return model.Tool("talk_reply", map[string]any{"id": id[1], "text": "nine rows", "report": "complete"}).After(working)
			case strings.Contains(message.Text, "> count the files"):
				return model.Shell("panetalk reply --report complete " + id[1] + " 'four files'").After(working)
			}
		}
		return model.Say("done")
	}
}

func TestALeadRunsThreeWorkersFromOnePrompt(t *testing.T) {
	for kind, as := range leadKinds {
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts := harnesstest.New(t, w)
			w.Run("panetalk", "install", "--yes").OK()
			lead := hosts.Start(kind, harnesstest.Options{Window: "lead", Args: as.args})
			codex := lead
			if kind != harnesstest.Codex {
				codex = hosts.Start(harnesstest.Codex, harnesstest.Options{Window: "first"}) // where a person trusts the hooks
			}
			working := model.NewGate()
			hosts.Model.Script("").Answer(playWorkers(working))

			workers := [][2]string{{"tables", "codex"}, {"rows", "claude"}, {"files", "pi"}}
			names := []string{"tables", "rows", "files"}
			if as.sandboxed {
				lead.Model.Queue(model.Shell("panetalk spawn --name tables --task 'count the tables' -- codex"))
			}
			for _, worker := range workers {
				lead.Model.Queue(model.Tool("talk_spawn", map[string]any{"name": worker[0], "harness": worker[1], "task": "count the " + worker[0]}))
			}
			lead.Model.Queue(
				model.Tool("talk_wait", map[string]any{"what": names, "timeout_seconds": 300}),
				model.Tool("talk_send", map[string]any{"to": "tables", "text": "and the views?"}),
				model.Tool("talk_wait", map[string]any{"what": names[:1], "timeout_seconds": 300}),
				model.Tool("talk_inbox", nil),
				model.Shell("panetalk wait tables"),
				model.Tool("talk_peek", map[string]any{"agent": "tables"}),
				model.Tool("talk_stop", map[string]any{"agents": names}),
				model.Say("The team has finished."),
			)
			lead.Submit("have three workers count the tables, rows and files")
			if as.sandboxed {
				lead.WaitRequest("use the tool talk_spawn")
			}
			for _, name := range names {
				approveSpawn(t, w, lead, name, as.sign, as.words)
			}
			lead.Wait("all three to be at work", func() bool { return len(hosts.Model.Script("").Requests()) == len(names) })
			started := liveAgents(w)
			if requests := lead.Model.Requests(); requests[len(requests)-1].Count("is at rest") > 0 {
				t.Fatalf("the wait ended while the workers were busy:\n%s", requests[len(requests)-1])
			}
			working.Release()

			checkWhatTheLeadWasTold(t, lead)
			for _, name := range names {
				if _, err := place.Find(started[name].PID); err == nil || slices.Contains(windowNames(w), name) {
					t.Errorf("%s still runs, or has its window: %v", name, windowNames(w))
				}
			}
			if codex.Daemon() == 0 {
				t.Error("Codex's shared daemon has ended")
			}
		})
	}
}

// approveSpawn picks an option in the harness's own dialog, as its person would.
func approveSpawn(t *testing.T, w *rig.World, lead *harnesstest.Agent, name, sign, option string) {
	t.Helper()
	lead.WaitFor("count the " + name)
	lead.WaitFor(option)
	if slices.Contains(windowNames(w), name) {
		t.Fatalf("%s was started before the person approved it", name)
	}
	lead.Pick(sign, option, func() bool { return slices.Contains(windowNames(w), name) })
	lead.WaitRequest("started " + name)
}

func checkWhatTheLeadWasTold(t *testing.T, lead *harnesstest.Agent) {
	t.Helper()
	afterWait := lead.WaitRequest("files is at rest")
	advised := lead.WaitRequest("in this step: call talk_inbox")
	afterFollowUp := lead.WaitRequest("Its last answer:")
	last := lead.WaitRequest("has stopped, and its window is closed")
	for _, want := range []struct {
		request model.Request
		text    string
		count   int
	}{
		{afterWait, " is at rest", 3}, {afterFollowUp, " is at rest", 5}, {last, "has stopped, and its window is closed", 3},
		{advised, "> seven tables", 1}, {last, "> two views", 2}, {last, "> nine rows", 1}, {last, "> four files", 1},
	} {
		if got := want.request.Count(want.text); got < want.count {
			t.Errorf("the lead got %q %d times, and should have at least %d:\n%s", want.text, got, want.count, want.request)
		}
	}
	answer, screen, _ := strings.Cut(afterFollowUp.Find("Its last answer:")[0].Text, "The end of its screen")
	if !strings.Contains(answer, "> two views") || !strings.Contains(screen, "seven tables") {
		t.Errorf("the look should show the last answer, and an earlier one on the screen:\n%s%s", answer, screen)
	}
}

func TestStopEndsTheTurnThatCodexsDaemonRuns(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	hosts := harnesstest.New(t, w)
	w.Run("panetalk", "install", "--yes").OK()
	codex := hosts.Start(harnesstest.Codex, harnesstest.Options{Window: "busy"})
	beat := w.Dir + "/beat"
	codex.Model.Queue(model.Shell(fmt.Sprintf("echo started >%s; exec sleep 600", beat)), model.Say("never").After(model.NewGate()))
	codex.Submit("work for a long time")
	sleeping := func() bool {
		return slices.ContainsFunc(place.ProcessTree(codex.Daemon()), func(p place.Process) bool { return p.Name == "sleep" })
	}
	codex.Wait("its command", func() bool { return w.Read(beat) != "" && sleeping() })

	w.Person().Run("panetalk", "stop", "busy").OK().Says("has stopped")
	rig.Wait(t, "its command and its model call to end", func() bool {
		return !sleeping() && !slices.ContainsFunc(codex.Model.Requests(), func(r model.Request) bool { return r.Outcome == model.Pending })
	})
	if codex.Daemon() == 0 || !slices.Contains(windowNames(w), "busy") {
		t.Errorf("the daemon, or a window that spawn did not open, has ended: %v", windowNames(w))
	}
}
