// Command herdr-guard stands first on an agent's PATH under the name herdr. It
// refuses calls that would type words into another agent's pane, and becomes
// the real herdr for all others.
package main

import (
	"panetalk/guard"
	"panetalk/internal/guarding"
)

func main() { guarding.Main(guard.Herdr) }
