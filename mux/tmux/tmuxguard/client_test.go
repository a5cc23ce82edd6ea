package tmuxguard

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"panetalk/internal/testkit/rig"
)

// A question with input takes a real client, and one without the short cut.
func TestAServersAnswersAndFailuresComeBack(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	send := client([]string{"-S", w.Tmux().Socket})
	for _, input := range []string{"", "unread"} {
		if text, err := send(input, []string{"display", "-p", "a"}); text != "a\n" || err != nil {
			t.Errorf("with input %q: got %q, %v", input, text, err)
		}
		if _, err := send(input, []string{"has", "-t", "nobody"}); err == nil || !absent(err) {
			t.Errorf("with input %q, for a missing session: got %v", input, err)
		}
	}
	if text, err := send("given", []string{"load-buffer", "-"}, []string{"show-buffer"}); text != "given" || err != nil {
		t.Errorf("its input came back as %q, %v", text, err)
	}
}

func TestARealClientGetsTheCallersTerminalButNotItsInput(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	own := os.Stdin
	defer func() { os.Stdin = own }()
	ask := func(stdin string, argv ...string) string {
		file, err := os.OpenFile(stdin, os.O_RDONLY|syscall.O_NOCTTY, 0)
		if err != nil {
			t.Fatal(err)
		}
		defer file.Close()
		os.Stdin = file
		answer, err := run(argv, "")
		if err != nil || answer.Failed {
			t.Fatalf("%q: %+v, %v", argv, answer, err)
		}
		return strings.TrimSpace(answer.Stdout)
	}
	far := w.Tmux().Run("new-session", "-dP", "-F", "#{pane_id}", "cat")
	for _, pane := range []string{"%0", far} {
		terminal := w.Tmux().Run("display", "-pt", pane, "#{pane_tty}")
		if got := ask(terminal, "tmux", "-S", w.Tmux().Socket, "display", "-p", "#{pane_id}"); got != pane {
			t.Errorf("on the terminal of %s, tmux took the caller to be in %s", pane, got)
		}
	}
	if got := ask(w.Write("input", "for the call itself"), "cat"); got != "" {
		t.Errorf("a question used up %q", got)
	}
}
