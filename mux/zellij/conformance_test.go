package zellij_test

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/muxtest"
	"panetalk/internal/testkit/rig"
	"panetalk/mux/zellij"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "Zellij is slow to start") }

func TestConformance(t *testing.T) {
	muxtest.Run(t, muxtest.Fixture{
		Driver: zellij.Driver{},
		Can:    muxtest.Abilities{Spawn: true, Screen: true, Jump: true, Notice: true},
		Start:  start,

		BorrowsFocus: true, // before 0.45
	})
}

// act returns the command line of an action. Zellij takes a session for gone if another call ends just as it looks.
func act(words ...string) []string {
	const untilFound = `while out=$(zellij action "$@" 2>&1); code=$?; [ "$out" = 'There is no active session!' ]; do :; done
		echo "$out"; exit $code`
	return append([]string{"sh", "-c", untilFound, "sh"}, words...)
}

// create starts a session with no client, and returns what it has written about itself once it has a pane.
func create(t *testing.T, w *rig.World, session string) (described string) {
	w.Run("zellij", "attach", "--create-background", session).OK()
	rig.Wait(t, "the session "+session, func() bool {
		described = metadata(w, session)
		return strings.Contains(described, "is_plugin false")
	})
	return described
}

// metadata returns what a session has written about itself, if anything. Zellij empties the file to rewrite it.
func metadata(w *rig.World, session string) string {
	files, _ := filepath.Glob(w.Home + "/.cache/zellij/*/session_info/" + session + "/session-metadata.kdl")
	if len(files) == 0 {
		return ""
	}
	return w.Read(files[0])
}

// start starts a session with no plugin, since each takes seconds to compile.
func start(t *testing.T, w *rig.World) muxtest.Server {
	program := cmp.Or(os.Getenv("RIG_ZELLIJ"), rig.Tool("zellij", zellij.Driver{}.Spec().Oldest))
	if _, err := os.Stat(program); err != nil {
		t.Skip("no zellij: ./test.sh installs it")
	}
	w.Link("zellij", program)
	w.Setenv("ZELLIJ_SOCKET_DIR", w.Mkdir("zellij"))
	w.Write(w.Home+"/.config/zellij/config.kdl", "show_startup_tips false\nshow_release_notes false\nsession_serialization false\nload_plugins\n")
	w.Write(w.Home+"/.config/zellij/layouts/default.kdl", "layout {\npane\n}\n")
	described := create(t, w, "lab")
	sockets, _ := filepath.Glob(w.Root + "/zellij/*/lab")
	// The session counts the call that made it as a client, so a real one shows by the size that it gives the panes.
	width := regexp.MustCompile(`pane_columns \d+`).FindString
	unattached, attached := width(described), false
	front := func() (pane string) {
		// With no client the question hangs, and beside one that is attaching, either may get the other's answer.
		attached = attached || !slices.Contains([]string{"", unattached}, width(metadata(w, "lab")))
		if !attached {
			return ""
		}
		var out string
		rig.Wait(t, "a list of clients", func() bool {
			out = w.Run("timeout", "5", "zellij", "action", "list-clients").Stdout // Zellij can lose an answer
			return strings.Contains(out, "CLIENT_ID")
		})
		_, pane, _ = strings.Cut(out, "terminal_")
		pane, _, _ = strings.Cut(pane, " ")
		return pane
	}
	byID := strings.Contains(sockets[0], "/contract_version_") // from 0.44
	write := func(pane string, words ...string) []string {
		if byID {
			return act(append(words, "--pane-id", pane)...)
		}
		rig.Wait(t, "pane "+pane+" to be in front", func() bool {
			return front() == pane || w.Run(act("go-to-next-tab")...).Code != 0
		})
		return act(words...)
	}
	return muxtest.Server{
		Socket: sockets[0], Attach: []string{"zellij", "attach", "lab"}, Front: front, GainsAnyPane: byID,
		Type:      func(pane, text string) []string { return write(pane, "write-chars", text) },
		Interrupt: func(pane string) []string { return write(pane, "write", "3") },
	}
}
