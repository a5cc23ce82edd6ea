// Package plugins lists the multiplexers that have a plugin: keys, marks, and edits
// to their settings. It is apart from package muxes, which the hub and the guard
// link, because a plugin needs the hub and the installer.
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

// Integrations returns what installing the plugins takes.
func Integrations() (hosts []setup.Integration) {
	for _, plugin := range All() {
		if plugin.Integration != nil {
			hosts = append(hosts, plugin.Integration())
		}
	}
	return hosts
}
