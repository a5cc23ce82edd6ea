package main

import (
	"regexp"
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestTheRealTmuxGetsTheCallUnchanged(t *testing.T) {
	w, me, _ := pair(t)
	// A stand-in for tmux that shows what it was given, and finds no target.
	w.Write("fake/tmux", `#!/bin/sh
case $2 in capture-pane) echo "can't find pane" >&2; echo asked >>asks; exit 1 ;; esac
printf '[%s]' "$@"; env | sort; ulimit -n; echo "$$"; cat; exit 7`)
	caller := me.Env("PATH=" + w.Shims + ":" + w.Shims + "/:" + w.Root + "/fake:/usr/bin:/bin").Stdin("input")
	for _, args := range []string{"ls '' 'a  b'", "-2 neww 'make test' \\; set -g status off", "loadb -", "send -t x 'go on'"} {
		if w.Read(w.Dir+"/asks") != "" {
			t.Errorf("a question was asked for the call before %q", args)
		}
		run := func(tmux string) string {
			out := caller.Sh("ulimit -Sn 500; echo $$; exec " + tmux + " " + args).Exits(7).Stdout
			pid, rest, _ := strings.Cut(out, "\n")
			return strings.Replace(rest, "\n"+pid+"\n", "\nthe same pid\n", 1)
		}
		if got, want := run("tmux"), run(w.Root+"/fake/tmux"); got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", args, got, want)
		}
	}
}

func TestWithNoRealTmuxItSaysSo(t *testing.T) {
	w, me, _ := pair(t)
	for _, args := range [][]string{{"ls"}, {"send", "go on"}, {"-C"}} {
		me.Env("PATH=" + w.Shims).Run(append([]string{w.Shims + "/tmux"}, args...)...).Exits(127).Says("no real tmux")
	}
}

func TestAWrapperThatPicksItsOwnServerIsBelieved(t *testing.T) {
	w, me, _ := pair(t)
	far := w.Agent(rig.StandIn{Window: "critic", Server: w.TmuxNamed("far")})
	real := strings.TrimSpace(w.Sh("command -v tmux").OK().Stdout)
	w.Write("wrapped/tmux", "#!/bin/sh\nexec "+real+" $PICK \"$@\"\n")
	caller := me.Env("PATH=" + w.Shims + ":" + w.Root + "/wrapped:/bin")
	caller.Sh(words).Exits(4)
	caller.Env("PICK=-Lfar").Sh(words).OK()
	wantTyped(t, far, "go on")
}

func TestInputThatWasReadArrivesWhole(t *testing.T) {
	_, me, _ := pair(t)
	const line = "seq 400000 | %s | cksum"
	want := me.Sh(strings.Replace(line, "%s", "cat", 1)).OK().Stdout
	me.Sh(strings.Replace(line, "%s", "{ tmux neww -dn sink 'sleep 99' \\; selectp -d -t sink \\; loadb - \\; paste -t sink; tmux saveb -; }", 1)).OK().Says(want)
	me.Stdin("display -p first\nnonsense\n").Run("tmux", "source", "-").Exits(1).Says("unknown command")
}

func TestAControlClientSeesOnlyItsOwnAnswers(t *testing.T) {
	t.Parallel()
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		me, critic := w.Agent(rig.StandIn{Window: "me"}), w.Agent(rig.StandIn{Window: "critic"})
		lines := "display -p one\nsend -t critic y\nselectw -t critic\nsend 'go on'\nsend -t nobody 'go on'\ndisplay -p two\n"
		w.Write("lines", lines)
		job := me.Start("sh", "-c", "{ cat "+w.Root+"/lines; until [ -e seen ]; do sleep 0.02; done; } | tmux -C attach")
		job.WaitFor("two")
		w.Write(w.Dir+"/seen", "")
		out := job.Wait().Exits(4).Says("panetalk send").Stdout
		blocks := regexp.MustCompile(`(?m)^%(begin|end|error).*$|^%.*\n`).ReplaceAllString(out, "$1")
		want := "begin end begin one end begin end begin end begin parse error: unknown command: panetalk-refused-this-line error " +
			"begin can't find pane: nobody error begin two end"
		if got := strings.Join(strings.Fields(blocks), " "); got != want {
			t.Errorf("got  %s\nwant %s", got, want)
		}
		wantTyped(t, critic, "y")
	})
}

func TestASignalReachesARelayedClient(t *testing.T) {
	w, me, _ := pair(t)
	job := me.Start("sh", "-c", "mkfifo in; exec tmux -C attach <>in")
	job.WaitFor("%session-changed")
	job.Signal(syscall.SIGTERM)
	job.Wait().Says("%exit")
	rig.Wait(t, "the client to leave", func() bool { return w.Tmux().Run("list-clients") == "" })
}

// Go resets the others before any code of the guard runs, and keeps no public record of them.
func TestIgnoredAndBlockedSignalsStaySo(t *testing.T) {
	w, me, _ := pair(t)
	if w.Sh("env --block-signal=TERM cat /proc/self/status").Code != 0 {
		t.Skip("needs Linux, and GNU's env")
	}
	w.Write("fake/tmux", "#!/usr/bin/env -S grep -hsE ^Sig(Blk|Ign) /proc/self/status\n")
	caller := me.Env("PATH=" + w.Shims + ":" + w.Root + "/fake:/usr/bin:/bin")
	for _, flags := range []string{"", "--ignore-signal=HUP,INT,TSTP,TTIN,TTOU", "--block-signal=PIPE,USR1,USR2,ALRM,WINCH,TSTP"} {
		got := caller.Sh("env " + flags + " tmux ls || true").Says("SigIgn").Stdout
		if want := caller.Sh("env " + flags + " " + w.Root + "/fake/tmux ls || true").Stdout; got != want {
			t.Errorf("%s: got\n%s\nwant\n%s", flags, got, want)
		}
	}
}
