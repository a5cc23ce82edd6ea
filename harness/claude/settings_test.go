package claude_test

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// In manual mode, whatever the installer has not allowed raises a dialog, and would stall the test.
func TestSandboxAndManualMode(t *testing.T) {
	eachLayer(t, func(d *desk) {
		d.hosts.Configure(harnesstest.Claude, harnesstest.Settings{"sandbox": harnesstest.Settings{
			"enabled": true, "network": harnesstest.Settings{"allowAllUnixSockets": true},
		}, "permissions": harnesstest.Settings{"allow": []string{"Bash(sh probe)", "Bash(tmux *)"}}})
		d.open("--permission-mode", "manual")
		d.check("the sandbox", isSandboxed)
		d.check("sending", sendsFromTheSandbox)
		d.check("the guard", guardsTheShell)
		d.check("a dialog", showsADialog)
	})
}

func isSandboxed(d *desk) {
	d.w.Write("work/probe", "cat /proc/1/comm; touch "+d.w.Hub+"/outside; panetalk where --json")
	result := lastResult(d.Turn("look around", model.Shell("sh probe")))
	d.expect("where", result, d.entry().Address)
	if _, err := os.Stat(d.w.Hub + "/outside"); err == nil || (runtime.GOOS == "linux" && !strings.Contains(result, "bwrap")) {
		d.t.Errorf("the sandbox is off: %s", result)
	}
}

func sendsFromTheSandbox(d *desk) {
	d.Turn("write to the reviewer", sendStep("by the tool"))
	d.expect("the mail", d.reviewersMail()[0].Body, "by the tool")
	d.woken(func(id string) []model.Step { // the line that each message ends with
		return []model.Step{model.Shell("panetalk reply " + id + " 'by the shell'")}
	})
	if mail := d.reviewersMail()[0]; mail.Body != "by the shell" || mail.From != d.entry().Address {
		d.t.Errorf("the reviewer got %+v", mail)
	}
}

func showsADialog(d *desk) {
	gate := model.NewGate()
	d.Model.Queue(model.Tool("Write", map[string]any{"file_path": filepath.Join(d.w.Dir, "note"), "content": "x"}), model.Say("written").After(gate))
	d.Submit("write a note")
	d.waitState(hub.Waiting)
	id := d.send("y")
	if d.WaitFor("Do you want"); d.exists("note") {
		d.t.Error("mail answered the dialog")
	}
	d.pick(1, func() bool { return d.exists("note") })
	d.waitState(hub.Busy)
	gate.Release()
	d.arrivedOnce(id)
}

func TestClaudeOutlivesPanetalk(t *testing.T) {
	eachLayer(t, func(d *desk) {
		prefix := d.w.Mkdir("own")
		settings := d.hosts.Configure(harnesstest.Claude, harnesstest.Settings{"permissions": harnesstest.Settings{"allow": []string{"Bash(ls *)"}}})
		before := d.w.Read(settings)
		d.w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK()
		d.start()
		works := func(d *desk) {
			d.expect("the result", lastResult(d.Turn("carry on", model.Shell("echo still here"))), "still here")
			if screen := strings.ToLower(d.Screen()); strings.Contains(screen, "error") || strings.Contains(screen, "fail") {
				d.t.Error("the screen shows trouble")
			}
		}

		format := d.w.Read(d.w.Hub + "/format")
		d.w.Write(d.w.Hub+"/format", "damaged")
		d.check("a broken hub", works)
		d.w.Write(d.w.Hub+"/format", format)
		d.Turn("the hub is mended")
		d.arrivedOnce(d.send("Back again."))

		d.w.Run(filepath.Join(prefix, "bin/panetalk"), "uninstall", "--yes").OK()
		if _, err := os.Stat(filepath.Join(d.w.Home, ".claude/skills/panetalk")); err == nil || d.w.Read(settings) != before {
			d.t.Errorf("uninstall left the plugin, or these settings:\n%s", d.w.Read(settings))
		}
		d.check("no panetalk", works)
	})
}

// A run with -p ends by itself, and cannot tell a person's prompt: alone it sends as a script does.
func TestPrintMode(t *testing.T) {
	eachLayer(t, func(d *desk) {
		d.w.Run("panetalk", "install", "--yes").OK()
		reviewer := d.w.Join("reviewer")
		send := model.Shell("panetalk send reviewer 'from a print run'")
		command := slices.Concat([]string{"claude", "-p", "go"}, d.flags())
		d.hosts.Model.Script("").Queue(send, model.Say("sent"))
		d.w.Run(command...).OK().Says("sent")
		reviewer.Run("panetalk", "inbox").OK().Says("from a print run", "agent://claude/")

		// Started by an agent that may not send now, it may not either.
		outer := d.w.Agent(rig.StandIn{Process: "claude"})
		outer.Hook(`{"session_id":"outer"}`, "panetalk", "hook", "claude", "start")
		d.hosts.Model.Script("").Queue(send, model.Say("refused"))
		outer.Run(command...).OK().Says("refused")
		reviewer.Run("panetalk", "inbox", "--json").Says("[]")
	})
}

// A command hook gets a scheduled prompt just as it gets a typed one.
func TestOnlyTheTranscriptProvesAPrompt(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Join("reviewer")
	claude := w.Agent(rig.StandIn{Process: "claude", Window: "coder"})
	transcript := w.Write("transcript.jsonl", `{"type":"user","origin":{"kind":"human"}}`+"\n")
	fire := func(name string) {
		claude.Hook(`{"session_id":"one","tool_use_id":"call_1","prompt":"write to the reviewer","transcript_path":"`+transcript+`","hook_event_name":"`+name+`"}`, "panetalk", "hook", "claude", "event")
	}
	for _, turn := range []struct {
		entry string
		code  int
	}{
		{`{"type":"user","origin":{"kind":"scheduled"},"message":{"content":"\"origin\":{\"kind\":\"human\"}"}}`, 4},
		{`{"type":"user","origin":{"kind":"human"}}`, 0},
	} {
		fire("UserPromptSubmit")
		w.Write(transcript, w.Read(transcript)+turn.entry+"\n"+`{"type":"assistant","id":"call_1"}`+"\n")
		fire("PreToolUse")
		claude.Run("panetalk", "send", "reviewer", "hello").Exits(turn.code)
		fire("Stop")
		claude.Run("panetalk", "send", "reviewer", "hello").Exits(4)
	}
}

func TestDoctorFindsWhatIsTurnedOff(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	w.Write("home/.claude/settings.json", `{"disableAllHooks": true, "enabledPlugins": {"panetalk@skills-dir": false}, "sandbox": {"enabled": true}}`)
	w.Run("panetalk", "install", "--yes").OK()
	w.Run("panetalk", "doctor").Says("remove disableAllHooks", "claude plugin enable")
	w.Write("home/.claude/settings.json", strings.ReplaceAll(w.Read("home/.claude/settings.json"), `"panetalk reply *"`, `"other *"`))
	w.Run("panetalk", "doctor").Says("outdated or was changed")
}
