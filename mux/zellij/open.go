package zellij

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"panetalk/mux"
	"panetalk/mux/zellij/kdl"
	"panetalk/place"
)

// placeholder is a script that runs until the new pane has reported in the folder $0, or that folder is gone.
// If it ended at once, its tab might not exist yet. Zellij would then never close that tab, which has the focus.
const placeholder = `while [ -d "$0" ] && [ ! -s "$0/pane" ]; do sleep 0.02; done`

// Open implements [mux.Opener]. The new pane writes its id and pid to a file, since Zellij tells neither.
func (Driver) Open(ctx context.Context, socket string, w mux.Window) (pane string, pid int, err error) {
	if w.Session != "" && w.Session != filepath.Base(socket) {
		return "", 0, fmt.Errorf("this is the session %q: run it outside Zellij, or in %q", filepath.Base(socket), w.Session)
	}
	dir, err := os.MkdirTemp("", "panetalk")
	if err != nil {
		return "", 0, err
	}
	defer func() { _ = os.RemoveAll(dir) }() // a pane that comes too late cannot report, and starts nothing
	report := filepath.Join(dir, "pane")
	argv := append([]string{"-c", `echo "$ZELLIJ_PANE_ID $$" >"$0" && exec "$@"`, report}, w.Argv...)
	left, err := newTab(ctx, socket, dir, w.Name, argv)
	if err != nil {
		return "", 0, err
	}
	for ; ctx.Err() == nil; time.Sleep(pollInterval) {
		if text, _ := os.ReadFile(report); strings.HasSuffix(string(text), "\n") {
			_, err = fmt.Sscan(string(text), &pane, &pid)
			returnFocus(ctx, socket, pane, left)
			return pane, pid, err
		}
	}
	return "", 0, errors.New("the new tab did not start in time")
}

// newTab opens a tab like the person's own new tabs, in which a shell has these arguments.
// It returns the number of the tab from which that takes the focus, or 0.
func newTab(ctx context.Context, socket, dir, name string, args []string) (left int, err error) {
	file := filepath.Join(dir, "layout.kdl")
	layout, err := query(ctx, socket, "dump-layout")
	if err != nil {
		return 0, err
	}
	apply := func(tabs string, flags ...string) error {
		if err := os.WriteFile(file, []byte("layout {\n"+tabs+"}\n"), 0o600); err != nil {
			return err
		}
		_, err := action(ctx, socket, append([]string{"new-tab", "--layout", file}, flags...)...)
		return err
	}
	tab := "tab name=" + kdl.Quote(name) + " {\n" + inTemplate(layout, shellPane(args...)) + "}\n"
	if help, _ := action(ctx, socket, "new-tab", "--help"); strings.Contains(help, "--no-focus") {
		return 0, apply(tab, "--no-focus")
	}
	// Before 0.45 a layout's first tab takes the focus. That one is a placeholder: it soon ends, and Zellij goes back to where it was.
	left, _ = focusedTab(layout)
	return left, apply("tab {\n" + shellPane("-c", placeholder, dir) + "}\n" + tab)
}

// focusedTab returns the number of the tab in front, or 0, and how many tabs a session's layout has.
func focusedTab(layout string) (number, count int) {
	for _, node := range kdl.Parse(layout).Child("layout").Children {
		if node.Name == "tab" {
			count++
			if number == 0 && node.Value("focus") == "true" {
				number = count
			}
		}
	}
	return number, count
}

// returnFocus switches back to tab number left if the new pane's tab has taken the focus. Zellij focuses tabs by position, and the
// new tab has that position if the tab before it ended early, or an earlier one was closed. On failure the focus stays there.
func returnFocus(ctx context.Context, socket, pane string, left int) {
	if left == 0 {
		return
	}
	// This waits until the tab is fully created, and runs no action. Until then Zellij would mistake an
	// action's caller for the client, and drop it.
	if _, err := findPane(ctx, socket, pane); err != nil {
		return
	}
	layout, _ := query(ctx, socket, "dump-layout")
	if now, last := focusedTab(layout); now == last && now > left {
		_, _ = action(ctx, socket, "go-to-tab", strconv.Itoa(left))
	}
}

func shellPane(args ...string) string {
	for i, arg := range args {
		args[i] = kdl.Quote(arg)
	}
	return `pane command="/bin/sh" close_on_exit=true { args ` + strings.Join(args, " ") + "; }\n"
}

// inTemplate puts a pane between the bars of a session's template for new tabs, if that has one plain pane.
func inTemplate(layout, pane string) string {
	_, template, _ := strings.Cut(layout, "\n    new_tab_template {\n")
	template, _, _ = strings.Cut(template, "\n    }\n")
	above, below, found := strings.Cut("\n"+template+"\n", "\n        pane\n")
	if !found || strings.Count(above+below, " pane ") != strings.Count(above+below, " plugin ") {
		return pane
	}
	return above + "\n" + pane + below
}

// query runs an action that prints. A call can end early, with nothing, when another one finishes beside it,
// or from 0.44 when the server takes over a second.
func query(ctx context.Context, socket string, args ...string) (out string, err error) {
	ctx, cancel := mux.WithDefaultTimeout(ctx)
	defer cancel()
	for out == "" && err == nil {
		out, err = action(ctx, socket, args...)
	}
	return out, err
}

// findPane returns the pane with this id.
func findPane(ctx context.Context, socket, id string) (mux.Pane, error) {
	panes, err := Driver{}.Panes(ctx, socket)
	for _, pane := range panes {
		if pane.Pane == id {
			return pane, nil
		}
	}
	return mux.Pane{}, cmp.Or(err, fmt.Errorf("the Zellij session %q has no pane %s", filepath.Base(socket), id))
}

// Close implements [mux.Opener]. Before 0.44 only the pane in front can be closed, so
// this ends the pane's program, and Zellij closes the pane with it.
func (Driver) Close(ctx context.Context, socket, id string) error {
	pane, err := findPane(ctx, socket, id)
	if err != nil {
		return err
	}
	leader, err := place.Find(pane.PID)
	if err != nil {
		return err
	}
	err = syscall.Kill(-leader.PID, syscall.SIGHUP)
	for start := time.Now(); leader.Liveness() == place.Alive; time.Sleep(pollInterval) {
		if time.Since(start) > 2*time.Second {
			return syscall.Kill(-leader.PID, syscall.SIGKILL)
		}
	}
	return err
}
