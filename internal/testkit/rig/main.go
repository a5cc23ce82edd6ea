package rig

import (
	"fmt"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
)

// detachedMark is "new" in the copy that [Main] starts, and "done" in all below it.
const detachedMark = "RIG_DETACHED"

// Main runs a package's tests out of reach of whoever started them:
//
//	func TestMain(m *testing.M) { rig.Main(m) }
//
// panetalk tells callers apart by their ancestors and their terminal. Below a
// coding agent every test command would be that agent, and in a terminal every
// one a person. So the tests run in a copy of the process that has neither.
func Main(m *testing.M) {
	switch os.Getenv(detachedMark) {
	case "":
		code, err := runDetached()
		if err != nil {
			fmt.Fprintln(os.Stderr, "rig:", err)
		}
		os.Exit(code)
	case "new":
		followStarter()
	}
	os.Exit(m.Run())
}

// orphan leaves a subshell behind, which runs the tests once the shell that
// links it to us has ended, and writes their exit code to descriptor 4.
const orphan = `(read -r _ <&3; "$@" 4>&-; echo $? >&4) &`

func runDetached() (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	lifeR, lifeW, err := os.Pipe()
	if err != nil {
		return 1, err
	}
	defer lifeW.Close()
	codeR, codeW, err := os.Pipe()
	if err != nil {
		return 1, err
	}
	cmd := exec.Command("/bin/sh", append([]string{"-c", orphan, "sh", self}, os.Args[1:]...)...)
	cmd.Env = append(withoutAgentVariables(os.Environ()), detachedMark+"=new")
	cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
	cmd.ExtraFiles = []*os.File{lifeR, codeW}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	if err := cmd.Run(); err != nil {
		return 1, err
	}
	_ = codeW.Close()
	fmt.Fprintln(lifeW)
	text, _ := io.ReadAll(codeR)
	code, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 1, fmt.Errorf("the tests ended without an exit code: %w", err)
	}
	return code, nil
}

// followStarter ends the tests when the process that go test knows has ended, as on Ctrl-C.
func followStarter() {
	_ = os.Setenv(detachedMark, "done")
	// A shell's background job ignores these, and its children would inherit that.
	// A caught signal is back at its default in a child.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGINT)
	syscall.CloseOnExec(3)
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(3, "starter"))
		worlds.Range(func(w, _ any) bool {
			_ = w.(*World).destroy()
			return true
		})
		os.Exit(1)
	}()
}

// withoutAgentVariables drops what an agent, a multiplexer or an installed panetalk put in the environment.
func withoutAgentVariables(env []string) (kept []string) {
	marks := []string{
		"PANETALK_", "TMUX", "HERDR_", "ZELLIJ", "XDG_RUNTIME_DIR=", "BASH_ENV=", "ENV=", "ZDOTDIR=",
		"CLAUDE", "CODEX_", "PI_", "OPENCODE", "COPILOT_", "QWEN_", "GEMINI_", "AI_AGENT=",
	}
next:
	for _, entry := range env {
		for _, mark := range marks {
			if strings.HasPrefix(entry, mark) {
				continue next
			}
		}
		if path, ok := strings.CutPrefix(entry, "PATH="); ok {
			entry = "PATH=" + withoutGuards(path)
		}
		kept = append(kept, entry)
	}
	return kept
}

func withoutGuards(path string) string {
	var kept []string
	for dir := range strings.SplitSeq(path, ":") {
		if !strings.HasSuffix(strings.TrimRight(dir, "/"), shimsDir) {
			kept = append(kept, dir)
		}
	}
	return strings.Join(kept, ":")
}
