package rig

import (
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// A Tmux is a private tmux server. Its first session is "lab", whose window 0,
// "shell", holds a plain sh.
type Tmux struct {
	Socket string
	w      *World
	label  string
}

// Tmux returns the world's default server, which starts on first use.
func (w *World) Tmux() *Tmux {
	w.t.Helper()
	return w.TmuxNamed("default")
}

// TmuxNamed returns the server that `tmux -L label` reaches, which starts on first use.
func (w *World) TmuxNamed(label string) *Tmux {
	w.t.Helper()
	if s := w.servers[label]; s != nil {
		return s
	}
	s := &Tmux{w: w, label: label}
	s.Socket = s.Run("-f", os.DevNull, "new-session", "-d", "-s", "lab", "-n", "shell", "-x", "160", "-y", "50",
		"-P", "-F", "#{socket_path}", "exec sh")
	w.servers[label] = s
	return s
}

// UseTmux picks the world's tmux program. Call it before any server starts.
func (w *World) UseTmux(program string) {
	w.t.Helper()
	w.Link("tmux", program)
}

// EachTmux runs a test in a new world for each tmux: the machine's own, and the
// newest that test.sh installs.
func EachTmux(t *testing.T, test func(*testing.T, *World)) {
	t.Helper()
	runTmux(t, nil, func(t *testing.T, program string) {
		w := New(t)
		w.UseTmux(program)
		test(t, w)
	})
}

// EveryTmux is for tests of what differs between versions: it also has the oldest.
func EveryTmux(t *testing.T, test func(t *testing.T, program string)) {
	t.Helper()
	runTmux(t, map[string]string{"oldest": Tool("tmux", "3.2a")}, test)
}

// runTmux runs only the tmux that RIG_TMUX names, if it is set.
func runTmux(t *testing.T, more map[string]string, test func(*testing.T, string)) {
	t.Helper()
	programs := map[string]string{"system": lookPath("tmux"), "newest": NewestTmux()}
	maps.Copy(programs, more)
	if given := os.Getenv("RIG_TMUX"); given != "" {
		programs = map[string]string{"given": given}
	}
	for _, name := range slices.Sorted(maps.Keys(programs)) {
		t.Run(name, func(t *testing.T) {
			if name != "system" && name != "given" {
				SkipIfShort(t, "one version of tmux will do")
			}
			if _, err := os.Stat(programs[name]); err != nil {
				t.Skipf("no %s tmux: ./test.sh installs it", name)
			}
			test(t, programs[name])
		})
	}
}

// NewestTmux is where test.sh puts the newest tmux that is tested.
func NewestTmux() string { return Tool("tmux", "3.6a") }

// Tool is where test.sh puts a version of a program.
func Tool(name, version string) string { return filepath.Join(cache, name+"-"+version, "bin", name) }

// Run runs a command of the real tmux, which must succeed, and returns its trimmed output.
func (s *Tmux) Run(args ...string) string {
	s.w.t.Helper()
	argv := slices.Concat([]string{filepath.Join(s.w.Bin, "tmux"), "-u", "-L", s.label}, args)
	return strings.TrimRight(s.w.Run(argv...).OK().Stdout, "\n")
}

// Window opens a window in session "lab", and returns its pane's id. With no argv it holds a shell.
func (s *Tmux) Window(name string, argv ...string) string {
	s.w.t.Helper()
	if len(argv) == 0 {
		argv = []string{"sh"}
	}
	return s.open([]string{"new-window", "-t", "lab:", "-n", name}, s.w.Dir, argv)
}

func (s *Tmux) open(how []string, dir string, argv []string) string {
	s.w.t.Helper()
	return s.Run(slices.Concat(how, []string{"-d", "-c", dir, "-P", "-F", "#{pane_id}", "/usr/bin/env"}, argv)...)
}

// Type types a line into a pane and presses Enter, as a person would.
func (s *Tmux) Type(target, line string) {
	s.w.t.Helper()
	s.Run("send-keys", "-t", target, "-l", "--", line)
	s.Run("send-keys", "-t", target, "Enter")
}

// Screen is the text that a pane shows, with wrapped lines joined.
func (s *Tmux) Screen(target string) string {
	s.w.t.Helper()
	return s.Run("capture-pane", "-p", "-J", "-t", target)
}

// WaitFor waits until a pane shows a text, and returns the screen. On failure it prints the screen.
func (s *Tmux) WaitFor(target, text string) (screen string) {
	s.w.t.Helper()
	if !eventually(func() bool { screen = s.Screen(target); return strings.Contains(screen, text) }) {
		s.w.t.Fatalf("pane %s never showed %q. It shows:\n%s", target, text, screen)
	}
	return screen
}
