// Command panetalk-mcp is what `panetalk mcp` runs. It is a separate binary so that the MCP library does not slow other commands.
package main

import (
	"os"

	"github.com/spf13/cobra"

	"panetalk/harness/mcp"
	"panetalk/harness/plugins/background"
	"panetalk/internal/cli"
	"panetalk/internal/cli/tree"
)

// release is set by the linker in a release build.
var release string

func main() { tree.Main(mcpCommand()) }

func mcpCommand() *cobra.Command {
	options := mcp.Options{Version: tree.Version(release), Warn: cli.Warn, InteractiveConversation: background.InteractiveConversation}
	command := &cobra.Command{
		Use: "mcp", Short: "Serve the talk tools to an MCP host, on stdin and stdout", Args: cobra.NoArgs,
		RunE: func(command *cobra.Command, _ []string) error {
			background.Start(command.Context())
			return mcp.Serve(command.Context(), os.Stdin, os.Stdout, options)
		},
	}
	command.Flags().StringVar(&options.Name, "name", "", "a name for this agent")
	command.Flags().StringVar(&options.Role, "role", "", "a role for this agent")
	command.Flags().IntVar(&options.Limit, "limit", 0, "cut each result to this many bytes, for a host that truncates long ones")
	command.Flags().BoolVar(&options.TextOnly, "text-only", false, "leave out the structured copy of each result")
	return command
}
