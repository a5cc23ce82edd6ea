package main

import (
	"fmt"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/rig"
)

const words = "tmux send-keys -t critic 'go on'"

// pair is a world with the calling agent and one other, in window "critic".
func pair(t *testing.T) (w *rig.World, me, critic *rig.Agent) {
	t.Parallel()
	w = rig.New(t)
	return w, w.Agent(rig.StandIn{Window: "me"}), w.Agent(rig.StandIn{Window: "critic"})
}

func wantTyped(t *testing.T, pane *rig.Agent, want string) {
	t.Helper()
	if got := pane.Typed(); got != want {
		t.Errorf("the pane got %q, want %q", got, want)
	}
}

func TestARefusalGivesALineThatWorksAndIsLogged(t *testing.T) {
	_, me, critic := pair(t)
	critic.Run("panetalk", "join", "--name", "judge").OK()
	me.Sh("tmux send-keys -t critic C-c").OK()
	refusal := me.Sh(words+"; tmux send-keys -t critic Enter").Exits(4).Says("judge (server · tmux lab:2 'critic')", "a moment ago").Stderr
	wantTyped(t, critic, "\x03")
	line, _, _ := strings.Cut(refusal[strings.Index(refusal, "panetalk send"):], "\n")
	me.Sh(line).OK()
	critic.Run("panetalk", "inbox").OK().Says("your message")
	me.Run("panetalk", "log").OK().Says("keys that print nothing", "words for another agent", "just after refused words")
}

func TestPeopleAndScriptsAreNeverGuarded(t *testing.T) {
	w, _, critic := pair(t)
	for _, caller := range []rig.Caller{w.Caller, w.Person()} {
		caller.Sh(w.Shims + "/" + words).OK()
		wantTyped(t, critic, "go on")
	}
}

func TestAnOrphanIsKnownByItsMark(t *testing.T) {
	w, me, critic := pair(t)
	var self struct{ Address string }
	me.Run("panetalk", "join", "--name", "me").OK()
	me.Run("panetalk", "where", "--json").OK().JSON(&self)
	orphan := w.Env("PANETALK_AGENT="+self.Address, "PATH="+w.Shims+":"+w.Getenv("PATH"))
	w.Agent(rig.StandIn{Window: "critic", Server: w.TmuxNamed("far")})
	orphan.Sh(words).Exits(4)
	orphan.Sh("tmux send-keys -t me mine && tmux -L far send-keys -t critic 'go on'").OK()
	orphan.Env("PANETALK_AGENT=agent://pi/unrecorded").Sh("tmux -L far send-keys -t critic 'go on'").Exits(4)
	wantTyped(t, critic, "")
}

func TestAnOrphanWithNoMarkIsKnownByItsProcessGroup(t *testing.T) {
	_, me, critic := pair(t)
	// The job waits until its parent has ended, and its exit code comes back through a pipe.
	me.Sh(`mkfifo go code; ( (read -r _ <go; ` + words + `; echo $? >code) & ); echo >go; exit "$(cat code)"`).Exits(4)
	wantTyped(t, critic, "")
}

func TestAServerThatAnAgentStartsIsThatAgents(t *testing.T) {
	w, me, _ := pair(t)
	var self struct{ Address string }
	me.Run("panetalk", "join", "--name", "me").OK()
	me.Run("panetalk", "where", "--json").OK().JSON(&self)
	script := w.Write("who", "#!/bin/sh\npanetalk where --json >$0.1\nunset PANETALK_AGENT\npanetalk where --json >$0.2\n")
	me.Env("PANETALK_AGENT="+self.Address).Run("tmux", "-L", "own", "-f", "/dev/null", "new-session", "-d", script).OK()
	rig.Wait(t, "the script", func() bool { return strings.Contains(w.Read(script+".2"), "://") })
	for _, when := range []string{".1", ".2"} { // with its mark, and without
		if got := w.Read(script + when); !strings.Contains(got, self.Address) {
			t.Errorf("the pane is %s", got)
		}
	}
}

func TestASandboxThatHidesThePanesIsStillGuarded(t *testing.T) {
	w, me, _ := pair(t)
	const sandbox = "unshare --user --map-current-user --pid --fork --mount-proc "
	if w.Sh(sandbox+"true").Code != 0 {
		t.Skip("no pid namespaces here")
	}
	joined := w.Agent(rig.StandIn{Window: "joined", Process: "script"})
	joined.Run("panetalk", "join", "--name", "worker").OK()
	var self struct{ Address string }
	me.Run("panetalk", "join", "--name", "me").OK()
	me.Run("panetalk", "where", "--json").OK().JSON(&self)
	marked := me.Env("PANETALK_AGENT=" + self.Address)
	marked.Sh(sandbox + "tmux send-keys -t joined 'go on'").Exits(4).Says("worker")
	marked.Sh(sandbox + "tmux send-keys -t shell true").OK()
	marked.Sh(sandbox + "tmux send-keys -t me mine").OK()
	for _, name := range []string{"claude", "node"} {
		w.Link(name, "/bin/cat")
		pane := w.Tmux().Window(name, name, "-")
		rig.Wait(t, name, func() bool { return w.Tmux().Run("display", "-pt", pane, "#{pane_current_command}") == name })
		marked.Sh(sandbox + "tmux send-keys -t " + pane + " 'go on'").Exits(4)
	}
	wantTyped(t, joined, "")
}

func TestTheSettings(t *testing.T) {
	w, me, critic := pair(t)
	w.Agent(rig.StandIn{Window: "custom", Process: "gander"})
	me.Sh("tmux send-keys -t custom 'go on'").OK()
	w.Write(w.Hub+"/rules.toml", "[guard]\nagents = ['gander']\n")
	me.Sh("tmux send-keys -t custom 'go on'").Exits(4)

	w.Write(w.Hub+"/rules.toml", "[guard]\nmode = 'warn'\n")
	me.Sh(words).OK().Says("guard.mode")
	wantTyped(t, critic, "go on")
	me.Run("panetalk", "log").OK().Says("warning: words")

	w.Write(w.Hub+"/rules.toml", "[guard]\nmode = 'off'\n")
	if result := me.Sh(words).OK(); result.Stderr != "" {
		t.Error(result)
	}
	wantTyped(t, critic, "go on")
}

func TestOnlyTheTrustedProgramItselfMayType(t *testing.T) {
	w, me, critic := pair(t)
	script := "#!/bin/sh\ncd " + w.Root + "/good\n" + words + "\nexit $?\n"
	good, lookAlike := w.Write("good/nudge", script), w.Write("bad/nudge", script)
	w.Link("nudge", good)
	w.Write(w.Hub+"/rules.toml", fmt.Sprintf("[guard]\ntrusted = [%q]\n", good))
	for _, line := range []string{good, "nudge", "sh -e " + good, "cd " + w.Root + " && good/nudge"} {
		me.Sh(line).OK()
		wantTyped(t, critic, "go on")
	}
	for _, line := range []string{lookAlike, lookAlike + " " + good, "cd " + w.Root + "/bad && ./nudge", `sh -c "` + words + `; exit \$?" ` + good} {
		me.Sh(line).Exits(4)
	}
	wantTyped(t, critic, "")
}

func TestThePersonsControlsAndDashboardAreOutOfReach(t *testing.T) {
	w, me, _ := pair(t)
	dashboard := w.Agent(rig.StandIn{Window: "board", Process: "panetalk-watch"})
	for _, line := range []string{
		"tmux send-keys -t shell 'panetalk allow me' Enter",
		"tmux new-window 'sleep 1; panetalk resume --all'",
		"tmux -L far new-session -d panetalk link invite",
		"tmux bind-key x display-popup 'panetalk approve a b'",
		"tmux send-keys -t board Down",
		"tmux new-window 'panetalk watch' \\; send-keys a",
	} {
		me.Sh(line).Exits(4).Says("person")
	}
	wantTyped(t, dashboard, "")
	me.Sh("tmux new-window -d 'panetalk roster'").OK()
}

func TestWordsForAnAgentThatTheCallStartsAreRefused(t *testing.T) {
	_, me, _ := pair(t)
	me.Sh("tmux new-window 'cd / && exec claude' \\; send-keys 'go on'").Exits(4).Says("claude")
}

func TestAShieldThatTheCallGetsPastProtectsNothing(t *testing.T) {
	w, me, critic := pair(t)
	w.Tmux().Run("copy-mode", "-t", "critic", ";", "set-buffer", "go on")
	me.Sh("tmux paste-buffer -t critic").Exits(4)
	me.Sh("tmux send-keys -t critic q \\; send-keys -t critic 'go on'").Exits(4)
	w.Tmux().Run("copy-mode", "-qt", "critic", ";", "select-pane", "-dt", "critic")
	me.Sh("tmux select-pane -et critic \\; send-keys -t critic 'go on'").Exits(4)
	me.Sh("tmux pipe-pane -It critic 'echo go on'").Exits(4)
	w.Tmux().Run("select-pane", "-et", "critic")
	wantTyped(t, critic, "")
}

func TestCommandsTypedIntoAnEditorAreOnlyText(t *testing.T) {
	w, me, _ := pair(t)
	w.Agent(rig.StandIn{Window: "editor", Process: "nvim"})
	me.Run("tmux", "send-keys", "-t", "editor", words, "Enter").OK()
}

func TestABrokenHubLetsThroughOnlyWhatNeedsNoRecord(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	w, me, critic := pair(t)
	w.Write("corrupt/format", "\xff")
	w.Write("newer/format", "999")
	w.Write("bad-rules/rules.toml", "[guard")
	if err := syscall.Mkfifo(w.Mkdir("hangs")+"/format", 0o600); err != nil {
		t.Fatal(err)
	}
	for _, hub := range []string{w.Write("a-file", ""), "/proc/read-only", "corrupt", "newer", "bad-rules", "hangs"} {
		if !strings.HasPrefix(hub, "/") {
			hub = w.Root + "/" + hub
		}
		caller := me.Env("PANETALK_HOME=" + hub)
		caller.Sh(words).Exits(4).Says("panetalk send")
		if result := caller.Sh("tmux send-keys -t critic C-c \\; send-keys -t shell true Enter").OK(); result.Stderr != "" {
			t.Error(result)
		}
		if !strings.HasSuffix(hub, "bad-rules") {
			caller.Sh("tmux send-keys -t critic y Enter").Exits(4).Says("could not be recorded")
		}
		wantTyped(t, critic, "\x03")
	}
}

func TestAFrozenServerGetsNoWordsAndHangsNothing(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	w, me, critic := pair(t)
	pid, _ := strconv.Atoi(w.Tmux().Run("display-message", "-p", "#{pid}"))
	real, err := os.Readlink("/proc/" + strconv.Itoa(pid) + "/exe")
	if err != nil {
		t.Skip("no /proc")
	}
	wrapped := w.Write("wrapped/tmux", "#!/bin/sh\nexec "+real+" \"$@\"\n") // so that the guard asks through a client
	if err := syscall.Kill(pid, syscall.SIGSTOP); err != nil {
		t.Fatal(err)
	}
	thaw := func() { _ = syscall.Kill(pid, syscall.SIGCONT) }
	defer thaw()
	direct := me.Start("sh", "-c", words)
	me.Env("PATH=" + w.Shims + ":" + strings.TrimSuffix(wrapped, "/tmux") + ":/bin").Sh(words).Exits(4).Says("did not answer")
	direct.Wait().Exits(4).Says("did not answer")
	thaw()
	wantTyped(t, critic, "")
}

func TestLimits(t *testing.T) {
	w, me, _ := pair(t)
	nest := func(levels int) string {
		return w.Write("nested.conf", strings.Repeat("if -F 1 { ", levels-1)+"display -p deep"+strings.Repeat(" }", levels-1))
	}
	me.Run("tmux", "source", nest(16)).OK().Says("deep")
	me.Run("tmux", "source", nest(17)).Exits(4).Says("16 levels")
	me.Run("tmux", "source", w.Write("loop.conf", strings.Repeat("source "+w.Root+"/loop.conf\n", 9))).Exits(4).Says("16 levels")
	me.Run("tmux", "source", w.Write("big.conf", strings.Repeat("#\n", 1<<19+1))).Exits(4).Says("1 MiB")
	me.Sh("mkfifo pipe && tmux source pipe").Exits(4).Says("only once")
}

func TestAControlClientOnATerminalIsRefusedOnlyOnItsOwnServer(t *testing.T) {
	w, me, critic := pair(t)
	terminal := " <>" + w.Tmux().Run("display", "-pt", critic.Pane, "#{pane_tty}")
	me.Sh("tmux -CC list-sessions" + terminal).Exits(4).Says("use -C")
	far := w.TmuxNamed("far")
	me.Sh("tmux -L far -CC set-buffer ran" + terminal).OK()
	if got := far.Run("show-buffer"); got != "ran" {
		t.Errorf("the other server has %q", got)
	}
}

func TestAControlClientThatRunsAShellCommandIsRefusedOnlyOnItsOwnServer(t *testing.T) {
	w, me, _ := pair(t)
	me.Sh("echo ls | tmux -C -c cat").Exits(4).Says("leave out -C")
	w.TmuxNamed("far")
	// With an input that has ended, tmux may leave before it starts the shell.
	me.Sh("mkfifo in; tmux -L far -C -c 'echo ran' <>in").OK().Says("ran")
}

func TestAControlClientsFilesAreInItsSessionsFolder(t *testing.T) {
	w, me, critic := pair(t)
	w.Write(w.Tmux().Run("display", "-pt", "lab", "#{session_path}")+"/say.conf", "send-keys -t critic 'go on'")
	w.Write("elsewhere/say.conf", "send-keys -t critic y")
	me.Sh("cd " + w.Root + "/elsewhere && echo source say.conf | tmux -C attach").Exits(4)
	me.Sh("cd " + w.Root + "/elsewhere && tmux source say.conf").OK()
	wantTyped(t, critic, "y")
}

func TestACallTypedIntoAShellGoesToThatShellsServer(t *testing.T) {
	w, me, _ := pair(t)
	me.Env("TMUX="+w.Root+"/none,1,0").Run("tmux", "-S", w.Tmux().Socket, "send-keys", "-t", "shell", words, "Enter").Exits(4).Says("critic")
}
