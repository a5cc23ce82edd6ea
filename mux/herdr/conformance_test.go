package herdr_test

import (
	"fmt"
	"os"
	"testing"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/muxtest"
	"panetalk/internal/testkit/rig"
	"panetalk/mux/herdr"
)

func TestMain(m *testing.M) { rig.Main(m) }

// No package registry has herdr, so this runs against the stand-in, unless RIG_HERDR names the real program.
func TestConformance(t *testing.T) {
	muxtest.Run(t, muxtest.Fixture{
		Driver: herdr.Driver{},
		Can:    muxtest.Abilities{Spawn: true, Screen: true, Jump: true, Notice: true, Names: true, AnyPane: true},
		Start:  start,
	})
}

func start(t *testing.T, w *rig.World) muxtest.Server {
	if program := os.Getenv("RIG_HERDR"); program != "" {
		return startReal(t, w, program)
	}
	server, program := herdrfake.Start(t, w, "default"), herdrfake.Program(w)
	w.Setenv("HERDRFAKE_VERSION", "0.8.2")
	server.Label("w1", "lab")
	server.Add(herdrfake.Pane{ID: "w1:p1", PID: w.Start("sleep", "600").PID()})
	client := w.Mkdir("client") + "/herdr" // a shell under herdr's name, which waits at its terminal
	w.Run("cp", "/bin/sh", client).OK()
	var typed, shown string
	return muxtest.Server{
		Socket: server.Socket, Attach: []string{client}, Front: server.Focused,
		Type: typeInto, Interrupt: interrupt,
		Typed: func() string { typed += fmt.Sprint(program.Calls()); return typed },
		Shown: func() string { shown += fmt.Sprint(server.Requests()); return shown },
	}
}

func typeInto(pane, text string) []string {
	return []string{"herdr", "--session", "default", "pane", "send-text", pane, text}
}

func interrupt(pane string) []string { return []string{"herdr", "pane", "send-keys", pane, "ctrl+c"} }

// realConfig keeps herdr off the network and silent, and has it draw its own notices.
const realConfig = `onboarding = false
[update]
version_check = false
manifest_check = false
[ui.sound]
enabled = false
[ui.toast]
delivery = "herdr"
`

func startReal(t *testing.T, w *rig.World, program string) muxtest.Server {
	w.Link("herdr", program)
	w.Write(w.Home+"/.config/herdr/config.toml", realConfig)
	w.Start("herdr", "server")
	rig.Wait(t, "the server", func() bool { return w.Run("herdr", "workspace", "create", "--label", "lab").Code == 0 })
	return muxtest.Server{
		Socket: w.Home + "/.config/herdr/herdr.sock", Attach: []string{"herdr"}, Type: typeInto, Interrupt: interrupt,
		Front: func() string {
			var reply struct {
				Result struct {
					Pane struct {
						ID string `json:"pane_id"`
					}
				}
			}
			w.Run("herdr", "pane", "current").OK().JSON(&reply)
			return reply.Result.Pane.ID
		},
	}
}
