package conformance

import (
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// A variant is one way to run a harness.
type variant struct {
	name string
	kind harnesstest.Kind
	args []string
	talk string // what the person types for /talk
}

var variants = []variant{
	{name: "pi", kind: harnesstest.Pi, talk: "/talk"},
	{name: "claude", kind: harnesstest.Claude, talk: "/talk"},
	{name: "claude-no-mods", kind: harnesstest.Claude, talk: "/talk", args: []string{
		"--managed-settings", `{"pluginConfigs":{"cc-plugin-sec-default@builtin":{"options":{"allowManagedModsOnly":true}}}}`,
	}},
	{name: "codex", kind: harnesstest.Codex, talk: "$talk"},
}

// A session is a real harness, with panetalk installed, in the window "asker".
type session struct {
	*harnesstest.Agent
	variant
	t *testing.T
	w *rig.World
}

// eachVariant starts each variant once, in a world of its own, and runs a test in it.
func eachVariant(t *testing.T, test func(*session)) {
	t.Helper()
	t.Parallel()
	for _, v := range variants {
		t.Run(v.name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts := harnesstest.New(t, w)
			w.Run("panetalk", "install", "--yes").OK()
			s := &session{Agent: hosts.Start(v.kind, harnesstest.Options{Window: "asker", Args: v.args}), variant: v, t: t, w: w}
			s.waitRest()
			test(s)
		})
	}
}

// waitRest waits until both the hub and the harness have the agent at rest.
func (s *session) waitRest() {
	s.t.Helper()
	s.Wait("the hub to have it idle", func() bool {
		var agents []hub.Agent
		s.w.Run("panetalk", "roster", "--json").OK().JSON(&agents)
		for _, agent := range agents {
			if agent.Pane == s.Pane && len(agent.Can) > 0 {
				return agent.State == hub.Idle
			}
		}
		return false
	})
	s.WaitIdle()
}
