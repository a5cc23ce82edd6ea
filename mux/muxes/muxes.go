// Package muxes lists the multiplexers that panetalk knows. Outside this list and
// a multiplexer's own folder, no code names one.
package muxes

import (
	"panetalk/mux"
	"panetalk/mux/herdr"
	"panetalk/mux/tmux"
)

// All has the driver of each multiplexer.
var All = mux.List{tmux.Driver{}, herdr.Driver{}}
