package main

import (
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// shellWith opens a window with an interactive shell, has a person run a line there, and waits until the prompt is back.
func shellWith(t *testing.T, w *rig.World, window, line string) {
	t.Helper()
	pane := w.Tmux().Window(window, "sh", "-i")
	w.Tmux().Run("send-keys", "-t", pane, line, "Enter", "echo ready$((1+1))", "Enter")
	rig.Wait(t, "the shell's prompt", func() bool { return strings.Contains(w.Tmux().Run("capture-pane", "-pt", pane), "ready2") })
}

func TestKeysAreSummedOverRecentCalls(t *testing.T) {
	_, me, critic := pair(t)
	me.Sh("for key in s h i p Space i t Enter; do tmux send-keys -t critic $key; done").Exits(4).Says("sent just before")
	wantTyped(t, critic, "s")
	me.Sh("tmux send-keys -t critic Right; tmux send-keys -t critic -l x").Exits(4)
	me.Sh("tmux send-keys -t critic C-u && tmux send-keys -t critic y Enter && tmux send-keys -t critic n Enter").OK()
	me.Sh("tmux send-keys -t critic -l '!'").Exits(4)
	wantTyped(t, critic, "\x1b[C\x15y\rn\r")

	const spell = `for key in %s Enter; do tmux send-keys -t shell $key || exit; done`
	me.Sh(strings.Replace(spell, "%s", "p a n e t a l k Space r o s t e r", 1)).OK()
	me.Sh(strings.Replace(spell, "%s", "p a n e t a l k Space s e n d Space a Space b", 1)).Exits(4).Says("in your own shell")
	me.Sh("tmux send-keys -t shell C-c && tmux send-keys -t shell true Enter").OK()
}

func TestWordsTypedAheadOfAnAgentAreRefused(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	w, me, _ := pair(t)
	w.Link("claude", "/bin/cat")
	w.Tmux().Window("slow", "sh", "-c", "sleep 600; exec sh")
	me.Sh("tmux send-keys -t slow claude Enter 'fix the tests' Enter").Exits(4).Says("It is starting", "tmux -L")
	me.Sh("tmux send-keys -t slow -l claude && tmux send-keys -t slow Enter").OK()
	me.Sh("tmux send-keys -t slow 'fix the tests' Enter").Exits(4).Says("It is starting")
	if _, err := os.Stat("/proc/self/fd"); err == nil { // where the guard can see that the shell has read nothing yet
		me.Sh("sleep 6; tmux send-keys -t slow 'fix the tests' Enter").Exits(4).Says("It is starting")
	}
}

func TestWordsTypedAheadOfAnAgentsPackageAreRefused(t *testing.T) {
	w, me, _ := pair(t)
	for _, start := range []string{"npx @anthropic-ai/claude-code", "npx -y @google/gemini-cli@latest", "bunx opencode-ai@1.2"} {
		pane := w.Tmux().Window("slow", "sh", "-c", "sleep 600; exec sh")
		me.Run("tmux", "send-keys", "-t", pane, start, "Enter", "fix the tests", "Enter").Exits(4).Says("It is starting")
	}
}

func TestAScriptBehindAJobIsJudged(t *testing.T) {
	w, me, critic := pair(t)
	w.Write(w.Dir+"/nudge.sh", "#!/usr/bin/env bash\nset -e\ntmux send-keys -t \"$1\" \"$(cat brief)\" Enter\n")
	w.Write(w.Dir+"/outer.sh", "[ -e never ] && sh outer.sh\n./nudge.sh critic\n")
	for _, line := range []string{
		`tmux run-shell "sh $PWD/nudge.sh critic"`, `tmux run-shell -b "cd $PWD && ./nudge.sh lab:critic"`,
		`tmux if-shell "bash -e outer.sh" ''`, `tmux display-popup -E "$PWD/nudge.sh critic"`,
	} {
		me.Sh(line).Exits(4).Says("typed by its user")
	}
	plugin := w.Write("plugin.tmux", "#!/bin/sh\nrestore() {\n tmux send-keys -t \"$pane\" \"$line\" Enter\n}\n"+
		"tmux bind-key r send-keys -t critic 'some words'\ntmux set -g @loaded yes\n")
	me.Sh("tmux run-shell " + plugin + " && tmux show -g @loaded").OK().Says("yes")
	wantTyped(t, critic, "")
}

func TestAPaneBelongsToWhatReadsItsTerminal(t *testing.T) {
	w, me, _ := pair(t)
	w.Link("claude", "/bin/sleep")
	shellWith(t, w, "job", "claude 600 &")
	rig.Wait(t, "the job to be claude", func() bool {
		return slices.ContainsFunc(w.Processes(), func(pid int) bool {
			p, _ := place.Find(pid)
			return slices.Equal(p.Args(), []string{"claude", "600"}) // on macOS its name is that of the link's target
		})
	})
	me.Sh("tmux send-keys -t job 'echo hello' Enter").OK()
	me.Sh("tmux send-keys -t job fg Enter 'fix the tests' Enter").Exits(4)
	shellWith(t, w, "pipe", "sleep 600 | cat &")
	me.Sh("tmux send-keys -t pipe 'panetalk send critic hi' Enter").Exits(4).Says("in your own shell")
	w.Tmux().Window("busy", "sh", "-c", "sleep 600 | cat; exec sh")
	me.Sh("tmux send-keys -t busy 'panetalk send critic hi' Enter").Exits(4).Says("in your own shell")
	for _, window := range []string{"job", "pipe"} {
		w.Tmux().Run("send-keys", "-t", window, "kill $!", "Enter")
	}
}

func TestOrdinaryConfigurationAndSetUpIsAllowed(t *testing.T) {
	w, me, critic := pair(t)
	me.Run("tmux", "source-file", w.Write("tmux.conf", `
		bind g send-keys 'git status' Enter
		bind -n M-m { select-pane -t :.+ ; send-keys 'make test' Enter }
		bind i display-popup 'panetalk inbox'`)).OK()
	for range 2 {
		me.Sh(`tmux if-shell 'tmux has-session -t dev' '' 'new-session -d -s dev' \; send-keys -t dev: 'echo up' Enter`).OK()
	}
	me.Sh(`tmux if-shell 'test -e nowhere' 'new-window -d -n x' 'rename-window -t critic x' \; send-keys -t x 'go on'`).Exits(4)
	me.Sh(`tmux bind x send-keys -t ` + critic.Pane + ` 'go on'`).Exits(4)
	wantTyped(t, critic, "")
}

func TestADriverOnTheAgentsOwnServerMayTypeThere(t *testing.T) {
	w, me, _ := pair(t)
	var self struct{ Address string }
	me.Run("panetalk", "join", "--name", "me").OK()
	me.Run("panetalk", "where", "--json").OK().JSON(&self)
	w.Agent(rig.StandIn{Window: "critic", Server: w.TmuxNamed("own")})
	driver := w.Write("driver", "#!/bin/sh\nPATH="+w.Shims+":$PATH\n"+
		words+"\na=$?\ntmux -L default send-keys -t critic 'go on'\necho $a $? >$0.done\n")
	me.Run("tmux", "-L", "own", "new-window", "-d", "-e", "PANETALK_AGENT="+self.Address, driver).OK()
	rig.Wait(t, "the driver", func() bool { return strings.HasSuffix(w.Read(driver+".done"), "\n") })
	if got := w.Read(driver + ".done"); got != "0 4\n" {
		t.Errorf("on its own server and on the agent's, the driver's calls exited %q", got)
	}
}

func TestOnAnotherServerTheGuardAlwaysBecomesTmux(t *testing.T) {
	w, me, _ := pair(t)
	w.TmuxNamed("own")
	out := me.Sh(`mkfifo in; tmux -L own -C attach \; display -p 'client #{client_pid}' \; detach <>in & echo "job $!"; wait`).OK().Stdout
	_, job, _ := strings.Cut(out, "job ")
	if job, _, _ = strings.Cut(job, "\n"); !strings.Contains(out, "client "+job+"\n") {
		t.Errorf("the client is not the caller's child:\n%s", out)
	}
	reading := me.Start("sh", "-c", `mkfifo text; echo $$ >pid; exec tmux -L own load-buffer - \; paste-buffer <>text`)
	rig.Wait(t, "the process to be tmux, with its input unread", func() bool {
		pid, _ := strconv.Atoi(strings.TrimSpace(w.Read(w.Dir + "/pid")))
		process, _ := place.Find(pid)
		return strings.Contains(filepath.Base(process.Executable()), "tmux")
	})
	w.TmuxNamed("own").Run("kill-server")
	reading.Wait()
}

func TestWhatAnAgentStartsOrTypesIsThatAgent(t *testing.T) {
	w, me, _ := pair(t)
	var self struct{ Address string }
	me.Run("panetalk", "where", "--json").OK().JSON(&self)
	script := w.Write("who", "#!/bin/sh\npanetalk where --json >$0.$1\n")
	for name, line := range map[string]string{
		"window": "tmux new-window -d 'sh %s window'", "job": "tmux run-shell 'sh %s job'",
		"typed": "tmux send-keys -t shell 'sh %s typed' Enter", "far": "tmux -L far -f /dev/null new-session -d 'sh %s far'",
	} {
		me.Sh(strings.Replace(line, "%s", script, 1)).OK()
		rig.Wait(t, name, func() bool { return strings.Contains(w.Read(script+"."+name), "://") })
		if got := w.Read(script + "." + name); !strings.Contains(got, self.Address) {
			t.Errorf("%s ran as %s", name, got)
		}
	}
}

func TestTheGuardKnowsItsGrammarByItsName(t *testing.T) {
	w, me, _ := pair(t)
	w.Link("tm", w.Shims+"/tmux")
	me.Sh("tm send-keys -t critic 'go on'").Exits(4)
	me.Sh("tm list-windows").OK().Says("critic")
	me.Run(w.Shims+"/../guard", "list-windows").Exits(126).Says("shims")
}
