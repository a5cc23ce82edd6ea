package guarding_test

import (
	"os"
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The guards link the hub, so they grow with whatever they reach of it.
func TestEachGuardIsUnder4MB(t *testing.T) {
	const limit = 4_000_000
	shims := rig.New(t).Shims
	for _, name := range []string{"tmux", "herdr"} {
		info, err := os.Stat(shims + "/" + name)
		if err != nil {
			t.Fatal(err)
		}
		if info.Size() >= limit {
			t.Errorf("the %s guard has %d bytes; go tool nm -size -sort size on an unstripped build shows what grew", name, info.Size())
		}
	}
}
