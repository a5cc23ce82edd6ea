package bench

import (
	"fmt"
	"os"
	"path/filepath"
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
	w.Write(w.Hub+"/rules.toml", noLimits)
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
	b.Run("back to back", func(b *testing.B) {
		Compare(b, 300, 1.5, timedBy(bar, "status", "panetalk", "status"), timedBy(bar, "version", "panetalk", "version"))
	})
	b.Run("as a bar asks", func(b *testing.B) {
		Compare(b, 30, 1.5, lone(timedBy(bar, "status", "panetalk", "status")), lone(timedBy(bar, "version", "panetalk", "version")))
	})
}

// lone pauses before each run, until the hub's upkeep is due again.
func lone(side Side) Side {
	return Side{side.Name, func() time.Duration {
		time.Sleep(260 * time.Millisecond)
		return side.Run()
	}}
}

// BenchmarkAtRest reports what the processes that stay hold and spend while they have nothing to do.
func BenchmarkAtRest(b *testing.B) {
	const span = 20 * time.Second
	d, w := newDuo(b), crowd(b)
	pane := w.Tmux().Window("watch", "panetalk", "watch")
	w.Tmux().WaitFor(pane, "200 agents")
	dashboard, _ := strconv.Atoi(w.Tmux().Run("display-message", "-p", "-t", pane, "#{pane_pid}"))
	w.Tmux().Run("set-option", "-g", "@panetalk-borders", "on", ";", "run-shell", "panetalk tmux")
	reader := d.Env(d.readerMark).Start("panetalk", "inbox", "--wait")
	time.Sleep(6 * time.Second) // for the look that follows the last event
	others := slices.DeleteFunc(w.Processes(), func(pid int) bool {
		process, err := place.Find(pid)
		return err != nil || !slices.Contains(process.Args(), "--follow")
	})
	if len(others) == 0 {
		b.Fatal("the plugin started no process")
	}
	resting := []struct {
		name      string
		pid       int
		megabytes float64
		before    time.Duration
	}{{"a waiting reader", reader.PID(), 20, 0}, {"watch", dashboard, 50, 0}, {"the tmux plugin", others[0], 20, 0}}
	for i, r := range resting {
		resting[i].before = processorTime(b, r.pid)
	}
	time.Sleep(span)
	for _, r := range resting {
		spent, peak := (processorTime(b, r.pid) - r.before).Round(time.Millisecond), peakMegabytes(r.pid)
		Report(b, fmt.Sprintf("%s %.1f MB / %g MB; %v of processor in %v", r.name, peak, r.megabytes, spent, span), peak/r.megabytes, 1)
	}
}

// peakMegabytes returns the most memory that a process has held, or 0 if it has ended.
func peakMegabytes(pid int) float64 {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	var kibibytes float64
	_, _ = fmt.Sscan(peak, &kibibytes)
	return kibibytes * 1024 / 1e6
}

func processorTime(b *testing.B, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		b.Skipf("NOT RUN: %s, which needs Linux's /proc", b.Name())
	}
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		var spent time.Duration
		_, _ = fmt.Sscan(string(stat), &spent)
		total += spent
	}
	return total
}
