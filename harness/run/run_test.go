package run

import (
	"fmt"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// listener stands for an agent: it says what it is given, and reads its mail when told to.
const listener = `#!/bin/sh
trap 'echo "size $(stty size)"' WINCH
trap 'echo interrupted' INT
trap 'echo terminated; exit 9' TERM
echo ready
while :; do
	printf '> '
	read -r line || continue
	echo "got <$line>"
	case $line in *'panetalk inbox') panetalk inbox ;; quit) exit 7 ;;
	build) printf 'Run rm -rf build? [Y/n] '; read -r answer; echo "answered <$answer>" ;; esac
done
`

// held starts the listener with --nudge, from a person's shell in a pane.
func held(t *testing.T) (*rig.World, *rig.Tmux) {
	t.Helper()
	t.Parallel()
	w := rig.New(t)
	w.Write(w.Bin+"/listener", listener)
	tmux := w.Tmux()
	tmux.Type("shell", `stty -g >before; panetalk run --nudge --name ear -- listener`)
	tmux.WaitFor("shell", "ready")
	return w, tmux
}

// ended checks the exit code that the shell saw, and that the terminal is as it was.
func ended(tmux *rig.Tmux, code int) {
	tmux.Type("shell", `echo "exit $? $(stty -g | cmp - before && echo restored)."`)
	tmux.WaitFor("shell", fmt.Sprintf("exit %d restored.", code))
}

func awaitExit(t *testing.T, w *rig.World) {
	t.Helper()
	rig.Wait(t, "the agent to end", func() bool { return !strings.Contains(w.Run("panetalk", "roster").Stdout, "agent://") })
}

func TestANudgeWaitsForThePersonsEnterAndComesOnce(t *testing.T) {
	w, tmux := held(t)
	tmux.Run("send-keys", "-t", "shell", "half a thought")
	tmux.WaitFor("shell", "half a thought")
	w.Run("panetalk", "send", "ear", "the secret body").OK()
	// A second agent that gets its wake prompt shows that the first one's time has come too.
	other := tmux.Window("other", "panetalk", "run", "--nudge", "--name", "other", "--", "listener")
	tmux.WaitFor(other, "ready")
	w.Run("panetalk", "send", "other", "clock").OK()
	tmux.WaitFor(other, "> clock")

	tmux.Run("send-keys", "-t", "shell", "Enter")
	screen := tmux.WaitFor("shell", "> the secret body")
	if !strings.Contains(screen, "got <half a thought>") || strings.Count(screen, "got <"+Line+">") != 1 {
		t.Errorf("the screen:\n%s", screen)
	}
	tmux.Type("shell", "quit")
	tmux.Run("kill-pane", "-t", other)
	awaitExit(t, w)
	ended(tmux, 7)
}

func TestANudgeWaitsUntilTheProgramIsQuiet(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write(w.Bin+"/listener", listener)
	tmux := w.Tmux()
	// Its output never pauses: it blocks until the screen, here a pipe, is read.
	w.Sh("mkfifo gate").OK()
	busy := tmux.Window("busy", "sh", "-c", `panetalk run --nudge --name ear -- sh -c 'seq 30000; exec listener' | { read -r _ <gate; cat; }`)
	other := tmux.Window("other", "panetalk", "run", "--nudge", "--name", "other", "--", "listener")
	rig.Wait(t, "it to join", func() bool { return w.Run("panetalk", "send", "ear", "when you are quiet").Code == 0 })
	tmux.WaitFor(other, "ready")
	w.Run("panetalk", "send", "other", "clock").OK()
	tmux.WaitFor(other, "> clock")
	if log := w.Run("panetalk", "log", "--agent", "ear").OK().Stdout; strings.Contains(log, "nudge") {
		t.Errorf("it was nudged as it wrote:\n%s", log)
	}
	w.Sh("echo >gate").OK()
	tmux.WaitFor(busy, "> when you are quiet")
	w.Run("panetalk", "log", "--agent", "ear").OK().Says("nudge")
}

func TestTheTerminalIsRestoredAfterAProgramThatWasKilled(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	tmux := w.Tmux()
	tmux.Type("shell", `stty -g >before; panetalk run --nudge -- sh -c 'stty raw -echo; kill -9 $$'; echo "exit $? $(stty -g | cmp - before && echo restored)."`)
	tmux.WaitFor("shell", "exit 137 restored.")
}

func TestKeysResizeAndSignalsPassThrough(t *testing.T) {
	w, tmux := held(t)
	tmux.Run("resize-window", "-t", "shell", "-x", "91", "-y", "37")
	tmux.WaitFor("shell", "size 37 91")
	tmux.Run("send-keys", "-t", "shell", "C-c")
	tmux.WaitFor("shell", "interrupted")

	tmux.Run("send-keys", "-t", "shell", "C-z")
	tmux.WaitFor("shell", "Stopped")
	ended(tmux, 128+int(syscall.SIGTSTP))
	tmux.Type("shell", "fg")
	tmux.Type("shell", "back")
	tmux.WaitFor("shell", "got <back>")

	var agents []hub.Agent
	w.Run("panetalk", "roster", "--json").OK().JSON(&agents)
	if err := syscall.Kill(agents[0].PID, syscall.SIGTERM); err != nil {
		t.Fatal(err)
	}
	tmux.WaitFor("shell", "terminated")
	awaitExit(t, w)
	ended(tmux, 9)
}

func TestWithNoTerminalInputOutputAndDeathPassThrough(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Stdin("one\n").Run("panetalk", "run", "--nudge", "--", "sh", "-c", "tr a-z A-Z; seq 20000; kill -9 $$").Exits(137).Says("ONE", "20000")
}

func TestWhatCountsAsADraft(t *testing.T) {
	for keys, begun := range map[string]bool{
		"hello\r":                         false,
		"hello\rx":                        true,
		"hello\n":                         true,
		"hello\x1b\r":                     true,
		"hello\x1b[13u":                   false,
		"\x1b[A":                          true,
		"\x1b":                            true,
		"\x1b[200~one\rtwo\r\x1b[201~":    true,
		"\x1b[200~one\x1b[201~\r":         false,
		"\x1a\x1b[I\x1b[O\x1b[3;1R":       false,
		"\x1b[?62;c\x1b[<0;3;4M":          false,
		"\x1b]11;rgb:0/0/0\x1b\\\x1b]1\a": false,
		"\x1b]11;rgb:0/0/0\ax":            true,
	} {
		var d draft
		if d.read([]byte(keys)); d.begun != begun {
			t.Errorf("%q: begun is %v", keys, d.begun)
		}
	}
}

func TestADialogIsLeftToThePerson(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	w, tmux := held(t)
	tmux.Type("shell", "build")
	tmux.WaitFor("shell", "[Y/n]")
	w.Run("panetalk", "send", "ear", "for later").OK()
	rig.Wait(t, "the person to be told", func() bool {
		return strings.Contains(w.Person().Run("panetalk", "inbox").Stdout, "Mail waits for ear")
	})
	tmux.Type("shell", "n")
	if screen := tmux.WaitFor("shell", "> for later"); !strings.Contains(screen, "answered <n>") {
		t.Errorf("the screen:\n%s", screen)
	}
}

func TestWhatCountsAsTheOrdinaryPrompt(t *testing.T) {
	const enter = "\x00" // the person submits a line here
	for output, want := range map[string]bool{
		"ready\r\n> ":                                 true,
		"\x1b[32m❯\x1b[0m ":                           true,
		"aider> " + enter + "done\r\naider> ":         true,
		"Go on? [Y/n] " + enter + "\r\n> ":            true,
		"\x1b[?25l│ > \x1b[7mT\x1b[27mype here │\r\n": true,
		"":                                            false,
		"Run rm -rf build? [Y/n] ":                    false,
		"Löschen (j/n): ":                             false,
		"Press Enter to deploy\r\n":                   false,
		"Type 'yes' to delete it\r\n> ":               false,
		"Confirm the deletion.\r\n> ":                 false,
		"Password:":                                   false,
		"> \r\x1b[KOverwrite it ":                     false,
		"Delete everything?\r\n> ":                    false,
		"Proceed (y/n)\r\n\r\n> ":                     false,
		"> Yes\r\n  No\x1b[A\r\x1b[2C":                false,
		"\x1b[?25l❯ \x1b[7mAllow\x1b[27m":             false,
		"> \x1b[?1049h\x1b[H\x1b[2JAllow this":        false,
		"aider> " + enter + "rm x\r\nconfirm> ":       false,
		"aider> " + enter + "Type yes to go on\r\n> ": false,

		"> " + enter + "Shall I add tests?\r\n\r\nTokens: 2k sent\r\n" + rule + "\r\nmain.py\r\n> ": true,
		"> " + enter + "Run it? (Y)es/(N)o\r\n" + rule + "\r\n> ":                                   false,
		"> " + enter + rule + "\r\nRun it?\r\n> ":                                                   false,
	} {
		s := &screen{size: func() (int, int) { return 80, 24 }}
		var got bool
		for i, part := range strings.Split(output, enter) {
			if i > 0 {
				s.entered()
			}
			_, _ = s.Write([]byte(part))
			got = s.atPrompt()
		}
		if got != want {
			t.Errorf("%q: got %v", output, got)
		}
	}
	given := &screen{given: "You: ", output: []byte("hello\r\nYou: "), size: func() (int, int) { return 80, 24 }}
	if !given.atPrompt() {
		t.Error("the prompt that the person named is not recognised")
	}
}
