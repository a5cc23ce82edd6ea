package disk

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestReadGivesAFileOfAnySizeWhole(t *testing.T) {
	dir := t.TempDir()
	path, text := filepath.Join(dir, "file"), strings.Repeat("seven.\n", 20_000)
	for _, size := range []int{0, 1023, 1024, 1025, 4096, 4097, len(text)} {
		if err := os.WriteFile(path, []byte(text[:size]), 0o600); err != nil {
			t.Fatal(err)
		}
		if got, err := Read(path); err != nil || string(got) != text[:size] {
			t.Errorf("of %d bytes, got %d and %v", size, len(got), err)
		}
	}
	if _, err := Read(dir); err == nil || !strings.Contains(err.Error(), dir) {
		t.Errorf("a folder gave %v", err)
	}
}
