// Command panetalk-watch is what `panetalk watch` and `panetalk pick` run. It is a separate binary so that the terminal
// libraries do not slow other commands.
package main

import (
	"strings"

	"github.com/spf13/cobra"

	"panetalk/internal/cli/tree"
	"panetalk/internal/dashboard"
)

func main() {
	tree.Main(&cobra.Command{
		Use: "watch [FILTER…]", Short: "Show agents, messages and what needs you, live. Press ? for its keys",
		RunE: func(command *cobra.Command, words []string) error {
			return dashboard.Watch(command.Context(), strings.Join(words, " "))
		},
	}, &cobra.Command{
		Use: "pick [WORDS…]", Short: "Find an agent as you type, then write to it or go to its pane",
		RunE: func(command *cobra.Command, words []string) error {
			return dashboard.Pick(command.Context(), strings.Join(words, " "))
		},
	})
}
