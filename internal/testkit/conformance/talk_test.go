package conformance

import "testing"

func TestTalk(t *testing.T) {
	eachVariant(t, (*Session).Start, func(v variant) []row {
		return []row{{sendsWhatThePersonMeantOrNothing, v.Talk != ""}}
	})
}
