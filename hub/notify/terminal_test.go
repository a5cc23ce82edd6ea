package notify_test

import (
	"bufio"
	"testing"
	"time"

	"github.com/creack/pty"

	"panetalk/internal/testkit/rig"
)

func TestWithNoDesktopAnAgentsTerminalTells(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	shell := w.Command("sh", "-c", "panetalk join --name ops >/dev/null; echo joined; read -r _")
	shell.SysProcAttr = nil
	terminal, err := pty.Start(shell)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _, _, _ = shell.Process.Kill(), shell.Wait(), terminal.Close() }()
	defer time.AfterFunc(time.Minute, func() { _ = shell.Process.Kill() }).Stop()
	shown := bufio.NewReader(terminal)
	if line, _ := shown.ReadString('\n'); line != "joined\r\n" {
		t.Fatalf("the terminal shows %q", line)
	}
	w.Run("panetalk", "send", "human", "done\a\x1b[2J").OK()
	if got, _ := shown.ReadString('\a'); got[:min(len(got), 14)] != "\x1b]9;panetalk: " || got[max(0, len(got)-16):] != `done\x07\x1b[2J`+"\a" {
		t.Errorf("the terminal got %q", got)
	}
}
