// Command panetalk lets coding agents in tmux, herdr and Zellij panes message each other.
package main

import (
	"errors"
	"os"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/internal/cli"
	"panetalk/internal/cli/tree"
)

func main() { os.Exit(cli.Report(execute())) }

// A section is a heading of the help, and its commands.
type section struct {
	title    string
	commands []*cobra.Command
}

func sections() []section {
	return []section{
		{"Messages", withTester(
			talkCommand(), sendCommand(), inboxCommand(), replyCommand(), askCommand(),
			pendingCommand(), cancelCommand(), showCommand(), traceCommand(), searchCommand(),
		)},
		{"Teams and long tasks", []*cobra.Command{
			spawnCommand(), addTesterFlag(waitCommand()), peekCommand(), stopCommand(), threadCommand(), relayCommand(),
		}},
		{"Agents", []*cobra.Command{
			addTesterFlag(rosterCommand()), addTesterFlag(whereCommand()), joinCommand(), leaveCommand(), takeoverCommand(), runCommand(),
			renameCommand(), restoreCommand(),
		}},
		{"Overview", []*cobra.Command{
			delegatedCommand("panetalk-watch", "watch", "Show agents, messages and what needs you, live"),
			delegatedCommand("panetalk-watch", "pick", "Find an agent as you type, then write to it or go to its pane"),
			statusCommand(), addTesterFlag(logCommand()),
		}},
		{"Permissions", append(controlCommands(), rulesCommand())},
		{"Other machines", []*cobra.Command{delegatedCommand("panetalk-link", "link", "Reach agents on other machines")}},
		{"Setup", append([]*cobra.Command{
			demoCommand(), installCommand(), uninstallCommand(), doctorCommand(), envCommand(),
			delegatedCommand("panetalk-mcp", "mcp", "Serve the talk tools to an MCP host, on stdin and stdout"),
			versionCommand(),
		}, multiplexerCommands()...)},
	}
}

// frequent are the commands that run so often that building all the others first would be a noticeable delay.
var frequent = map[string]func() *cobra.Command{
	"send":    func() *cobra.Command { return addTesterFlag(sendCommand()) },
	"reply":   func() *cobra.Command { return addTesterFlag(replyCommand()) },
	"inbox":   func() *cobra.Command { return addTesterFlag(inboxCommand()) },
	"roster":  func() *cobra.Command { return addTesterFlag(rosterCommand()) },
	"status":  statusCommand,
	"version": versionCommand,
}

func bareRoot() *cobra.Command {
	return &cobra.Command{
		Use:   "panetalk",
		Short: "Messages between coding agents, with nothing typed into their panes",
		Long: "Messages between coding agents, with nothing typed into their panes.\n\n" +
			"To begin, run panetalk install and start your agents. Then type /talk in one ($talk in Codex).\n\n" +
			"Exit codes: 0 done, 1 no match or no answer, 2 bad input, 3 ambiguous, 4 refused,\n" +
			"5 outcome unknown, 6 the mail folder or the link failed.",
		Example: "  panetalk demo\n  panetalk roster\n" +
			"  panetalk talk tell the billing review agent on server that the export is ready",
		Version: version(),
	}
}

// rootFor returns as much of the tree as a command line needs.
func rootFor(args []string) *cobra.Command {
	if len(args) == 0 || frequent[args[0]] == nil {
		return rootCommand()
	}
	root := bareRoot()
	root.CompletionOptions.DisableDefaultCmd = true
	root.AddCommand(frequent[args[0]]())
	return root
}

func rootCommand() *cobra.Command {
	root := bareRoot()
	for _, s := range sections() {
		root.AddGroup(&cobra.Group{ID: s.title, Title: s.title + ":"})
		for _, command := range s.commands {
			command.GroupID = s.title
			root.AddCommand(command)
		}
	}
	root.AddCommand(hookCommand(), launchCommand(), bridgeCommand())
	root.SetHelpCommandGroupID("Setup")
	root.SetCompletionCommandGroupID("Setup")
	root.InitDefaultHelpCmd()
	if help, _, err := root.Find([]string{"help"}); err == nil {
		help.Args = func(_ *cobra.Command, topic []string) error { // else an unknown topic would count as success
			_, _, err := root.Find(topic)
			return err
		}
	}
	root.InitDefaultCompletionCmd()
	if completion, _, err := root.Find([]string{"completion"}); err == nil {
		completion.RunE = helpOnly // otherwise an unknown shell would get the help text as its script
	}
	return root
}

func execute() error {
	// A hook runs at every step of an agent, and needs none of the other commands built.
	if hook := hookCommand(); len(os.Args) > 1 && os.Args[1] == hook.Name() {
		return hook.RunE(hook, os.Args[2:])
	}
	command, err := tree.Execute(rootFor(os.Args[1:]))
	var exit cli.Exit
	if err != nil && wantsJSON(command) && !printed && !errors.As(err, &exit) {
		_ = cli.JSON(os.Stdout, failureJSON(command, cli.Problem(err)))
	}
	return err
}

// failureJSON is what --json prints when a command fails before it has its own value.
func failureJSON(command *cobra.Command, problem *hub.Error) any {
	if command.Flags().Lookup("priority") != nil {
		key, _ := command.Flags().GetString("key")
		return hub.Sent{Outcome: hub.NotDelivered, Key: key, Deliveries: []hub.Delivery{}, Error: problem}
	}
	return struct {
		Error      *hub.Error  `json:"error"`
		Candidates []hub.Agent `json:"candidates,omitempty"`
	}{problem, problem.Candidates}
}

// release is set by the linker in a release build.
var release string
