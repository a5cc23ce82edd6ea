package tmuxplugin_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/hub/naming"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it drives a terminal") }

// A desk is a tmux with a person attached, seen through a pane of a second tmux.
type desk struct {
	*rig.World
	t           *testing.T
	tmux, outer *rig.Tmux
	terminal    string
}

func eachDesk(t *testing.T, test func(*testing.T, desk)) {
	t.Parallel()
	rig.EveryTmux(t, func(t *testing.T, program string) {
		t.Parallel()
		w := rig.New(t)
		w.UseTmux(program)
		test(t, newDesk(t, w))
	})
}

func newDesk(t *testing.T, w *rig.World) desk {
	rig.Prefix(t, "panetalk-watch")
	d := desk{World: w, t: t, tmux: w.Tmux(), outer: w.TmuxNamed("outer")}
	d.tmux.Run("set-option", "-g", "display-time", "0") // a notice stays, however slowly the test runs
	d.terminal = d.outer.Window("terminal", "-u", "TMUX", "tmux", "-u", "attach")
	d.shows("[lab]")
	return d
}

func (d desk) load() { d.tmux.Run("run-shell", "panetalk tmux") }

func (d desk) press(keys ...string) {
	d.outer.Run(append([]string{"send-keys", "-t", d.terminal}, keys...)...)
}

func (d desk) shows(text string) string { d.t.Helper(); return d.outer.WaitFor(d.terminal, text) }

func (d desk) lacks(text string) {
	d.t.Helper()
	rig.Wait(d.t, "no more "+text, func() bool { return !strings.Contains(d.outer.Screen(d.terminal), text) })
}

// dismiss presses a key that does nothing in a shell, to take a notice away.
func (d desk) dismiss() { d.press("C-u") }

func (d desk) settings() string {
	return d.tmux.Run("show-options", "-g", ";", "show-options", "-gw", ";", "show-options", "-s", ";", "show-hooks", "-g", ";", "list-keys")
}

// notices returns the notices that tmux has shown, oldest first.
func (d desk) notices() (notices []string) {
	for line := range strings.Lines(d.tmux.Run("show-messages")) {
		if _, text, found := strings.Cut(line, " message: ✉ "); found {
			notices = append(notices, strings.TrimSpace(text))
		}
	}
	slices.Reverse(notices)
	return notices
}

func (d desk) markIs(want string) {
	d.t.Helper()
	rig.Wait(d.t, "the mark "+want, func() bool { return d.tmux.Run("show-options", "-gqv", "@panetalk-status") == want })
}

func followers(w *rig.World) (pids []int) {
	for _, pid := range w.Processes() {
		if p, err := place.Find(pid); err == nil && slices.Contains(p.Args(), "--follow") {
			pids = append(pids, pid)
		}
	}
	return pids
}

const popupCorner = "┌"

// popupCloses waits for the popup's program to end, and for its border, if it has one, to go.
// Its text goes sooner, while it still takes the keys.
func (d desk) popupCloses() {
	d.t.Helper()
	rig.Wait(d.t, "the popup's program to end", func() bool { return !d.popupRuns() })
	d.lacks(popupCorner)
}

func (d desk) popupRuns() bool {
	return slices.ContainsFunc(d.Processes(), func(pid int) bool {
		p, err := place.Find(pid)
		return err == nil && p.Name == "panetalk-watch"
	})
}

func TestThePopupWritesAsThePersonAndJumps(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		billing, ops := d.Join("billing", "--role", "reviewer"), d.Join("ops-desk")
		var self hub.Agent
		ops.Run("panetalk", "where", "--json").OK().JSON(&self)
		d.load()
		// Neither the session's own hub nor an agent variable that the server inherited may mislead the popup.
		d.tmux.Run("set-environment", "-t", "lab", "PANETALK_HOME", d.Root+"/other", ";", "set-environment", "-g", naming.AgentEnvVar, self.Address)
		d.press("C-b", "a")
		d.shows("2 agents")
		d.shows(popupCorner)
		d.press("the reviewer")
		d.shows("✓ match")
		d.press("Enter", "look at the totals", "Enter")
		d.shows("queued for billing")
		var got []hub.Message
		billing.Run("panetalk", "inbox", "--json").OK().JSON(&got)
		if len(got) != 1 || got[0].Body != "look at the totals" || !strings.HasPrefix(got[0].From, "human://") {
			t.Fatalf("billing got %+v", got)
		}
		d.press("Space")
		d.popupCloses()

		d.press("C-b", "a")
		d.shows("2 agents")
		d.press("ops-desk", "C-g")
		d.shows("ops-desk*")
		d.popupCloses()

		d.press("C-b", "A")
		d.shows("you → billing")
		rig.Wait(t, "the popup's program", d.popupRuns)
		d.press("g")
		d.shows("billing*")
		d.popupCloses()

		d.press("C-b", "a")
		d.shows("2 agents")
		d.press("ops-desk", "C-l")
		d.shows("ops-desk*")
		d.popupCloses()
		if typed := billing.Typed() + ops.Typed(); typed != "" {
			t.Errorf("the agents' panes got %q", typed)
		}
	})
}

func TestMailIsMarkedAndAnnouncedOnce(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		ops := d.Join("ops-desk")
		d.load()
		ops.Run("panetalk", "send", "human", "May I deploy?").OK()
		d.shows("✉ ops-desk: May I deploy?")
		d.dismiss()
		d.shows(" 1 unread ")

		first := followers(d.World)
		if err := syscall.Kill(first[0], syscall.SIGKILL); err != nil {
			t.Fatal(err)
		}
		rig.Wait(t, "its end", func() bool { return len(followers(d.World)) == 0 })
		d.load()
		ops.Run("panetalk", "send", "human", "Second").OK()
		d.shows("✉ ops-desk: Second")
		d.dismiss()

		d.tmux.Run("set-option", "-g", "@panetalk-notify", "off")
		ops.Run("panetalk", "send", "human", "Third").OK()
		d.shows(" 3 unread ")
		ops.Run(rig.Program(t, "./internal/testkit/state"), "pi", "waiting").OK()
		d.shows(" 3 unread · 1 waiting ")
		d.tmux.Run("set-option", "-g", "@panetalk-notify", "desktop")
		d.Write(d.Bin+"/notify-send", "#!/bin/sh\nprintf '%s\\n' \"$@\" >>"+d.Root+"/desktop\n")
		ops.Run("panetalk", "send", "human", "<b>Fourth</b>").OK()
		d.shows("Fourth")
		rig.Wait(t, "the desktop's notice", func() bool { return d.Read("desktop") == "--\npanetalk\nops-desk: &lt;b&gt;Fourth&lt;/b&gt;\n" })
		if got, want := d.notices(), []string{"ops-desk: May I deploy?", "ops-desk: Second", "ops-desk: <b>Fourth</b>"}; !slices.Equal(got, want) {
			t.Errorf("the notices were %q, want %q", got, want)
		}
		d.Person().Run("panetalk", "inbox").OK()
		d.markIs("1 waiting")
	})
}

func TestAgentsTextStaysText(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		const attack = "#(touch $HOME/x) #[fg=red]#{pid} ## %H;"
		agent := d.Agent(rig.StandIn{Window: "plain"})
		d.tmux.Run("set-option", "-g", "@panetalk-borders", "on", ";", "select-window", "-t", agent.Pane)
		d.load()
		d.tmux.Run("rename-window", "-t", agent.Pane, "##[bold]##{pid}") // tmux keeps both signs before a bracket
		d.Run("panetalk", "roster").OK()
		agent.Run("panetalk", "send", "human", "\x1b[2J"+attack).OK()
		d.shows(`✉ ##[bold]#{pid}: \x1b[2J` + attack)
		d.dismiss()

		agent.Run("panetalk", "join", "--name", "請求書", "--role", "worker").OK()
		d.Run("panetalk", "send", "請求書", "hello").OK()
		d.shows(" 請求書 · worker · 1 mail ")
		// The role map takes any text, and a person's format may expand an indicator twice.
		d.Write(d.Hub+"/rules.toml", "[[role]]\nname = '*'\nrole = '"+attack+"'\n")
		d.tmux.Run("set-option", "-g", "status-format[0]", "twice: #{E:@panetalk-pane}")
		agent.Run("panetalk", "inbox").OK()
		d.shows(" 請求書 · " + attack + " ")
		d.shows("twice: 請求書 · #(touch $HOME/x) ")
		if _, err := os.Stat(d.Home + "/x"); err == nil {
			t.Error("an agent's text was run")
		}
		agent.Run("panetalk", "leave").OK()
		d.lacks("請求書")
	})
}

func TestItOverridesNothingAndLoadsTwice(t *testing.T) {
	eachDesk(t, func(t *testing.T, d desk) {
		d.tmux.Run("bind-key", "a", "send-prefix", ";", "set-option", "-g", "status-right", "mine", ";",
			"set-option", "-g", "pane-border-format", "mine too", ";", "set-option", "-g", "@panetalk-borders", "on")
		before := d.settings()
		d.press("panetalk tmux", "Enter")
		d.shows("pick: no key, since prefix a is taken")
		d.shows("Add to it: #{@panetalk-status}")
		after := d.settings()
		kept := slices.DeleteFunc(strings.Split(after, "\n"), func(line string) bool { return strings.Contains(line, "panetalk watch") })
		if len(kept) != strings.Count(after, "\n") || !slices.Equal(strings.Fields(strings.Join(kept, " ")), strings.Fields(before)) {
			t.Errorf("want one new key and no other change; before:\n%s\nafter:\n%s", before, after)
		}

		d.tmux.Run("set-option", "-gu", "status-right", ";", "set-option", "-gu", "pane-border-format", ";", "set-option", "-g", "@panetalk-pick-key", "C-t")
		d.load()
		once := d.settings()
		d.tmux.Run("run-shell", filepath.Join(rig.Checkout(), "panetalk.tmux"))
		if twice := d.settings(); twice != once || lineOf(once, "panetalk pick", "C-t") == "" || lineOf(once, "status-right ", "@panetalk-status") == "" {
			t.Errorf("once:\n%s\ntwice:\n%s", once, twice)
		}
		rig.Wait(t, "one follower", func() bool { return len(followers(d.World)) == 1 })

		d.tmux.Run("set-option", "-g", "@panetalk-notify", "loudly", ";", "set-option", "-g", "@panetalk-watch-key", "NoSuchKey")
		d.press("panetalk tmux", "Enter")
		d.shows(`@panetalk-notify is "loudly"`)
		d.shows("prefix NoSuchKey cannot be bound")
	})
}

func lineOf(text, one, other string) string {
	for line := range strings.Lines(text) {
		if strings.Contains(line, one) && strings.Contains(line, other) {
			return line
		}
	}
	return ""
}

func TestTheInstalledLineLoadsItAndItEndsWithTheServer(t *testing.T) {
	t.Parallel()
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		t.Parallel()
		const theirs = "set -g history-limit 9000\n"
		config, prefix := w.Write(w.Home+"/.tmux.conf", theirs), w.Root+`/my "#{pid}" $pre'fix`
		w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK().Says("tmux")
		w.Run("panetalk", "send", "human", "from before").OK()
		w.Run("tmux", "new-session", "-d", "sh").OK()
		rig.Wait(t, "the mark", func() bool {
			return w.Run("tmux", "display-message", "-p", "#{E:status-right}").Stdout[:20] == "#[reverse] 1 unread "
		})
		if lineOf(w.Run("tmux", "list-keys").Stdout, "display-popup", " pick") == "" {
			t.Error("no key opens the chooser")
		}
		rig.Wait(t, "the follower", func() bool { return len(followers(w)) == 1 })
		w.Run("tmux", "kill-session").OK()
		rig.Wait(t, "the server's end", func() bool { return w.Run("tmux", "list-sessions").Code != 0 })
		w.Run("panetalk", "send", "human", "which wakes the follower").OK()
		rig.Wait(t, "the follower's end", func() bool { return len(followers(w)) == 0 })
		w.Run(prefix+"/bin/panetalk", "uninstall", "--yes").OK()
		if got := w.Read(config); got != theirs {
			t.Errorf("after uninstall, tmux.conf holds %q", got)
		}
	})
}

func TestItFollowsAnUpgradeAndLeavesOnUninstall(t *testing.T) {
	t.Parallel()
	d := newDesk(t, rig.New(t))
	d.Run("panetalk", "install", "--prefix", d.Root+"/own").OK()
	program := d.Root + "/own/bin/panetalk"
	d.tmux.Run("run-shell", program+" tmux")
	d.Run("panetalk", "send", "human", "one").OK()
	d.markIs("1 unread")
	d.Write("upgrade", "#!/bin/sh\ntouch "+d.Root+"/upgraded; mv "+program+".real "+program+"; exec "+program+" \"$@\"\n")
	d.Sh("cp " + program + " " + program + ".real && mv " + d.Root + "/upgrade " + program).OK()
	d.Run("panetalk", "send", "human", "two").OK()
	d.markIs("2 unread")
	if _, err := os.Stat(d.Root + "/upgraded"); err != nil {
		t.Error("the old program went on")
	}
	d.Run(program, "uninstall", "--yes").OK()
	d.Run("panetalk", "send", "human", "three").OK()
	rig.Wait(t, "the follower's end", func() bool { return len(followers(d.World)) == 0 })
	d.markIs("")
}

func TestAKeyIsTakenInAnySpelling(t *testing.T) {
	eachDesk(t, func(_ *testing.T, d desk) {
		d.tmux.Run("set-option", "-g", "@panetalk-pick-key", "^O", ";", "set-option", "-g", "@panetalk-watch-key", "#")
		d.press("panetalk tmux", "Enter")
		d.shows("pick: no key, since prefix ^O is taken")
		d.shows("watch: no key, since prefix # is taken")
	})
}

func TestOutsideTmuxItSaysWhatToDo(t *testing.T) {
	t.Parallel()
	rig.New(t).Run("panetalk", "tmux").Exits(2).Says("run-shell 'panetalk tmux'")
}

func TestInstallAddsNoSecondLine(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	const theirs = "set -g @plugin 'someone/panetalk'\n"
	config := w.Write(w.Home+"/.config/tmux/tmux.conf", theirs)
	w.Run("panetalk", "install", "--yes", "--prefix", w.Root+"/own").OK()
	if got := w.Read(config) + w.Read(w.Home+"/.tmux.conf"); got != theirs {
		t.Errorf("tmux would now read %q", got)
	}
}

func TestWhatHappensOnALinkedMachineShowsHere(t *testing.T) {
	t.Parallel()
	linked := machines.Linked(t, "server", "desk")
	d := newDesk(t, linked[1].World)
	d.load()
	far := linked[0].Join("far")
	far.Run("panetalk", "send", "human", "from afar").OK()
	d.shows("✉ far: from afar")
	d.dismiss()
	far.Run(rig.Program(t, "./internal/testkit/state"), "pi", "waiting").OK()
	d.markIs("1 unread · 1 waiting")

	d.Join("near")
	d.press("C-b", "A")
	d.shows("shows a dialog · server lab:1")
	d.shows("desk · ")
	d.press("g")
	d.shows("far is on another machine")
	d.press("Down", "x")
	d.markIs("1 waiting")
	rig.Wait(t, "the mail to be read there too", func() bool { return !strings.Contains(linked[0].Run("panetalk", "status").Stdout, "unread") })
	far.Kill()
	d.markIs("")
}
