package dashboard

import (
	"testing"

	"panetalk/internal/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }
