package rig

import (
	"errors"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// Scripts runs each testscript file that matches a pattern, in a world of its own.
// A relative pattern starts at the checkout. Beside testscript's commands there are:
//
//	exits N CMD…          CMD must exit with N
//	person CMD…           runs CMD with a controlling terminal; plain exec is a script
//	agent [FLAGS] NAME    starts a stand-in in a tmux window called NAME, and sets $NAME_pid and
//	                      $NAME_pane (a "-" in NAME becomes "_"). It does not join. Flags:
//	                      -process=pi -window=NAME -nopane -dir=DIR -unguarded -terminal
//	as NAME CMD…          the stand-in runs CMD
//	kill9 NAME            kills the stand-in
//	typed NAME TEXT       exactly TEXT, with Go's escapes, reached its pane since the last check
//	until PATTERN CMD…    repeats CMD until its stdout matches; with !, until it does not
//	capture VAR PATTERN   sets VAR to the first group, or the match, in the last stdout
//	                      (capture -stderr VAR PATTERN for the other stream)
//
// "as" and "person" are programs too, so they combine: `exits 4 as ops tmux send-keys …`,
// `exec as ops panetalk inbox --wait 1m &`. Setting RIG_UPDATE=1 rewrites the files that cmp checks.
func Scripts(t *testing.T, pattern string, heavy ...string) {
	t.Helper()
	if !filepath.IsAbs(pattern) {
		pattern = filepath.Join(checkout, pattern)
	}
	files, err := filepath.Glob(pattern)
	must(t, err)
	if len(files) == 0 {
		t.Fatalf("no script matches %s", pattern)
	}
	testscript.Run(t, testscript.Params{
		Files:         files,
		UpdateScripts: os.Getenv("RIG_UPDATE") != "",
		Setup: func(env *testscript.Env) error {
			w := New(env.T().(testing.TB), heavy...)
			w.Dir = env.WorkDir
			w.Link("as", w.standInAs("as"))
			w.Link("person", w.standInAs("person"))
			env.Vars = append(env.Vars, w.Environ()...)
			env.Vars = append(env.Vars, "PREFIX="+w.Prefix, "SHIMS="+w.Shims)
			env.Values[sessionKey{}] = &session{w, map[string]*Agent{}}
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"exits": cmdExits, "person": program("person"), "as": program("as"), "agent": cmdAgent,
			"kill9": cmdKill9, "typed": cmdTyped, "until": cmdUntil, "capture": cmdCapture,
		},
	})
}

type sessionKey struct{}

// A session is what one script has started.
type session struct {
	w      *World
	agents map[string]*Agent
}

func agentOf(ts *testscript.TestScript, name string) *Agent {
	a := ts.Value(sessionKey{}).(*session).agents[name]
	if a == nil {
		ts.Fatalf("no stand-in is called %s: start it with `agent %[1]s`", name)
	}
	return a
}

func usage(ts *testscript.TestScript, wrong bool, text string) {
	if wrong {
		ts.Fatalf("usage: %s", text)
	}
}

func exitCode(ts *testscript.TestScript, argv []string) int {
	usage(ts, strings.HasPrefix(argv[len(argv)-1], "&"), "only exec runs in the background: exec as NAME CMD… &")
	err := ts.Exec(argv[0], argv[1:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return exit.ExitCode()
	}
	ts.Check(err)
	return 0
}

func cmdExits(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) < 2, "exits N CMD…")
	if got := strconv.Itoa(exitCode(ts, args[1:])); got != args[0] {
		ts.Fatalf("exited %s, not %s", got, args[0])
	}
}

func program(name string) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, neg bool, args []string) {
		usage(ts, neg, "name the code: exits N "+name+" …")
		cmdExits(ts, false, append([]string{"0", name}, args...))
	}
}

func cmdAgent(ts *testscript.TestScript, neg bool, args []string) {
	var s StandIn
	flags := flag.NewFlagSet("agent", flag.ContinueOnError)
	flags.StringVar(&s.Process, "process", "", "")
	flags.StringVar(&s.Window, "window", "", "")
	flags.StringVar(&s.Dir, "dir", ".", "")
	flags.BoolVar(&s.Unguarded, "unguarded", false, "")
	flags.BoolVar(&s.Terminal, "terminal", false, "")
	noPane := flags.Bool("nopane", false, "")
	ts.Check(flags.Parse(args))
	usage(ts, neg || flags.NArg() != 1, "agent [FLAGS] NAME")
	s.label, s.Dir = flags.Arg(0), ts.MkAbs(s.Dir)
	if s.Window == "" && !*noPane {
		s.Window = s.label
	}
	session := ts.Value(sessionKey{}).(*session)
	a := session.w.Agent(s)
	session.agents[s.label] = a
	name := strings.ReplaceAll(s.label, "-", "_")
	ts.Setenv(name+"_pid", strconv.Itoa(a.PID))
	ts.Setenv(name+"_pane", a.Pane)
}

func cmdKill9(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 1, "kill9 NAME")
	agentOf(ts, args[0]).Kill()
}

func cmdTyped(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, neg || len(args) != 2, "typed NAME TEXT")
	want, err := strconv.Unquote(`"` + args[1] + `"`)
	ts.Check(err)
	if got := agentOf(ts, args[0]).Typed(); got != want {
		ts.Fatalf("the pane got %q, not %q", got, want)
	}
}

func compile(ts *testscript.TestScript, pattern string) *regexp.Regexp {
	re, err := regexp.Compile("(?m)" + pattern)
	ts.Check(err)
	return re
}

func cmdUntil(ts *testscript.TestScript, neg bool, args []string) {
	usage(ts, len(args) < 2, "until PATTERN CMD…")
	re := compile(ts, args[0])
	if !eventually(func() bool { exitCode(ts, args[1:]); return re.MatchString(ts.ReadFile("stdout")) != neg }) {
		ts.Fatalf("waited %v in vain", Timeout)
	}
}

func cmdCapture(ts *testscript.TestScript, neg bool, args []string) {
	stream := "stdout"
	if len(args) > 0 && args[0] == "-stderr" {
		stream, args = "stderr", args[1:]
	}
	usage(ts, neg || len(args) != 2, "capture [-stderr] VAR PATTERN")
	match := compile(ts, args[1]).FindStringSubmatch(ts.ReadFile(stream))
	if match == nil {
		ts.Fatalf("no match for %#q in %s", args[1], stream)
		return
	}
	ts.Setenv(args[0], match[min(1, len(match)-1)])
}
