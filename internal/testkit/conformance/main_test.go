package conformance

import (
	"slices"
	"testing"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

type variant = harnesstest.Variant

// A row is a scenario, and whether it is on a variant's list.
type row struct {
	scenario Scenario
	applies  bool
}

func can(v variant, abilities ...string) bool {
	return !slices.ContainsFunc(abilities, func(ability string) bool { return !slices.Contains(v.Can, ability) })
}

// eachVariant plays a list of scenarios in each variant, side by side.
func eachVariant(t *testing.T, start Scenario, list func(variant) []row) {
	t.Helper()
	t.Parallel()
	for _, v := range harnesstest.Variants() {
		var scenarios []Scenario
		for _, row := range list(v) {
			if row.applies {
				scenarios = append(scenarios, row.scenario)
			}
		}
		if len(scenarios) == 0 {
			continue
		}
		t.Run(v.Name, func(t *testing.T) {
			t.Parallel()
			Run(t, v, start, scenarios...)
		})
	}
}
