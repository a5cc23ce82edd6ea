package talk

import (
	"strings"
	"testing"

	"panetalk/hub"
)

// A send is unknown only when a disk fails to sync, which no harness's test can bring about.
func TestUnknownSaysNotToSendAgain(t *testing.T) {
	result := sentResult(hub.Sent{
		Outcome:    hub.MaybeSent,
		Deliveries: []hub.Delivery{{ID: "m_1", Outcome: hub.MaybeSent}},
		Error:      &hub.Error{Kind: hub.Uncertain, Code: "unknown", Message: "the disk did not sync"},
	}, "hello")
	if !strings.Contains(result.Text, "Do not send it again") || strings.Contains(result.Text, hub.NotDelivered) || len(result.Sent) != 1 {
		t.Errorf("the model is told %+v", result)
	}
}

func TestAGrantOfNothingIsRefused(t *testing.T) {
	for _, line := range []string{"allow a1 b1 --count 0", "allow a1 b1 --for 0s"} {
		if result := (Session{}).Command(line, false); !strings.Contains(result.Text, "allows nothing") {
			t.Errorf("%s: %+v", line, result)
		}
	}
}
