package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/naming"
	"panetalk/internal/testkit/rig"
)

const body = "The export is ready. Which batch do you start with?"

// noLimits lifts the rates, and keeps mail that nobody reads from getting stuck in the middle of a benchmark.
const noLimits = "[limits]\nper_minute = 0\nper_pair_per_10_minutes = 0\nstuck_after = '1h'\n"

// A duo is two joined agents in a hub of their own, with the rates lifted.
type duo struct {
	*rig.World
	sender, reader *rig.Agent
	readerMark     string
}

func newDuo(b *testing.B) duo {
	d := duo{World: rig.New(b)}
	d.Write(d.Hub+"/rules.toml", noLimits)
	d.sender, d.reader = d.Agent(rig.StandIn{Process: "script"}), d.Agent(rig.StandIn{Process: "script"})
	d.sender.Run("panetalk", "join", "--name", "sender").OK()
	var reader hub.Agent
	d.reader.Run("panetalk", "join", "--name", "reader", "--json").OK().JSON(&reader)
	d.readerMark = naming.AgentEnvVar + "=" + reader.Address
	return d
}

func (d duo) send() time.Duration { return d.sender.Time(0, "panetalk", "send", "reader", body) }

// timedBy makes a side of a command that a stand-in runs and times.
func timedBy(a *rig.Agent, name string, argv ...string) Side {
	return Side{name, func() time.Duration { return a.Time(0, argv...) }}
}

// age gives a hub 200 live agents and 100,000 finished messages over a week, a
// share of them the duo's. The messages are copies of one that was really sent.
func (d duo) age(b *testing.B) {
	for i := range 198 {
		d.Start("panetalk", "run", "--name", fmt.Sprint("agent", i), "--", "sleep", "1h")
		if want := i + 3; want%20 == 0 { // each join holds one lock while it syncs, so all at once could outlast one wait
			rig.Wait(b, "the agents", func() bool { return strings.Count(d.Run("panetalk", "roster").Stdout, "agent://") == want })
		}
	}
	id := d.exchange()
	stored, _ := filepath.Glob(d.Hub + "/days/*/" + id + ".done")
	message, today := d.Read(stored[0]), filepath.Dir(stored[0])
	journals, _ := filepath.Glob(today + "/*.ids")
	log := d.Read(today + "/log.jsonl")
	lines := log[strings.LastIndex(log[:strings.Index(log, id)], "\n"):]
	for day := range 8 {
		dir := d.Mkdir(filepath.Join(d.Hub, "days", time.Now().UTC().AddDate(0, 0, -day).Format(time.DateOnly)))
		var ids, events strings.Builder
		for n := range 100_000 / 8 {
			other := fmt.Sprintf("m_%06d%06d", day, n)
			d.Write(filepath.Join(dir, other+".done"), strings.ReplaceAll(message, id, other))
			ids.WriteString("\n" + other)
			events.WriteString(strings.ReplaceAll(lines, id, other))
		}
		d.Write(dir+"/log.jsonl", events.String())
		for _, journal := range journals {
			d.Write(filepath.Join(dir, filepath.Base(journal)), ids.String())
		}
	}
	d.Run("panetalk", "trace", "m_000007000001").OK().Says("placed")
	d.Run("sync").OK()
}

// exchange has one message sent and read, and returns its id.
func (d duo) exchange() string {
	var sent hub.Sent
	d.sender.Run("panetalk", "send", "--json", "reader", body).OK().JSON(&sent)
	d.reader.Run("panetalk", "inbox").OK()
	return sent.Deliveries[0].ID
}

func BenchmarkHistory(b *testing.B) {
	old, empty := newDuo(b), newDuo(b)
	old.age(b)
	for _, c := range []struct {
		name string
		run  func(duo) func() time.Duration
	}{
		{"inbox", func(d duo) func() time.Duration {
			return func() time.Duration { d.send(); return d.reader.Time(0, "panetalk", "inbox") }
		}},
		{"trace", func(d duo) func() time.Duration {
			id := d.exchange()
			return func() time.Duration { return d.sender.Time(0, "panetalk", "trace", id) }
		}},
		{"send", func(d duo) func() time.Duration { return d.send }},
	} {
		b.Run(c.name, func(b *testing.B) {
			Compare(b, 200, 1.25, Side{"with 200 agents and 100,000 messages", c.run(old)}, Side{"on an empty hub", c.run(empty)})
		})
	}
}
