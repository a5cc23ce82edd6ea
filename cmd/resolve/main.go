// Command resolve shows which agent a phrase means, and why. It sends nothing.
package main

import (
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"panetalk/internal/cli"
	"panetalk/internal/textutil"
	"panetalk/resolve"
)

const usage = `resolve shows which agent a phrase means, and why. It sends nothing.

usage: resolve [--directory FILE] [--from ADDRESS] [--json] [--] PHRASE

  --directory FILE  read the agents from FILE ("-" for standard input), as
                    "panetalk roster --all --json" prints them, not from the hub
  --from ADDRESS    who is asking: never a candidate, and what "here" means.
                    With the hub it is you, unless given
  --json            print the answer as JSON

examples:
  resolve "the billing reviewer on server"
  resolve "tell all workers except lane-2 to pause"

exit: 0 one agent or a group, 1 nobody, 2 bad input, 3 a tie or unsure, 6 the hub failed
`

// The exit codes, which are the same as panetalk's.
const (
	exitNone      = 1
	exitBadInput  = 2
	exitTie       = 3
	exitHubFailed = 6
)

type options struct {
	directory, from, phrase string
	json                    bool
}

func main() {
	code, err := run(os.Args[1:], os.Stdout)
	if err != nil {
		fmt.Fprintln(os.Stderr, "resolve: "+textutil.Escape(err.Error()))
	}
	os.Exit(code)
}

func run(args []string, out io.Writer) (code int, err error) {
	o, err := parse(args)
	if errors.Is(err, flag.ErrHelp) {
		_, err = io.WriteString(out, usage)
		return 0, err
	} else if err != nil {
		return exitBadInput, fmt.Errorf("%w; see resolve --help", err)
	}
	var agents []resolve.Agent
	var from resolve.Agent
	if o.directory == "" {
		if agents, from, err = fromHub(); err != nil {
			return exitHubFailed, err
		}
	} else if agents, err = readDirectory(o.directory); err != nil {
		return exitBadInput, err
	}
	if o.from != "" && o.from != from.Address {
		if from, err = caller(o.from, agents); err != nil {
			return exitBadInput, err
		}
	}
	result, err := resolve.Phrase(o.phrase, agents, from)
	if err == nil {
		err = show(out, result, o.json)
	}
	switch {
	case err != nil:
		return exitBadInput, err
	case result.Outcome == resolve.None:
		return exitNone, nil
	case result.Outcome == resolve.Tie, result.Outcome == resolve.Unsure:
		return exitTie, nil
	}
	return 0, nil
}

// parse takes flags before, among or after the phrase's words, up to a "--".
func parse(args []string) (o options, err error) {
	flags := flag.NewFlagSet("resolve", flag.ContinueOnError)
	flags.SetOutput(io.Discard)
	flags.Func("directory", "", func(name string) error {
		o.directory = name
		if name == "" {
			return errors.New("name a file")
		}
		return nil
	})
	flags.StringVar(&o.from, "from", "", "")
	flags.BoolVar(&o.json, "json", false, "")
	var words, literal []string
	if i := slices.Index(args, "--"); i >= 0 {
		args, literal = args[:i], args[i+1:]
	}
	for len(args) > 0 {
		if err := flags.Parse(args); err != nil {
			return o, fmt.Errorf(`%w (put "--" before a phrase that has dashes)`, err)
		}
		args = flags.Args()
		if len(args) > 0 {
			words, args = append(words, args[0]), args[1:]
		}
	}
	words = append(words, literal...)
	if len(words) == 0 {
		return o, errors.New(`no phrase was given: try resolve "the reviewer"`)
	}
	o.phrase = strings.Join(words, " ")
	return o, nil
}

func fromHub() (agents []resolve.Agent, from resolve.Agent, err error) {
	h, err := cli.Open()
	if err != nil {
		return nil, from, err
	}
	roster, err := h.Roster(true)
	for _, a := range roster {
		agents = append(agents, a.Agent)
	}
	return agents, h.Caller().Where().Agent, err
}

// caller finds --from in the agent list. People and scripts are never listed, and their address gives only their machine.
func caller(address string, agents []resolve.Agent) (resolve.Agent, error) {
	if i := slices.IndexFunc(agents, func(a resolve.Agent) bool { return a.Address == address }); i >= 0 {
		return agents[i], nil
	}
	from := resolve.Agent{Address: address}
	if !strings.HasPrefix(address, "human://") && !strings.HasPrefix(address, "script://") {
		return from, fmt.Errorf("--from %.200q is not an address in the directory: give one of those, or human://USER@MACHINE", address)
	}
	_, from.Machine, _ = strings.Cut(address, "@")
	return from, nil
}

func show(out io.Writer, result resolve.Result, asJSON bool) error {
	if !asJSON {
		_, err := io.WriteString(out, result.Explain())
		return err
	}
	return cli.JSON(out, result)
}
