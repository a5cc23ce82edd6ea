package tmuxguard

import (
	"os"
	"slices"
	"strings"

	"panetalk/guard/typing"
	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
)

// A reader goes through a call's commands in the order that tmux would.
type reader struct {
	call    *Call
	precise bool // check that each command of the chain is reached
	plan    typing.Plan
	states  map[string]*state
	stopped bool // tmux would give up here
	groups  int
	jobs    bool            // a shell job has been started
	written map[string]bool // the files that the call writes, by save-buffer or in a job
	work    int
	forks   int  // the if-shells so far that may go either way
	way     *int // if set, a bit for each of them that says which branch to take
}

// A state is what the call has done to one server so far.
type state struct {
	server    *server
	history   []layout.Step
	buffers   buffers
	options   map[string]string
	variables map[string]string
	aliases   []string
}

// A frame is the context in which a command runs.
type frame struct {
	*state
	input            *input
	depth            int
	group            int
	files            []string // being sourced
	dir              string   // the client's folder, if not the caller's
	terminal         bool     // the programs that it starts get one
	popup            bool     // that terminal is a popup's or a client's, and no pane's
	setting          bool     // it is the value of an option, such as default-command
	maybe            bool     // it may not run at all
	later            bool     // an event or a key runs it later
	byKey            bool     // a person's key runs it
	bound            bool     // that key is a binding, not an answer to a prompt or menu that the call opens
	aliased          bool     // tmux expands no alias within another
	unresolvedReason string   // why no target can be resolved
}

func (f frame) inner() frame {
	f.depth++
	f.aliased = false
	return f
}

func (r *reader) top() frame {
	return frame{state: r.state(socketFlags(r.call.line.Flags)), input: r.call.input}
}

func (r *reader) state(flags []string) *state {
	key := strings.Join(flags, "\x00")
	if r.states[key] == nil {
		r.states[key] = &state{server: r.call.server(flags), options: map[string]string{}, variables: map[string]string{}}
	}
	return r.states[key]
}

// Get implements [syntax.Environment].
func (s *state) Get(name string) string {
	if value, set := s.variables[name]; set {
		return value
	}
	for _, flags := range []string{"-g", "-gh"} {
		if entry := s.server.value("show-environment", flags, "--", name); entry != "" && entry[0] != '-' {
			return strings.TrimPrefix(entry, name+"=")
		}
	}
	return ""
}

// Set implements [syntax.Environment].
func (s *state) Set(name, value string, maybe bool) {
	if maybe {
		value = unknownText
	}
	s.variables[name] = value
}

// spend counts work, so that no call keeps the guard busy for long.
func (r *reader) spend(f frame, units int) bool {
	const most = 500_000
	r.work += units
	switch {
	case r.stopped:
		return false
	case f.depth > typing.MaxDepth:
		r.addUnresolvedInput(f, typing.UnknownText, typing.TooDeep)
	case r.work > most:
		r.addUnresolvedInput(f, typing.UnknownText, "it holds more commands than the guard's limit; split it up")
	default:
		return true
	}
	r.stopped = r.work > most
	r.work += most / 100 // a file that sources itself twice would reach the limit of depth 65,536 times
	return false
}

// line reads one run of tmux.
func (r *reader) line(f frame, line syntax.Line) {
	if line.MayHideTyping() {
		r.addUnresolvedInput(f, typing.UnknownText, "the guard does not know an option that comes before its command")
		return
	}
	if line.Flags.Has("cVh") { // -c starts a shell as a child of the caller, where the guard is still on PATH
		return
	}
	if config := line.Flags['f']; config != "" && config != os.DevNull && f.server.itself().Server == notRunning {
		r.file(f.inner(), config)
	}
	if f.depth == 0 {
		r.lookAhead(f, line.Statements)
	}
	r.statements(f, line.Statements)
}

// lookAhead has tmux resolve the targets of a chain's first commands in one query.
func (r *reader) lookAhead(f frame, statements []syntax.Statement) {
	var targets []string
	seen := map[string]bool{}
	for _, statement := range statements {
		spec := syntax.Lookup(statement.Words[0].Text)
		if spec == nil || spec.Role == syntax.Moves || spec.Role == syntax.Spawns {
			break
		}
		if spec.Name != "send-keys" && spec.Name != "paste-buffer" {
			continue
		}
		if c := spec.Read(statement.Words[1:]); !seen[c.Flags['t']] && !c.Flags.Has("X") {
			targets, seen[c.Flags['t']] = append(targets, c.Flags['t']), true
		}
	}
	if len(targets) > 1 {
		f.server.resolve(targets...)
	}
}

func (r *reader) parse(f frame, text string) []syntax.Statement {
	const bytesPerUnit = 16
	if !r.spend(f, len(text)/bytesPerUnit) {
		return nil
	}
	statements, err := syntax.Parse(text, f.state)
	if err != nil {
		r.addUnresolvedInput(f, typing.UnknownText, err.Error())
		return nil
	}
	return statements
}

// script follows text in tmux's command language, one level down.
func (r *reader) script(f frame, text string) { r.nested(f, syntax.Word{Text: text}) }

// nested follows an argument that is commands, as text or in braces.
func (r *reader) nested(f frame, word syntax.Word) {
	f = f.inner()
	if word.Block == nil && word.Text != "" {
		word.Block = r.parse(f, word.Text)
	}
	r.statements(f, word.Block)
}

func (r *reader) statements(f frame, statements []syntax.Statement) {
	for _, statement := range statements {
		if !r.spend(f, 1) {
			return
		}
		f := f
		f.maybe = f.maybe || statement.Maybe
		r.statement(f, statement.Words)
	}
}

func (r *reader) statement(f frame, words []syntax.Word) {
	name := words[0].Text
	spec := syntax.Lookup(name)
	switch {
	case strings.Contains(name, unknownText):
		r.addUnresolvedInput(f, typing.UnknownText, "it runs a tmux command that is known only when it runs")
		return
	case r.alias(f, spec, words):
		return
	case spec == nil:
		r.unknownCommand(f, words)
		return
	}
	c := spec.Read(words[1:])
	if unknown := c.Unknown(); unknown != "" && c.Role != syntax.Types { // they may take values
		valued := *spec
		valued.ValueFlags += unknown
		r.postponed(f, false, func(f frame) { r.command(f.inner(), valued.Read(words[1:])) })
	}
	r.command(f, c)
}

// unknownCommand follows a command that only a later tmux has. It may type into its target, and contain further commands.
func (r *reader) unknownCommand(f frame, words []syntax.Word) {
	known := slices.ContainsFunc(strings.Fields(f.server.value("list-commands", "-F", "#{command_list_name} #{command_list_alias}")),
		func(name string) bool { return strings.HasPrefix(name, words[0].Text) && syntax.Lookup(name) == nil })
	if !known || words[0].Text == "" {
		return // tmux will say so
	}
	target := ""
	for i, word := range words[1:] {
		if flags, isFlag := strings.CutPrefix(word.Text, "-"); !isFlag {
			r.postponed(f, false, func(f frame) { r.nested(f, word) })
		} else if strings.Contains(flags, "t") {
			target = (&syntax.Spec{ValueFlags: "t"}).Read(words[i+1:]).Flags['t']
		}
	}
	r.addInput(f, target, typing.UnknownText, true)
	f.history = append(f.history, layout.Step{Uncertainty: layout.UnknownCommands})
}

func (r *reader) command(f frame, c syntax.Command) {
	if r.precise && f.depth == 0 && c.RequiredTarget != 0 && c.Role != syntax.Types && !r.finds(f, c) {
		r.stopped = true
		return
	}
	r.formatJobs(f, c)
	switch c.Role {
	case syntax.Types:
		r.types(f, c)
	case syntax.NestsCommands:
		r.followNested(f, c)
	case syntax.Buffers:
		r.changeBuffers(f, c)
	case syntax.Spawns:
		r.spawn(f, c)
	case syntax.Moves:
		r.step(f, layout.Step{Command: c})
	}
}

// fail records that a command is sure to fail. That ends a chain of arguments; in a file or a job, other commands may still run.
func (r *reader) fail(f frame) { r.stopped = r.stopped || f.depth == 0 && r.call.control == nil }
