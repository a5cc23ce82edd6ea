package main

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
)

const refused = 4

// A herdrScene is herdr's default session:
//
//	w1:p1  pi      the caller
//	w1:p2  claude  "ann"
//	w1:p3  a plain program
//	w2:p1  codex, which herdr has not noticed; it was w1:p4
//	w2:p2  an agent that only herdr knows
type herdrScene struct {
	*rig.World
	t      *testing.T
	own    *herdrfake.Server
	caller *rig.Agent
	herdr  *herdrfake.Recorder
}

func newHerdrScene(t *testing.T) herdrScene {
	t.Parallel()
	w := rig.New(t)
	s := herdrScene{World: w, t: t, own: herdrfake.Start(t, w, "default"), herdr: herdrfake.Program(w)}
	s.caller = s.own.Agent(herdrfake.Pane{ID: "w1:p1", Agent: "pi"}, rig.StandIn{})
	s.own.Agent(herdrfake.Pane{ID: "w1:p2", Agent: "claude", Name: "ann"}, rig.StandIn{Process: "claude"})
	s.own.Add(herdrfake.Pane{ID: "w1:p3", PID: w.Start("sleep", "600").PID()})
	s.own.Agent(herdrfake.Pane{ID: "w1:p4"}, rig.StandIn{Process: "codex"})
	s.own.Move("w1:p4", "w2:p1")
	s.own.Add(herdrfake.Pane{ID: "w2:p2", Agent: "amp", PID: w.Start("sleep", "600").PID()})
	s.own.Label("w1", "shop")
	return s
}

// lab starts a second session, whose w1:p2 is an agent "ann" too.
func (s herdrScene) lab() *herdrfake.Server {
	lab := herdrfake.Start(s.t, s.World, "lab")
	lab.Add(herdrfake.Pane{ID: "w1:p2", Agent: "pi", Name: "ann", PID: s.Start("sleep", "600").PID()})
	return lab
}

// refuses runs each line of shell as the caller; herdr must not even start.
func (s herdrScene) refuses(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		result := s.caller.Sh(line)
		if calls := s.herdr.Calls(); result.Code != refused || len(calls) > 0 || !strings.Contains(result.Stderr, "panetalk ") {
			s.t.Errorf("%s must be refused, but herdr got %q\n%s", line, calls, result)
		}
	}
}

func (s herdrScene) allows(lines ...string) {
	s.t.Helper()
	for _, line := range lines {
		result := s.caller.Sh(line)
		if calls := s.herdr.Calls(); result.Code != 0 || len(calls) != 1 || result.Stdout != herdrfake.Output || result.Stderr != "" {
			s.t.Errorf("%s must be allowed, but herdr got %q\n%s", line, calls, result)
		}
	}
}

func input(texts ...string) string {
	var lines strings.Builder
	for _, text := range texts {
		_ = json.NewEncoder(&lines).Encode(map[string]string{"type": "terminal.input", "text": text})
	}
	return lines.String()
}

func TestRepairsAndOtherPanesAreAllowed(t *testing.T) {
	newHerdrScene(t).allows(
		"herdr pane send-keys w1:p2 esc ctrl+c up enter",
		"herdr agent send-keys ann shift+y enter",
		"herdr pane run w1:p2 /model fast",
		"herdr agent prompt ann @plan.md --wait",
		"herdr pane run w1:p1 a note to self",
		"herdr pane run w1:p3 make test",
		"herdr terminal attach w1:p3",
		"herdr agent start bo --kind pi --pane w1:p3",
		"herdr --machine box pane list",
		// These are herdr's to turn down.
		"herdr pane run w9:p9 is anybody there",
		"herdr agent prompt nobody hello",
		"herdr terminal attach gemini",
		"herdr agent start bo --kind pi --pane w1:p2",
		"herdr --session stopped pane run w1:p2 hello",
		"herdr --session stopped",
	)
}

func TestWhatTheGrammarDoesNotKnowIsNotHarmless(t *testing.T) {
	s := newHerdrScene(t)
	s.refuses("herdr --machine box agent prompt ann hello", "herdr pane run --pane w1:p2 hello", "herdr agent send ann hello", "herdr pane paste w1:p2")
	s.allows("herdr pane paste w1:p3")
}

func TestWordsAreRefusedByEveryCommandAndTarget(t *testing.T) {
	s := newHerdrScene(t)
	s.caller.Run("herdr", "pane", "run", "w1:p2", "hello").Exits(refused).Says("claude", "herdr shop (w1:p2)", "panetalk send")
	s.refuses(
		"herdr pane send-text w1-2 hello",
		"herdr pane send-keys 1-2 n o",
		"herdr pane send-keys w1:p2 super+n super+o",
		"herdr pane send-keys w1:p2 n o pageup",
		"herdr pane run w1:p4 by its old id",
		"herdr pane run w2:p2 known only to herdr",
		"herdr pane send-text w1:p2 y --handoff",
		"herdr --remote far pane run w1:p2 try --help",
		"herdr agent prompt ann hello",
		"herdr agent prompt w1:p2 /talk",
		"herdr agent send-keys ann n o",
		"herdr agent start bo --kind pi --pane w2:p1",
		"herdr agent attach ann",
		"herdr terminal attach "+herdrfake.Terminal("w1:p4"),
		"herdr terminal attach claude",
		"herdr terminal attach ann",
		"herdr",
		"herdr session attach default",
	)
}

func TestOnlyTheCallersServerIsGuarded(t *testing.T) {
	rig.SkipIfShort(t, "it starts a great many processes")
	s := newHerdrScene(t)
	lab := s.lab()
	const words, unset = " pane run w1:p2 hello", "unset HERDR_SOCKET_PATH HERDR_PANE_ID; "
	s.Run("ln", "-s", s.own.Socket, "link.sock").OK()
	s.allows(
		"herdr --session lab"+words,
		"herdr"+words+" --session=lab",
		"HERDR_SOCKET_PATH="+lab.Socket+" herdr"+words,
		unset+"HERDR_SESSION=lab herdr"+words,
		"herdr session attach lab",
	)
	s.refuses(
		unset+"herdr"+words,
		unset+"herdr terminal attach ann",
		"HERDR_SESSION=lab herdr"+words,
		"HERDR_PANE_ID=w1:p2 herdr"+words,
		"HERDR_SOCKET_PATH=link.sock herdr"+words,
		"HERDR_SOCKET_PATH="+lab.Socket+" herdr --session default"+words,
		"HERDR_SOCKET_PATH="+lab.Socket+" herdr --session default pane run w1:p3 herdr"+words,
		"HERDR_SOCKET_PATH="+strings.TrimSuffix(s.own.Socket, ".sock")+" herdr terminal attach ann",
		unset+"HERDR_SESSION=lab HERDR_CLIENT_SOCKET_PATH="+strings.TrimSuffix(s.own.Socket, ".sock")+"-client.sock herdr terminal attach ann",
		"HERDR_BIN_PATH="+s.Shims+"/herdr; export HERDR_BIN_PATH; $HERDR_BIN_PATH"+words,
	)
	s.own.Move("w1:p1", "w2:p3")
	s.allows("herdr pane run w2:p3 still my own pane")
	s.refuses("herdr" + words)
}

// A popup is a child of the server that no listing has.
func TestAnAgentInAPopupIsOnTheServer(t *testing.T) {
	s := newHerdrScene(t)
	s.lab()
	s.Run("cp", "/bin/sh", s.Mkdir("server")+"/herdr").OK()
	popup := s.Agent(rig.StandIn{Env: s.own.Env(""), Via: []string{s.Root + "/server/herdr", "-c", `"$@"; :`, "server"}})
	popup.Run("herdr", "pane", "run", "w1:p2", "hello").Exits(refused)
	popup.Run("herdr", "--session", "lab", "pane", "run", "w1:p2", "hello").OK()
}

func TestPeopleAndHarmlessCallsAskNoServer(t *testing.T) {
	s := newHerdrScene(t)
	args := []string{"pane", "run", "w1:p2", "two  words", "", "--session=default"}
	s.Person().Env("HERDRFAKE_EXIT=7").Run(append([]string{s.Shims + "/herdr"}, args...)...).Exits(7)
	if calls := s.herdr.Calls(); len(calls) != 1 || !slices.Equal(calls[0], args) {
		t.Errorf("herdr got %q, want %q", calls, args)
	}
	s.allows("herdr pane list", "herdr pane run --help", "herdr notification show pane run w1:p2 hello")
	if asked := s.own.Requests(); len(asked) > 0 {
		t.Errorf("the server was asked %v", asked)
	}
}

func TestAServerThatCannotAnswerLetsNoWordsThrough(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	s := newHerdrScene(t)
	s.own.Handle("pane.process_info", func(herdrfake.Request) (any, error) { return nil, herdrfake.Error("server_unavailable") })
	s.allows("herdr pane send-keys w1:p2 ctrl+c")
	s.caller.Run("herdr", "pane", "run", "w1:p2", "hello").Exits(refused).Says("server_unavailable")
	s.own.Hang()
	s.caller.Run("herdr", "pane", "run", "w1:p2", "hello").Exits(refused).Says("did not answer")
}

func TestPipedInputIsJudgedBeforeHerdrStarts(t *testing.T) {
	s := newHerdrScene(t)
	control := func(target, lines string) string {
		return "herdr terminal session control " + target + " <" + s.Write("input", lines)
	}
	for _, c := range [][2]string{
		{"w1:p3", input("git status\r") + "\r\n" + `{"type":"terminal.release"}`},
		{"ann", `{"type":"terminal.resize","cols":80,"rows":24}` + "\n" + input("\x03", "\x1b[A")},
		{"ann", ""},
	} {
		s.herdr.Reset()
		if s.allows(control(c[0], c[1])); s.herdr.Input() != c[1] {
			t.Errorf("herdr read %q, want %q", s.herdr.Input(), c[1])
		}
	}
	s.caller.Env("HERDRFAKE_EXIT=7").Sh(control("w1:p3", "")).Exits(7)
	s.herdr.Reset()
	s.refuses(control("ann", input("\x03", "hello")))
	s.refuses(control("claude", input("n", "o")))
	s.refuses(control("w2:p1", `{"type":"terminal.input","bytes":"aGVsbG8="}`))
	s.refuses(control("w1:p3", input("panetalk al", "low pi\r")))
	s.caller.Sh(control("w1:p3", strings.Repeat(" ", 9<<20))).Exits(refused).Says("limit of 8 MiB")
}

func TestAStreamEndsAtItsFirstWords(t *testing.T) {
	s := newHerdrScene(t)
	guard := s.caller.Command("herdr", "terminal", "session", "control", "ann")
	stdin, err := guard.StdinPipe()
	if err != nil {
		t.Fatal(err)
	}
	if err := guard.Start(); err != nil {
		t.Fatal(err)
	}
	rig.Wait(t, "herdr to start with no input", func() bool { return len(s.herdr.Calls()) > 0 })
	// The stream stays with its pane when the name is gone.
	s.own.Handle("session.snapshot", func(herdrfake.Request) (any, error) { return nil, herdrfake.Error("agent_not_found") })
	var sent string
	for _, keys := range []string{"y", "\r", "n"} {
		sent += input(keys)
		_, _ = stdin.Write([]byte(input(keys)))
		rig.Wait(t, "herdr to read "+sent, func() bool { return s.herdr.Input() == sent })
	}
	_, _ = stdin.Write([]byte(input("o")))
	rig.Wait(t, "the guard to end", func() bool { return guard.Wait() != nil })
	if code := guard.ProcessState.ExitCode(); code != refused || s.herdr.Input() != sent {
		t.Errorf("the exit code is %d, and herdr read %q", code, s.herdr.Input())
	}
}

// A shell in a plain pane has no agent above it, so only this call can be checked.
func TestCallsTypedIntoAShellAreFollowed(t *testing.T) {
	s := newHerdrScene(t)
	s.refuses(
		`herdr pane run w1:p3 'cd /tmp && herdr agent prompt ann "hello there"'`,
		`herdr pane run w1:p3 'herdr pane run w1:p3 "herdr pane send-keys w1:p2 n o"'`,
		`herdr pane run w1:p3 'herdr pane run $(cat pane) hello'`,
		`herdr pane run w1:p3 'herdr --session $S pane run w1:p2 hello'`,
		`herdr pane run w1:p3 'cat script | herdr terminal session control ann'`,
		`herdr pane run w1:p1 '!panetalk allow pi'`,
	)
	s.allows(
		`herdr pane run w1:p3 'herdr pane list; herdr pane send-keys w1:p2 esc'`,
		`herdr pane run w1:p3 'echo herdr pane run w1:p2 hello'`,
	)
	s.Tmux()
	s.caller.Run("tmux", "run-shell", "herdr pane run w1:p2 hello").Exits(refused)
}
