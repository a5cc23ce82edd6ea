package teamwork

import (
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it opens agents in windows") }
