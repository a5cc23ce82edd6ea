package promises

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// TestEveryStoredHubOpens uses a copy of a hub that each format's first release
// wrote. testdata/hubs/N.sh is how it was made; the folder itself never changes.
func TestEveryStoredHubOpens(t *testing.T) {
	t.Parallel()
	formats, _ := filepath.Glob(filepath.Join(rig.Checkout(), "testdata/hubs/*/format"))
	fresh := rig.New(t)
	fresh.Run("panetalk", "roster").OK()
	if current := strings.TrimSpace(fresh.Read(fresh.Hub + "/format")); len(formats) == 0 || filepath.Base(filepath.Dir(formats[len(formats)-1])) != current {
		t.Fatalf("no hub of format %s is stored", current)
	}
	for _, format := range formats {
		w := rig.New(t)
		check(t, os.RemoveAll(w.Hub))
		check(t, os.CopyFS(w.Hub, os.DirFS(filepath.Dir(format))))
		person := w.Person()
		person.Run("panetalk", "rules", "check").OK()
		person.Run("panetalk", "roster", "--all").OK().Says("ann", "supervisor", "offline, paused, 3 mail")
		person.Run("panetalk", "inbox").OK().Says("from ann", "> for the human")
		person.Run("panetalk", "log").OK().Says("answered", "cancelled", "expired", "approve")
		person.Run("panetalk", "thread", "list").OK().Says("release")
		person.Run("panetalk", "resume", "bob").OK()

		ann, bob := w.Agent(rig.StandIn{Process: "script"}), w.Agent(rig.StandIn{Process: "script"})
		ann.Run("panetalk", "join", "--name", "ann").OK()
		bob.Run("panetalk", "join", "--name", "bob").OK()
		ann.Run("panetalk", "send", "--key", "once", "bob", "waiting").OK().Says("nothing was sent again")
		ann.Run("panetalk", "send", "bob", "approved and granted").OK()
		ann.Run("panetalk", "inbox", "--all").OK().Says("> the answer", "report complete", "ref job-7")
		mail := bob.Run("panetalk", "inbox").OK().Stdout
		var bodies []string
		for line := range strings.Lines(mail) {
			if body, quoted := strings.CutPrefix(line, "> "); quoted {
				bodies = append(bodies, strings.TrimSpace(body))
			}
		}
		if got := strings.Join(bodies, "|"); got != "waiting|in the thread|approved and granted|Subject: note|déjà|vu" {
			t.Errorf("%s: bob got %s", format, got)
		}
	}
}
