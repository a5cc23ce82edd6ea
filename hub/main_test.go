package hub

import (
	"errors"
	"os"
	"testing"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/ident"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestMain(m *testing.M) { rig.Main(m) }

type failer interface {
	Helper()
	Fatalf(string, ...any)
}

func check(t failer, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func must[T any](value T, err error) func(failer) T {
	return func(t failer) T {
		t.Helper()
		check(t, err)
		return value
	}
}

// openHub opens a new world's hub in this process.
func openHub(t *testing.T, rules string) (*Hub, *rig.World) {
	t.Helper()
	w := rig.New(t)
	w.Enter()
	h := must(Open(Options{}))(t)
	if rules != "" {
		w.Write(h.rulesFile, rules)
	}
	return h, w
}

// plugged returns an agent whose host can do everything. All share this test's process.
func plugged(t failer, h *Hub, name string) *Conversation {
	t.Helper()
	r := &record{
		Address: h.conversationAddress("pi", name), Harness: "pi", Name: name, Conversation: name, Joined: clock.Now(),
		Process: must(place.Find(os.Getpid()))(t).ID, Can: []string{CanWake, CanSteer, CanInterrupt, CanRead, CanTurns},
		Place: place.Place{Machine: h.Machine(), Mux: "tmux", Pane: "%" + name},
	}
	check(t, h.agents.Save(r, false))
	return &Conversation{&Caller{hub: h, self: r}}
}

func person(h *Hub) *Caller { return &Caller{hub: h, self: h.nonAgent(ident.Human)} }

func letterTo(name, body string) Letter { return Letter{To: []string{name}, Body: body} }

func idOf(t failer, c *Caller, letter Letter) string {
	t.Helper()
	return must(c.Send(letter))(t).Deliveries[0].ID
}

func codeOf(err error) string {
	if problem := (*Error)(nil); errors.As(err, &problem) {
		return problem.Code
	}
	return ""
}

func readAll(t failer, c *Caller) (messages []Message) {
	t.Helper()
	must(c.Read(0, func(m []Message) error { messages = m; return nil }))(t)
	return messages
}
