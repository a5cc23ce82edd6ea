package herdr_test

import (
	"fmt"
	"testing"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/muxtest"
	"panetalk/internal/testkit/rig"
	"panetalk/mux/herdr"
)

func TestMain(m *testing.M) { rig.Main(m) }

// No package registry has herdr, so this runs against the stand-in.
func TestConformance(t *testing.T) {
	muxtest.Run(t, muxtest.Fixture{
		Driver: herdr.Driver{},
		Can:    muxtest.Abilities{Spawn: true, Screen: true, Jump: true, Notice: true, Names: true, AnyPane: true},
		Start:  start,
	})
}

func start(t *testing.T, w *rig.World) muxtest.Server {
	server, program := herdrfake.Start(t, w, "default"), herdrfake.Program(w)
	w.Setenv("HERDRFAKE_VERSION", "0.8.2")
	server.Label("w1", "lab")
	server.Add(herdrfake.Pane{ID: "w1:p1", PID: w.Start("sleep", "600").PID()})
	client := w.Mkdir("client") + "/herdr" // a shell under herdr's name, which waits at its terminal
	w.Run("cp", "/bin/sh", client).OK()
	var typed, shown string
	return muxtest.Server{
		Socket: server.Socket, Attach: []string{client}, Front: server.Focused,
		Type: func(pane, text string) []string {
			return []string{"herdr", "--session", "default", "pane", "send-text", pane, text}
		},
		Interrupt: func(pane string) []string { return []string{"herdr", "pane", "send-keys", pane, "ctrl+c"} },
		Typed:     func() string { typed += fmt.Sprint(program.Calls()); return typed },
		Shown:     func() string { shown += fmt.Sprint(server.Requests()); return shown },
	}
}
