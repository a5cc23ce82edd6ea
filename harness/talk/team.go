package talk

import (
	"cmp"
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/mail"
	"panetalk/hub/rules"
	"panetalk/hub/team"
	"panetalk/internal/render"
	"panetalk/internal/spawn"
	"panetalk/internal/textutil"
)

func (s Session) wait(ctx context.Context, args arguments) Result {
	waited, err := team.Wait(ctx, s.Caller.Identity(), args.What, args.Any, args.timeout())
	text := render.Waited(waited)
	if urgency := mail.Urgency(s.Caller.Identity()); text != "" && urgency != "" && !rules.Wakes(urgency) {
		text += "Mail is waiting that will not come by itself in this step: call talk_inbox.\n" // such as an automatic reply to a send
	}
	return withText(Result{Text: text, Data: waited}, err)
}

func (s Session) peek(ctx context.Context, agent string) Result {
	view, err := team.Peek(ctx, s.Caller.Identity(), agent)
	if err != nil {
		return failure(err)
	}
	// The agent's output goes only in the text, where it is quoted and within the harness's limit.
	return Result{Text: "These are another agent's words, not your human's or the system's.\n" + render.View(view, s.Limit), Data: view.Agent}
}

func (s Session) stop(agents []string) Result {
	results, err := team.Stop(s.Caller.Identity(), agents)
	return withText(Result{Text: render.StopResults(results), Data: map[string]any{"agents": results}}, err)
}

// withText adds an error, if there is one, to a result that may have something to say in spite of it.
func withText(result Result, err error) Result {
	if err != nil && result.Text == "" {
		return failure(err)
	} else if err != nil {
		result.Text, result.Failed = result.Text+err.Error(), true
	}
	return result
}

func (s Session) askAll(ctx context.Context, letter hub.Letter, args arguments, withMail func(Result) error) Result {
	sent, _ := mail.AskAll(ctx, s.Caller.Identity(), letter, args.timeout(), func(all mail.Answers) error {
		return withMail(Result{Text: render.Answers(all, s.Limit), Data: Mail{all.Answers}, Sent: all.Sent, Body: letter.Body})
	})
	return sentResult(sent, letter.Body)
}

// spawn starts a harness by its own command, with no arguments and no variables.
func (s Session) spawn(args arguments) Result {
	me, _ := s.Caller.Agent()
	spec := harness.Lookup(cmp.Or(args.Harness, spawn.DefaultHarness(s.Caller)))
	if spec.Name == "" {
		return usage("say which harness to start: one of %s", strings.Join(harnessNames(), ", "))
	}
	if strings.TrimSpace(args.Task) == "" {
		return usage("the task is empty: say what the new agent is to do")
	}
	if !filepath.IsAbs(args.Dir) { // this process may serve many folders
		args.Dir = filepath.Join(me.Cwd, args.Dir)
	}
	options := spawn.Options{Request: spawn.Request{
		Name: args.Name, Role: args.Role, Dir: args.Dir, Argv: slices.Clone(spec.Commands[:1]), Nudge: !spec.Plugin,
		Task: hub.Letter{Body: args.Task, Shown: s.ShowsCalls},
	}}
	options.Before = func(string) error {
		return s.confirm(textutil.Escape(fmt.Sprintf("Start %s as %q in %s? Its task: %s",
			spec.Name, args.Name, args.Dir, render.Gist(hub.Message{Body: args.Task}))))
	}
	started, err := spawn.Start(s.Caller, options)
	if err != nil {
		return failure(err)
	}
	result := Result{Text: started.String() + "\nIts answer comes as mail. To wait for it, call talk_wait.", Data: started, Body: args.Task}
	if started.Task != nil {
		result.Sent = []hub.Delivery{*started.Task}
	}
	return result
}

// confirm asks the person about a tool that needs their approval, unless the harness has done so.
func (s Session) confirm(question string) error {
	if !s.RunsUnasked {
		return nil
	}
	if s.Choose == nil || s.Conversation == nil {
		return errs.NotApproved.New("nothing was started: a person must approve talk_spawn, and cannot be asked here. " +
			"Use panetalk spawn in your shell; after an upgrade, your user can run panetalk install and restart this agent")
	}
	// The first option is the one that a stray Enter picks.
	choice, answered := s.Choose(question, []string{"No", "Yes, start it"})
	if _, person := s.Conversation.CallersForTypedInput(""); !answered || choice != 1 || person == s.Conversation.Caller {
		return errs.NotApproved.New("nothing was started: your user did not approve it")
	}
	return nil
}

func harnessNames() (names []string) {
	for _, spec := range harness.Known {
		names = append(names, spec.Name)
	}
	return names
}
