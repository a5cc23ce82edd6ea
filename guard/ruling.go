package guard

import (
	"fmt"
	"os"
	"slices"

	"panetalk/guard/typing"
)

// A ruling is a verdict, and for a refusal what the caller is told.
type ruling struct {
	Verdict
	explanation string
	// permitted is set if a person has allowed these keys. They are then typed even if they cannot be recorded.
	permitted bool
	// otherAgent is set if the keys go to another agent, which a person can allow.
	otherAgent bool
	start      *typing.Start // in place of a verdict: it is always allowed, and only recorded
}

func (r ruling) allow(reason string) ruling {
	r.Reason = reason
	return r
}

func (r ruling) refuse(reason, explanation string) ruling {
	r.Refused, r.Reason, r.explanation = true, reason, explanation
	return r
}

func anyRefused(rulings []ruling) bool {
	return slices.ContainsFunc(rulings, func(r ruling) bool { return r.Refused })
}

// mustBeRecorded reports whether only the recorded verdict keeps a prompt from being mistaken for a person's.
func (r ruling) mustBeRecorded() bool {
	return len(r.InitialPrompts) > 0 || r.Text != "" && !r.permitted && (r.To != Agent{} || r.Anywhere)
}

// enforce records the rulings, and returns a refusal if the call must not run. One refusal stops the whole call, so its allowed
// keys are then not recorded as typed.
func (g *Guard) enforce(rulings []ruling) error {
	var explanations []string
	explain := func(text string) {
		if !slices.Contains(explanations, text) {
			explanations = append(explanations, text)
		}
	}
	trusted := anyRefused(rulings) && g.trusted()
	stands := anyRefused(rulings) && !trusted && !g.settings.Warn
	for _, r := range rulings {
		switch {
		case stands && !r.Refused:
			continue
		case r.start != nil:
			g.hub.RecordStart(*r.start)
			continue
		case !r.Refused:
		case trusted:
			r.Refused, r.Reason, r.permitted = false, "a trusted program", true
		case stands:
			explain(r.explanation)
		default:
			explain(r.explanation)
			r.Refused, r.Reason = false, "warning: "+r.Reason
		}
		if err := g.hub.Record(r.Verdict); err != nil && !stands && r.mustBeRecorded() {
			explain(g.unrecorded(r, err))
		}
	}
	switch {
	case len(explanations) == 0:
	case g.settings.Warn:
		fmt.Fprintln(os.Stderr, "panetalk:", refusal(`let through only because guard.mode is "warn"`, explanations))
	default:
		return refusal("refused, and nothing was typed or run", explanations)
	}
	return nil
}
