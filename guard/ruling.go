package guard

import (
	"fmt"
	"os"
	"slices"
)

// A ruling is a verdict, and for a refusal what the caller is told.
type ruling struct {
	Verdict
	explanation string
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

// enforce records the rulings, and returns the refusal if one stands. One
// refusal stops the whole call, so the keys that were allowed beside it are not
// recorded as typed.
func (p *policy) enforce(rulings []ruling) error {
	var explanations []string
	stands := anyRefused(rulings)
	trusted := stands && p.trusted()
	stands = stands && !trusted && !p.settings.Warn
	for _, r := range rulings {
		if r.Refused && trusted {
			r.Refused, r.Reason = false, "a trusted program"
		}
		if r.Refused && !slices.Contains(explanations, r.explanation) {
			explanations = append(explanations, r.explanation)
		}
		if r.Refused && !stands {
			r.Refused, r.Reason = false, "warning: "+r.Reason
		}
		if r.Refused == stands {
			p.hub.Record(r.Verdict)
		}
	}
	if stands {
		return refusal("refused, and nothing was typed or run", explanations)
	}
	if len(explanations) > 0 {
		fmt.Fprintln(os.Stderr, "panetalk:", refusal(`let through only because guard.mode is "warn"`, explanations))
	}
	return nil
}
