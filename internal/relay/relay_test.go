package relay_test

import (
	"fmt"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/internal/relay"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it opens agents in windows") }

// A race is a relay whose packet is outside the project.
type race struct {
	*rig.World
	t      *testing.T
	packet string
}

// puppet is a runner that notes its task, then runs each script that the test leaves for it.
const puppet = `#!/bin/sh
name=$(panetalk where --json | sed 's/.*"name":"\([^"]*\)".*/\1/')
panetalk inbox --wait --json >>tasks
while :; do
	if [ -e "$name.do" ]; then mv "$name.do" "$name.sh"; sh "$name.sh" >"$name.new" 2>&1; echo "exit $?" >>"$name.new"; mv "$name.new" "$name.out"; fi
	sleep 0.02
done`

const (
	work    = `echo "after $$" >"$PANETALK_RELAY/status.md"; echo "did $$" >>"$PANETALK_RELAY/log.md"; `
	handOff = `panetalk relay next --json`
)

func newRace(t *testing.T, w *rig.World, legs int, command string) race {
	w.Tmux()
	w.Write(w.Bin+"/puppet", puppet)
	r := race{w, t, w.Root + "/notes on/port"}
	w.Run("panetalk", "relay", "init", r.packet, "--goal", "port it", "--legs", fmt.Sprint(legs), "--", command).OK()
	return r
}

func (r race) as(caller rig.Caller, verb string, flags ...string) rig.Result {
	return caller.Run(append([]string{"panetalk", "relay", verb, "--json", r.packet}, flags...)...)
}

func (r race) begin() race {
	r.as(r.Person(), "approve").OK()
	r.as(r.Person(), "next").OK().Says(`"started":true`)
	return r
}

func (r race) status() (report relay.Report) {
	r.as(r.Caller, "status").OK().JSON(&report)
	return report
}

// runner has a leg's puppet run a script, whose output must hold each text.
func (r race) runner(leg int, script string, texts ...string) string {
	r.t.Helper()
	stem := fmt.Sprintf("%s/port-%d", r.Dir, leg)
	_ = os.Remove(stem + ".out")
	if err := os.Rename(r.Write(stem+".tmp", script), stem+".do"); err != nil {
		r.t.Fatal(err)
	}
	rig.Wait(r.t, "the runner of "+stem, func() bool { return r.Read(stem+".out") != "" })
	out := r.Read(stem + ".out")
	for _, text := range texts {
		if !strings.Contains(out, text) {
			r.t.Fatalf("leg %d: %s\nlacks %q:\n%s", leg, script, text, out)
		}
	}
	return out
}

func (r race) windows() string {
	return strings.Join(strings.Fields(r.Tmux().Run("list-windows", "-F", "#{window_name}")), " ")
}

// told waits for the person's next mail, which must be one message that holds a text.
func (r race) told(text string) {
	r.t.Helper()
	var mail []hub.Message
	if r.Person().Run("panetalk", "inbox", "--wait", "50s", "--json").OK().JSON(&mail); len(mail) != 1 || !strings.Contains(mail[0].Body, text) {
		r.t.Fatalf("the person should be told %q once: %+v", text, mail)
	}
}

func (r race) edit(name, old, text string) {
	path := r.packet + "/" + name
	r.Write(path, strings.Replace(r.Read(path), old, text, 1))
}

func TestNothingIsSpawnedWithoutAPersonsApprovalOfThisCharter(t *testing.T) {
	t.Parallel()
	r := newRace(t, rig.New(t), 5, "puppet")
	r.Write(r.Hub+"/rules.toml", "agent_send = 'never'\nfirst_contact = 'ask'")
	planner := r.Agent(rig.StandIn{})
	r.as(planner.Caller, "approve").Exits(4).Says("not-a-person")
	r.as(r.Caller, "approve").Exits(4)
	r.as(r.Person(), "next").Exits(4).Says("not-approved")
	r.as(r.Person(), "approve").OK()
	r.as(planner.Caller, "next").OK().Says(`"started":true`)
	r.as(planner.Caller, "next").OK().Says(`"started":false`)

	r.edit("charter.md", "port it", "port it, and drop the database")
	r.runner(1, work+handOff+";"+handOff, "not-approved", "exit 4")
	r.told("the charter has changed")
	if got := r.windows(); got != "shell port-1" {
		t.Fatal(got)
	}
	r.begin()
	r.runner(2, work+handOff, `"leg":3`)

	// A new relay in the same folder, with the same words, starts unapproved.
	charter := r.Read(r.packet + "/charter.md")
	r.Run("panetalk", "relay", "init", r.packet).Exits(2).Says("exists")
	r.Sh("rm -r '" + r.packet + "'").OK()
	r.Run("panetalk", "relay", "init", r.packet).OK()
	r.Write(r.packet+"/charter.md", charter)
	r.as(r.Caller, "next").Exits(4)
}

func TestALegEndsOnlyWithBothFilesUpdatedAndTheLogKept(t *testing.T) {
	t.Parallel()
	r := newRace(t, rig.New(t), 2, "puppet").begin()
	r.runner(1, handOff, "status-unchanged")
	r.runner(1, `echo more >>"$PANETALK_RELAY/status.md"; echo >>"$PANETALK_RELAY/log.md"; `+handOff, "log-unchanged")
	r.runner(1, work+handOff, `"started":true`)
	advice := r.runner(2, work+`echo 'only my entry' >"$PANETALK_RELAY/log.md"; panetalk relay next`, "append-only", "exit 4")
	_, restore, _ := strings.Cut(advice, "Restore it with: ")
	restore, _, _ = strings.Cut(restore, "\n")
	r.runner(2, restore+"; "+work+handOff+"; "+handOff, `"state":"limit"`, "exit 0")
	r.told("the charter's limit")
	if log := r.Read(r.packet + "/log.md"); strings.Count(log, "did ") != 2 {
		t.Error(log)
	}
	r.as(r.Person(), "approve").OK().Says(`"state":"limit"`)
	r.as(r.Caller, "next").Exits(4).Says("relay-stopped", "max_legs")
	r.edit("charter.md", "max_legs = 2", "max_legs = 9")
	r.begin()

	r.runner(3, work+`echo '**NEEDS-HUMAN**: which schema?' >>"$PANETALK_RELAY/status.md"; `+handOff, `"state":"needs-human"`)
	r.told("which schema?")
	r.edit("status.md", "**NEEDS-HUMAN**", "Answered, so no NEEDS-HUMAN")
	r.begin()

	r.as(r.Agent(rig.StandIn{}).Caller, "stop").Exits(4)
	r.as(r.Caller, "stop", "--reason", "the release is today").OK()
	r.as(r.Caller, "stop").OK()
	r.told("the release is today")
	if out := r.runner(4, "panetalk inbox; "+work+handOff, `"state":"stopped"`); strings.Count(out, "No further leg") != 1 {
		t.Error(out)
	}
	if got := r.windows(); got != "shell port-1 port-2 port-3 port-4" {
		t.Error(got)
	}
}

func TestHandOffHappensOnceHoweverItIsRepeatedOrKilled(t *testing.T) {
	t.Parallel()
	r := newRace(t, rig.New(t), 99, "puppet")
	r.Write(r.Hub+"/rules.toml", "[limits]\nspawned = 0")
	r.begin()
	start := time.Now()
	if out := r.runner(1, work+strings.Repeat(handOff+" & ", 4)+"wait"); strings.Count(out, `"started":true`) != 1 || strings.Count(out, `"leg":2,"runner":{`) != 4 {
		t.Fatal(out)
	}
	// The kills are spread over the time that a hand-off takes here and now, and crowd at its two ends.
	shares, took := []float64{0.01, 0.03, 0.06, 0.12, 0.5, 0.7, 0.8, 0.9, 1}, time.Since(start).Seconds()
	want := "shell port-1 port-2"
	for i, share := range shares {
		r.runner(i+2, fmt.Sprintf("%s timeout -s KILL %.3f %s; %[3]s", work, share*took, handOff), fmt.Sprintf(`"leg":%d,"runner":{`, i+3), "exit 0")
		want += fmt.Sprint(" port-", i+3)
	}
	r.runner(2, work+handOff, `"started":false`)
	legs := len(shares) + 2
	r.runner(legs, "true")
	rig.Wait(t, "a window for each leg", func() bool { return len(r.windows()) == len(want) })
	if tasks, runs := strings.Count(r.Read(r.Dir+"/tasks"), "You run leg"), r.status().Runs; tasks != legs || len(runs) != legs {
		t.Errorf("%d tasks for %d legs: %+v", tasks, legs, runs)
	}
}

func TestARunnerThatKeepsDyingTakesAPerson(t *testing.T) {
	t.Parallel()
	r := newRace(t, rig.New(t), 1, "puppet").begin()
	for try := 1; try <= 3; try++ {
		r.Tmux().Run("kill-pane", "-t", r.status().Runner.Pane)
		r.told("ended without handing off")
		if result := r.as(r.Caller, "next"); try < 3 {
			result.OK().Says(`"started":true`)
		} else {
			result.Exits(4).Says("keeps-failing")
		}
	}
	r.as(r.Person(), "next").OK().Says(`"leg":1,"runner":{`, `"started":true`)
}

func TestThreeLegsOnRealPiWithOneKilled(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	hosts := harnesstest.New(t, w)
	w.Run("panetalk", "install", "--yes").OK()
	r := newRace(t, w, 3, "pi")
	r.edit("log.md", "\n", "\nancient history\n")
	script, doomed := hosts.Model.Script(""), model.NewGate()
	script.Answer(func(request model.Request) model.Step {
		if len(request.Results()) > 0 {
			return model.Say("handed off")
		}
		leg := `cd "$PANETALK_RELAY"; cat charter.md status.md; echo 'leg %d' >>log.md; echo '%s' >status.md; panetalk relay next; panetalk relay next`
		switch {
		case request.Count("You run leg 1 ") == 1:
			return model.Shell(fmt.Sprintf(leg, 1, "one is done"))
		case request.Count("An earlier runner") == 1:
			return model.Shell(fmt.Sprintf(leg, 2, "two is done"))
		case request.Count("You run leg 3 ") == 1:
			return model.Shell(fmt.Sprintf(leg, 3, "RELAY-COMPLETE"))
		}
		return model.Say("never").After(doomed)
	})
	r.begin()
	rig.Wait(t, "leg 2 to be at work", doomed.Reached)
	rig.Wait(t, "leg 2 to be on record", func() bool { return r.status().Leg == 2 })
	if err := syscall.Kill(r.status().Runner.PID, syscall.SIGKILL); err != nil {
		t.Fatal(err)
	}
	r.told("the runner of leg 2 ended without handing off")
	r.as(r.Person(), "next").OK()
	r.told("relay port · complete · leg 3")
	rig.Wait(t, "the finished runners' windows to close", func() bool { return r.windows() == "shell port-3" })
	if log, runs := r.Read(r.packet+"/log.md"), r.status().Runs; log != "# Log\nancient history\nleg 1\nleg 2\nleg 3\n" || len(runs) != 4 {
		t.Errorf("%s%+v", log, runs)
	}
	for _, request := range script.Requests() {
		if request.Count("ancient history") > 0 || request.Count("You run leg") != 1 {
			t.Errorf("a runner should have one task and no log:\n%s", request)
		}
	}
	r.Person().Run("panetalk", "inbox", "--json").OK().Says("[]")
}
