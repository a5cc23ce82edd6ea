package codex_test

import (
	"testing"

	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

// The tests here are of what is particular to Codex. All else is in internal/testkit/conformance.
func TestMain(m *testing.M) { rig.Main(m) }

type (
	session  = conformance.Session
	settings = harnesstest.Settings
	args     = map[string]any
)

// run plays scenarios in a Codex with its daemon.
func run(t *testing.T, start conformance.Scenario, scenarios ...conformance.Scenario) {
	t.Helper()
	t.Parallel()
	conformance.Run(t, harnesstest.Codex.Variants()[0], start, scenarios...)
}
