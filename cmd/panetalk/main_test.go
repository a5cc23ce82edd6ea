package main

import "testing"

func TestACommandIsTheSameWhenBuiltAlone(t *testing.T) {
	for name := range frequent {
		alone, _, _ := rootFor([]string{name}).Find([]string{name})
		among, _, _ := rootCommand().Find([]string{name})
		if alone.Name() != name || alone.UsageString() != among.UsageString() {
			t.Errorf("alone:\n%s\namong the others:\n%s", alone.UsageString(), among.UsageString())
		}
	}
}
