package pi_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A world has panetalk installed into its home, as a person would have it.
type world struct {
	*rig.World
	t     *testing.T
	hosts *harnesstest.Hosts
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := newBareWorld(t)
	w.Run("panetalk", "install", "--yes").OK()
	return w
}

func newBareWorld(t *testing.T) *world {
	t.Helper()
	t.Parallel()
	w := &world{World: rig.New(t), t: t}
	w.hosts = harnesstest.New(t, w.World)
	w.hosts.Configure(harnesstest.Pi, harnesstest.Settings{
		"compaction": harnesstest.Settings{"keepRecentTokens": 20},
		"retry":      harnesstest.Settings{"baseDelayMs": 10},
	})
	return w
}

func (w *world) rules(text string) { w.Write(w.Getenv("PANETALK_HOME")+"/rules.toml", text) }

// extension adds one of testdata's extensions to a Pi's arguments.
func extension(name string) []string {
	return []string{"-e", rig.Checkout() + "/harness/pi/testdata/" + name + ".ts"}
}

func (w *world) trace(id string) (trace hub.Trace) {
	w.t.Helper()
	w.Run("panetalk", "trace", "--json", id).OK().JSON(&trace)
	return trace
}

// A pi is a real Pi, whose steps below are told as one story.
type pi struct {
	*harnesstest.Agent
	w *world
	t *testing.T
}

func (w *world) launch(window string, args ...string) *pi {
	w.t.Helper()
	return &pi{w.hosts.Launch(harnesstest.Pi, harnesstest.Options{Window: window, Args: args}), w, w.t}
}

func (w *world) start(window string, args ...string) *pi {
	w.t.Helper()
	return w.launch(window, args...).joined()
}

func (p *pi) joined() *pi {
	p.t.Helper()
	p.WaitReady()
	p.Wait("its extension to join", func() bool { return slices.Contains(p.entry().Can, hub.CanWake) })
	return p
}

// steps runs checks that share one Pi, and stops at the first that fails.
func (p *pi) steps(steps ...func(*pi)) {
	for _, step := range steps {
		if step(p); p.t.Failed() {
			p.t.Fatalf("%s shows:\n%s\nand holds:%v", p.Window, strings.TrimSpace(p.Screen()), p.Conversation())
		}
	}
}

// entry is the Pi's entry in the roster, or zero.
func (p *pi) entry() hub.Agent {
	p.t.Helper()
	var roster []hub.Agent
	p.w.Run("panetalk", "roster", "--json").JSON(&roster)
	for _, agent := range roster {
		if agent.PID == p.PID {
			return agent
		}
	}
	return hub.Agent{}
}

func (p *pi) waitState(state string) {
	p.t.Helper()
	p.Wait("the roster to say "+state, func() bool { return p.entry().State == state })
}

// mail sends the Pi a message from a person, and returns its id.
func (p *pi) mail(priority, body string) string {
	p.t.Helper()
	return p.mailFrom(p.w.Person(), body, "--priority", priority)
}

func (p *pi) mailFrom(sender rig.Caller, body string, flags ...string) string {
	p.t.Helper()
	var sent hub.Sent
	sender.Stdin(body).Run(append([]string{"panetalk", "send", "--json", p.entry().Address, "-"}, flags...)...).OK().JSON(&sent)
	return sent.Deliveries[0].ID
}

func (p *pi) waitTrace(id, state string) (trace hub.Trace) {
	p.t.Helper()
	p.Wait(id+" to be "+state, func() bool {
		trace = p.w.trace(id)
		return trace.State == state
	})
	return trace
}

// read waits until mail is read and the Pi is at rest, and checks that it came once and as nobody's prompt.
func (p *pi) read(id, body string) {
	p.t.Helper()
	p.waitTrace(id, "read")
	p.waitState(hub.Idle)
	conversation := p.Conversation()
	if stored := conversation.With(harnesstest.Added, "> "+body); len(stored) != 1 || len(conversation.With(harnesstest.Prompt, body)) > 0 {
		p.t.Errorf("%q is stored as mail %d times, want once, and never as a prompt", body, len(stored))
	}
	shown := false
	for _, request := range p.Model.Requests() {
		shown = shown || (request.Count("> "+body) == 1 && request.Outcome == model.Completed)
		if request.Count("> "+body) > 1 {
			p.t.Errorf("%q is doubled in %v", body, request)
		}
	}
	if !shown {
		p.t.Errorf("%q is called read, and no completed model call held it", body)
	}
}

// hold starts a turn whose first model call waits for the gate.
func (p *pi) hold(prompt string, first model.Step, rest ...model.Step) *model.Gate {
	p.t.Helper()
	gate := model.NewGate()
	p.Model.Queue(append([]model.Step{first.After(gate)}, rest...)...)
	p.Submit(prompt)
	p.Wait("the held call", gate.Reached)
	return gate
}

// result has the model call a tool in a typed turn, and returns what it was told.
func (p *pi) result(prompt string, call model.Step) string {
	p.t.Helper()
	return strings.Join(p.Turn(prompt, call).Results(), "\n")
}

// resultOnWake is result for a run that mail started.
func (p *pi) resultOnWake(call model.Step) string {
	p.t.Helper()
	before := p.calls()
	p.Model.Queue(call)
	p.mail(hub.Steering, fmt.Sprint("wake after call ", before))
	return p.resultAt(before + 1)
}

// resultAt waits for the nth model call and for rest, and returns the tool results that the call was given.
func (p *pi) resultAt(n int) string {
	p.t.Helper()
	p.Wait("a tool's result", func() bool { return p.calls() > n })
	p.waitState(hub.Idle)
	return strings.Join(p.Model.Requests()[n].Results(), "\n")
}

func (p *pi) calls() int { return len(p.Model.Requests()) }

// talk types a /talk line, and waits for its answer to hold a text.
func (p *pi) talk(words, answer string) {
	p.t.Helper()
	p.Submit("/talk " + words)
	p.Wait("the answer to /talk "+words, func() bool {
		screen := p.Screen()
		echo := " /talk " + words
		at := strings.LastIndex(screen, echo)
		return at >= 0 && strings.Contains(screen[at+len(echo):], answer)
	})
}

func (p *pi) shows(texts ...string) {
	p.t.Helper()
	for _, text := range texts {
		p.WaitFor(text)
	}
}

func (p *pi) clearDraft() {
	p.t.Helper()
	p.Press("C-e", "C-u")
	p.WaitDraft("")
}

// bridge returns the pid of the Pi's bridge, or 0.
func (p *pi) bridge() int {
	for _, process := range place.Below(p.PID) {
		if args := process.Args(); process.Parent == p.PID && len(args) == 2 && args[1] == "bridge" {
			return process.PID
		}
	}
	return 0
}

func (p *pi) has(what, text string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			p.t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}

func (p *pi) lacks(what, text string, parts ...string) {
	p.t.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			p.t.Errorf("%s holds %q:\n%s", what, part, text)
		}
	}
}

// fresh is all that a model call was given since the model last spoke.
func fresh(request model.Request) (text string) {
	for _, message := range request.Fresh() {
		text += message.Text + "\n"
	}
	return text
}

func send(to, text string) model.Step {
	return model.Tool("talk_send", map[string]any{"to": to, "text": text})
}

func inbox(reader rig.Caller) (messages []hub.Message) {
	reader.Run("panetalk", "inbox", "--json").JSON(&messages)
	return messages
}
