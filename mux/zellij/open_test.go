package zellij

import (
	"os"
	"os/exec"
	"testing"
	"time"
)

func TestThePlaceholderTabLastsUntilTheNewPaneReportsOrIsGivenUp(t *testing.T) {
	for name, end := range map[string]func(dir string) error{
		"reports":     func(dir string) error { return os.WriteFile(dir+"/pane", []byte("8 123\n"), 0o600) },
		"is given up": os.Remove,
	} {
		t.Run(name, func(t *testing.T) {
			dir := t.TempDir()
			ended := make(chan error, 1)
			go func() { ended <- exec.CommandContext(t.Context(), "/bin/sh", "-c", placeholder, dir).Run() }()
			select {
			case err := <-ended:
				t.Fatalf("it ended before its tab was known to exist: %v", err)
			case <-time.After(100 * time.Millisecond):
			}
			if err := end(dir); err != nil {
				t.Fatal(err)
			}
			if err := <-ended; err != nil {
				t.Error(err)
			}
		})
	}
}
