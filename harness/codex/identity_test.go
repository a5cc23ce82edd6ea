package codex_test

import (
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

func TestTwoPanesOnOneDaemon(t *testing.T) {
	l := newLab(t, nil)
	first, second := l.start("billing"), l.start("export")
	if agents := l.roster(); len(agents) != 2 || first.address == second.address {
		t.Fatalf("two panes are listed as %+v", agents)
	}
	// Both have the first pane's variables and ancestors.
	for _, a := range []*agent{second, first} {
		got := a.Turn("where are you", model.Shell("panetalk where"), model.Shell("panetalk where --json | cat"))
		for _, result := range got.Results() {
			l.wants(result, a.address, a.Window)
		}
	}
	// By now Codex runs commands from its snapshot of a login shell.
	l.wants(results(second.Turn("which tmux", model.Shell("command -v tmux"))), l.Shims+"/tmux")
	talkRoundTrip(first, second)
	sendsOnlyInAHumanTurn(second, first)
	handsOver(first, second)
	talksInTheMiddleOfATurn(first, second)
	asksAtFirstContact(second)
	controlsAreThePersons(first)
	anotherServerTakesOverTheWaking(first)
}

func talkRoundTrip(asker, other *agent) {
	other.Model.Answer(func(r model.Request) model.Step {
		other.Model.Answer(nil)
		_, reply, _ := strings.Cut(r.Find("which batch")[0].Text, "To answer: ")
		return model.Shell(strings.Replace(reply, "your answer", "batch seven", 1))
	})
	calls := len(asker.Model.Requests())
	asker.Submit("$talk ask the export agent which batch is first")
	asker.WaitFor("to export")
	answer := asker.WaitRequest("batch seven")
	asker.wants(answer.Find("batch seven")[0].Text, "from export ("+other.address)
	asker.wants(other.last().Find("which batch")[0].Text, "from billing ("+asker.address, "asked by ")
	if answer.Count("$talk") > 0 || len(asker.Model.Requests()) != calls+1 {
		asker.t.Errorf("$talk should run without the model: %v", answer)
	}
	for _, a := range []*agent{asker, other} {
		a.rests()
	}
}

func sendsOnlyInAHumanTurn(a, other *agent) {
	a.Turn("tell billing", model.Tool("talk_send", args{"to": "billing", "text": "as ordered"}))
	a.wants(other.WaitRequest("as ordered").Find("as ordered")[0].Text, "from export (", "asked by ")

	a.Model.Queue(model.Tool("talk_send", args{"to": "billing", "text": "unasked"}), model.Say("gave up"))
	id := a.mail(hub.Steering, "pass this on")
	a.Wait("the turn", func() bool { return len(a.Conversation().With(harnesstest.Answer, "gave up")) > 0 })
	a.readOnce(id)
	tried := a.last().Results()
	a.wants(tried[len(tried)-1], "not-delivered")
}

func handsOver(a, other *agent) {
	a.rests()
	got := a.Turn("$talk hand over to the export agent", model.Tool("talk_send", args{"to": other.address, "text": "Done: the schema"}))
	a.wants(got.Find("handover brief")[0].Text, other.address)
	other.WaitRequest("Done: the schema")
}

func talksInTheMiddleOfATurn(a, other *agent) {
	const unsent = "to be submitted"
	gate := a.hold("keep busy", model.Shell("true"))
	a.Submit("$talk export: said in passing")
	gate.Release()
	other.WaitRequest("said in passing")
	a.WaitRequest("It was not meant for you")
	a.rests()
	if strings.Contains(a.Screen(), unsent) {
		a.t.Errorf("Codex would submit the line again:\n%s", a.Screen())
	}
}

func asksAtFirstContact(a *agent) {
	a.Write("hub/rules.toml", "first_contact = \"ask\"\n")
	ops := a.Join("ops")
	a.rests()
	a.Model.Queue(model.Tool("talk_send", args{"to": "ops", "text": "a first word"}))
	a.Submit("greet ops")
	a.WaitFor("Yes, for now")
	a.is(hub.Waiting)
	a.Wait("the second choice to be taken", func() bool {
		if strings.Contains(a.Screen(), "Yes, for now") {
			a.Press("2")
		}
		return strings.Contains(ops.Run("panetalk", "inbox", "--peek").Stdout, "a first word")
	})
	a.rests()
}

func controlsAreThePersons(a *agent) {
	a.Submit("$talk pause export")
	a.Wait("the pause", func() bool {
		return slices.ContainsFunc(a.roster(), func(entry hub.Agent) bool { return entry.Paused })
	})
	a.rests()
	a.Submit("$talk roster")
	a.WaitFor("This agent is " + a.address)
}

func anotherServerTakesOverTheWaking(a *agent) {
	a.Sh(fmt.Sprintf("kill -9 $(pgrep -o -P %d panetalk-mcp)", a.Daemon())).OK()
	a.rests()
	a.readOnce(a.mail(hub.Steering, "after the waker died"))
}

// resumeWithTheHubOutOfOrder mends the hub once a join has been tried. No prompt follows, so no hook tries again.
func (a *agent) resumeWithTheHubOutOfOrder() {
	inHub := "cd " + a.Hub + " && "
	a.Sh(inHub + "rm agents.lock && mv agents away && touch agents").OK()
	a.Resume()
	a.Wait("a try to join", func() bool { return a.Sh(inHub+"test -e agents.lock").Code == 0 })
	a.Sh(inHub + "rm agents && mv away agents").OK()
}

func TestTheAddressFollowsTheConversation(t *testing.T) {
	a := newLab(t, nil).start("billing")
	a.Turn("take a name", model.Shell("panetalk join --name ledger"))
	gone := func() bool { return len(a.roster()) == 0 }

	// The daemon dies while it holds one message for the next step, and has stored another that is not yet read.
	gate := model.NewGate()
	a.Model.Queue(model.Say("never said").After(gate))
	stored := a.mail(hub.Steering, "stored before the crash")
	a.Wait("the model call", gate.Reached)
	a.reaches(stored, "placed")
	held := a.mail(hub.Steering, "held at the crash")
	a.reaches(held, "fetched")
	a.Crash()
	a.Wait("an empty roster", gone)
	a.resumeWithTheHubOutOfOrder()
	a.readOnce(held)
	a.readOnce(stored)

	// Only the pane's process dies, and the daemon keeps the thread loaded.
	gate = model.NewGate()
	a.Model.Queue(model.Say("never said").After(gate))
	unread := a.mail(hub.Steering, "its call is stopped")
	a.Wait("the model call", gate.Reached)
	a.Esc()
	a.is(hub.Idle)
	a.Kill()
	a.Wait("an empty roster", gone)
	offline := a.sent(a.Run("panetalk", "send", "--json", "ledger", "while it is away"))
	a.wants(offline.Note, "offline")
	a.Resume()
	a.readOnce(offline.ID)
	a.readOnce(unread)
	if entry := a.joined(); entry.Address != a.address || entry.Name != "ledger" {
		t.Errorf("%s came back as %+v", a.address, entry)
	}

	// The turn runs on, and no mail comes, so the resume is the first that the waker hears of this death.
	gate = a.hold("go on", model.Say("done"))
	a.Kill()
	a.Resume()
	a.is(hub.Busy)
	gate.Release()
	// Codex refuses /new until it has shown the turn's end, which is after the Stop hook has told the hub.
	a.Wait("the turn's end", func() bool {
		_, after, _ := strings.Cut(a.Screen(), "• done")
		return strings.Contains(after, "Worked for")
	})

	a.Submit("/new")
	entry := a.listed("a new address", func(entry hub.Agent) bool { return entry.Address != a.address })
	if agents := a.roster(); len(agents) != 1 || entry.Name != "ledger" {
		t.Errorf("the new conversation should take the name and the pane: %+v", agents)
	}
	isFetched := func(r hub.Receipt) bool { return r.State == "fetched" }
	old := a.mail(hub.Steering, "for the old conversation")
	a.address = entry.Address
	a.readOnce(a.mail(hub.Steering, "for the new one"))
	if trace := a.trace(old); trace.State != "stuck" || slices.ContainsFunc(trace.Receipts, isFetched) {
		t.Errorf("mail for a conversation that no pane shows is %s", trace.State)
	}
}

func TestWithATitleOfThePersonsOwnPanesAreUnknown(t *testing.T) {
	l := newLab(t, settings{"tui": settings{"terminal_title": []string{"project-name"}}})
	var agents []*agent
	for _, name := range []string{"billing", "export"} {
		a := &agent{Agent: l.hosts.Start(harnesstest.Codex, harnesstest.Options{Window: name}), lab: l, address: name}
		a.Turn("take a name", model.Shell("panetalk join --name "+name))
		agents = append(agents, a)
	}
	listed := l.roster()
	if len(listed) != 2 || slices.ContainsFunc(listed, func(entry hub.Agent) bool { return entry.Pane != "" || entry.Cwd != l.Dir }) {
		t.Fatalf("want two agents with a folder and no pane: %+v", listed)
	}
	agents[1].reaches(agents[1].mail(hub.Steering, "only for export"), "read")
	if agents[1].last().Count("only for export") != 1 || agents[0].last().Count("only for export") != 0 {
		t.Error("the mail went to the wrong conversation")
	}

	// Nothing says which conversation this pane shows, so keys that an agent puts there count for none as a person's.
	l.Write("hub/rules.toml", "[guard]\nmode = \"warn\"\n")
	ops := l.Join("ops")
	agents[0].Model.Queue(model.Tool("talk_send", args{"to": "ops", "text": "forged"}))
	ops.Run("tmux", "send-keys", "-t", agents[0].Pane, "write to ops now", "Enter").OK()
	agents[0].WaitRequest("not-delivered")
}

// On a busy machine Codex can be slower to show a new thread in its title than the waker is to join that thread.
func TestANewThreadGetsItsPaneFromALateTitle(t *testing.T) {
	l := newLab(t, settings{"tui": settings{"terminal_title": []string{"project-name"}}}) // so the test says when the id shows
	a := &agent{Agent: l.hosts.Start(harnesstest.Codex, harnesstest.Options{Window: "billing"}), lab: l}
	a.Wait("the thread to join with no pane", func() bool {
		return slices.ContainsFunc(a.roster(), func(entry hub.Agent) bool { return entry.Pane == "" && len(entry.Can) > 0 })
	})
	time.Sleep(time.Second) // the title is to come after the look that follows the join, too
	var thread string
	records, _ := filepath.Glob(a.Getenv("PANETALK_HOME") + "/agents/*.json") // the pattern is a valid one
	for _, file := range records {
		var record struct{ Conversation string }
		if json.Unmarshal([]byte(a.Read(file)), &record) == nil && record.Conversation != "" {
			thread = record.Conversation
		}
	}
	a.Tmux().Run("select-pane", "-t", a.Pane, "-T", "work | "+thread)
	a.joined()
	if agents := a.roster(); len(agents) != 1 || agents[0].Pane != a.Pane {
		t.Errorf("the thread should be in %s: %+v", a.Pane, agents)
	}
}
