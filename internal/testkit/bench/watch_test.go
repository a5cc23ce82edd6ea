package bench

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

// crowd returns a world with 200 live agents in panes, and mail for some of them and for the person.
func crowd(b *testing.B) *rig.World {
	w := rig.New(b, "panetalk-watch")
	w.Write(w.Hub+"/rules.toml", "[limits]\nper_minute = 0\nper_pair_per_10_minutes = 0\nstuck_after = '1h'\n")
	for i := range 200 {
		name := fmt.Sprint("agent", i)
		w.Tmux().Window(name, "panetalk", "run", "--name", name, "--role", "worker", "--", "sleep", "1h")
	}
	rig.Wait(b, "200 agents", func() bool { return strings.Count(w.Run("panetalk", "roster").Stdout, "agent://") == 200 })
	for i := range 10 {
		w.Run("panetalk", "send", fmt.Sprint("agent", i), body).OK()
		w.Run("panetalk", "send", "human", body).OK()
	}
	return w
}

func BenchmarkStatus(b *testing.B) {
	w := crowd(b)
	w.Run("panetalk", "status").OK().Says("10 unread")
	bar := w.Agent(rig.StandIn{Process: "script"})
	// A status bar asks every few seconds, and by then the hub's upkeep is due again.
	for name, pause := range map[string]time.Duration{"back to back": 0, "as a bar asks": 300 * time.Millisecond} {
		side := func(command string) Side {
			return Side{command, func() time.Duration { time.Sleep(pause); return bar.Time(0, "panetalk", command) }}
		}
		b.Run(name, func(b *testing.B) {
			Compare(b, max(40, 400-int(pause.Milliseconds())*2), 1.5, side("status"), side("version"))
		})
	}
}

func BenchmarkWatch(b *testing.B) {
	w := crowd(b)
	b.Run("dashboard", func(b *testing.B) {
		pane := w.Tmux().Window("watch", "panetalk", "watch")
		w.Tmux().WaitFor(pane, "200 agents")
		pid, _ := strconv.Atoi(w.Tmux().Run("display-message", "-p", "-t", pane, "#{pane_pid}"))
		time.Sleep(5 * time.Second) // for the look that follows the last event
		atRest(b, pid, 50)
	})
	b.Run("tmux plugin", func(b *testing.B) {
		w.Tmux().Run("set-option", "-g", "@panetalk-borders", "on", ";", "run-shell", "panetalk tmux")
		time.Sleep(5 * time.Second)
		for _, pid := range w.Processes() {
			if process, err := place.Find(pid); err == nil && slices.Contains(process.Args(), "--follow") {
				atRest(b, pid, 20)
				return
			}
		}
		b.Fatal("the plugin started no process")
	})
}
