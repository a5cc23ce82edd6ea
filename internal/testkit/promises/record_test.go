package promises

import (
	"flag"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

var update = flag.Bool("update", false, "add what is new to testdata/promises; nothing is ever taken out")

func TestMain(m *testing.M) { rig.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// missing returns the lines of one list that the other lacks.
func missing(lines, from []string) []string {
	return slices.DeleteFunc(slices.Clone(lines), func(line string) bool { return slices.Contains(from, line) })
}

// holdTo compares what there is with what was promised, a line for each promise.
func holdTo(t *testing.T, name string, now []string) {
	t.Helper()
	path := filepath.Join(rig.Checkout(), "testdata/promises", name)
	stored, _ := os.ReadFile(path)
	promised := strings.FieldsFunc(string(stored), func(r rune) bool { return r == '\n' })
	slices.Sort(now)
	for _, line := range missing(promised, now) {
		t.Errorf("a promise is broken: %s", line)
	}
	added := missing(slices.Compact(now), promised)
	if *update {
		check(t, os.MkdirAll(filepath.Dir(path), 0o755))
		check(t, os.WriteFile(path, []byte(strings.Join(slices.Sorted(slices.Values(append(promised, added...))), "\n")+"\n"), 0o644))
	} else if len(added) > 0 {
		t.Errorf("these would be promised for ever; if that is meant, run go test ./internal/testkit/promises -update:\n%s", strings.Join(added, "\n"))
	}
}
