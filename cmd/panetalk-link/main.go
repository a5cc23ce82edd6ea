// Command panetalk-link is what `panetalk link` runs. It is a separate binary so that NATS does not slow other commands.
package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/cli"
	"panetalk/internal/cli/tree"
	"panetalk/internal/link"
	"panetalk/internal/textfile"
	"panetalk/internal/textutil"
)

// release is set by the linker in a release build.
var release string

func main() {
	parent := &cobra.Command{
		Use: "link", Short: "Reach agents on other machines", Args: cobra.NoArgs,
		Example: "  server$ panetalk link serve --listen 0.0.0.0\n  server$ panetalk link invite\n  desk$   panetalk link join CODE",
		RunE:    func(command *cobra.Command, _ []string) error { return command.Help() },
	}
	cobra.EnableCommandSorting = false
	parent.AddCommand(serveCommand(), inviteCommand(), joinCommand(), statusCommand(), revokeCommand(),
		stopCommand(), startCommand(), leaveCommand(), permissionsCommand(), runCommand(), retireCommand())
	tree.Main(parent)
}

// An answer is what a command prints: a value for --json, or else text.
type answer struct {
	value any
	text  string
}

// command makes a command that takes --json, and runs on this machine.
func command(use, short string, args cobra.PositionalArgs, run func(*link.Machine, []string) (answer, error)) *cobra.Command {
	command := &cobra.Command{Use: use, Short: short, Args: args}
	json := command.Flags().Bool("json", false, "print JSON")
	command.RunE = func(_ *cobra.Command, args []string) error {
		var result answer
		machine, err := open()
		if err == nil {
			result, err = run(machine, args)
		}
		switch {
		case err != nil && *json:
			_ = cli.JSON(os.Stdout, map[string]*hub.Error{"error": cli.Problem(err)})
		case *json:
			err = cli.JSON(os.Stdout, result.value)
		case err == nil:
			_, err = fmt.Println(result.text)
		}
		return err
	}
	return command
}

func open() (*link.Machine, error) {
	h, err := cli.Open()
	if err != nil {
		return nil, err
	}
	return link.Open(h, tree.Version(release), cli.Warn), nil
}

// after returns the link's status after a command, or the command's error.
func after(err error, m *link.Machine, words func(link.Status) string) (answer, error) {
	if err != nil {
		return answer{}, err
	}
	status, err := m.Status()
	return answer{status, words(status)}, err
}

const (
	nameUsage    = "the `NAME` by which other machines know this one (default: its own)"
	credsUsage   = "a NATS credentials `FILE` for an outside cluster, instead of this machine's key"
	serviceUsage = "also start the link at each login, as a systemd or launchd user service"
)

func serveCommand() *cobra.Command {
	var how link.ServeOptions
	c := command("serve", "Start a server that other machines can join, in the background", cobra.NoArgs, func(m *link.Machine, _ []string) (answer, error) {
		return after(m.Serve(how), m, serveText)
	})
	c.Flags().StringVar(&how.Listen, "listen", "", "the `HOST:PORT` to listen on (default: the last one used, or 127.0.0.1:7477)")
	c.Flags().StringVar(&how.Name, "name", "", nameUsage)
	c.Flags().BoolVar(&how.Service, "service", false, serviceUsage)
	c.Flags().StringSliceVar(&how.NATS, "nats", nil, "use an existing NATS cluster at `HOST:PORT,…`, and start no server")
	c.Flags().StringVar(&how.CA, "ca", "", "a PEM `FILE` with that cluster's certificate authority (default: the system's)")
	c.Flags().StringVar(&how.Creds, "creds", "", credsUsage)
	c.Flags().IntVar(&how.Copies, "replicas", 0, "how many of its servers hold each stream (default: 3, or 1 for a lone server)")
	return c
}

func inviteCommand() *cobra.Command {
	var lasts time.Duration
	var addresses []string
	c := command("invite", "Print a one-time code that lets another machine join", cobra.NoArgs, func(m *link.Machine, _ []string) (answer, error) {
		if lasts <= 0 {
			return answer{}, errs.Usage.New("invalid --ttl %s: give a time such as --ttl 1h", lasts)
		}
		invite, err := m.Invite(lasts, addresses)
		if err == nil && cli.IsTerminal(os.Stderr) {
			fmt.Fprintln(os.Stderr, inviteText(invite, lasts))
		}
		return answer{invite, invite.Code}, err
	})
	c.Flags().DurationVar(&lasts, "ttl", 15*time.Minute, "how long the code lasts")
	c.Flags().StringSliceVar(&addresses, "address", nil, "the `HOST:PORT` at which the other machine reaches the server (default: where it listens)")
	return c
}

func joinCommand() *cobra.Command {
	const longestCode = 128 << 10
	var how link.JoinOptions
	c := command("join CODE", "Join with an invitation's code (- reads it from stdin)", cobra.MinimumNArgs(1), func(m *link.Machine, args []string) (_ answer, err error) {
		how.Code = strings.Join(args, "") // a terminal may have wrapped it
		if how.Code == "-" {
			if how.Code, err = textfile.Read(os.Stdin, longestCode); err != nil {
				return answer{}, err
			}
		}
		return after(m.Join(how), m, joinText)
	})
	c.Flags().StringVar(&how.Name, "name", "", nameUsage)
	c.Flags().BoolVar(&how.Service, "service", false, serviceUsage)
	c.Flags().StringSliceVar(&how.Via, "via", nil, "reach the server at `HOST:PORT`, such as a tunnel, instead of the address in the code")
	c.Flags().StringVar(&how.Creds, "creds", "", credsUsage)
	return c
}

func statusCommand() *cobra.Command {
	return command("status", "Show each machine, its lag and its backlog", cobra.NoArgs, func(m *link.Machine, _ []string) (answer, error) {
		return after(nil, m, statusText)
	})
}

func revokeCommand() *cobra.Command {
	return command("revoke MACHINE", "Disconnect a machine until it is invited again", cobra.ExactArgs(1), func(m *link.Machine, args []string) (answer, error) {
		return after(m.Revoke(args[0]), m, fixedText(textutil.Escape(args[0])+" is revoked: it can come back only by a new invitation"))
	})
}

func stopCommand() *cobra.Command {
	var service bool
	c := command("stop", "Stop the link; mail for other machines waits", cobra.NoArgs, func(m *link.Machine, _ []string) (answer, error) {
		was, err := m.Stop(service)
		return after(err, m, func(status link.Status) string { return stopText(status, was) })
	})
	c.Flags().BoolVar(&service, "service", false, "also stop starting it at login")
	return c
}

func startCommand() *cobra.Command {
	var service bool
	c := command("start", "Start the link again, on a machine that serves or has joined", cobra.NoArgs, func(m *link.Machine, _ []string) (answer, error) {
		return after(m.Start(service), m, joinText)
	})
	c.Flags().BoolVar(&service, "service", false, serviceUsage)
	return c
}

func leaveCommand() *cobra.Command {
	return command("leave", "Unlink this machine and delete its key; if it serves, that ends the link for all", cobra.NoArgs, func(m *link.Machine, _ []string) (answer, error) {
		return after(m.Leave(), m, fixedText("this machine is not linked to any other; its own mail and rules are kept"))
	})
}

func permissionsCommand() *cobra.Command {
	return command("permissions", "Print this machine's user for an outside NATS cluster", cobra.NoArgs, func(m *link.Machine, _ []string) (answer, error) {
		user, err := m.Permissions()
		return answer{map[string]string{"user": user}, user}, err
	})
}

func runCommand() *cobra.Command {
	return &cobra.Command{Use: "run", Short: "Run the link in the foreground, for a supervisor of your own", Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error {
		m, err := open()
		if err != nil {
			return err
		}
		return m.Run()
	}}
}

// retireCommand is for the uninstaller. It does not create a hub.
func retireCommand() *cobra.Command {
	return &cobra.Command{Use: "retire", Hidden: true, Args: cobra.NoArgs, RunE: func(*cobra.Command, []string) error { return link.Uninstall() }}
}
