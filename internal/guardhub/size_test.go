package guardhub_test

import (
	"os"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/mux/muxes"
)

func TestMain(m *testing.M) { rig.Main(m) }

// The guard links the hub, so it grows with whatever it reaches of that.
func TestTheGuardIsOneBinaryUnder5MB(t *testing.T) {
	const limit = 5_000_000
	shims := rig.New(t).Shims
	binary, err := os.Stat(shims + "/../guard")
	if err != nil {
		t.Fatal(err)
	}
	if binary.Size() >= limit {
		t.Errorf("the guard has %d bytes; go tool nm -size -sort size on an unstripped build shows what grew", binary.Size())
	}
	for _, name := range muxes.All.Names() {
		if shim, _ := os.Stat(shims + "/" + name); !os.SameFile(shim, binary) || muxes.Grammars.Named(name) == nil {
			t.Errorf("%s lacks a shim that leads to the guard, or a grammar", name)
		}
	}
}
