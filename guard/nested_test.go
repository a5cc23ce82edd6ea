package guard

import (
	"os"
	"strings"
	"testing"

	"panetalk/guard/shell"
)

func TestANestedCallReadsFilesFromItsPanesFolder(t *testing.T) {
	t.Setenv("TMUX", "")
	t.Setenv("TMUX_TMPDIR", t.TempDir())
	t.Chdir(t.TempDir())
	if err := os.WriteFile("a.conf", []byte("run-shell 'pi go'"), 0o600); err != nil {
		t.Fatal(err)
	}
	pane := runningPane(t, "sh", "-c", waits)
	pane.Server = t.TempDir() + "/none"
	t.Chdir(t.TempDir())
	plan := testPolicy(&fakeHub{}).readNested(shell.Command{Args: strings.Fields("tmux source-file a.conf")}, pane)
	if len(plan.Openings) != 1 || plan.Openings[0] != "go" {
		t.Errorf("got %+v", plan)
	}
}
