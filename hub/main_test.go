package hub_test

import (
	"cmp"
	"errors"
	"os"
	"testing"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/plugin"
	"panetalk/hub/policy"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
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
func openHub(t *testing.T, rules string) (*hub.Hub, *rig.World) {
	t.Helper()
	w := rig.New(t)
	w.Enter()
	h := must(hub.Open(hub.Options{}))(t)
	if rules != "" {
		w.Write(h.Store().RulesFile, rules)
	}
	return h, w
}

// plugged returns an agent whose harness can do everything. All share this test's process.
func plugged(t failer, h *hub.Hub, name string) *plugin.Conversation {
	t.Helper()
	r := &directory.Record{
		Address: identity.ConversationAddress(h.Store(), "pi", name), Harness: "pi", Name: name, Conversation: name, Joined: clock.Now(),
		Process: must(place.Find(os.Getpid()))(t).ID, Can: []string{hub.CanWake, hub.CanSteer, hub.CanInterrupt, hub.CanRead, hub.CanTurns},
		Place: place.Place{Machine: h.Store().Machine(), Mux: "tmux", Pane: "%" + name},
	}
	check(t, h.Store().Agents.Save(r, false))
	return plugin.Of(h, &identity.Caller{Store: h.Store(), Self: r})
}

func person(h *hub.Hub) *hub.Caller {
	return h.As(&identity.Caller{Store: h.Store(), Self: identity.NonAgent(h.Store(), naming.Human)})
}

// post stores a message from the person with a header of the test's own making.
func post(h *hub.Hub, to *plugin.Conversation, header mailbox.Header, body string) error {
	from, permit := &policy.Sender{Store: h.Store(), From: person(h).Identity().Self}, policy.Permit{To: to.Identity().Self}
	header.ID, header.Priority = cmp.Or(header.ID, mailbox.Prefix+naming.Random()), hub.Steering
	header.From, header.To = identity.PartyOf(h.Store(), from.From), identity.PartyOf(h.Store(), permit.To)
	_, err := delivery.Post(from, permit, header, body, false)
	return err
}

func letterTo(name, body string) hub.Letter { return hub.Letter{To: []string{name}, Body: body} }

func idOf(t failer, c *hub.Caller, letter hub.Letter) string {
	t.Helper()
	return must(c.Send(letter))(t).Deliveries[0].ID
}

func codeOf(err error) string {
	if problem := (*hub.Error)(nil); errors.As(err, &problem) {
		return problem.Code
	}
	return ""
}

func readAll(t failer, c *hub.Caller) (messages []hub.Message) {
	t.Helper()
	must(c.Read(0, func(m []hub.Message) error { messages = m; return nil }))(t)
	return messages
}
