package hub_test

import (
	"sync"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/internal/testkit/rig"
)

func theTester(h *hub.Hub) *hub.Caller {
	return h.As(&identity.Caller{Store: h.Store(), Self: identity.NonAgent(h.Store(), naming.Tester)})
}

func TestTheTesterDrivesAnAgentUntilItRestsOrItsPersonTypes(t *testing.T) {
	h, _ := openHub(t, "tester = true")
	ann := plugged(t, h, "ann")
	report := func(when, want string) {
		t.Helper()
		if _, err := ann.Send(letterTo("human", when)); codeOf(err) != want {
			t.Errorf("%s: %v", when, err)
		}
	}
	take := func(from *hub.Caller, letter hub.Letter) string {
		id := idOf(t, from, letter)
		must(ann.Take(hub.Info, 0))(t)
		return id
	}
	check(t, ann.SetState(hub.Busy))
	first := take(theTester(h), hub.Letter{To: []string{"ann"}, Body: "test", Thread: "trial"})
	take(person(h), letterTo("ann", "meanwhile"))
	report("with other mail in the same turn", "tester-thread-human")
	check(t, ann.SetState(hub.Idle))
	report("after a rest", "")

	check(t, ann.SetState(hub.Busy))
	check(t, ann.MarkRead(first))
	report("woken by what it took before that rest", "tester-thread-human")
	typed, _ := ann.CallersForTypedInput("/talk tell me hello")
	must(typed.Send(letterTo("human", "typed by its person")))(t)

	must(theTester(h).StopThread("trial"))(t)
	must(ann.Prompt("now for real work", true))(t)
	if notices := must(ann.Take(hub.Info, 0))(t); len(notices) != 1 || notices[0].Subject != "thread-stopped" {
		t.Errorf("got %+v", notices)
	}
	report("in its person's turn", "")
}

func TestEveryLookAtTheTestersWaitingMailCountsAsReadingIt(t *testing.T) {
	h, _ := openHub(t, "tester = true")
	for name, look := range map[string]func(c *hub.Caller, id string){
		"show":    func(c *hub.Caller, id string) { must(c.Show(id))(t) },
		"trace":   func(c *hub.Caller, id string) { must(c.Trace(id))(t) },
		"pending": func(c *hub.Caller, _ string) { c.Pending() },
		"peek":    func(c *hub.Caller, _ string) { must(c.Peek())(t) },
	} {
		agent, other := plugged(t, h, name), plugged(t, h, "beside-"+name)
		id := idOf(t, theTester(h), letterTo(name, "run the checks"))
		must(other.Trace(id))(t)
		wantSend(t, other, "human", "")
		wantSend(t, agent, "human", "")
		look(agent.Caller, id)
		wantSend(t, agent, "human", "tester-thread-human")
	}
}

func TestNoticesFromTheTestersThreadGoToTheTesterAlone(t *testing.T) {
	h, _ := openHub(t, "tester = true")
	plugged(t, h, "ann")
	id := idOf(t, theTester(h), hub.Letter{To: []string{"ann"}, Body: "test", Thread: "trial", TTL: time.Nanosecond})
	must(theTester(h).Trace(id))(t)
	delivery.Notify(h.Store(), delivery.Notice{To: person(h).Identity().Self, Cause: []string{"any"}, Priority: hub.Steering, Thread: "trial", Text: "by any path"})
	if got := readAll(t, theTester(h)); len(got) != 1 || got[0].Subject != mailbox.ReceiptExpired || got[0].Thread != "trial" {
		t.Errorf("the tester got %+v", got)
	}
	if got := readAll(t, person(h)); len(got) != 0 {
		t.Errorf("the human got %+v", got)
	}
}

func TestNoMailSlipsPastAStop(t *testing.T) {
	rig.SkipIfShort(t, "it sends a great deal of mail")
	h, _ := openHub(t, "")
	h.Store().Timeout = disk.AtMost(time.Minute)
	reader := plugged(t, h, "reader")
	for range 5 {
		thread := must(person(h).CreateThread("", ""))(t)
		var senders, underWay sync.WaitGroup
		for range 3 {
			underWay.Add(1)
			senders.Go(func() {
				var err error
				for begun := sync.OnceFunc(underWay.Done); err == nil; begun() {
					err = post(h, reader, mailbox.Header{Thread: thread.ID}, "work")
					time.Sleep(time.Millisecond) // post has no rate limit, and a lock that is retaken at once never reaches a waiter
				}
				if codeOf(err) != "thread-stopped" {
					t.Error(err)
				}
			})
		}
		underWay.Wait()
		must(person(h).StopThread(thread.ID))(t)
		senders.Wait()
		if got := readAll(t, reader.Caller); len(got) > 0 {
			t.Fatalf("%d messages arrived", len(got))
		}
	}
}

func TestAPromptThatSpawnGaveIsNoPersons(t *testing.T) {
	h, _ := openHub(t, "")
	c := plugged(t, h, "new")
	must(identity.Update(h.Store(), c.Identity().Self, func(r *directory.Record) {
		r.Spawn.Prompts = []string{turns.PromptDigest("--model"), turns.PromptDigest("big-model"), turns.PromptDigest("fix the\ntests")}
	}))(t)
	if must(c.Prompt("fix the tests", true))(t) || !must(c.Prompt("is big-model any good?", true))(t) {
		t.Error("only an argument itself is ruled out")
	}
	must(identity.Update(h.Store(), c.Identity().Self, func(r *directory.Record) {
		r.Spawn.ByAgent, r.Former, r.Joined = true, []string{"agent://pi/first"}, clock.Now()
	}))(t)
	if must(c.Prompt("the text of a file that an argument named", true))(t) {
		t.Error("a prompt right at the start passed for a person's")
	}
}
