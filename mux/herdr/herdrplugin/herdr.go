// Package herdrplugin is the herdr plugin: actions that open the agent picker and the dashboard, sidebar tokens for role and mail,
// and a notification of the person's mail.
//
// herdr reads herdr-plugin.toml, which starts the process that package statusbar runs. A plugin cannot set key bindings or the
// status area, so [Integration] offers to.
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

// A sidebar holds the tokens last sent for each of a session's panes.
type sidebar map[string]statusbar.PaneLabel

func (s sidebar) show(ctx context.Context, server mux.Server, indicators statusbar.Indicators) error {
	// Clearing comes first, since a pane that was moved still answers to its old id.
	for _, pane := range slices.Concat(s.stale(indicators), slices.Collect(maps.Keys(indicators.Panes))) {
		label := indicators.Panes[pane]
		if label == s[pane] {
			continue
		}
		tokens := map[string]any{"role": token(label.Role), "mail": token(label.Mail)}
		err := herdr.Request(ctx, server.Socket, "pane.report_metadata", map[string]any{"pane_id": pane, "source": "panetalk", "tokens": tokens}, nil)
		if _, refused := errors.AsType[*herdr.Error](err); err != nil && !refused { // a refusal: the pane has closed
			return err
		}
		s[pane] = label
		if label == (statusbar.PaneLabel{}) {
			delete(s, pane)
		}
	}
	return nil
}

// stale returns the labelled panes whose labels must now be cleared.
func (s sidebar) stale(indicators statusbar.Indicators) []string {
	stays := func(pane string) bool { return indicators.Panes[pane] != statusbar.PaneLabel{} }
	return slices.DeleteFunc(slices.Collect(maps.Keys(s)), stays)
}

// token returns a token's value, which is null to clear it.
func token(text string) any {
	if text == "" {
		return nil
	}
	return text
}
