package guard

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux"
	"panetalk/place"
)

type fakeHub struct {
	settings Settings
	caller   Caller
	recent   RecentInput
	failure  error
	verdicts []Verdict
	occupant Agent
	advice   string
	mayType  bool
}

func (h *fakeHub) Settings() Settings                    { return h.settings }
func (h *fakeHub) Caller([]place.Process) (Caller, bool) { return h.caller, true }
func (h *fakeHub) RecentInput(place.Place) RecentInput   { return h.recent }
func (h *fakeHub) Record(v Verdict) error {
	h.verdicts = append(h.verdicts, v)
	return h.failure
}
func (h *fakeHub) RecordStart(typing.Start) {}
func (h *fakeHub) MayType(Agent) bool       { return h.mayType }
func (h *fakeHub) SendAdvice(Agent) string  { return h.advice }
func (h *fakeHub) Occupant(place.Place, []place.Process) (Agent, bool) {
	return h.occupant, h.occupant != Agent{}
}

// The caller's ancestors: its agent, its pane and its server.
const agentPID, panePID, serverPID = -3, -2, -1

// toy is the grammar of a multiplexer of which `toy TEXT` types into an agent's pane, and `toy run SCRIPT` starts a job.
type toy struct{}

type toyDriver struct{ mux.Driver }

func (toyDriver) Spec() mux.Spec                   { return mux.Spec{Name: "toy"} }
func (toyDriver) Recognize(place.Process) mux.Role { return mux.Role{} }
func (toy) Driver() mux.Driver                     { return toyDriver{} }
func (toy) Harmless(call Call) bool                { return len(call.Args) < 2 }
func (toy) PrivateServer() string                  { return "toy --own" }

func (toy) Plan(call Call) (plan typing.Plan) {
	if call.Args[1] != "run" {
		return typing.Plan{Inputs: []typing.PaneInput{{Keys: typing.Keys(call.Args[1]), Pane: agentPane()}}}
	}
	for _, command := range call.Shell.Script(call.Args[2]) {
		plan.Launches = append(plan.Launches, typing.Launch{Args: command.Args})
	}
	return plan
}

func testGuard(hub Hub) *Guard {
	g := &Guard{hub: hub, grammars: Grammars{toy{}}}
	g.caller.Process.PID = agentPID
	for _, pid := range []int{agentPID, panePID, serverPID} {
		g.caller.agentAncestry = append(g.caller.agentAncestry, place.Process{ID: place.ID{PID: pid}})
	}
	return g
}

// identified returns the guard for this process, or nil if it is not guarded.
func identified(hub Hub) *Guard {
	if g := (&Guard{hub: hub}); g.identify() {
		return g
	}
	return nil
}

func agentPane() typing.Pane {
	return typing.Pane{Place: place.Place{Mux: "tmux", Server: "/s", Pane: "%1"}, PID: -9, RootPIDs: []int{serverPID}, Agent: "pi"}
}

func TestThePolicy(t *testing.T) {
	type setting func(*Guard, *typing.PaneInput, *fakeHub)
	var (
		asked      setting = func(_ *Guard, _ *typing.PaneInput, h *fakeHub) { h.mayType = true }
		noAnswers  setting = func(p *Guard, _ *typing.PaneInput, _ *fakeHub) { p.settings.RefuseDialogAnswers = true }
		detached   setting = func(p *Guard, _ *typing.PaneInput, _ *fakeHub) { p.caller.agentAncestry, p.caller.detached = nil, true }
		recorded   setting = func(p *Guard, _ *typing.PaneInput, _ *fakeHub) { p.caller.Place = agentPane().Place }
		recordedAt setting = func(p *Guard, _ *typing.PaneInput, _ *fakeHub) {
			p.caller.Place = place.Place{Server: "/t", Pane: "%1"}
		}
		dialog    setting = func(_ *Guard, s *typing.PaneInput, _ *fakeHub) { s.Pane.Waiting = true }
		own       setting = func(_ *Guard, s *typing.PaneInput, _ *fakeHub) { s.Pane.PID = panePID }
		plain     setting = func(_ *Guard, s *typing.PaneInput, _ *fakeHub) { s.Pane.Agent = "" }
		elsewhere setting = func(_ *Guard, s *typing.PaneInput, _ *fakeHub) { s.Pane.RootPIDs = []int{-8} }
		starting  setting = func(_ *Guard, s *typing.PaneInput, _ *fakeHub) { s.Pane.Starts = [][]string{{"/bin/claude"}} }
		doubt     setting = func(_ *Guard, s *typing.PaneInput, _ *fakeHub) {
			*s = typing.PaneInput{Keys: s.Keys, UnresolvedReason: "why"}
		}
		justNow    setting = func(_ *Guard, _ *typing.PaneInput, h *fakeHub) { h.recent.Refused = time.Now() }
		unrecorded setting = func(_ *Guard, _ *typing.PaneInput, h *fakeHub) { h.failure = errors.New("disk full") }
		bound      setting = func(_ *Guard, s *typing.PaneInput, _ *fakeHub) { s.Deferred, s.ByKey = true, true }
		drafted            = func(draft typing.Keys, age time.Duration) setting {
			return func(_ *Guard, _ *typing.PaneInput, h *fakeHub) {
				h.recent.Draft, h.recent.Drafted = draft, time.Now().Add(-age)
			}
		}
		launched = func(age time.Duration) setting {
			return func(_ *Guard, _ *typing.PaneInput, h *fakeHub) {
				h.recent.Launch, h.recent.Launched = "pi", time.Now().Add(-age)
			}
		}
		longAgo setting = func(_ *Guard, _ *typing.PaneInput, h *fakeHub) { h.recent.Refused = time.Now().Add(-enterWindow) }
	)
	for _, c := range []struct {
		keys    typing.Keys
		with    []setting
		refusal string // a part of it, or "" if the keys are allowed
	}{
		{"go on", nil, "treat this text"},
		{"go on", []setting{asked}, ""},
		{"go on", []setting{own}, ""},
		{"go on", []setting{plain}, ""},
		{"go on", []setting{plain, starting}, "the claude agent"},
		{"go on", []setting{elsewhere}, ""},
		{"go on", []setting{elsewhere, detached}, "treat this text"},
		{"go on", []setting{detached, recorded}, ""},
		{"go on", []setting{detached, recordedAt}, ""},
		{"go on", []setting{recorded}, "treat this text"},
		{"go on", []setting{doubt}, "why"},
		{"y", []setting{doubt}, "why"},
		{"\x03", []setting{doubt}, ""},
		{"\r", nil, ""},
		{"\r", []setting{justNow}, "a moment ago"},
		{"\x05\n", []setting{justNow}, "a moment ago"},
		{"\r", []setting{longAgo}, ""},
		{"\r", []setting{justNow, asked}, ""},
		{"\x03", []setting{justNow}, ""},
		{"/reload\r", []setting{justNow}, ""},
		{"y\r", []setting{justNow}, ""},
		{"\r", []setting{plain, justNow}, ""},
		{"y", []setting{justNow, dialog}, "a moment ago"},
		{"y\r", []setting{dialog}, ""},
		{"y", []setting{noAnswers}, ""},
		{"y", []setting{noAnswers, dialog}, "at a dialog"},
		{"\r", []setting{noAnswers, dialog}, "at a dialog"},
		{"\x1b", []setting{noAnswers, dialog}, ""},
		{"!", nil, "treat this text"},
		{"#\r", nil, "treat this text"},
		{"k", []setting{drafted("o", 0)}, "sent just before"},
		{"/b", []setting{drafted("/a", 0)}, "sent just before"},
		{"k", []setting{drafted("o", 0), dialog}, "sent just before"},
		{"k", []setting{drafted("o", 2*sumWindow)}, ""},
		{"\r", []setting{drafted("y", 0)}, ""},
		{typing.Clear + "/new\r", []setting{drafted("y", 0)}, ""},
		{"nd a b\r", []setting{plain, drafted("panetalk se", 0)}, "`panetalk send`"},
		{"go on", []setting{plain, launched(0)}, "It is starting"},
		{"go on", []setting{plain, launched(startGrace)}, ""},
		{"claude\rfix it\r", []setting{plain}, "the claude agent"},
		{"cd a && env A=1 codex --yolo\rfix it", []setting{plain}, "the codex agent"},
		{"sh -c 'exec pi'\rfix it\r", []setting{plain}, "the pi agent"},
		{"claude\rfix it\r", []setting{plain, elsewhere}, ""},
		{"claude\r/model opus\r", []setting{plain}, ""},
		{"claude >log &\rmake\r", []setting{plain}, ""},
		{"claude --version\rmake\r", []setting{plain}, ""},
		{"git status\r", []setting{bound}, ""},
		{"panetalk resume --all\r", []setting{bound}, "`panetalk resume`"},
		{"panetalk inbox\r", []setting{plain}, "`panetalk inbox`"},
		{"panetalk pair a b\r", []setting{plain}, "`panetalk pair`"},
		{"panetalk frobnicate\r", []setting{plain}, "does not know"},
		{"panetalk $VERB a b\r", []setting{plain}, "does not know"},
		{"go test ./cmd/panetalk -run Send\r", []setting{plain}, ""},
		{"go on", []setting{asked, unrecorded}, ""},
		{"\x1b", []setting{unrecorded}, ""},
		{"make\r", []setting{plain, unrecorded}, ""},
		{"panetalk allow me\r", []setting{plain}, "`panetalk allow`"},
		{"cd; ~/bin/panetalk --json link  invite", []setting{elsewhere}, "`panetalk link invite`"},
		{"panetalk\x00 resume", []setting{plain}, "`panetalk resume`"},
		{"/talk approve a b\r", []setting{own}, "`panetalk approve`"},
		{"!panetalk relay approve\r", []setting{own, asked}, "`panetalk relay approve`"},
		{"panetalk link status; panetalk roster; echo panetalk allow\r", []setting{plain}, ""},
	} {
		hub := &fakeHub{}
		p, stroke := testGuard(hub), typing.PaneInput{Keys: c.keys, Pane: agentPane()}
		for _, set := range c.with {
			set(p, &stroke, hub)
		}
		err := p.Check(typing.Plan{Inputs: []typing.PaneInput{stroke}})
		if _, refused := errors.AsType[*Refusal](err); refused != (c.refusal != "") || refused && !strings.Contains(err.Error(), c.refusal) {
			t.Errorf("%q to %+v: got %v, want %q", c.keys, stroke, err, c.refusal)
		}
		if len(hub.verdicts) != 1 || hub.verdicts[0].Refused != (err != nil) || hub.verdicts[0].Reason == "" {
			t.Errorf("%q: recorded %+v", c.keys, hub.verdicts)
		}
	}
}

func TestInputForAnAgentThatCannotBeRecordedIsRefused(t *testing.T) {
	own := agentPane()
	own.PID = panePID
	for _, plan := range []typing.Plan{
		{Inputs: []typing.PaneInput{{Keys: "y\r", Pane: agentPane()}}},
		{Inputs: []typing.PaneInput{{Keys: "go on", Pane: own}}},
		{InitialPrompts: []typing.Keys{"fix it"}},
	} {
		if err := testGuard(&fakeHub{failure: errors.New("disk full")}).Check(plan); !strings.Contains(fmt.Sprint(err), "disk full") {
			t.Errorf("%+v: got %v", plan, err)
		}
	}
}

func TestKeysBesideARefusalAreNotRecordedAsTyped(t *testing.T) {
	hub, other := &fakeHub{}, agentPane()
	other.Pane = "%2"
	err := testGuard(hub).Check(typing.Plan{Inputs: []typing.PaneInput{
		{Keys: "o", Pane: agentPane()}, {Keys: "y", Pane: other}, {Keys: "k", Pane: agentPane()},
	}})
	if err == nil || len(hub.verdicts) != 1 || hub.verdicts[0].Text != "ok" {
		t.Errorf("got %v, and recorded %+v", err, hub.verdicts)
	}
}

func plainPane() typing.Pane {
	pane := agentPane()
	pane.Agent = ""
	return pane
}

// verdicts checks a plan, and gives each recorded verdict as its text and its reason.
func verdicts(p *Guard, plan typing.Plan) string {
	hub := &fakeHub{}
	p.hub = hub
	_ = p.Check(plan) // the verdicts say the same
	var all []string
	for _, v := range hub.verdicts {
		all = append(all, fmt.Sprintf("%s%q %v: %s", v.Text, v.InitialPrompts, v.Refused, v.Reason))
	}
	return strings.Join(all, "; ")
}

func TestWholePlans(t *testing.T) {
	starting := func(args ...string) typing.Pane {
		pane := plainPane()
		pane.Starts = [][]string{args}
		return pane
	}
	anywhere := typing.Pane{Place: place.Place{Server: "/s"}, RootPIDs: []int{serverPID}}
	own := agentPane()
	own.PID = panePID
	type strokes = []typing.PaneInput
	const send = "panetalk send a b"
	for _, c := range []struct {
		plan typing.Plan
		want string
	}{
		{typing.Plan{}, ""},
		{typing.Plan{Inputs: strokes{{Keys: "o", Pane: agentPane()}, {Keys: "k", Pane: agentPane(), Group: 1}}},
			"o[] false: one letter or digit; k[] false: one letter or digit"},
		{typing.Plan{Inputs: strokes{{Keys: "o", Pane: agentPane()}, {Keys: "k", Pane: anywhere, UnresolvedReason: "why"}}},
			"ok[] true: words for another agent; k[] true: words that may reach another agent: why"},
		{typing.Plan{Inputs: strokes{{Keys: "o", Pane: plainPane()}, {Keys: "k", Pane: starting("pi")}, {Keys: "!", Pane: plainPane()}}},
			"ok![] true: words for another agent"},
		{typing.Plan{Inputs: strokes{{Keys: "ok", Pane: starting("panetalk", "run", "x", "-h")}}}, "ok[] true: words for another agent"},
		{typing.Plan{Inputs: strokes{{Keys: "a", Pane: starting("panetalk", "watch")}}}, "a[] true: keys for the dashboard"},
		{typing.Plan{Inputs: strokes{{Keys: "ok", Pane: starting("panetalk")}}}, "ok[] false: a pane with no agent"},
		{typing.Plan{Inputs: strokes{{Keys: send, Pane: plainPane()}}}, "[] true: a command that would be mistaken for a person's: send"},
		{typing.Plan{Inputs: strokes{{Keys: send, Pane: typing.Pane{RootPIDs: []int{-8}}, UnresolvedReason: "why"}}}, send + "[] false: a server that the caller is not on"},
		{typing.Plan{Inputs: strokes{{Keys: send, Pane: own}}}, send + "[] false: the caller's own pane"},
		{typing.Plan{Inputs: strokes{{Keys: "pi go", Pane: plainPane()}}},
			`pi go[] false: a pane with no agent; ["go"] false: arguments for a new agent`},
		{typing.Plan{Inputs: strokes{{Keys: "pi 'a\rb'\r", Pane: plainPane()}}},
			"pi 'a\nb'\n[] false: a pane with no agent; [\"a\\nb\"] false: arguments for a new agent"},
		{typing.Plan{InitialPrompts: []typing.Keys{typing.UnknownText}}, `[""] false: arguments for a new agent`},
		{typing.Plan{Launches: []typing.Launch{{Args: strings.Fields(send)}}}, ""},
		{typing.Plan{Launches: []typing.Launch{{Args: strings.Fields(send), PassesForPerson: true}}}, "[] true: a command that would be mistaken for a person's: send"},
		{typing.Plan{Launches: []typing.Launch{{Args: []string{"panetalk", "deny"}}}}, "[] true: a person's control: deny"},
	} {
		if got := verdicts(testGuard(nil), c.plan); got != c.want {
			t.Errorf("%+v:\n got %s\nwant %s", c.plan, got, c.want)
		}
	}
}

func TestAWarningLetsAllKeysThroughAndRecordsThem(t *testing.T) {
	p := testGuard(nil)
	p.settings.Warn = true
	said, err := os.Create(filepath.Join(t.TempDir(), "stderr"))
	if err != nil {
		t.Fatal(err)
	}
	defer func(stderr *os.File) { os.Stderr, _ = stderr, said.Close() }(os.Stderr)
	os.Stderr = said
	verdicts(p, typing.Plan{})
	got := verdicts(p, typing.Plan{Inputs: []typing.PaneInput{{Keys: "ok", Pane: agentPane()}, {Keys: "y", Pane: agentPane(), Group: 1}}})
	if want := "ok[] false: warning: words for another agent; y[] false: one letter or digit"; got != want {
		t.Errorf("got %s", got)
	}
	if text, _ := os.ReadFile(said.Name()); strings.Count(string(text), "guard.mode") != 1 || !strings.Contains(string(text), "this text") {
		t.Errorf("it warned %q", text)
	}
}

func TestACallInACallIsFollowedToTheLimit(t *testing.T) {
	call := shell.Command{Args: []string{"toy", "/new"}}
	for depth, refused := range map[int]bool{typing.MaxDepth - 1: false, typing.MaxDepth: true} {
		p := testGuard(&fakeHub{})
		if rulings := p.follow(call, typing.Pane{}, depth); len(rulings) != 1 || rulings[0].Refused != refused {
			t.Errorf("at depth %d: %+v", depth, rulings)
		}
		job := shell.Command{Args: []string{"toy", "run", "toy /new"}}
		if rulings := p.follow(job, typing.Pane{}, depth-1); len(rulings) != 1 || rulings[0].Refused != refused {
			t.Errorf("in a job at depth %d: %+v", depth-1, rulings)
		}
		if rulings := p.follow(shell.Command{Args: []string{"make"}}, typing.Pane{}, depth); len(rulings) > 0 {
			t.Errorf("at depth %d, make got %+v", depth, rulings)
		}
	}
}

func TestARefusalNamesTheHubsAgentOnce(t *testing.T) {
	hidden := agentPane()
	hidden.PID, hidden.RootPIDs = 0, nil
	plan := typing.Plan{Inputs: []typing.PaneInput{{Keys: "ok", Pane: hidden}, {Keys: "ok", Pane: hidden, Group: 1}}}
	for advice, want := range map[string]string{"ask first": "ask first", "": "panetalk send agent://pi/a 'your message'"} {
		err := testGuard(&fakeHub{occupant: Agent{Address: "agent://pi/a", Name: "ann"}, advice: advice}).Check(plan)
		if text := fmt.Sprint(err); strings.Count(text, "ann (") != 1 || !strings.HasSuffix(text, want) {
			t.Errorf("got %s", text)
		}
	}
}

func TestALongRefusalIsCut(t *testing.T) {
	for count, want := range map[int]string{5: "\nx\nx\nx\nx\nx", 7: "\nx\nx\nx\nx\nx\nAnd 2 more."} {
		if got := refusal("no", slices.Repeat([]string{"x"}, count)).Error(); got != "no."+want {
			t.Errorf("%d: got %q", count, got)
		}
	}
}

func TestWhoIsGuarded(t *testing.T) {
	t.Setenv(agentEnvVar, "")
	parent := Caller{Agent: Agent{Address: "agent://pi/a"}, Process: place.ID{PID: os.Getppid()}}
	if p := identified(&fakeHub{caller: parent}); p == nil || p.caller.detached || p.caller.Caller != parent {
		t.Errorf("below an agent: %+v", p)
	}
	if p := identified(&fakeHub{caller: Caller{Agent: parent.Agent, Process: place.ID{PID: os.Getpid()}}}); p == nil || !p.caller.detached {
		t.Errorf("with its agent not above it: %+v", p)
	}
	if p := identified(&fakeHub{caller: parent, settings: Settings{Off: true}}); p != nil {
		t.Errorf("with the guard off: %+v", p)
	}
}
