package wire

import (
	"errors"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// Callers fall back on a real client, so only this shows that the short cut works.
func TestRealTmuxAnswers(t *testing.T) {
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		server, program := w.Tmux(), filepath.Join(w.Bin, "tmux")
		long := strings.Repeat("a", messageSize-10)
		server.Run("source", w.Write("long", "set -g @long "+long[:9000]+"\nset -ga @long "+long[9000:]), ";", "new-session", "-d", "-s", "newer", "cat")
		t.Setenv("TMUX_PANE", "%0")
		for line, want := range map[string]Answer{
			"display -p é#S":                {Stdout: "élab\n"},
			"display -p a ; has -t nobody:": {Stdout: "a\n", Stderr: "can't find session: nobody\n", Failed: true},
			"show -gv @long":                {Stdout: long + "\n"},
			"has":                           {},
		} {
			if got, err := Ask(program, server.Socket, strings.Fields(line), rig.Timeout); err != nil || got != want {
				t.Errorf("%s: got %.60q and %q, failed %v, %v", line, got.Stdout, got.Stderr, got.Failed, err)
			}
		}
		for _, c := range [][3]string{
			{"/bin/sh", server.Socket, "ls"}, {program, server.Socket + "-gone", "ls"}, {program, "", "ls"},
			{program, server.Socket, "ls\x00-F"}, {program, server.Socket, long},
		} {
			if _, err := Ask(c[0], c[1], c[2:], rig.Timeout); !errors.Is(err, ErrNeedsClient) {
				t.Errorf("%.60q: got %v", c, err)
			}
		}
	})
}

func message(kind int, body string) string {
	var c connection
	c.queue(kind, body)
	return string(c.out)
}

// askStandIn asks a server in this process, which says its piece and then hangs up, or says nothing.
func askStandIn(t *testing.T, says string, timeout time.Duration) (Answer, error) {
	t.Chdir(t.TempDir()) // for a short path
	listener, err := net.Listen("unix", "s")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	go func() {
		if conn, err := listener.Accept(); err == nil {
			defer conn.Close()
			if _, _ = io.WriteString(conn, says); says != "" {
				_ = conn.(*net.UnixConn).CloseWrite()
			}
			_, _ = io.Copy(io.Discard, conn)
		}
	}()
	return Ask("/proc/self/exe", "s", []string{"ls"}, timeout)
}

func TestAnOddAnswerIsLeftToARealClient(t *testing.T) {
	end := message(exit, number(0))
	if got, err := askStandIn(t, message(flags, number(0))+message(write, number(1)+"a")+end, rig.Timeout); err != nil || got != (Answer{Stdout: "a"}) {
		t.Errorf("a plain answer: got %+v, %v", got, err)
	}
	for name, says := range map[string]string{
		"cut short":        end[:len(end)-1],
		"no body":          message(exit, ""),
		"an unknown kind":  message(999, number(1)) + end,
		"a file to open":   message(writeOpen, number(3)) + end,
		"a file to write":  message(write, number(3)) + end,
		"too small a size": number(exit) + number(4) + end,
		"too large a size": message(write, number(1)+strings.Repeat("a", messageSize)) + end,
	} {
		if got, err := askStandIn(t, says, rig.Timeout); !errors.Is(err, ErrNeedsClient) {
			t.Errorf("%s: got %+v, %v", name, got, err)
		}
	}
	if _, err := askStandIn(t, "", time.Millisecond); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("silence: got %v", err)
	}
}
