package teamwork

import (
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// The last release sets up its three harnesses and carries mail. It is upgraded while they run, and they are restarted later.
func TestAnUpgradeUnderRunningAgentsLosesNothing(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-mcp")
	hosts := harnesstest.New(t, w)
	hosts.Configure(harnesstest.Codex, harnesstest.Codex.Variants()[0].OpenSandbox) // so that only the guard keeps it from tmux
	tmuxConf := w.Write("home/.tmux.conf", "set -g mouse on\n")
	upgrade := w.InstallLastRelease()
	const runsByAccident = "`panetalk uninstall`"
	if !strings.Contains(w.Read(tmuxConf), runsByAccident) {
		t.Fatalf("the last release left nothing to repair:\n%s", w.Read(tmuxConf))
	}

	person := func(args ...string) rig.Result { return w.Person().Run(append([]string{"panetalk"}, args...)...).OK() }
	send := func(to, body string) { person("send", to, body) }
	var agents []*harnesstest.Agent
	for _, kind := range []harnesstest.Kind{harnesstest.Pi, harnesstest.Claude, harnesstest.Codex} {
		a := hosts.Start(kind, harnesstest.Options{Window: string(kind) + "-desk"})
		a.Model.Answer(model.Always(model.Say("Noted.")))
		a.Turn("Say hello to me.", model.Shell("panetalk send human 'hello from "+a.Window+"'"))
		send(a.Window, "read before the upgrade")
		a.WaitRequest("read before the upgrade")
		a.Wait("its answer", func() bool { return len(a.Conversation().With(harnesstest.Answer, "Noted.")) > 0 })
		a.WaitIdle()
		person("pause", a.Window)
		send(a.Window, "held over the upgrade")
		agents = append(agents, a)
	}

	upgrade()
	if conf := w.Read(tmuxConf); strings.Contains(conf, runsByAccident) || !strings.HasPrefix(conf, "set -g mouse on\n") {
		t.Errorf("tmux's settings are not repaired:\n%s", conf)
	}
	for i, a := range agents {
		other := agents[(i+1)%len(agents)]
		results := a.Turn("Go on.", model.Shell("tmux send-keys -t "+other.Window+" 'some words' Enter"))
		if !slices.ContainsFunc(results.Results(), func(text string) bool { return strings.Contains(text, "nothing was typed") }) {
			t.Errorf("%s is not guarded until its restart: %v", a.Kind, results)
		}
		if results.Count("held over the upgrade") > 0 {
			t.Errorf("the upgrade ended the pause of %s", a.Kind)
		}
		person("resume", a.Window)
		send(a.Window, "sent before the restart")
	}

	for _, a := range agents {
		a.Wait("the mail, or the advice to reload", func() bool {
			return strings.Contains(a.Screen(), "panetalk is off") || len(a.Conversation().With("", "sent before the restart")) > 0
		})
		a.WaitIdle()
		a.Crash()
		a.Resume()
		send(a.Window, "sent after the restart")
		bodies := []string{"read before the upgrade", "held over the upgrade", "sent before the restart", "sent after the restart"}
		for _, body := range bodies {
			a.WaitRequest(body)
		}
		person("wait", a.Window)
		last := a.Turn("That is all for now.")
		for _, body := range bodies {
			if n := last.Count(body); n != 1 {
				t.Errorf("%s has %q %d times: %v", a.Kind, body, n, last)
			}
		}
	}
	person("inbox").Says("hello from pi-desk", "hello from claude-desk", "hello from codex-desk")
}
