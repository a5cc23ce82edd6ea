package tmuxguard

import (
	"os"
	"slices"
	"strings"
	"testing"

	"panetalk/guard"
	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestOnlyAPlainFileIsRead(t *testing.T) {
	for path, want := range map[string]struct{ text, fails bool }{
		"external.go": {text: true}, "gone": {}, "testdata": {}, os.DevNull: {}, "/dev/zero": {fails: true}, "external.go/below": {fails: true},
	} {
		if text, err := (machine{}).read(path); (text != "") != want.text || (err != nil) != want.fails {
			t.Errorf("%s: got %.20q, %v", path, text, err)
		}
	}
}

func TestANestedCallGoesToItsPanesServer(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	socket := w.TmuxNamed("far").Socket
	w.Write(w.Dir+"/say.conf", "send -t %0 ok")
	t.Chdir(w.Dir)
	plan := Grammar{}.Plan(guard.Call{
		Command: shell.Command{Args: strings.Fields("tmux source say.conf")}, From: typing.Pane{Place: place.Place{Mux: "tmux", Server: socket}},
	})
	if len(plan.Inputs) != 1 || plan.Inputs[0].Keys != "ok" || plan.Inputs[0].Pane.Server != socket || plan.Inputs[0].Pane.PID == 0 {
		t.Fatalf("got %+v", plan)
	}

	// A pid counts only if it is the server's child, and the server's only if it is tmux.
	server := plan.Inputs[0].Pane.RootPIDs[0]
	for holder, kept := range map[int][]int{server: {server}, 1: nil, -1: nil} {
		got := cannedWorld{}.server(nil).inView(typing.Pane{PID: plan.Inputs[0].Pane.PID, RootPIDs: []int{holder}})
		if (got.PID != 0) != (holder == server) || !slices.Equal(got.RootPIDs, kept) || (got.Starts != nil) != (kept == nil) {
			t.Errorf("with the holder %d: got %+v", holder, got)
		}
	}
	if got := (cannedWorld{}).server(nil).inView(typing.Pane{PID: server, RootPIDs: []int{server}}); got.PID != 0 || got.RootPIDs == nil {
		t.Errorf("with a stale pid: got %+v", got)
	}
}

func TestOnlyADeviceOtherThanNullMayBeATerminal(t *testing.T) {
	for path, want := range map[string]bool{"/dev/zero": true, os.DevNull: false, "external.go": false} {
		file, err := os.Open(path)
		if err != nil {
			t.Fatal(err)
		}
		if got := isDevice(file); got != want {
			t.Errorf("%s: got %v", path, got)
		}
		_ = file.Close()
	}
}

func TestANestedCallReadsFilesFromItsOwnFolder(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	w.Write("sub/a.conf", "run-shell 'pi go'")
	plan := Grammar{}.Plan(guard.Call{Command: shell.Command{Args: strings.Fields("tmux source-file a.conf"), Dir: w.Root + "/sub"}})
	if len(plan.InitialPrompts) != 1 || plan.InitialPrompts[0] != "go" {
		t.Errorf("got %+v", plan)
	}
}
