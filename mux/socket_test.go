package mux

import (
	"errors"
	"os"
	"testing"
)

func TestSameSocket(t *testing.T) {
	t.Chdir(t.TempDir())
	if err := errors.Join(os.WriteFile("a", nil, 0o600), os.WriteFile("b", nil, 0o600), os.Symlink("a", "link")); err != nil {
		t.Fatal(err)
	}
	for paths, want := range map[[2]string]bool{{"a", "link"}: true, {"gone", "gone"}: true, {"a", "b"}: false, {"a", "gone"}: false, {}: false} {
		if got := SameSocket(paths[0], paths[1]); got != want {
			t.Errorf("%q: got %v", paths, got)
		}
	}
}
