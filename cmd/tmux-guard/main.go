// Command tmux-guard stands first on an agent's PATH under the name tmux. It
// refuses calls that would type words into another agent's pane, and becomes
// the real tmux for all others.
package main

import (
	"panetalk/guard"
	"panetalk/internal/guarding"
)

func main() { guarding.Main(guard.Tmux) }
