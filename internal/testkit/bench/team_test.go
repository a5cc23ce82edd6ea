package bench

import (
	"fmt"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/testkit/rig"
)

// A busyHub is a hub with some live agents, as many offline conversations, and a hundred messages for each live one.
type busyHub struct {
	duo
	names []string
}

func newBusyHub(b *testing.B, agents int) busyHub {
	c := busyHub{duo: newDuo(b)}
	for i := range agents {
		c.names = append(c.names, fmt.Sprint("agent", i))
		c.Tmux().Window(c.names[i], "panetalk", "run", "--name", c.names[i], "--", "sleep", "1h")
	}
	rig.Wait(b, "the agents", func() bool { return strings.Count(c.Run("panetalk", "roster").Stdout, "agent://") == agents+2 })
	id := c.exchange()
	stored, _ := filepath.Glob(c.Hub + "/days/*/" + id + ".done")
	for n, message := 0, c.Read(stored[0]); n < 100*agents; n++ {
		other := fmt.Sprintf("m_%012d", n)
		c.Write(filepath.Join(filepath.Dir(stored[0]), other+".done"), strings.ReplaceAll(message, id, other))
	}
	c.Enter()
	h, err := store.Open(0, nil)
	for i := 0; i < agents && err == nil; i++ {
		name := fmt.Sprint("gone", i)
		r := &directory.Record{
			Address: identity.ConversationAddress(h, "pi", name), Harness: "pi", Name: name, Conversation: name,
			Can: []string{hub.CanTurns}, Joined: clock.Now(),
		}
		r.Place.Cwd = c.Dir
		err = h.Agents.Save(r, false)
	}
	if err != nil {
		b.Fatal(err)
	}
	return c
}

// BenchmarkTeamCommands holds each command to linear growth. For restore it times the plan, and not the harnesses' starts.
func BenchmarkTeamCommands(b *testing.B) {
	const usual = 10
	large, small := newBusyHub(b, 10*usual), newBusyHub(b, usual)
	for _, command := range []struct {
		name string
		args func(busyHub) []string
	}{
		{"search", func(busyHub) []string { return []string{"--limit", "0", "batch"} }},
		{"wait", func(c busyHub) []string { return c.names }},
		{"peek", func(c busyHub) []string { return c.names[:1] }},
		{"restore", func(busyHub) []string { return nil }},
	} {
		run := func(c busyHub) func() time.Duration {
			argv := append([]string{"panetalk", command.name}, command.args(c)...)
			return Timed("", func() { c.Person().Run(argv...).OK() }).Run
		}
		b.Run(command.name, func(b *testing.B) {
			Compare(b, 15, 10, Side{"with 100 agents and 10,000 messages", run(large)}, Side{"with a tenth of each", run(small)})
		})
	}
}
