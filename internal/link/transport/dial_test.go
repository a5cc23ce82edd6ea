package transport

import (
	"fmt"
	"testing"

	"github.com/nats-io/nats.go/jetstream"

	"panetalk/internal/link/wire"
)

func TestAServerWithNoRoomIsExplained(t *testing.T) {
	err := fmt.Errorf("nats: %w", &jetstream.APIError{Code: 503, ErrorCode: 10023, Description: "insufficient resources"})
	const want = "the server at n1:4222 cannot store mail (insufficient resources): check that its disk has room"
	if got := Explain(err, wire.Server{Addresses: []string{"n1:4222"}}); got != want {
		t.Errorf("got %q", got)
	}
}
