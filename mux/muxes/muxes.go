// Package muxes lists the multiplexers that panetalk supports. Apart from this list, package plugins and each multiplexer's own
// folder, no code branches on a multiplexer's name.
package muxes

import (
	"panetalk/guard"
	"panetalk/mux"
	"panetalk/mux/herdr"
	"panetalk/mux/herdr/herdrguard"
	"panetalk/mux/tmux"
	"panetalk/mux/tmux/tmuxguard"
	"panetalk/mux/zellij"
	"panetalk/mux/zellij/zellijguard"
)

// All has the driver of each multiplexer.
var All = mux.List{tmux.Driver{}, herdr.Driver{}, zellij.Driver{}}

// Grammars has the guard's grammar for each. Only the guard's binary links them.
var Grammars = guard.Grammars{tmuxguard.Grammar{}, herdrguard.Grammar{}, zellijguard.Grammar{}}
