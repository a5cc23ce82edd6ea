package claude_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// modsOff is the policy by which an organisation keeps people's own mods from loading.
var modsOff = []string{"--managed-settings", `{"pluginConfigs":{"cc-plugin-sec-default@builtin":{"options":{"allowManagedModsOnly":true}}}}`}

// A desk is a world with panetalk installed, the real Claude Code in the window
// "coder", and a stand-in agent named "reviewer".
type desk struct {
	*harnesstest.Agent
	t        *testing.T
	w        *rig.World
	hosts    *harnesstest.Hosts
	reviewer *rig.Agent
	mod      bool
}

// eachLayer runs a test with the mod, and with command hooks alone.
func eachLayer(t *testing.T, test func(*desk)) {
	t.Helper()
	t.Parallel()
	for _, layer := range []string{"mod", "hooks"} {
		t.Run(layer, func(t *testing.T) {
			t.Parallel()
			test(newDesk(t, layer == "mod"))
		})
	}
}

func newDesk(t *testing.T, mod bool) *desk {
	t.Helper()
	w := rig.New(t, "panetalk-mcp")
	return &desk{t: t, w: w, hosts: harnesstest.New(t, w), mod: mod}
}

// open installs panetalk and starts both agents.
func (d *desk) open(args ...string) {
	d.t.Helper()
	d.w.Run("panetalk", "install", "--yes").OK().Says("Claude Code")
	d.start(args...)
}

func (d *desk) start(args ...string) {
	d.t.Helper()
	d.Agent = d.hosts.Launch(harnesstest.Claude, harnesstest.Options{Window: "coder", Args: d.flags(args...)})
	d.reviewer = d.w.Join("reviewer")
	d.WaitReady()
	d.waitState(hub.Idle)
}

func (d *desk) flags(args ...string) []string {
	if d.mod {
		return args
	}
	return slices.Concat(args, modsOff)
}

// check runs one step of a longer session, and ends the test if it fails.
func (d *desk) check(name string, step func(*desk)) {
	d.t.Helper()
	d.t.Log(name)
	if step(d); d.t.Failed() {
		d.t.Fatalf("%s failed. The screen:\n%s\nThe conversation:%v", name, d.Screen(), d.Conversation().With("", "panetalk"))
	}
}

// entry is Claude Code's entry in the roster, once its plugin has joined.
func (d *desk) entry() (found hub.Agent) {
	d.t.Helper()
	var agents []hub.Agent
	d.w.Run("panetalk", "roster", "--json").OK().JSON(&agents)
	for _, agent := range agents {
		if agent.WindowName == "coder" && len(agent.Can) > 0 {
			found = agent
		}
	}
	return found
}

func (d *desk) waitState(state string) {
	d.t.Helper()
	d.Wait("the roster to say "+state, func() bool { return d.entry().State == state })
}

// send has the reviewer write to Claude Code, and returns the id.
func (d *desk) send(text string, flags ...string) string {
	d.t.Helper()
	return d.sendAs(d.reviewer.Caller, "coder", text, flags...).ID
}

func (d *desk) sendAs(from rig.Caller, to, text string, flags ...string) hub.Delivery {
	d.t.Helper()
	var sent hub.Sent
	from.Stdin(text).Run(append([]string{"panetalk", "send", "--json", to, "-"}, flags...)...).OK().JSON(&sent)
	return sent.Deliveries[0]
}

func (d *desk) trace(id string) (trace hub.Trace) {
	d.t.Helper()
	d.w.Person().Run("panetalk", "trace", "--json", id).OK().JSON(&trace)
	return trace
}

func (d *desk) waitReceipt(id, state string) {
	d.t.Helper()
	d.Wait(id+" to be "+state, func() bool { return d.trace(id).State == state })
}

// rest waits until both Claude Code and the hub say that no turn is under way.
func (d *desk) rest() {
	d.t.Helper()
	d.WaitIdle()
	d.waitState(hub.Idle)
}

// arrivedOnce waits until mail is read, and checks that the conversation and the model have it once, and not as a prompt.
func (d *desk) arrivedOnce(id string) {
	d.t.Helper()
	d.waitReceipt(id, "read")
	d.rest()
	header := " · id " + id
	if added, prompts := d.Conversation().With(harnesstest.Added, header), d.Conversation().With(harnesstest.Prompt, header); len(added) != 1 || len(prompts) != 0 {
		d.t.Errorf("%s should be stored once, as added. Added:%v\nPrompts:%v", id, added, prompts)
	}
	if requests := d.Model.Requests(); requests[len(requests)-1].Count(header) != 1 {
		d.t.Errorf("the model should have %s once: %v", id, requests[len(requests)-1])
	}
}

// hold begins a turn, and stops it inside its first model call, which will answer with a step.
func (d *desk) hold(prompt string, step model.Step) *model.Gate {
	d.t.Helper()
	gate := model.NewGate()
	d.Model.Queue(step.After(gate))
	d.Submit(prompt)
	d.Wait("the held call", gate.Reached)
	return gate
}

// lastResult is what the last tool of a turn told the model.
func lastResult(request model.Request) string {
	results := request.Results()
	return strings.Join(results[max(0, len(results)-1):], "")
}

func (d *desk) expect(what, got string, want ...string) {
	d.t.Helper()
	for _, part := range want {
		if !strings.Contains(got, part) {
			d.t.Errorf("%s lacks %q:\n%s", what, part, got)
		}
	}
}

// reviewersMail waits for mail to the reviewer, and takes it.
func (d *desk) reviewersMail() (mail []hub.Message) {
	d.t.Helper()
	d.Wait("mail for the reviewer", func() bool {
		d.reviewer.Run("panetalk", "inbox", "--json").JSON(&mail)
		return len(mail) > 0
	})
	return mail
}

func (d *desk) reviewerHasNoMail() {
	d.t.Helper()
	var mail []hub.Message
	if d.reviewer.Run("panetalk", "inbox", "--json").JSON(&mail); len(mail) > 0 {
		d.t.Errorf("the reviewer got %+v", mail)
	}
}

func (d *desk) exists(name string) bool {
	_, err := os.Stat(filepath.Join(d.w.Dir, name))
	return err == nil
}
