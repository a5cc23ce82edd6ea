// Package herdrplugin is the herdr plugin: actions that open the chooser and the
// dashboard, sidebar tokens for role and mail, and a notice of the human's mail.
//
// herdr reads herdr-plugin.toml, which starts the process that package statusbar runs.
// Keys and the status area are not a plugin's to set, so [Integration] offers to.
package herdrplugin

import (
	"context"
	"errors"
	"maps"
	"slices"

	"panetalk/mux"
	"panetalk/mux/herdr"
	"panetalk/mux/statusbar"
)

// Plugin returns the plugin, for use in one session.
func Plugin() statusbar.Plugin {
	return statusbar.Plugin{
		Driver: herdr.Driver{}, Summary: "Start the plugin's notices and sidebar tokens in this herdr",
		Outside: ". After panetalk install, herdr runs it at each start", Integration: Integration, Show: sidebar{}.show,
	}
}

// A sidebar has the tokens that a session's panes have been given.
type sidebar map[string]statusbar.PaneLabel

func (s sidebar) show(ctx context.Context, server mux.Server, marks statusbar.Indicators) error {
	// Clearing comes first, since a pane that was moved still answers to its old id.
	for _, pane := range slices.Concat(s.stale(marks), slices.Collect(maps.Keys(marks.Panes))) {
		mark := marks.Panes[pane]
		if mark == s[pane] {
			continue
		}
		tokens := map[string]any{"role": token(mark.Role), "mail": token(mark.Mail)}
		err := herdr.Request(ctx, server.Socket, "pane.report_metadata", map[string]any{"pane_id": pane, "source": "panetalk", "tokens": tokens}, nil)
		if _, refused := errors.AsType[*herdr.Error](err); err != nil && !refused { // a refusal: the pane has closed
			return err
		}
		s[pane] = mark
		if mark == (statusbar.PaneLabel{}) {
			delete(s, pane)
		}
	}
	return nil
}

// stale gives the marked panes that are to have no mark now.
func (s sidebar) stale(marks statusbar.Indicators) []string {
	stays := func(pane string) bool { return marks.Panes[pane] != statusbar.PaneLabel{} }
	return slices.DeleteFunc(slices.Collect(maps.Keys(s)), stays)
}

// token returns a token's value, which is null to clear it.
func token(text string) any {
	if text == "" {
		return nil
	}
	return text
}
