package claude

import (
	"testing"

	"panetalk/hub"
)

func TestMirror(t *testing.T) {
	statuses := map[rune]string{'i': hub.Idle, 'b': hub.Busy, 'w': hub.Waiting, '?': ""}
	for _, c := range []struct {
		name, state, ticks, want string
		byMod                    bool
	}{
		{"Esc", hub.Busy, "bbii", hub.Idle, false},
		{"one idle tick between two turns", hub.Busy, "bbib", hub.Busy, false},
		{"a status that lags behind a new turn", hub.Busy, "iiiiiiii", hub.Busy, false},
		{"a prompt that was blocked", hub.Busy, "iiiiiiiiiiiiiiiiiiii", hub.Idle, false},
		{"a dialog", hub.Busy, "bww", hub.Waiting, true},
		{"its answer", hub.Waiting, "wbb", hub.Busy, true},
		{"a status that lags behind a dialog", hub.Waiting, "bbbbbbbb", hub.Waiting, false},
		{"a dialog that never showed", hub.Waiting, "bbbbbbbbbbbbbbbbbbbb", hub.Busy, false},
		{"the answer to one that no hook told of", hub.Busy, "bwwbb", hub.Busy, true},
		{"background work", hub.Idle, "bbbb", hub.Idle, false},
		{"the mod ends its own turns", hub.Busy, "bbiiii", hub.Busy, true},
		{"no status file", hub.Busy, "????", hub.Busy, false},
	} {
		states, state := mirror{byMod: c.byMod}, c.state
		for _, tick := range c.ticks {
			state = states.correct(state, statuses[tick])
		}
		if state != c.want {
			t.Errorf("%s: %s, not %s", c.name, state, c.want)
		}
	}
}
