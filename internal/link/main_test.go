package link_test

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

type runner interface{ Run(...string) rig.Result }

// send sends a message that must be accepted.
func send(from runner, to, text string, flags ...string) hub.Delivery {
	var sent hub.Sent
	from.Run(append([]string{"panetalk", "send", "--json", to, text}, flags...)...).OK().JSON(&sent)
	return sent.Deliveries[0]
}

// next waits for mail, which must be exactly one message.
func next(t *testing.T, reader runner) hub.Message {
	t.Helper()
	var mail []hub.Message
	if reader.Run("panetalk", "inbox", "--json", "--wait", "1m").OK().JSON(&mail); len(mail) != 1 {
		t.Fatalf("got %d messages: %.2000v", len(mail), mail)
	}
	return mail[0]
}

func awaitState(t *testing.T, m *machines.Machine, id, state string) (trace hub.Trace) {
	t.Helper()
	rig.Wait(t, id+" to be "+state, func() bool {
		m.Run("panetalk", "trace", "--json", id).OK().JSON(&trace)
		return trace.State == state
	})
	return trace
}

func awaitOutput(t *testing.T, who runner, text string, argv ...string) {
	t.Helper()
	rig.Wait(t, strings.Join(argv, " ")+" to say "+text, func() bool { return strings.Contains(who.Run(argv...).Stdout, text) })
}

func expect(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(got, part) {
			t.Errorf("%s is %.500q, which lacks %q", what, got, part)
		}
	}
}
