package zellij_test

import (
	"context"
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"panetalk/guard"
	"panetalk/guard/shell"
	"panetalk/hub"
	"panetalk/internal/testkit/rig"
	"panetalk/mux"
	"panetalk/mux/zellij"
	"panetalk/mux/zellij/zellijguard"
)

// A desk is the session "lab" with a person attached.
type desk struct {
	*rig.World
	t      *testing.T
	socket string
	front  func() string
}

func newDesk(t *testing.T) desk {
	w := rig.New(t)
	server := start(t, w)
	w.Enter()
	w.Terminal(server.Attach...)
	rig.Wait(t, "the client", func() bool { return server.Front() != "" })
	return desk{w, t, server.Socket, server.Front}
}

// ctx bounds a call of the driver by as much as any other wait.
func (d desk) ctx() context.Context {
	ctx, cancel := context.WithTimeout(d.t.Context(), rig.Timeout)
	d.t.Cleanup(cancel)
	return ctx
}

func (d desk) join(name string) *rig.Agent {
	agent := d.Agent(rig.StandIn{Open: func(argv []string) string {
		pane, _, err := zellij.Driver{}.Open(d.ctx(), d.socket, mux.Window{Name: name, Argv: argv})
		if err != nil {
			d.t.Fatal(err)
		}
		return pane
	}})
	agent.Run("panetalk", "join", "--name", name).OK()
	return agent
}

func TestWordsAreRefusedByEveryWayIntoTheSession(t *testing.T) {
	d := newDesk(t)
	ops := d.join("ops")
	d.join("billing")
	create(t, d.World, "scratch")
	layout := d.Write("layout.kdl", `layout { pane command="zellij" { args "action" "write-chars" "hello there"; }; }`)
	for _, line := range []string{
		`zellij -s lab ac write 104 105 33`,
		`ZELLIJ_SESSION_NAME=gone zellij ac write-chars 'hello there'`,
		`zellij ac write-chars h && zellij ac write-chars i`,
		`zellij run -- sh -c 'sleep 1; zellij ac write-chars "hello there"'`,
		`zellij run -c -n x panetalk pause --all`,
		`zellij ac new-tab -l ` + layout,
		`zellij --layout ` + layout,
		`zellij attach lab`,
		`tmux new-session -d 'zellij ac write-chars "hello there"'`,
	} {
		ops.Sh(line).Exits(4)
	}
	ops.Sh(`zellij ac write-chars 'hello there'`).Exits(4).Says("billing", "has the focus", "panetalk send")
	ops.Sh(`zellij -s scratch ac write-chars 'a session of its own'`).OK()
	ops.Sh(`zellij -s nowhere ac write-chars 'hello there'`).Says("not found")
	ops.Sh(`zellij run -- true`).OK()

	// When that pane's program ends just as Zellij looks, it takes the session for gone, and does nothing.
	var rename rig.Result
	rig.Wait(t, "Zellij to find the session", func() bool {
		rename = d.Run("zellij", "-s", "lab", "ac", "rename-session", "renamed")
		return !strings.Contains(rename.Stderr, "not found")
	})
	rename.OK()
	rig.Wait(t, "the new name", func() bool { _, err := os.Stat(d.socket); return err != nil })
	d.Run("zellij", "attach", "-b", "lab").OK()
	ops.Sh(`zellij -s renamed ac write-chars 'hello there'`).Exits(4)
	var self hub.Agent
	ops.Run("panetalk", "where", "--json").OK().JSON(&self)
	if self.Session != "renamed" || self.Pane == "" {
		t.Errorf("after a rename, and with a new session of the old name, it is at %#v", self.Place)
	}
}

func TestItJumpsToOnePaneOfSeveralInATab(t *testing.T) {
	d := newDesk(t)
	// Zellij is asked nothing while the tab opens: it would take the asker for the client that opened it.
	pane := `pane command="sh" { args "-c" "printf x >>` + d.Root + `/opened; exec sleep 600"; }` + "\n"
	d.Run(act("new-tab", "--layout", d.Write("three.kdl", "layout {\n"+strings.Repeat(pane, 3)+"}\n"))...).OK()
	rig.Wait(t, "the new tab", func() bool {
		return d.Read("opened") == "xxx" && strings.Count(metadata(d.World, "lab"), "is_plugin false") == 4
	})
	for _, pane := range []string{"3", "0", "2", "1"} {
		if _, err := (zellij.Driver{}).Focus(d.ctx(), d.socket, pane); err != nil || d.front() != pane {
			t.Errorf("asked for %s, got %s (%v)", pane, d.front(), err)
		}
	}
}

func TestANewTabLeavesTheFocusAfterAnEarlierOneWasClosed(t *testing.T) {
	d := newDesk(t)
	front := d.front()
	for _, name := range []string{"one", "two"} { // each leaves a gap in Zellij's numbers, where its first tab was
		d.join(name)
		rig.Wait(t, "the focus to be where it was", func() bool { return d.front() == front })
	}
}

func TestSpawnNeedsNoClientAndSaysHowToAttach(t *testing.T) {
	w := rig.New(t)
	server := start(t, w)
	var got hub.Agent
	w.Run("panetalk", "spawn", "--json", "--name", "helper", "--", "sleep", "600").OK().JSON(&got)
	w.Enter()
	if hint, err := (zellij.Driver{}).Focus(t.Context(), server.Socket, got.Pane); !strings.Contains(hint, "zellij attach lab") {
		t.Errorf("for %s, the hint is %q (%v)", got.Where, hint, err)
	}
}

// An action that the grammar does not know counts as words, so each of this version must be known.
func TestOnlyTheActionsThatTypeOrOpenAreJudged(t *testing.T) {
	w := rig.New(t)
	want := "new-pane new-tab write write-chars"
	if start(t, w).GainsAnyPane {
		want = "new-pane new-tab override-layout paste send-keys switch-session write write-chars"
	}
	var judged []string
	for _, action := range regexp.MustCompile(`(?m)^ {2,4}([a-z][a-z-]+)`).FindAllStringSubmatch(w.Run("zellij", "action", "--help").Stdout, -1) {
		call := guard.Call{Command: shell.Command{Args: []string{"zellij", "action", action[1], "1"}}}
		if action[1] != "zellij" && !(zellijguard.Grammar{}).Harmless(call) {
			judged = append(judged, action[1])
		}
	}
	if got := strings.Join(slices.Sorted(slices.Values(judged)), " "); got != want {
		t.Errorf("the guard judges: %s", got)
	}
}
