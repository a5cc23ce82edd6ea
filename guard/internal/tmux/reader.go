package tmux

import (
	"maps"
	"slices"
	"strings"

	"panetalk/guard/internal/shell"
	"panetalk/guard/internal/tmux/layout"
	"panetalk/guard/internal/tmux/syntax"
	"panetalk/guard/internal/typing"
)

// A reader goes through a call's commands in the order that tmux would.
type reader struct {
	call    *Call
	closely bool // check that each command of the chain is reached
	plan    typing.Plan
	states  map[string]*state
	stopped bool // tmux would give up here
	groups  int
	jobs    bool            // a shell job has been started
	written map[string]bool // the files that the call writes, by save-buffer or in a job
	work    int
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

// A frame is the circumstances in which a command runs.
type frame struct {
	*state
	input    *input
	depth    int
	group    int
	files    []string // being sourced
	dir      string   // the client's folder, if not the caller's
	terminal bool     // the programs that it starts get one
	maybe    bool     // it may not run at all
	later    bool     // it runs when an event or a key says so
	byKey    bool     // a person's key runs it
	aliased  bool     // tmux expands no alias within another
	blind    string   // why no target can be resolved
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
		value = unseen
	}
	s.variables[name] = value
}

// spend counts work, so that no call keeps the guard busy for long.
func (r *reader) spend(f frame, units int) bool {
	const most = 500_000
	switch r.work += units; {
	case r.stopped:
		return false
	case f.depth > typing.MaxDepth:
		r.doubt(f, typing.Unseen, typing.TooDeep)
	case r.work > most:
		r.doubt(f, typing.Unseen, "it holds more commands than the guard's limit; split it up")
	default:
		return true
	}
	r.stopped = r.work > most
	r.work += most / 100 // a file that sources itself twice would reach the limit of depth 65,536 times
	return false
}

func (r *reader) parse(f frame, text string) []syntax.Statement {
	const bytesPerUnit = 16
	if !r.spend(f, len(text)/bytesPerUnit) {
		return nil
	}
	statements, err := syntax.Parse(text, f.state)
	if err != nil {
		r.doubt(f, typing.Unseen, err.Error())
		return nil
	}
	return statements
}

// script follows text in tmux's command language, one level down.
func (r *reader) script(f frame, text string) { r.nested(f, syntax.Word{Text: text}) }

// nested follows an argument that is commands, as text or in braces.
func (r *reader) nested(f frame, word syntax.Word) {
	if f = f.inner(); word.Block == nil && word.Text != "" {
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
	case strings.Contains(name, unseen):
		r.doubt(f, typing.Unseen, "it runs a tmux command that is not spelt out")
		return
	case r.alias(f, spec, words) || spec == nil:
		return
	}
	c := spec.Read(words[1:])
	if r.closely && f.depth == 0 && c.Needs != 0 && c.Role != syntax.Types && !r.finds(f, c) {
		r.stopped = true
		return
	}
	r.formatJobs(f, c)
	switch c.Role {
	case syntax.Types:
		r.types(f, c)
	case syntax.Carries:
		r.carries(f, c)
	case syntax.Buffers:
		r.changeBuffers(f, c)
	case syntax.Spawns:
		r.spawn(f, c)
	case syntax.Moves:
		r.step(f, layout.Step{Command: c})
	}
}

// alias follows a command-alias, and reports whether the command is one. The
// server is asked only about a name that is unknown, or is a one-word prefix:
// a built-in that cannot type must run from its arguments alone.
func (r *reader) alias(f frame, spec *syntax.Spec, words []syntax.Word) bool {
	name := words[0].Text
	if f.aliased {
		return false
	}
	entries := f.aliases
	if spec == nil || spec.Alias != name && !strings.Contains(name, "-") {
		entries = slices.Concat(entries, strings.Split(f.server.value("show-options", "-sv", "command-alias"), "\n"))
	}
	for _, entry := range entries {
		if entry == unseen {
			r.doubt(f, typing.Unseen, "the tmux server did not say what `"+name+"` stands for")
			return true
		}
		if body, found := strings.CutPrefix(entry, name+"="); found {
			r.expandAlias(f, body, words[1:])
			return true
		}
	}
	return false
}

func (r *reader) expandAlias(f frame, body string, args []syntax.Word) {
	f = f.inner()
	statements := r.parse(f, body)
	if last := len(statements) - 1; last >= 0 {
		statements[last].Words = slices.Concat(statements[last].Words, args)
	}
	f.aliased = true
	r.statements(f, statements)
}

// fail notes that a command is sure to fail. That ends a chain of arguments;
// in a file or a job, others may still run.
func (r *reader) fail(f frame) { r.stopped = r.stopped || f.depth == 0 && r.call.control == nil }

// finds reports whether a command's target may exist when its turn comes.
func (r *reader) finds(f frame, c syntax.Command) bool {
	if len(f.history) > 0 {
		forecast, _, err := r.forecast(f)
		return err != nil || forecast.Finds(c.Flags['t'], c.Needs)
	}
	probe := []string{"capture-pane", "-p", "-S0", "-E0"}
	switch c.Needs {
	case syntax.Window:
		probe = []string{"list-panes"}
	case syntax.Session:
		probe = []string{"has-session"}
	}
	_, err := f.server.ask(append(probe, "-t", c.Flags['t']))
	return err == nil || !strings.HasPrefix(err.Error(), "can't find ")
}

// step notes a command that changes where later targets lead.
func (r *reader) step(f frame, step layout.Step) {
	if f.maybe && step.Role != syntax.Carries || strings.Contains(step.Flags['t']+step.Flags['s'], unseen) {
		f.history = append(f.history, layout.Step{Turn: layout.Lost})
	}
	if f.history = append(f.history, step); r.closely && f.depth == 0 {
		if _, lastRuns, err := r.forecast(f); err == nil && !lastRuns {
			r.fail(f)
		}
	}
}

// forecast replays the history on a copy of the server.
func (r *reader) forecast(f frame) (forecast *layout.Layout, lastRuns bool, err error) {
	const snapshotUnits = 100
	if forecast, err = f.server.snapshot(); err != nil {
		return nil, false, err
	}
	r.work += snapshotUnits + len(f.history)
	for _, step := range f.history {
		lastRuns = forecast.Apply(step)
	}
	return forecast, lastRuns, nil
}

// aside follows commands that may not run, or not in turn. If they change the
// layout, what comes after them can rely only on pane ids.
func (r *reader) aside(f frame, follow func()) {
	before, buffersBefore := len(f.history), f.buffers
	if follow(); len(f.history) > before {
		f.history = slices.Insert(f.history, before, layout.Step{Turn: layout.Lost})
	}
	if len(f.buffers) != len(buffersBefore) {
		f.buffers = append(f.buffers, unknownChange)
	}
}

// postponed follows commands that a hook or a key will run. They change nothing
// for the rest of this call, and their keys are summed by themselves.
func (r *reader) postponed(f frame, byKey bool, follow func(frame)) {
	r.groups++
	then := *f.state
	then.history = append(slices.Clip(then.history), layout.Step{Turn: layout.Later})
	then.buffers, then.aliases = slices.Clip(then.buffers), slices.Clip(then.aliases)
	if r.spend(f, len(then.history)/10+len(then.options)/10+len(then.variables)/10) {
		then.options, then.variables = maps.Clone(then.options), maps.Clone(then.variables)
		f.state, f.group, f.later, f.byKey, f.maybe = &then, r.groups, true, byKey, false
		f.input = &input{from: strings.NewReader("")}
		follow(f)
	}
}

// job follows the programs that the server would start.
func (r *reader) job(f frame, commands []shell.Command) {
	r.jobs = r.jobs || len(commands) > 0 && !f.later
	r.plan.Openings = append(r.plan.Openings, shell.Openings(commands)...)
	r.aside(f, func() {
		for _, command := range commands {
			for _, path := range command.Writes {
				r.writes(f, shell.Within(command.Dir, path))
			}
			switch program := command.Program(); {
			case !r.spend(f, 1):
				return
			case program == "tmux" || strings.Contains(program, unseen) && looksLikeTmux(command.Args):
				r.client(f, command)
				if command.Strayed { // judged by itself, since that may be the same server
					stray := f
					r.groups++
					stray.state, stray.group = r.state([]string{"-L", "default"}), r.groups
					r.client(stray, command)
				}
			case program == "herdr" || program == "panetalk":
				answered := f.byKey && slices.ContainsFunc(command.Args, isTemplate) // then the words are a person's
				r.plan.Launches = append(r.plan.Launches, typing.Launch{Args: command.Args, Poses: f.terminal && !answered})
			}
		}
	})
}

// inTerminal is [reader.job] for a pane or a popup, which may start in another folder.
func (r *reader) inTerminal(f frame, dir string, commands []shell.Command) {
	f.terminal = true
	r.job(f.enter(dir), commands)
}

// isTemplate reports whether a word has a place for an answer to command-prompt.
func isTemplate(word string) bool {
	return strings.Contains(word, "%%") || strings.Contains(word, "%1")
}

// looksLikeTmux reports whether a program that is not spelt out, such as
// "$TMUX_BIN", is given a tmux command that types.
func looksLikeTmux(args []string) bool {
	return slices.ContainsFunc(syntax.ReadLine(args[1:]).Statements, func(s syntax.Statement) bool {
		spec := syntax.Lookup(s.Words[0].Text)
		return spec != nil && spec.Role == syntax.Types
	})
}
