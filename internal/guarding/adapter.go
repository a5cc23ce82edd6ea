package guarding

import (
	"time"

	"panetalk/guard"
	"panetalk/place"
)

// An adapter answers as a hub that knows nobody.
type adapter struct{}

func (*adapter) Settings() guard.Settings                    { return guard.Settings{} }
func (*adapter) Caller([]place.Process) (guard.Caller, bool) { return guard.Caller{}, false }
func (*adapter) LastRefusal(place.Place) time.Time           { return time.Time{} }
func (*adapter) Instead(_, _ guard.Agent) string             { return "" }
func (*adapter) Record(guard.Verdict)                        {}
func (*adapter) Occupant(place.Place, []place.Process) (guard.Agent, bool) {
	return guard.Agent{}, false
}
