package tmuxguard

import (
	"maps"
	"slices"
	"strings"

	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
)

// finds reports whether a command's target may exist when its turn comes.
func (r *reader) finds(f frame, c syntax.Command) bool {
	if len(f.history) > 0 {
		forecast, _, err := r.forecast(f)
		return err != nil || forecast.Finds(c.Flags['t'], c.RequiredTarget)
	}
	probe := []string{"capture-pane", "-p", "-S0", "-E0"}
	switch c.RequiredTarget {
	case syntax.Window:
		probe = []string{"list-panes"}
	case syntax.Session:
		probe = []string{"has-session"}
	}
	_, err := f.server.ask(append(probe, "-t", c.Flags['t']))
	return err == nil || !strings.HasPrefix(err.Error(), "can't find ")
}

// step records a command that changes where later targets lead.
func (r *reader) step(f frame, step layout.Step) {
	if f.maybe && step.Role != syntax.NestsCommands || strings.Contains(step.Flags['t']+step.Flags['s'], unknownText) {
		f.history = append(f.history, layout.Step{Uncertainty: layout.UnknownCommands})
	}
	f.history = append(f.history, step)
	if r.precise && f.depth == 0 {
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

// followConditional follows commands that may not run, or may run out of order. If they change the layout,
// later commands can rely only on pane ids.
func (r *reader) followConditional(f frame, follow func()) {
	before, buffersBefore := len(f.history), f.buffers
	if follow(); len(f.history) > before {
		f.history = slices.Insert(f.history, before, layout.Step{Uncertainty: layout.UnknownCommands})
	}
	if len(f.buffers) != len(buffersBefore) {
		f.buffers = append(f.buffers, unknownChange)
	}
}

// asOtherClient follows the commands of a client that may be in any session.
// If they change nothing, it leaves no trace in the history.
func (s *state) asOtherClient(follow func()) {
	before := len(s.history)
	s.history = append(s.history, layout.Step{Uncertainty: layout.OtherClient})
	if follow(); len(s.history) == before+1 {
		s.history = s.history[:before]
	}
}

// postponed follows commands that a hook or a key will run. They change nothing for the rest of this call,
// and their keys get their own group.
func (r *reader) postponed(f frame, byKey bool, follow func(frame)) {
	r.groups++
	then := *f.state
	then.history = append(slices.Clip(then.history), layout.Step{Uncertainty: layout.Later})
	then.buffers, then.aliases = slices.Clip(then.buffers), slices.Clip(then.aliases)
	if r.spend(f, len(then.history)/10+len(then.options)/10+len(then.variables)/10) {
		then.options, then.variables = maps.Clone(then.options), maps.Clone(then.variables)
		f.state, f.group, f.later, f.byKey, f.maybe = &then, r.groups, true, byKey, false
		f.input, f.bound = inputOf(""), f.bound && byKey
		follow(f)
	}
}
