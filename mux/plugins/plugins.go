// Package plugins lists the multiplexers that have a plugin: key bindings, status indicators, and edits to their settings. It is
// separate from package muxes, which the hub and the guard import, because a plugin needs the hub and the installer.
package plugins

import (
	"slices"

	"panetalk/internal/install/setup"
	"panetalk/mux"
	"panetalk/mux/herdr/herdrplugin"
	"panetalk/mux/muxes"
	"panetalk/mux/statusbar"
	"panetalk/mux/tmux/tmuxplugin"
)

// All returns the plugins. A multiplexer that has none of its own, but can show a notice, gets one that only does that.
func All() []statusbar.Plugin {
	all := []statusbar.Plugin{tmuxplugin.Plugin(), herdrplugin.Plugin()}
	for _, driver := range muxes.All {
		_, notifies := driver.(mux.Notifier)
		if notifies && !slices.ContainsFunc(all, func(p statusbar.Plugin) bool { return p.Driver == driver }) {
			all = append(all, statusbar.Plugin{Driver: driver, Summary: "Start notices of your mail in this " + driver.Spec().Name})
		}
	}
	return all
}

// Integrations returns the installer's steps for each plugin that has any.
func Integrations() (integrations []setup.Integration) {
	for _, plugin := range All() {
		if plugin.Integration != nil {
			integrations = append(integrations, plugin.Integration())
		}
	}
	return integrations
}
