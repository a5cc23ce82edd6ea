package disk

import (
	"os"
	"path/filepath"
	"testing"
)

func TestSwapMakesAndReplacesAFileAndLeavesNoOther(t *testing.T) {
	dir := t.TempDir()
	path := filepath.Join(dir, "state")
	for _, text := range []string{"the first", "second"} {
		if err := Swap(path, []byte(text)); err != nil {
			t.Fatal(err)
		}
		got, _ := os.ReadFile(path)
		if files, _ := os.ReadDir(dir); string(got) != text || len(files) != 1 {
			t.Errorf("after %q the file holds %q, among %v", text, got, files)
		}
	}
}
