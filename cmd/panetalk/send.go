package main

import (
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/internal/cli"
	"panetalk/internal/cli/tree"
	"panetalk/internal/render"
	"panetalk/internal/textfile"
)

func letterFlags(command *cobra.Command, letter *hub.Letter) {
	flags := command.Flags()
	flags.StringVar(&letter.Priority, "priority", hub.Steering, "interrupt, steering, advisory or info")
	flags.StringVar(&letter.Key, "key", "", "an idempotency key: a repeat with the same key sends nothing")
	durationFlag(command, &letter.TTL, "ttl", "expire the message if it has not arrived after this long")
	flags.StringVar(&letter.Subject, "subject", "", "a one-line subject")
	flags.StringVar(&letter.Ref, "ref", "", "a label for the work, such as a ticket; replies inherit it")
	flags.BoolVar(&letter.Notify, "notify", false, "wake this agent if the message fails, is stuck or expires")
}

func groupFlags(command *cobra.Command, letter *hub.Letter) {
	command.Flags().BoolVar(&letter.All, "all", false, "send to every agent that matches")
	threadFlag(command, letter)
}

func threadFlag(command *cobra.Command, letter *hub.Letter) {
	command.Flags().StringVar(&letter.Thread, "thread", "", "the thread it belongs to; a new name starts one")
}

// textCommand makes a command whose second argument is a text, "-" or --file.
func textCommand(use, short string, letter *hub.Letter, run func(call) error) *cobra.Command {
	var file string
	command := hubCommand(use+" [TEXT | - | --file F]", short, cobra.MinimumNArgs(1), func(c call) (err error) {
		if err := refuseFile(c.args[1:], file); err != nil {
			return err
		}
		if letter.Body, err = body(c.args[1:], file); err != nil {
			return err
		}
		return run(c)
	})
	command.Flags().StringVar(&file, "file", "", "read the text from a file")
	command.Annotations = map[string]string{tree.TakesText: "yes"}
	command.SetFlagErrorFunc(func(_ *cobra.Command, err error) error {
		if strings.HasPrefix(err.Error(), "invalid argument") {
			return err
		}
		return fmt.Errorf("%w; put -- before a text that starts with a dash", err)
	})
	letterFlags(command, letter)
	return command
}

func body(args []string, path string) (string, error) {
	var source io.Reader = os.Stdin
	switch {
	case len(args) > 1:
		return "", errs.Usage.New("there are %d words too many: put the recipient and the text each in quotes, "+
			"or use panetalk talk", len(args)-1)
	case (len(args) == 1) == (path != ""):
		return "", errs.Usage.New("give the text exactly once: as an argument, as - for stdin, or with --file")
	case path != "" && path != "-":
		file, err := os.Open(path)
		if err != nil {
			return "", errs.Usage.New("%v: check the path given to --file", err)
		}
		defer file.Close()
		if info, err := file.Stat(); err == nil && info.IsDir() {
			return "", errs.Usage.New("%s is a folder: give --file a file in it, or put the folder's path in the text", path)
		}
		source = file
	case path == "" && args[0] != "-":
		return args[0], nil
	default:
		path = "stdin"
	}
	text, err := textfile.Read(source, hub.MaxBody)
	if err != nil {
		return "", fmt.Errorf("%s: %w; to share it as it is, send a file's path", path, err)
	}
	return text, nil
}

func sendCommand() *cobra.Command {
	var letter hub.Letter
	command := textCommand("send TO", "Send a message to an agent, or to the user", &letter, func(c call) error {
		letter.To = c.args[:1]
		return c.dispatch(letter, c.me().Send)
	})
	command.Long = "Send a message. TO is human (the user), an address, a name, a role or a description, tried in that order.\n" +
		"If several agents match, nothing is sent. The text - reads stdin."
	command.Example = "  panetalk send billing-review 'the export is ready'\n  git diff | panetalk send 'the reviewer on server' -"
	command.ValidArgsFunction = completeAgents(1)
	groupFlags(command, &letter)
	return command
}

func replyCommand() *cobra.Command {
	var letter hub.Letter
	command := textCommand("reply ID", "Answer a message", &letter, func(c call) error {
		letter.ReplyTo = c.args[0]
		return c.dispatch(letter, c.me().Send)
	})
	command.Example = "  panetalk reply m_3c9e 'the tests pass' --report complete"
	command.Flags().StringVar(&letter.Report, "report", "", "needs-input asks for an answer; complete ends the exchange")
	return command
}

// dispatch sends a message and prints the result. If several agents match and a person is at the terminal, it asks them first.
func (c call) dispatch(letter hub.Letter, send func(hub.Letter) (hub.Sent, error)) error {
	signal.Ignore(syscall.SIGPIPE) // a closed pipe must not be mistaken for a failed send
	sent, err := send(letter)
	if len(sent.Candidates) > 0 && !wantsJSON(c.Command) && cli.CanAsk() {
		letter.To = cli.Choose(os.Stdin, os.Stderr, sent.Error)
		if len(letter.To) == 0 {
			cli.Warn("nothing was sent")
			return cli.Exit(hub.Tie)
		}
		sent, err = send(letter)
	}
	warnOfNotes(sent)
	if unwritten := c.print(sent, func() string { return render.Sent(sent) }); unwritten != nil {
		cli.Warn(unwritten.Error()) // the exit code reports only the send, so that nobody sends it twice
	}
	return err
}

func warnOfNotes(sent hub.Sent) {
	for _, note := range render.Notes(sent) {
		cli.Warn(note)
	}
}

func askCommand() *cobra.Command {
	var letter hub.Letter
	timeout := 10 * time.Minute
	command := textCommand("ask TO", "Send a question to a live agent or a group, and wait for the answer", &letter, func(c call) error {
		letter.To = c.args[:1]
		signal.Ignore(syscall.SIGPIPE) // so that a closed pipe is an error that can be explained
		sent, err := c.ask(letter, timeout)
		if err != nil && !printed {
			return errors.Join(err, c.print(sent, func() string { return "" }))
		}
		return err
	})
	command.Example = "  panetalk ask reviewer 'is the branch ready?'\n  panetalk ask --all 'all workers' 'what is left?'"
	command.ValidArgsFunction = completeAgents(1)
	groupFlags(command, &letter)
	durationFlag(command, &timeout, "timeout", "give up waiting after this long")
	return command
}

// ask prints the answer, or with --all the answers and who did not answer.
func (c call) ask(letter hub.Letter, timeout time.Duration) (hub.Sent, error) {
	if letter.All {
		return mail.AskAll(c.Context(), c.me().Identity(), letter, timeout, func(all mail.Answers) error {
			return c.printMail(all, func() string { return render.Answers(all, 0) })
		})
	}
	sent, err := c.me().Ask(c.Context(), letter, timeout, func(_ hub.Sent, answer hub.Message) error {
		return c.printMail(answer, func() string { return answer.Text(0) })
	})
	warnOfNotes(sent)
	return sent, err
}
