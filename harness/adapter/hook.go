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
	// escaped is appended to mail that contains angle brackets.
	escaped = "(Angle brackets may be escaped above. For a message's exact text, call talk_inbox with its id.)\n"
)

// Hook answers one event from the harness, or with the word "follow" runs the follower. For any other caller it does nothing.
func (cfg Config) Hook(words []string, in *os.File, out, _ io.Writer) int {
	if slices.Equal(words, []string{followWord}) {
		cfg.follow()
		return 0
	}
	harnessProcess, found := cfg.findHarnessProcess(1) // some hooks have a supervisor
	if !found || os.Getenv(cfg.ModelShellVar) != harnessProcess.Env(cfg.ModelShellVar) {
		return 0
	}
	hook.Run(in, out, func(h *hub.Hub, e Event) any {
		kind := cfg.hookKind(e.Name)
		if why := cfg.refusal(h, kind, e); why != "" {
			return hook.Answer{Decision: "deny", Reason: why, Output: &hook.Output{Event: e.Name, Permission: "deny", Why: why}}
		}
		if kind == 0 || e.Subagent != "" {
			return nil
		}
		return cfg.serve(h, harnessProcess, kind, e)
	})
	return 0
}

// serve answers an event. A failed start, as on a full disk, is retried for a while, since no other hook may run until a prompt.
func (cfg Config) serve(h *hub.Hub, harnessProcess place.Process, kind HookKind, e Event) any {
	for deadline := time.Now().Add(startTimeout); ; time.Sleep(pollInterval) {
		var answer hook.Answer
		err := cfg.withSession(h, harnessProcess, func(s *session) (err error) {
			answer, err = s.answer(kind, e)
			return err
		})
		switch {
		case err == nil || answer != (hook.Answer{}): // mail that has left the queue must be delivered
			return answer
		case kind != Start:
			return e.OnHubError(err)
		case errs.ConversationHeld.Matches(err) || time.Now().After(deadline):
			return hook.Answer{Message: "panetalk: this agent gets no mail: " + err.Error()}
		}
	}
}

func (cfg Config) hookKind(name string) HookKind {
	for _, h := range cfg.Hooks {
		if h.Name == name {
			return h.Kind
		}
	}
	return 0
}

func (s *session) answer(kind HookKind, e Event) (hook.Answer, error) {
	late := e.At.Before(s.Latest)
	if late && e.Session != s.Session {
		return hook.Answer{}, nil
	}
	if err := s.join(e); err != nil {
		return hook.Answer{}, err
	}
	e.First = s.First
	s.state.Transcript = cmp.Or(e.Transcript, s.state.Transcript)
	if !late && kind != Failure {
		s.Latest = e.At
	}
	var answer hook.Answer
	switch kind {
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
	return s.withUserLines(kind, answer), nil
}

// withUserLines adds the lines queued for the person, if this hook can show them.
func (s *session) withUserLines(kind HookKind, answer hook.Answer) hook.Answer {
	// Such a line would be shown instead of the reason why a prompt is blocked.
	if kind == Stop || (!s.ShowsAtStop && answer.Reason == "" && (kind == Prompt || kind == AfterTools)) {
		answer, s.Unshown = answer.Show(s.Unshown...).Show(talk.Outgoing(s.Conversation)), nil
	}
	switch {
	case answer.Reason == "" || s.BlockNote == "":
	case kind == Prompt:
		answer.Reason += "\n" + s.BlockNote
	default: // the reason is for the model
		answer = answer.Show(s.BlockNote)
	}
	if s.Verbatim != nil {
		answer.Message = s.Verbatim(answer.Message)
		if kind == Prompt {
			answer.Reason = s.Verbatim(answer.Reason)
		}
	}
	return answer
}

// text returns an action's mail for the model, and queues a line about each message for the person.
func (s *session) text(action engine.Action) string {
	s.queueNoticesForPerson(action.Mail)
	return withEscapeNote(action)
}

func (s *session) queueNoticesForPerson(mail []hub.Message) {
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
	if e.Prompt == harness.WakePrompt && s.Resting { // from spawn, so the person typed nothing in this turn
		s.begin(e)
		s.report(engine.Event{Kind: engine.Working})
		return hook.Context(e.Name, s.text(s.report(engine.Event{Kind: engine.TurnStart, NoMailInTransit: true})))
	}
	typed := ""
	if s.isInteractive() {
		typed = s.Typed(e, s.Since)
	}
	if _, isCommand := command(e.Prompt); isCommand {
		return s.talk(e, typed)
	}
	if typed == "" && !s.Resting && !s.Finished { // the turn goes on
		if e.Prompt == "" { // the hook also fires for the results of tools
			s.report(engine.Event{Kind: engine.Working})
		} else { // the text may be the person's, so the turn sends no automatic reply
			s.report(engine.Event{Kind: engine.Prompt, Text: e.Prompt})
		}
		return hook.Answer{}
	}
	s.begin(e)
	s.report(engine.Event{Kind: engine.Prompt, Text: cmp.Or(typed, e.Prompt), Typed: typed != ""})
	summarized := s.text(s.report(engine.Event{Kind: engine.Compacted}))
	return hook.Context(e.Name, summarized+s.text(s.report(engine.Event{Kind: engine.TurnStart, NoMailInTransit: true})))
}

func (s *session) begin(e Event) {
	s.Since, s.Resting, s.Finished, s.Delegated = e.At, false, false, 0
	s.Ignored = false // this turn gets the mail that was put back
}

// joinedPrompt reports a prompt that was added to the running turn without firing a hook.
func (s *session) joinedPrompt(e Event) {
	if typed := s.Typed(e, s.Since); typed != "" {
		s.report(engine.Event{Kind: engine.Prompt, Text: typed, Typed: s.isInteractive()})
	}
	s.Since = s.Latest
}

// beforeTool may be the first hook to fire in a turn.
func (s *session) beforeTool(e Event) {
	s.joinedPrompt(e)
	s.Resting, s.Finished = false, false
	if e.Tool == s.SubagentTool {
		s.Delegated++
	}
	s.report(engine.Event{Kind: engine.Update})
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
	step := engine.Event{Kind: engine.ToolsFinished, Cwd: e.Cwd}
	calls := append(e.Calls, e.Call)
	for _, call := range calls {
		if file, _ := call.Input["file_path"].(string); file != "" && call.succeeded() && slices.Contains(s.Editors, call.Tool) {
			step.Files = append(step.Files, file)
		}
	}
	if e.Tool == s.SubagentTool && s.Delegated > 0 {
		s.Delegated--
	}
	s.Resting = false
	if s.Delegated > 0 { // mail read by a subagent would never reach the agent
		step.Kind = engine.Update
	} else if ids := s.takeAnnounced(); len(ids) > 0 { // that may fill the result, so newer mail waits a step
		step.Kind = engine.Update
		s.report(step)
		s.report(engine.Event{Kind: engine.Working})
		return hook.Context(e.Name, s.announcedText(ids, calls))
	}
	return hook.Context(e.Name, s.text(s.report(step)))
}

// stop ends the turn, unless there is mail to continue it with. A harness that has an inbox does not
// store the text that continues a turn, so there the follower starts a new turn instead.
func (s *session) stop(e Event) hook.Answer {
	s.joinedPrompt(e)
	s.returnIgnored()
	ended := s.Outcome(e)
	ended.Kind, ended.NoMailInTransit = engine.TurnEnded, true
	s.Delegated = 0
	if ended.Error != "" {
		s.report(engine.Event{Kind: engine.Failed, Error: ended.Error})
	} else {
		s.report(engine.Event{Kind: engine.ModelResponded})
	}
	if ended.Error == "" && s.Config.Inbox == nil && s.isInteractive() {
		if action := s.report(engine.Event{Kind: engine.TurnEnding, NoMailInTransit: true}); action.Wake {
			s.Carried = s.text(action)
			return hook.Block(harness.WakePrompt)
		}
	}
	s.StaysBusy = false
	if ended.Error == "" && s.state.Inbox != "" {
		s.StaysBusy, _ = s.delivery().EndTurnOrStayBusy(ended) // the next event tries again
	} else {
		s.report(ended)
	}
	s.Finished, s.Resting = true, s.Cancelled != nil // otherwise the Idle hook sets Resting
	return hook.Answer{}
}

// idle ends a turn that had no Stop, as after Esc or a failure.
func (s *session) idle() {
	if !s.Resting && !s.Finished {
		s.report(engine.Event{Kind: engine.TurnEnded, Stopped: true, NoMailInTransit: true})
	}
	s.Resting = true
}
