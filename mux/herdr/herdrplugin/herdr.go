// Package herdrplugin is the herdr plugin: actions that open the chooser and the
// dashboard, sidebar tokens for role and mail, and a notice of the human's mail.
//
// herdr reads herdr-plugin.toml, which starts the process that [lookout] runs.
// Keys and the status area are not a plugin's to set, so [Host] offers to.
package herdrplugin

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/mux"
	"panetalk/mux/herdr"
	"panetalk/mux/statusbar"
	"panetalk/place"
)

// A server is a herdr session, and the tokens that it has been given.
type server struct {
	mux.Server
	hub    *hub.Hub
	marked map[string]statusbar.PaneMark
}

// Plugin returns the plugin for the session that started this process.
func Plugin(h *hub.Hub) (statusbar.Plugin, error) {
	s := &server{herdr.Server(herdr.Driver{}.Named(os.Environ())), h, map[string]statusbar.PaneMark{}}
	if s.Socket == "" {
		return statusbar.Plugin{}, &hub.Error{Kind: hub.BadInput, Code: "not-in-herdr",
			Message: "this is not inside herdr: run it in one of its panes. After panetalk install, herdr runs it at each start"}
	}
	plugin := statusbar.Plugin{Server: s.Server, Show: s.show}
	for _, process := range place.Ancestry(os.Getppid()) {
		if process.Name == herdr.Name {
			plugin.PID = process.PID
			break
		}
	}
	return plugin, nil
}

func (s *server) show(ctx context.Context, marks statusbar.Marks) error {
	if _, err := os.Stat(quietFile(s.hub)); marks.Notice != "" && err != nil {
		go func() { _ = herdr.Driver{}.Notify(ctx, s.Socket, marks.Notice) }() // the mark shows in any case
	}
	// Clearing comes first, since a pane that was moved still answers to its old id.
	for _, pane := range slices.Concat(s.stale(marks), slices.Collect(maps.Keys(marks.Panes))) {
		mark := marks.Panes[pane]
		if mark == s.marked[pane] {
			continue
		}
		tokens := map[string]any{"role": token(mark.Role), "mail": token(mark.Mail)}
		err := herdr.Request(ctx, s.Socket, "pane.report_metadata", map[string]any{"pane_id": pane, "source": "panetalk", "tokens": tokens}, nil)
		if refusal := (*herdr.Error)(nil); err != nil && !errors.As(err, &refusal) { // a refusal: the pane has closed
			return err
		}
		if s.marked[pane] = mark; mark == (statusbar.PaneMark{}) {
			delete(s.marked, pane)
		}
	}
	return nil
}

// stale gives the marked panes that are to have no mark now.
func (s *server) stale(marks statusbar.Marks) []string {
	return slices.DeleteFunc(slices.Collect(maps.Keys(s.marked)), func(pane string) bool { return marks.Panes[pane] != statusbar.PaneMark{} })
}

// token returns a token's value, which is null to clear it.
func token(text string) any {
	if text == "" {
		return nil
	}
	return text
}

func quietFile(h *hub.Hub) string { return hook.File(h, "herdr-quiet") }

// Notify turns the notice of the human's mail on or off, in every session.
func Notify(h *hub.Hub, on bool) error {
	if !on {
		return errors.Join(os.MkdirAll(filepath.Dir(quietFile(h)), 0o700), os.WriteFile(quietFile(h), nil, 0o600))
	}
	if err := os.Remove(quietFile(h)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
