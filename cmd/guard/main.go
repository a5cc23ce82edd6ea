// Command guard comes first on an agent's PATH, under the name of each multiplexer. It refuses calls that would type text
// into another agent's pane, and execs the real program for all others.
package main

import (
	"panetalk/internal/guardhub"
	"panetalk/mux/muxes"
)

func main() { guardhub.Main(muxes.Grammars) }
