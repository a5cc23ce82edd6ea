// Package demo shows what panetalk does, with the real programs.
//
// It starts a private tmux server and a temporary hub, uses shell scripts as agents, and narrates what they run. Each
// command's outcome is checked, so the demo fails rather than show something untrue.
package demo

import (
	"context"
	"fmt"
	"strings"

	"panetalk/internal/cli"
)

// Run prints the demo on stdout, and always cleans up what it started. If paced, it types and pauses for a person who is watching.
func Run(ctx context.Context, paced bool) error {
	stage, err := newStage(ctx)
	if err != nil {
		return err
	}
	s := &story{stage: stage, screen: screen{ctx: ctx, paced: paced}}
	s.text(cli.Bold, "panetalk: agents send each other mail, instead of typing into panes")
	s.text(cli.Dim, "This is a private tmux server and a throw-away hub. The agents are stand-ins: shell scripts, "+
		"with no model behind them. Every command really runs, in the window named beside it.")
	for _, scene := range []func(){s.meet, s.refuse, s.find, s.deliver, s.tie} {
		scene()
	}
	if stage.close(); s.err != nil {
		return fmt.Errorf("the demo stopped: %w", s.err)
	}
	fmt.Println()
	s.text(cli.Bold, "That was the demo. Its server and its hub are gone.")
	fmt.Printf("To set up your own coding agents, asking first for each:\n  %s install\n", stage.command())
	fmt.Println("Then start two of them, and type in one:\n  /talk tell NAME-OR-WINDOW that the export is ready")
	return nil
}

// A story runs the demo step by step. After a step fails, the others do nothing.
type story struct {
	*stage
	screen
	scenes                   int
	ops, review, export, you *actor
	err                      error
}

func (s *story) meet() {
	s.scene("Three agents, each in a tmux window")
	s.ops, s.review, s.export = s.agent("ops-desk", cyan), s.agent("billing-review", magenta), s.agent("billing-export", blue)
	if s.err == nil {
		s.you, s.err = s.open("you", cli.Yellow, false)
	}
	for _, agent := range []*actor{s.ops, s.review, s.export} {
		s.run(agent, "panetalk where", 0)
	}
	s.run(s.you, "panetalk roster", 0)
}

func (s *story) refuse() {
	s.scene("One tries to type into another's pane")
	s.run(s.ops, "tmux send-keys -t billing-review 'hello' Enter", 4)
	s.arrived(s.review, "", "Refused: not one byte reached billing-review.")
	s.run(s.ops, "tmux send-keys -t billing-review C-c", 0)
	s.arrived(s.review, "\x03", "Ctrl-C types no text, so it went through.")
	s.run(s.ops, "tmux list-panes", 0)
	s.good("The rest of tmux works as usual.")
}

func (s *story) find() {
	s.scene("Say who you mean in your own words")
	s.run(s.you, `resolve "billing review agent on server"`, 0)
	s.run(s.you, `resolve "the billing agent"`, 3)
	s.good("Two agents fit, so it lists them and does not guess.")
}

func (s *story) deliver() {
	s.scene("Send a message, and get an answer")
	waiting := s.begin(s.review, "panetalk inbox --wait 2m")
	s.run(s.you, "panetalk talk tell the billing review agent on server that the export is ready", 0)
	id := messageID(s.finish(s.review, waiting, 0))
	s.good("It came at once. The hub wrote the header: the agent knows whose words these are.")
	s.run(s.review, "panetalk reply "+id+" 'Thanks. Starting with the March batch.'", 0)
	s.run(s.you, "panetalk inbox", 0)
	s.run(s.you, "panetalk trace "+id, 0)
}

func (s *story) tie() {
	s.scene("When it is not clear who is meant, nothing is sent")
	s.run(s.ops, "panetalk talk tell the billing agent to delete the drafts", 3)
}

// messageID takes the id from the line that tells the reader how to answer.
func messageID(mail string) string {
	_, rest, _ := strings.Cut(mail, "panetalk reply ")
	id, _, _ := strings.Cut(rest, " ")
	return id
}

func (s *story) scene(text string) {
	if s.scenes++; s.err == nil {
		s.heading(s.scenes, text)
	}
}

func (s *story) good(text string) {
	if s.err == nil {
		s.verdict(text)
	}
}

func (s *story) agent(name string, colour cli.Style) (a *actor) {
	if s.err == nil {
		a, s.err = s.open(name, colour, true)
	}
	return a
}

func (s *story) run(a *actor, line string, code int) { s.finish(a, s.begin(a, line), code) }

func (s *story) begin(a *actor, line string) (j job) {
	if s.err == nil {
		s.prompt(a, line)
		j, s.err = s.start(a, line)
	}
	return j
}

func (s *story) finish(a *actor, j job, want int) string {
	if s.err != nil {
		return ""
	}
	output, code, err := s.wait(j)
	s.output(a, output, code)
	s.err = err
	if err == nil && code != want {
		s.err = fmt.Errorf("`%s` exited %d, and should have exited %d", j.line, code, want)
	}
	return output
}

func (s *story) arrived(a *actor, want, verdict string) {
	if s.err != nil {
		return
	}
	got, err := s.typed(a)
	s.err = err
	if err == nil && got != want {
		s.err = fmt.Errorf("%s's pane got %q, and should have got %q", a.name, got, want)
	}
	s.good(verdict)
}
