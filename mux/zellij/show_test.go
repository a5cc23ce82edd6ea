package zellij_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/mux/zellij"
)

// paneInTab is a session's file that has pane 7 in a tab. The file counts tabs from 0, and go-to-tab from 1.
func paneInTab(tab int) string {
	return fmt.Sprintf("tabs {\ntab {\nposition %d\n}\n}\npanes {\npane {\nid 7\nis_plugin false\ntab_position %[1]d\n}\n}\n", tab-1)
}

// Real Zellij rewrites its file at moments of its own, so stand-ins hold the lag still: tmux is a server
// with a pane below it, and a script answers the actions. The file catches up at the first jump.
func TestAJumpFollowsATabWhoseNumberWasStale(t *testing.T) {
	w := rig.New(t)
	w.Setenv(zellij.FolderVar, w.Mkdir("zellij"))
	socket := w.Mkdir("zellij/0.43.1") + "/lab"
	w.Run("tmux", "-S", socket, "new-session", "-d", "-e", "ZELLIJ_PANE_ID=7", "exec sleep 600").OK()
	client := w.Mkdir("client") + "/zellij"
	if err := os.Symlink("/bin/sh", client); err != nil {
		t.Fatal(err)
	}
	w.Terminal(client)

	w.Setenv("FILE", w.Write(w.Home+"/.cache/zellij/0.43.1/session_info/lab/session-metadata.kdl", paneInTab(3)))
	w.Setenv("FRESH", w.Write("fresh", paneInTab(2)))
	w.Setenv("FRONT", w.Write("front", "0"))
	w.Write(w.Bin+"/zellij", `#!/bin/sh
case "$3 $4" in
"list-clients ") echo "1 terminal_$(cat "$FRONT")" ;;
"go-to-tab 3") cp "$FRESH" "$FILE" ;;
"go-to-tab 2") printf 7 >"$FRONT" ;;
esac
`)
	w.Enter()
	rig.Wait(t, "the pane in its stale tab, with a client", func() bool {
		panes, _ := zellij.Driver{}.Panes(t.Context(), socket)
		return len(panes) == 1 && panes[0].Window == "3" && len(panes[0].Clients) == 1
	})

	hint, err := zellij.Driver{}.Focus(t.Context(), socket, "7")
	if front := w.Read("front"); err != nil || front != "7" || strings.Contains(hint, "floating") {
		t.Errorf("pane %s is in front, and the hint is %q (%v)", front, hint, err)
	}
}
