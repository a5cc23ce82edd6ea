package main

import (
	"strings"

	"github.com/spf13/cobra"

	"panetalk/hub"
	"panetalk/internal/cli"
)

func talkCommand() *cobra.Command {
	var letter hub.Letter
	command := hubCommand("talk [flags] WORDS…", "Say who and what in one sentence", cobra.MinimumNArgs(1), func(c call) error {
		sentence, err := c.sentence()
		if err != nil {
			return err
		}
		caller := c.me()
		return c.dispatch(letter, func(letter hub.Letter) (hub.Sent, error) { return caller.Talk(sentence, letter) })
	})
	command.Example = "  panetalk talk tell the billing review agent on server that the export is ready"
	command.Flags().SetInterspersed(false)
	letterFlags(command, &letter)
	groupFlags(command, &letter)
	return command
}

// sentence joins talk's words. A dash among them is part of the message, but
// for a last --json, and for flags that follow a sentence in quotes.
func (c call) sentence() (string, error) {
	words, last := c.args, len(c.args)-1
	switch {
	case last == 0 || c.ArgsLenAtDash() == 0:
	case strings.Contains(words[0], " ") && strings.HasPrefix(words[1], "--"):
		if err := c.Flags().Parse(words[1:]); err != nil {
			return "", cli.Usage("%v; put the whole sentence in one pair of quotes", err)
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
