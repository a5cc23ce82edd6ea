package tmux_test

import (
	"testing"

	"panetalk/internal/testkit/muxtest"
	"panetalk/internal/testkit/rig"
	"panetalk/mux/tmux"
)

func TestMain(m *testing.M) { rig.Main(m) }

func TestConformance(t *testing.T) {
	rig.EveryTmux(t, func(t *testing.T, program string) {
		muxtest.Run(t, muxtest.Fixture{
			Driver: tmux.Driver{},
			Can:    muxtest.Abilities{Spawn: true, Screen: true, Jump: true, Notice: true, AnyPane: true},
			Start: func(_ *testing.T, w *rig.World) muxtest.Server {
				w.UseTmux(program)
				server := w.Tmux()
				return muxtest.Server{
					Socket: server.Socket, Attach: []string{"tmux", "-u", "attach"},
					Front: func() string { return server.Run("list-clients", "-F", "#{pane_id}") },
					Type: func(pane, text string) []string {
						return []string{"tmux", "-L", "default", "send-keys", "-t", pane, text}
					},
					Interrupt: func(pane string) []string { return []string{"tmux", "send-keys", "-t", pane, "C-c"} },
				}
			},
		})
	})
}
