package conformance

import (
	"path"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

// A Scenario finds the agent at rest, with no mail and no draft, and leaves it so. It depends on no other.
type Scenario func(*Session)

// Run plays scenarios as subtests named for their functions. They share one start of the harness,
// but those after a failure get a new one. The start function is [Session.Start], or one that prepares for it.
func Run(t *testing.T, v harnesstest.Variant, start Scenario, scenarios ...Scenario) {
	t.Helper()
	rig.SkipIfShort(t, "it runs a real harness")
	var s *Session
	for _, scenario := range scenarios {
		started := true
		name := path.Ext(runtime.FuncForPC(reflect.ValueOf(scenario).Pointer()).Name())[1:]
		passed := t.Run(name, func(sub *testing.T) {
			if s == nil {
				s = &Session{V: v, T: &sharedT{TB: sub, owner: t}}
			}
			s.T.TB = sub
			defer func() {
				s.report()
				s.T.TB = t
			}()
			if s.W == nil {
				started = false
				s.W = rig.New(s.T, "panetalk-mcp")
				s.Hosts = harnesstest.New(s.T, s.W)
				s.Configure(v.Settings)
				start(s)
				started = true
			}
			scenario(s)
			s.discardClosingWords()
			s.Model.Answer(nil)
			s.Model.AnswerSide(nil)
		})
		if !started {
			t.Fatal("the harness did not start, so no further scenario ran")
		}
		if !passed {
			s = nil
		}
	}
}

// A sharedT lets a world outlive the subtest that made it: failures go to the running scenario, and clean-ups to the owner.
type sharedT struct {
	testing.TB
	owner testing.TB
}

func (t *sharedT) Cleanup(f func()) { t.owner.Cleanup(f) }

func (s *Session) report() {
	if s.T.Failed() && s.Agent != nil {
		stored := s.Conversation()
		s.T.Logf("%s shows:\n%s\nIts conversation ends:%v", s.Window, strings.TrimSpace(s.Screen()), stored[max(0, len(stored)-12):])
	}
}
