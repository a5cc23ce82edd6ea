package rules

import (
	"fmt"
	"time"
)

// RateWindow is the longest time that any rate looks back.
const RateWindow = 10 * time.Minute

// CodeRate is the code of a refusal by a rate.
const CodeRate = "rate-limit"

// An Earlier is a message that the same sender sent before.
type Earlier struct {
	Age           time.Duration
	SameRecipient bool
}

// Rate checks one more message against the rate limits, given the earlier ones, oldest first.
func (r *Rules) Rate(earlier []Earlier) Decision {
	var lastMinute, toPair []time.Duration
	for _, sent := range earlier {
		if sent.Age < time.Minute {
			lastMinute = append(lastMinute, time.Minute-sent.Age)
		}
		if sent.SameRecipient && sent.Age < RateWindow {
			toPair = append(toPair, RateWindow-sent.Age)
		}
	}
	if refusal := overRate(toPair, r.Limits.PerPair, "per_pair_per_10_minutes",
		"to one recipient in 10 minutes"); refusal.Code != "" {
		return refusal
	}
	return overRate(lastMinute, r.Limits.PerMinute, "per_minute", "a minute")
}

// overRate checks one rate limit. counts holds how much longer each earlier message counts against it.
func overRate(counts []time.Duration, limit int, key, per string) Decision {
	if limit == 0 || len(counts) < limit {
		return Decision{}
	}
	wait := counts[len(counts)-limit].Truncate(time.Second) + time.Second
	return Decision{
		Code:   CodeRate,
		Reason: fmt.Sprintf("the limit is %d messages %s; the next may go in %s", limit, per, wait),
		Source: Source{Key: "limits." + key},
	}
}
