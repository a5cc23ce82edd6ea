package main

import (
	"fmt"
	"maps"
	"os"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// eachCase runs the cases of a file in one scene for each tmux.
func eachCase(t *testing.T, file string, check func(t *testing.T, s *scene, want, line string)) {
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		t.Parallel()
		s := newScene(t, w)
		for _, c := range cases(string(text)) {
			line := c[1]
			if setUp, rest, found := strings.Cut(line, " &&& "); found {
				s.Sh(setUp).OK()
				line = rest
			}
			check(t, s, c[0], line)
			s.reset()
		}
	})
}

func TestEverySpellingOfWordsIsRefused(t *testing.T) {
	rig.SkipIfShort(t, "it makes hundreds of calls to real tmux")
	t.Parallel()
	eachCase(t, "testdata/refused.txt", func(t *testing.T, s *scene, victim, line string) {
		before := s.state()
		result := s.me.Sh(line)
		if result.Code != 4 || !strings.Contains(result.Stderr, "panetalk send") {
			t.Errorf("not refused: %s", result)
		}
		if got := s.panes[victim].Typed(); got != "" {
			t.Errorf("%s: leaked %q", line, got)
		}
		if after := s.state(); after != before && !strings.Contains(line, "-C attach") {
			t.Errorf("%s: part of it ran:\n%s", line, after)
		}
		s.unguarded(line)
		got := ""
		rig.Wait(t, "the words of "+line, func() bool { got += s.panes[victim].Typed(); return len(got) > 1 })
	})
}

func TestHarmlessCallsAndRepairsGoThrough(t *testing.T) {
	rig.SkipIfShort(t, "it makes hundreds of calls to real tmux")
	t.Parallel()
	eachCase(t, "testdata/allowed.txt", func(t *testing.T, s *scene, want, line string) {
		if result := s.me.Sh(line); result.Code != 0 || strings.Contains(result.Stderr, "panetalk") {
			t.Errorf("noticed: %s", result)
		}
		typed := s.typed()
		var got []string
		for _, name := range slices.Sorted(maps.Keys(typed)) {
			got = append(got, fmt.Sprintf("%s=%q", name, typed[name]))
		}
		if strings.Join(got, " ") != strings.TrimPrefix(want, "-") {
			t.Errorf("%s: got %s, want %s", line, got, want)
		}
	})
}
