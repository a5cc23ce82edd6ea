package main

import (
	"os"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/internal/cli"
	"panetalk/internal/shellword"
)

func talkCommand() *cobra.Command {
	var letter hub.Letter
	command := hubCommand("talk [flags] WORDS…", "Send a message by saying who and what in one sentence", cobra.MinimumNArgs(1), func(c call) error {
		sentence, err := c.sentence()
		if err != nil {
			return err
		}
		return c.dispatch(letter, func(letter hub.Letter) (hub.Sent, error) { return c.talk(sentence, letter) })
	})
	command.Long = command.Short + ". Flags go before the words.\n" +
		"If the sentence is not fully understood, talk asks first. Without a terminal it exits 3, and prints the send command to run."
	command.Example = "  panetalk talk tell the billing review agent on server that the export is ready"
	command.Flags().SetInterspersed(false)
	letterFlags(command, &letter)
	groupFlags(command, &letter)
	return command
}

// talk sends a sentence. If it is not fully understood, the person must confirm the recipient and the text first.
func (c call) talk(sentence string, letter hub.Letter) (hub.Sent, error) {
	sent, err := c.me().Talk(sentence, letter)
	if sent.Guess == nil {
		return sent, err
	}
	if wantsJSON(c.Command) || !cli.CanAsk() || len(sent.Guess.To)+len(sent.Candidates) == 0 {
		sent.Error.Message += "\n" + c.sendAdvice(sent)
		sent.Error.Candidates = nil // the advice names them
		return sent, err
	}
	letter.To, letter.Body = sent.Guess.To, sent.Guess.Body
	if len(letter.To) == 0 && len(sent.Candidates) == 1 {
		letter.To = []string{sent.Candidates[0].Address}
	} else if len(letter.To) == 0 {
		letter.To = cli.Choose(os.Stdin, os.Stderr, sent.Error)
	}
	question := "That sentence was not fully understood. This exact text would go now to:\n  " +
		strings.Join(talk.Describe(c.hub, letter.To), "\n  ") + "\n" + mail.Quote(letter.Body) + "Send it?"
	if len(letter.To) == 0 || !cli.Confirm(os.Stdin, os.Stderr, question) {
		cli.Warn("nothing was sent")
		return hub.Sent{}, cli.Exit(hub.Tie)
	}
	return c.me().Send(letter)
}

// sendAdvice returns the send command for each likely recipient of an ambiguous sentence, with talk's flags.
func (c call) sendAdvice(sent hub.Sent) string {
	command := "  panetalk send"
	c.Flags().Visit(func(flag *pflag.Flag) {
		if flag.Name != "json" && flag.Name != "all" && flag.Name != "key" { // a key is for one call
			command += " --" + flag.Name + "=" + shellword.Quote(flag.Value.String())
		}
	})
	text, to := shellword.Quote(sent.Guess.Body), sent.Guess.To
	if len(to) == 0 {
		for _, agent := range sent.Candidates {
			to = append(to, agent.Address)
		}
	}
	if len(to) == 0 {
		return "it names no agent; to send it as it is, with a name from panetalk roster:\n" + command + " -- NAME " + text
	}
	var advice []string
	for i, agent := range talk.Describe(c.hub, to) {
		advice = append(advice, "to send exactly this to "+agent+":", command+" -- "+shellword.Quote(to[i])+" "+text)
	}
	return strings.Join(advice, "\n")
}

// sentence joins talk's words. A word that starts with a dash is part of the message, except for a final --json and for
// flags that follow a quoted sentence.
func (c call) sentence() (string, error) {
	words, last := c.args, len(c.args)-1
	switch {
	case last == 0 || c.ArgsLenAtDash() == 0:
	case strings.Contains(words[0], " ") && strings.HasPrefix(words[1], "--"):
		if err := c.Flags().Parse(words[1:]); err != nil {
			return "", errs.Usage.New("%v; put the whole sentence in one pair of quotes", err)
		}
		words = append(words[:1:1], c.Flags().Args()...)
	case words[last] == "--json":
		words = words[:last]
		_ = c.Flags().Set("json", "true")
	}
	for _, word := range words[1:] {
		if name, _, _ := strings.Cut(word, "="); strings.HasPrefix(name, "--") && c.Flags().Lookup(name[2:]) != nil && c.ArgsLenAtDash() != 0 {
			cli.Warn(name + " is taken as part of the message: talk's own flags go before the words")
		}
	}
	return strings.Join(words, " "), nil
}
