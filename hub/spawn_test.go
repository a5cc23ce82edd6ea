package hub

import (
	"testing"
	"time"
)

func TestALegWaitsForTheNameOfAHandOffThatIsDying(t *testing.T) {
	h, _ := openHub(t, "")
	me := person(h)
	order := SpawnOrder{Name: "port-7", Dir: t.TempDir(), Argv: []string{"sh"}, Charter: &Charter{Relay: "port", Text: "port it"}}
	check(t, me.Approve(*order.Charter))
	dying, err := me.BeginSpawn(order)
	check(t, err)
	time.AfterFunc(20*time.Millisecond, dying.lock.Release)
	next, err := me.BeginSpawn(order)
	check(t, err)
	next.Close()
}
