package bridge_test

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

const (
	hello  = `{"id":1,"op":"hello","version":2,"harness":"pi"}` + "\n"
	attach = hello + `{"id":2,"op":"attach","conversation":"c1","can":["wake","read","turns"]}` + "\n"
)

// harness runs a line in a shell that has a harness's name, so that the bridge is that harness's own child.
func harness(w *rig.World, name, line, input string) rig.Result {
	w.Link(name, "/bin/sh")
	return w.Stdin(input).Run(name, "-c", line+"; exit $?")
}

func TestBadCallsAreAnsweredAndEndNothing(t *testing.T) {
	calls := `{"id":7,"op":"report"}` + "\nnot json\n" + `{"id":8,"op":"hello","version":99}` + "\n" +
		hello + `{"id":9,"op":"tool"}` + "\n" + attach + `{"id":3,"op":"fly"}` + "\n" + `{"id":4,"op":"report","event":{"kind":"asleep"}}` + "\n" +
		`{"id":5,"op":"answer","call":77}` + "\n"
	harness(rig.New(t), "pi", "panetalk bridge", calls).OK().Says(
		"the first call is hello", "one JSON object on one line",
		`"code":"version"`, "version 99", "/reload", "attach a conversation before",
		`"PANETALK_AGENT":"agent://pi/`, `\"fly\" is not a call`, `unknown event \"asleep\"`, `{"id":5}`)
}

func TestOverlongLineIsRefused(t *testing.T) {
	harness(rig.New(t), "pi", "panetalk bridge", strings.Repeat("x", 9<<20)).Exits(2).Says("the limit is 8 MiB")
}

func TestOnlyPisOwnChildHolds(t *testing.T) {
	w := rig.New(t)
	w.Person().Stdin(attach).Run("panetalk", "bridge").Says("not-a-plugin")
	harness(w, "pi", "sh -c 'panetalk bridge; :'", attach).Says("not-a-plugin")
	harness(w, "claude", "panetalk bridge", attach).Says("not-a-plugin")
	w.Run("panetalk", "log", "--problems").Says("claim-refused")
}

// A subagent in the same process loads the plugin again, with a conversation of its own.
func TestSecondHolderIsRefusedUntilTheFirstEnds(t *testing.T) {
	w := rig.New(t)
	w.Write(w.Dir+"/first", attach)
	w.Write(w.Dir+"/second", strings.Replace(attach, "c1", "c2", 1))
	result := harness(w, "pi", `mkfifo open; cat first open | panetalk bridge >held &
		until grep -qs PANETALK_AGENT held; do sleep 0.02; done
		panetalk bridge <second; panetalk where --json >where
		: >open; wait; echo ended; panetalk bridge <second`, "").OK()
	during, after, _ := strings.Cut(result.Stdout, "\nended\n")
	if !strings.Contains(during, "process-held") || !strings.Contains(after, "PANETALK_AGENT") {
		t.Errorf("while the first held it:\n%s\nand after:\n%s", during, after)
	}
	_, address, _ := strings.Cut(w.Read(w.Dir+"/held"), `"PANETALK_AGENT":`)
	if address, _, _ = strings.Cut(address, "}"); !strings.Contains(w.Read(w.Dir+"/where"), address) {
		t.Errorf("the process was %s, and became %s", address, w.Read(w.Dir+"/where"))
	}
}

// Mail in a tool's result is not in the conversation until the plugin says so.
func TestMailInResultOutlivesTheBridge(t *testing.T) {
	w := rig.New(t)
	w.Write(w.Getenv("PANETALK_HOME")+"/rules.toml", `agent_send = "always"`)
	w.Write(w.Dir+"/attach", attach)
	w.Write(w.Dir+"/read", attach+`{"id":3,"op":"tool","name":"talk_inbox","arguments":{}}`+"\n")
	w.Write(w.Dir+"/recover", attach+`{"id":3,"op":"report","event":{"kind":"turn-start"}}
{"id":5,"op":"found","call":3}
{"id":4,"op":"report","event":{"kind":"turn-start","no_mail_in_transit":true}}
`)
	// The plugin says that its conversation lacks whatever the last report asks about.
	harness(w, "pi", `panetalk bridge <attach >/dev/null; panetalk join --name me >/dev/null; panetalk send me 'keep this' >/dev/null
		panetalk bridge <read >first; grep -c 'keep this' first; id=$(grep -Eo 'm_[0-9a-z]{12}' first | head -n 1)
		{ cat recover; echo '{"id":6,"op":"found","call":4,"statuses":{"'$id'":"absent"}}'; } | panetalk bridge | grep '"id":[34]'`, "").
		OK().Says("1\n"+`{"id":3,"result":`, `"mail":[]}}`+"\n"+`{"id":4,"result":`, "keep this")
}

// An agent may run for days on the plugin that it loaded before an upgrade.
func TestAnOlderPluginIsToldToReload(t *testing.T) {
	calls := `{"id":1,"op":"hello","version":1}` + "\n" + `{"id":2,"op":"take","least":"info"}` + "\n"
	harness(rig.New(t), "pi", "panetalk bridge", calls).OK().Says("Mail is kept until you /reload", `{"id":2,"error"`)
}

func TestGreetingNeedsNoHub(t *testing.T) {
	w := rig.New(t)
	w.Setenv("PANETALK_HOME", w.Write("not-a-folder", "x"))
	harness(w, "pi", "panetalk bridge", attach).OK().Says(`"PATH":"`+w.Shims+":", "talk_send", `{"id":2,"error"`)
}
