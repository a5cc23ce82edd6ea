package dashboard

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

func TestMailIsReadAnsweredAndFollowed(t *testing.T) {
	eachTmux(t, func(t *testing.T, w *rig.World) {
		ops, billing := w.Join("ops-desk"), w.Join("billing", "--role", "reviewer")
		s := openScreen(t, w, "panetalk", "watch")
		s.shows("2 agents", "nothing needs you")
		s.shows("billing", "reviewer", "lab:2")

		ops.Run("panetalk", "send", "human", "May I deploy?\nIt takes an hour.").OK()
		billing.Run("panetalk", "send", "human", "The totals differ").OK()
		s.shows("2 need you")
		s.shows("›", "unread", "ops-desk", "May I deploy?")
		if got := status(w).Unread; got != 2 {
			t.Fatalf("being listed left %d unread, want 2", got)
		}
		s.press("Enter")
		s.shows("│ It takes an hour.")
		s.shows("1 needs you")
		s.press("r", "Yes, q and p are only letters here", "C-j", "請求書", "Enter")
		s.shows("you → ops-desk", "queued")
		got := inbox(ops.Caller)
		if len(got) != 1 || got[0].Body != "Yes, q and p are only letters here\n請求書" || got[0].ReplyTo == "" || !isHuman(got[0].From) {
			t.Fatalf("ops-desk got %+v", got)
		}
		s.shows("you → ops-desk", "placed")
		s.lacks("sending…") // until then the composer drops keys
		s.press("q")
		s.shows("›", "unread", "billing")
		s.press("x")
		s.shows("nothing needs you")
		s.shows("billing → you", "seen")

		s.press("/", "REVIEWER", "Enter")
		s.lacks("ops-desk")
		s.press("p")
		s.shows("›", "billing", "paused")
		ops.Run("panetalk", "send", "billing", "held").OK().Says("paused")
		s.shows("billing", "paused 1")
		s.press("p")
		s.shows("billing", "1 mail")
		s.press("g")
		rig.Wait(t, "billing's pane to be in front", func() bool {
			return w.Tmux().Run("display-message", "-p", "-t", "lab:", "#{pane_id}") == billing.Pane
		})
	})
}

// In tmux, the start runs `tmux info` more than once: also between reading the size and listening for changes.
func TestAResizeDuringTheStartIsNotMissed(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	shrinking := w.Write("shrinking/tmux", `#!/bin/sh
[ "$1" = info ] || exit 1
echo asked >>`+w.Root+`/asked
size=$(stty size </dev/tty)
`+w.Bin+`/tmux resize-window -t "$TMUX_PANE" -L 30
while [ "$(stty size </dev/tty)" = "$size" ]; do sleep 0.05; done`)
	s := screen{t, w.Tmux(), w.Tmux().Window("screen", "PATH="+filepath.Dir(shrinking)+":"+w.Getenv("PATH"), "panetalk", "watch")}
	s.shows("0 agents", "nothing needs you")
	if w.Read("asked") == "" {
		t.Error("nothing resized the window, so this test needs another way to do that")
	}
}

func TestOneKeyAnswersAnApproval(t *testing.T) {
	eachTmux(t, func(t *testing.T, w *rig.World) {
		w.Write(w.Hub+"/rules.toml", "first_contact = 'ask'\n")
		scout := w.Join("scout")
		w.Join("docs")
		w.Join("release")
		s := openScreen(t, w, "panetalk", "watch")
		scout.Run("panetalk", "send", "docs", "hello").Exits(4)
		scout.Run("panetalk", "send", "release", "hello").Exits(4)
		s.shows("scout", "asks to write to docs", "y/n")
		s.shows("2 need you")
		s.shows("scout → release", "refused", "approval-required")
		s.press("y")
		s.shows("scout", "asks to write to release", "y/n")
		s.press("n")
		s.shows("nothing needs you")
		scout.Run("panetalk", "send", "docs", "hello").OK()
		scout.Run("panetalk", "send", "release", "hello").Exits(4).Says("a person has refused")
		if got := status(w); got != (hub.Status{}) {
			t.Errorf("with both answered, the status is %+v", got)
		}
	})
}

func TestWhatRingsNoBellShowsToo(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	w.Write(w.Hub+"/rules.toml", "[limits]\nstuck_after = '1s'\n")
	doomed, asking := w.Join("doomed"), w.Join("asking")
	w.Agent(rig.StandIn{Window: "no-plugin", Process: "claude"})
	s := openScreen(t, w, "panetalk", "watch")
	s.shows("no-plugin", "claude")
	asking.Run(rig.Program(t, "./internal/testkit/state"), "pi", "waiting").OK()
	s.shows("waiting", "asking", "shows a dialog")
	w.Person().Run("panetalk", "send", "asking", "are you there").OK()
	s.shows("stuck", "asking", "has not read: are you there")
	s.shows("3 agents")
	doomed.Kill()
	s.shows("2 agents")
	s.press("o")
	s.shows("doomed", "offline")
}

func TestAnAgentOnlyLooks(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	w.Write(w.Hub+"/rules.toml", "first_contact = 'ask'\n")
	w.Join("docs")
	w.Join("scout").Run("panetalk", "send", "docs", "hello").Exits(4)
	w.Run("panetalk", "send", "human", "for the person alone").OK()
	w.Run("panetalk", "send", "docs", "for docs alone").OK()
	before := status(w)
	s := openScreen(t, w, "panetalk", "run", "--name", "spy", "--", "panetalk", "watch")
	s.shows("view only")
	for _, key := range []string{"y", "Y", "n", "p", "P", "m", "g"} {
		s.press(key)
		s.shows("only a person may use that key")
		s.press("Home")
		s.lacks("only a person")
	}
	listed := s.shows("unread", "script")
	s.press("Down", "Down", "Enter")
	opened := s.shows("script → you", "unread") + s.shows("esc back")
	if strings.Contains(listed+opened, "alone") {
		t.Errorf("an agent is shown the mail of others:\n%s%s", listed, opened)
	}
	if after := status(w); after != before || strings.Contains(w.Run("panetalk", "roster").Stdout, "paused") {
		t.Errorf("the status went from %+v to %+v, or someone is paused", before, after)
	}
}

func TestAgentsTextStaysText(t *testing.T) {
	eachTmux(t, func(t *testing.T, w *rig.World) {
		const attack = "\x1b]2;owned\a\x1b[2J\r\u009b31m\u202e#(touch x)"
		agent := w.Agent(rig.StandIn{Window: "請求書 #[fg=red]", Dir: w.Mkdir("src/\x1b]2;owned\a")})
		agent.Stdin(attack+"\n─ Needs you\n"+strings.Repeat("語", 100)).Run("panetalk", "send", "human", "-").OK()
		s := openScreen(t, w, "NO_COLOR=1", "panetalk", "watch")
		s.shows("unread", "請求書 #[fg=red]", `\x1b]2;owned\x07`)
		if drawn := s.tmux.Run("capture-pane", "-p", "-e", "-t", s.pane); strings.Contains(drawn, "38;5") || !strings.Contains(drawn, "\x1b[7m") {
			t.Errorf("want a cursor, and no colour: %q", drawn)
		}
		s.press("Enter")
		s.shows(`│ \x1b]2;owned\x07\x1b[2J\x0d\x9b31m\u202e#(touch x)`)
		s.shows("│ ─ Needs you")
		s.until("all of the wide line", func(text string) bool { return strings.Count(text, "語") == 100 })
		if title := s.tmux.Run("display-message", "-p", "-t", s.pane, "#{pane_title}"); strings.Contains(title, "owned") {
			t.Errorf("the title is now %q", title)
		}
	})
}

func TestAThreadOpensWhole(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	lead, docs := w.Join("lead"), w.Join("docs")
	w.Person().Run("panetalk", "thread", "create", "export", "--subject", "The March export").OK()
	lead.Run("panetalk", "send", "--thread", "export", "docs", "first words").OK()
	lead.Run("panetalk", "send", "docs", "another matter").OK()
	docs.Run("panetalk", "send", "--thread", "export", "human", "second words").OK()
	s := openScreen(t, w, "panetalk", "watch")
	s.shows("›", "second words")
	s.press("Enter")
	s.shows("Thread export · The March export")
	if text := s.shows("│ first words"); strings.Contains(text, "another matter") {
		t.Errorf("it holds a message from outside:\n%s", text)
	}
}

func TestWithoutATerminalTheyPointElsewhere(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	w.Run("panetalk", "watch").Exits(2).Says("needs a terminal", "panetalk roster")
	w.Run("panetalk", "pick").Exits(2).Says("needs a terminal", "panetalk talk")
	if _, err := os.Stat(w.Hub + "/format"); err == nil {
		t.Error("a refused start made a hub")
	}
}
