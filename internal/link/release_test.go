package link_test

import (
	"testing"

	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
)

func TestAMachineOnTheLastReleaseTalksToAnUpgradedOne(t *testing.T) {
	t.Parallel()
	for _, serving := range []string{"old", "new"} {
		t.Run(serving+" serves", func(t *testing.T) {
			t.Parallel()
			older, newer := machines.New(t, "old"), machines.New(t, "new")
			upgrade := older.UseLastRelease()
			older.Run("panetalk", "peek", "x").Exits(2).Says("peek")
			server, member := older, newer
			if serving == "new" {
				server, member = newer, older
			}
			server.Do("serve", "--listen", "127.0.0.1:0").OK()
			member.Do("join", server.Invite()).OK()
			machines.AllOnline(older, newer)
			ann, bob := older.Script("ann"), newer.Script("bob")
			older.AwaitAgent("bob", "new", "idle")
			newer.AwaitAgent("ann", "old", "idle")

			roundTrip := func(m *machines.Machine, from, to *rig.Agent, name string) {
				id := send(from, name, "which batch?").ID
				expect(t, "the question", next(t, to).Body, "which batch?")
				awaitState(t, m, id, "placed")
				to.Run("panetalk", "reply", id, "the second").OK()
				expect(t, "the answer", next(t, from).Body, "the second")
				awaitState(t, m, id, "answered")
			}
			roundTrip(older, ann, bob, "bob")
			roundTrip(newer, bob, ann, "ann")
			newer.Person().Run("panetalk", "peek", "ann").Says("upgrade")

			// Mail that the release has stored, on its way in and out, outlasts its upgrade.
			incoming := send(bob, "ann", "stored before the upgrade").ID
			awaitOutput(t, ann, incoming, "panetalk", "inbox", "--peek")
			older.Do("stop").OK()
			send(ann, "bob", "sent before the upgrade")
			upgrade()
			older.Do("start").OK()
			expect(t, "the outgoing mail", next(t, bob).Body, "sent before the upgrade")
			ann.Kill()
			expect(t, "the incoming mail", next(t, older.Script("ann")).Body, "stored before the upgrade")
		})
	}
}
