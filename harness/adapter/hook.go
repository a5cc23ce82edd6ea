package adapter

import (
	"cmp"
	"io"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/harness"
	"panetalk/harness/engine"
	"panetalk/harness/hook"
	"panetalk/harness/talk"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/render"
	"panetalk/place"
)

const (
	startTimeout = 10 * time.Second
	// escaped follows mail whose own text has angle brackets.
	escaped = "(Angle brackets may be escaped above. For a message's exact text, call talk_inbox with its id.)\n"
)

// Hook answers one event from the harness, or with the word "follow" runs the follower. For any other caller it does nothing.
func (r Config) Hook(words []string, in *os.File, out, _ io.Writer) int {
	if slices.Equal(words, []string{followWord}) {
		r.follow()
		return 0
	}
	runner, found := r.findHarnessProcess(1) // some hooks have a supervisor
	if !found || os.Getenv(r.CommandVar) != runner.Env(r.CommandVar) {
		return 0
	}
	hook.Run(in, out, func(h *hub.Hub, e Event) any {
		role := r.hookKind(e.Name)
		if why := r.refusal(h, role, e); why != "" {
			return hook.Answer{Decision: "deny", Reason: why, Output: &hook.Output{Event: e.Name, Permission: "deny", Why: why}}
		}
		if role == 0 || e.Subagent != "" {
			return nil
		}
		return r.serve(h, runner, role, e)
	})
	return 0
}

// serve answers an event. A start is tried for a while, as on a disk that is full, since no other hook may come until a prompt.
func (r Config) serve(h *hub.Hub, runner place.Process, role HookKind, e Event) any {
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(pollInterval) {
		var answer hook.Answer
		err := r.withSession(h, runner, func(s *session) (err error) {
			answer, err = s.answer(role, e)
			return err
		})
		switch {
		case err == nil || answer != (hook.Answer{}): // mail that is taken must go in
			return answer
		case role != Start:
			return e.OnHubError(err)
		case errs.ConversationHeld.Matches(err) || time.Now().After(deadline):
			return hook.Answer{Message: "panetalk: this agent gets no mail: " + err.Error()}
		}
	}
}

func (r Config) hookKind(name string) HookKind {
	for _, h := range r.Hooks {
		if h.Name == name {
			return h.Kind
		}
	}
	return 0
}

func (s *session) answer(role HookKind, e Event) (hook.Answer, error) {
	late := e.At.Before(s.Latest)
	if late && e.Session != s.Session {
		return hook.Answer{}, nil
	}
	if err := s.join(e); err != nil {
		return hook.Answer{}, err
	}
	e.First = s.First
	s.state.Transcript = cmp.Or(e.Transcript, s.state.Transcript)
	if !late && role != Failure {
		s.Latest = e.At
	}
	var answer hook.Answer
	switch role {
	case Start:
		if e.Source != "compact" {
			s.report(engine.Event{Kind: engine.Started})
		}
	case Prompt:
		answer = s.prompt(e)
	case BeforeTool:
		s.beforeTool(e)
	case Dialog:
		s.dialog(e, late)
	case AfterTools:
		answer = s.afterTools(e)
	case Stop:
		answer = s.stop(e)
	case Failure:
		s.failed(e)
	case Idle:
		if !late {
			s.idle()
		}
	case Compacting:
		s.report(engine.Event{Kind: engine.Working})
	case Compacted:
		if s.Resting {
			s.report(engine.Event{Kind: engine.TurnEnded})
		}
	}
	return s.withUserLines(role, answer), nil
}

// withUserLines adds the lines that wait for the person, if this hook can show them.
func (s *session) withUserLines(role HookKind, answer hook.Answer) hook.Answer {
	// Such a line would be shown in the place of the reason why a prompt is stopped.
	if role == Stop || (!s.ShowsAtStop && answer.Reason == "" && (role == Prompt || role == AfterTools)) {
		answer, s.Unshown = answer.Show(s.Unshown...).Show(talk.Outgoing(s.Conversation)), nil
	}
	switch {
	case answer.Reason == "" || s.BlockNote == "":
	case role == Prompt:
		answer.Reason += "\n" + s.BlockNote
	default: // the reason is for the model
		answer = answer.Show(s.BlockNote)
	}
	if s.Verbatim != nil {
		answer.Message = s.Verbatim(answer.Message)
		if role == Prompt {
			answer.Reason = s.Verbatim(answer.Reason)
		}
	}
	return answer
}

// text returns an action's mail for the model, and notes a line about each message for the person.
func (s *session) text(action engine.Action) string {
	s.queueUserLines(action.Mail)
	return withEscapeNote(action)
}

func (s *session) queueUserLines(mail []hub.Message) {
	for _, m := range mail {
		s.Unshown = append(s.Unshown, "panetalk: "+strings.Join([]string{"from " + m.FromName, m.Priority, m.ID, render.Gist(m)}, " · "))
	}
}

func withEscapeNote(action engine.Action) string {
	if slices.ContainsFunc(action.Mail, func(m hub.Message) bool { return strings.ContainsAny(m.Subject+m.Body, "<>") }) {
		return action.Text + escaped
	}
	return action.Text
}

func (s *session) prompt(e Event) hook.Answer {
	if carried := s.Carried; carried != "" {
		s.Carried = ""
		if e.Prompt == harness.WakePrompt {
			return hook.Context(e.Name, carried)
		}
	}
	if e.Prompt == harness.WakePrompt && s.Resting { // from spawn, so the turn has no person's words
		s.begin(e)
		s.report(engine.Event{Kind: engine.Working})
		return hook.Context(e.Name, s.text(s.report(engine.Event{Kind: engine.TurnStart, NothingPending: true})))
	}
	typed := ""
	if s.isInteractive() {
		typed = s.Config.Typed(e, s.Since)
	}
	if _, isCommand := command(e.Prompt); isCommand {
		return s.talk(e, typed)
	}
	if typed == "" && !s.Resting && !s.Finished { // the turn goes on
		if e.Prompt == "" { // the hook also fires for the results of tools
			s.report(engine.Event{Kind: engine.Working})
		} else { // the words may be the person's, so the turn has no closing words
			s.report(engine.Event{Kind: engine.Prompt, Text: e.Prompt})
		}
		return hook.Answer{}
	}
	s.begin(e)
	s.report(engine.Event{Kind: engine.Prompt, Text: cmp.Or(typed, e.Prompt), Typed: typed != ""})
	summarized := s.text(s.report(engine.Event{Kind: engine.Compacted}))
	return hook.Context(e.Name, summarized+s.text(s.report(engine.Event{Kind: engine.TurnStart, NothingPending: true})))
}

func (s *session) begin(e Event) {
	s.Since, s.Resting, s.Finished, s.Delegated = e.At, false, false, 0
	s.Ignored = false // this turn gets the mail that was put back
}

// joinedPrompt reports a prompt that has joined the turn with no hook.
func (s *session) joinedPrompt(e Event) {
	if typed := s.Config.Typed(e, s.Since); typed != "" {
		s.report(engine.Event{Kind: engine.Prompt, Text: typed, Typed: s.isInteractive()})
	}
	s.Since = s.Latest
}

// beforeTool may be the first that a hook hears of a turn.
func (s *session) beforeTool(e Event) {
	s.joinedPrompt(e)
	s.Resting, s.Finished = false, false
	if e.Tool == s.Delegate {
		s.Delegated++
	}
	s.report(engine.Event{Kind: engine.Check})
	s.report(engine.Event{Kind: engine.Working})
}

func (s *session) dialog(e Event, late bool) {
	asks := hook.Question(e.Tool, e.Input)
	if e.Tool == "" {
		title, _ := e.Details["title"].(string)
		asks = hook.Question(title, e.Details)
	}
	if !late {
		s.Resting = false
		s.report(engine.Event{Kind: engine.Dialog, Asks: asks})
	}
}

func (s *session) afterTools(e Event) hook.Answer {
	step := engine.Event{Kind: engine.Step, Cwd: e.Cwd}
	calls := append(e.Calls, e.Call)
	for _, call := range calls {
		if file, _ := call.Input["file_path"].(string); file != "" && call.succeeded() && slices.Contains(s.Editors, call.Tool) {
			step.Files = append(step.Files, file)
		}
	}
	if e.Tool == s.Delegate && s.Delegated > 0 {
		s.Delegated--
	}
	s.Resting = false
	if s.Delegated > 0 { // what a subagent read, the agent would never get
		step.Kind = engine.Check
	} else if ids := s.takeAnnounced(); len(ids) > 0 { // that may fill the result, so newer mail waits a step
		step.Kind = engine.Check
		s.report(step)
		s.report(engine.Event{Kind: engine.Working})
		return hook.Context(e.Name, s.announcedText(ids, calls))
	}
	return hook.Context(e.Name, s.text(s.report(step)))
}

// stop ends the turn, unless there is mail to go on with. A harness that has an
// inbox does not store what continues a turn, so there the follower begins another.
func (s *session) stop(e Event) hook.Answer {
	s.joinedPrompt(e)
	s.returnIgnored()
	rest := s.Outcome(e)
	rest.Kind, rest.NothingPending = engine.TurnEnded, true
	s.Delegated = 0
	if rest.Error != "" {
		s.report(engine.Event{Kind: engine.Failed, Error: rest.Error})
	} else {
		s.report(engine.Event{Kind: engine.ModelResponded})
	}
	if rest.Error == "" && s.Config.Inbox == nil && s.isInteractive() {
		if action := s.report(engine.Event{Kind: engine.TurnEnding, NothingPending: true}); action.Wake {
			s.Carried = s.text(action)
			return hook.Block(harness.WakePrompt)
		}
	}
	s.StaysBusy = false
	if rest.Error == "" && s.state.Inbox != "" {
		s.StaysBusy, _ = s.delivery().EndTurnOrStayBusy(rest) // the next event tries again
	} else {
		s.report(rest)
	}
	s.Finished, s.Resting = true, s.Cancelled != nil // else the Idle hook says so
	return hook.Answer{}
}

// idle ends a turn that had no Stop, as after Esc or a failure.
func (s *session) idle() {
	if !s.Resting && !s.Finished {
		s.report(engine.Event{Kind: engine.TurnEnded, Stopped: true, NothingPending: true})
	}
	s.Resting = true
}
