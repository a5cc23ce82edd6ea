package hub_test

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/naming"
	"panetalk/hub/plugin"
	"panetalk/hub/policy"
	"panetalk/hub/replication"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
	"panetalk/hub/turns"
	"panetalk/place"
)

// wake begins a turn for an agent's waiting mail, which its model reads.
func wake(t *testing.T, c *plugin.Conversation) []hub.Message {
	t.Helper()
	check(t, errors.Join(c.SetState(hub.Idle), c.RetryAutoReplies(true)))
	return readInTurn(t, c)
}

func readInTurn(t *testing.T, c *plugin.Conversation) []hub.Message {
	t.Helper()
	taken := must(c.Take(hub.Info, 0))(t)
	check(t, c.SetState(hub.Busy))
	for _, message := range taken {
		check(t, c.MarkRead(message.ID))
	}
	return taken
}

func rest(t *testing.T, c *plugin.Conversation, answer string) {
	t.Helper()
	check(t, errors.Join(c.EndTurn(mail.TurnResult{Answer: answer}), c.SetState(hub.Idle)))
}

// asked sends a letter in a human turn, which then ends.
func asked(t *testing.T, c *plugin.Conversation, letter hub.Letter) string {
	t.Helper()
	must(c.Prompt("write to them", true))(t)
	defer rest(t, c, "Sent.")
	return idOf(t, c.Caller, letter)
}

func wantRefusal(t *testing.T, c *plugin.Conversation, letter hub.Letter, code string) {
	t.Helper()
	if _, err := c.Send(letter); codeOf(err) != code {
		t.Fatalf("%+v: want %q, got %v", letter, code, err)
	}
}

func TestTwoThatAnswerOldMessagesReachTheHopLimitToo(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	request := asked(t, ann, letterTo("bob", "review this"))
	wake(t, bob)
	first := idOf(t, bob.Caller, hub.Letter{ReplyTo: request, Body: "halfway"})
	for range 3 {
		wake(t, ann)
		idOf(t, ann.Caller, hub.Letter{ReplyTo: first, Body: "thanks"})
		wake(t, bob)
		idOf(t, bob.Caller, hub.Letter{ReplyTo: request, Body: "thanks"})
	}
	wake(t, ann)
	wantRefusal(t, ann, hub.Letter{ReplyTo: first, Body: "thanks"}, "hop-limit")
}

func TestLiftingAStallLetsTheAgentGoOn(t *testing.T) {
	for code, rules := range map[string]string{"not-asked": "", "rate-limit": "agent_send = \"always\"\n[limits]\nper_minute = 1"} {
		t.Run(code, func(t *testing.T) {
			h, _ := openHub(t, rules)
			ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
			asked(t, ann, letterTo("bob", "one"))
			wantRefusal(t, ann, letterTo("bob", "two"), code)
			wantRefusal(t, ann, letterTo("bob", "two"), code)
			stalls := h.Stalls()
			if len(stalls) != 1 || h.Status().Stalled != 1 || stalls[0].Code != code || stalls[0].To.Address != bob.Address() {
				t.Fatalf("%+v", stalls)
			}
			if _, err := ann.Lift(stalls[0].ID); codeOf(err) != "not-a-person" {
				t.Fatalf("an agent lifts its own: %v", err)
			}
			must(person(h).Lift(stalls[0].ID))(t)
			if told := wake(t, ann); len(told) != 1 || told[0].Priority != hub.Steering || h.Status().Stalled != 0 {
				t.Fatalf("%+v, %+v", told, h.Status())
			}
			idOf(t, ann.Caller, letterTo("bob", "two"))
			wantRefusal(t, ann, letterTo("bob", "three"), code)
			check(t, person(h).Dismiss(h.Stalls()[0].ID))
			wantRefusal(t, ann, letterTo("bob", "three"), code)
			if must(ann.Prompt("never mind", true))(t); h.Status().Stalled != 0 {
				t.Error("its person has prompted it, and it counts as stalled")
			}
		})
	}
}

func TestATeamWritesUnaskedWhileBothLive(t *testing.T) {
	h, _ := openHub(t, "[limits]\nhops = 1")
	lead, one, two := plugged(t, h, "lead"), plugged(t, h, "one"), plugged(t, h, "two")
	hire := func(worker *plugin.Conversation, leadProcess place.ID) {
		must(identity.Update(h.Store(), worker.Identity().Self, func(r *directory.Record) {
			r.Spawn = directory.Spawn{Token: r.Name, Process: r.Process, Lead: lead.Address(), LeadProcess: leadProcess}
		}))(t)
	}
	live := lead.Identity().Self.Process
	hire(one, live)
	hire(two, live)
	for range 3 {
		idOf(t, lead.Caller, letterTo("one", "more"))
		wake(t, one)
		idOf(t, one.Caller, letterTo("lead", "done"))
		wake(t, lead)
	}
	if !policy.WokenByWorker(h.Store(), lead.Identity().Self) || policy.WokenByWorker(h.Store(), one.Identity().Self) {
		t.Error("the lead alone has been woken by its worker")
	}
	if rest(t, lead, "Done."); policy.WokenByWorker(h.Store(), lead.Identity().Self) {
		t.Error("that outlasts the turn")
	}
	wantRefusal(t, one, letterTo("two", "psst"), "not-asked")
	must(person(h).Steer(hub.Control{Verb: "deny", Agents: []string{"lead", "one"}}))(t)
	wantRefusal(t, lead, letterTo("one", "more"), "approval-denied")
	live.Start++ // the lead has been restarted
	hire(two, live)
	wantRefusal(t, lead, letterTo("two", "more"), "not-asked")
	wantRefusal(t, two, letterTo("lead", "done"), "not-asked")
}

func TestWhoIsWokenByClosingWords(t *testing.T) {
	for sentence, want := range map[string]string{
		"ask bob to run the tests": hub.Steering, "tell bob to run the tests": hub.Info, "bob: ask for a review": hub.Info,
	} {
		h, _ := openHub(t, "")
		ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
		typed, _ := ann.CallersForTypedInput(sentence)
		must(typed.Talk(sentence, hub.Letter{}))(t)
		wake(t, bob)
		rest(t, bob, "All pass.")
		if got := wantMail(t, ann.Caller, "All pass.")[0]; got.Priority != want || !got.Auto || got.AskedBy != "" {
			t.Errorf("%s: %+v", sentence, got)
		}
	}
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	check(t, ann.PromptPinned("ask bob to review it", turns.Pin{To: []string{bob.Address()}, SendRequested: true, Asks: true}))
	idOf(t, ann.Caller, letterTo("bob", "review the parser"))
	wake(t, bob)
	rest(t, bob, "Fine.")
	if got := wantMail(t, ann.Caller, "Fine.")[0]; got.Priority != hub.Steering {
		t.Errorf("a question that the model wrote: %+v", got)
	}
}

func TestAnAnswerInAHumanTurnCausesNoClosingWords(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	asked(t, bob, hub.Letter{ReplyTo: asked(t, ann, letterTo("bob", "which?")), Body: "this"})
	wake(t, ann)
	rest(t, ann, "Bob says this.")
	wantMail(t, bob.Caller, "which?")
}

func TestClosingWordsPassNoDenyAndSpendNoLimit(t *testing.T) {
	h, w := openHub(t, "[limits]\nper_minute = 1\nhops = 1")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	must(person(h).Steer(hub.Control{Verb: "allow", Agents: []string{"bob", "ann"}}))(t)
	typed, _ := ann.CallersForTypedInput("")
	for range 2 {
		idOf(t, typed, letterTo("bob", "well?"))
		wake(t, bob)
		rest(t, bob, strings.Repeat("é", hub.MaxBody))
	}
	wantMail(t, ann.Caller, "Cut here", "Cut here")
	idOf(t, bob.Caller, letterTo("ann", "unasked"))

	idOf(t, typed, letterTo("bob", "well?"))
	w.Write(h.Store().RulesFile, "[[deny]]\nfrom = \"*\"\nto = \"*\"")
	wake(t, bob)
	rest(t, bob, "Forbidden words.")
	wantMail(t, ann.Caller, "unasked", "its last answer was refused (denied)")
}

func TestAnAskEndsWhenOnlyANoticeComes(t *testing.T) {
	h, _ := openHub(t, `agent_send = "always"`)
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	ended := make(chan error)
	go func() {
		_, err := ann.Ask(context.Background(), letterTo("bob", "well?"), time.Minute, func(hub.Sent, hub.Message) error { return nil })
		ended <- err
	}()
	must(bob.Prompt("my own work", true))(t)
	for hints := bob.Watch(t.Context()); len(readInTurn(t, bob)) == 0; {
		<-hints
	}
	rest(t, bob, "Private.")
	if err := <-ended; codeOf(err) != "unanswered" || strings.Contains(err.Error(), "Private") {
		t.Errorf("%v", err)
	}
	wantMail(t, ann.Caller)
}

func TestTheTestersTurnPutsNothingToThePerson(t *testing.T) {
	h, _ := openHub(t, "tester = true")
	bob := plugged(t, h, "bob")
	plugged(t, h, "cat")
	tester := must(h.As(&identity.Caller{Store: h.Store(), Self: identity.NonAgent(h.Store(), naming.Script)}).AsTester())(t)
	idOf(t, tester, letterTo("bob", "run the checks"))
	wake(t, bob)
	wantRefusal(t, bob, letterTo("cat", "help"), "not-asked")
	rest(t, bob, "Checks pass.")
	wantMail(t, tester, "Checks pass.")
	if status := h.Status(); status != (hub.Status{}) {
		t.Errorf("%+v", status)
	}

	idOf(t, tester, hub.Letter{To: []string{"bob"}, Body: "a note on the checks", Priority: hub.Info})
	idOf(t, person(h), letterTo("bob", "how goes it?"))
	wake(t, bob)
	rest(t, bob, "Checks pass.")
	wantMail(t, person(h), "last answer was not sent")
}

// Each fault leaves the hub as a kill would between two of the steps.
func TestClosingWordsGoOnceAfterAFault(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	asked(t, ann, letterTo("bob", "well?"))
	wake(t, bob)
	queueLock := h.Store().Mail.MailboxFile(naming.MailboxName(ann.Address()), "queue.lock")
	check(t, os.Mkdir(queueLock, 0o700))
	if bob.EndTurn(mail.TurnResult{Answer: "All pass."}) == nil {
		t.Fatal("the mailbox took mail without its lock")
	}
	file := h.Store().TurnFile(bob.Identity().Self)
	decided := must(os.ReadFile(file))(t)
	check(t, errors.Join(os.Remove(queueLock), bob.End()))
	readAll(t, person(h)) // any reader finishes the work of an agent that has gone
	wantMail(t, ann.Caller, "All pass.")

	check(t, errors.Join(os.WriteFile(file, decided, 0o600), bob.RetryAutoReplies(false)))
	wantMail(t, ann.Caller)
	if _, err := os.Stat(file); err == nil {
		t.Error("the record is kept")
	}
}

func TestTheSenderHearsOfAReaderThatExits(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	asked(t, ann, hub.Letter{To: []string{"bob"}, Body: "well?", WakeOnReply: true})
	wake(t, bob)
	check(t, bob.End())
	if got := wantMail(t, ann.Caller, "exited before it had replied")[0]; got.Priority != hub.Steering {
		t.Errorf("%+v", got)
	}
}

func TestALateReceiptStillGetsItsTurnsWords(t *testing.T) {
	for _, worksAgain := range []bool{false, true} {
		h, _ := openHub(t, "")
		ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
		wake(t, bob)
		id := asked(t, ann, letterTo("bob", "well?"))
		must(bob.Take(hub.Info, 0))(t)
		rest(t, bob, "First turn.")
		want := "First turn."
		if worksAgain {
			check(t, bob.SetState(hub.Busy))
			want = "Second turn."
		}
		check(t, errors.Join(bob.MarkRead(id), bob.RetryAutoReplies(false)))
		rest(t, bob, "Second turn.")
		wantMail(t, ann.Caller, want)
	}
}

func TestClosingWordsAndTheirNoticeCross(t *testing.T) {
	s, _, _, ann, bob := annAndBob(t)
	for _, prompted := range []bool{false, true} {
		id := asked(t, ann, hub.Letter{To: []string{"bob"}, Body: "well?", WakeOnReply: true})
		s.settle()
		wake(t, bob)
		want := "All pass."
		if prompted {
			must(bob.Prompt("my own work", true))(t)
			want = id + " to bob has no answer"
		}
		rest(t, bob, "All pass.")
		s.settle()
		if got := wantMail(t, ann.Caller, want)[0]; got.Priority != hub.Steering || got.Auto == prompted {
			t.Errorf("%+v", got)
		}
	}
}

func TestANoticeCrossesOnceTheOutboxTakesIt(t *testing.T) {
	s, _, _, ann, bob := annAndBob(t)
	id := asked(t, ann, letterTo("bob", "well?"))
	s.settle()
	wake(t, bob)
	s.settle()
	store := bob.Hub().Store()
	queueLock := store.Mail.MailboxFile(mailbox.Outbox(must(store.Mail.Get(id, false))(t).From.Peer), "queue.lock")
	check(t, errors.Join(os.Remove(queueLock), os.Mkdir(queueLock, 0o700)))
	if bob.EndTurn(mail.TurnResult{Stopped: true}) == nil {
		t.Error("a notice that could not be queued counts as sent")
	}
	check(t, errors.Join(os.Remove(queueLock), bob.RetryAutoReplies(false)))
	s.settle()
	wantMail(t, ann.Caller, id+" to bob has no answer")
}

func TestANoticeCrossesBehindABatchThatArrivedUnconfirmed(t *testing.T) {
	s, desk, server, ann, bob := annAndBob(t)
	id := asked(t, ann, letterTo("bob", "well?"))
	s.settle()
	wake(t, bob)
	timedOut := errors.New("timed out")
	if err := server.link.Forward("desk", func(batch []byte) error {
		check(t, desk.link.Receive("server", batch, 0))
		return timedOut
	}); !errors.Is(err, timedOut) {
		t.Fatalf("the receipts should have been on their way: %v", err)
	}
	check(t, bob.EndTurn(mail.TurnResult{Stopped: true}))
	s.settle()
	wantMail(t, ann.Caller, id+" to bob has no answer")
}

func TestARequestReadWhileNothingCanBeNotedIsHeardBackOf(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	id := asked(t, ann, letterTo("bob", "well?"))
	inTheWay := h.Store().TurnFile(bob.Identity().Self)
	check(t, os.MkdirAll(inTheWay+"/full", 0o700))
	wake(t, bob)
	check(t, os.RemoveAll(inTheWay))
	rest(t, bob, "All pass.")
	wantMail(t, ann.Caller, id+" to bob has no answer")
	if left := turns.RecordOf(h.Store(), bob.Identity().Self); !left.Empty() {
		t.Errorf("still owed: %+v", left)
	}
}

func TestAMachineThatKnowsNoClosingWordsGetsAPlainAnswer(t *testing.T) {
	s, _, _, ann, bob := annAndBob(t)
	s.alter = func(item *replication.WireItem) {
		if item.Mail != nil {
			item.Mail.Header.Auto, item.Mail.Header.WakeOnReply, item.Mail.Header.Exchange = false, false, ""
		}
	}
	id := asked(t, ann, letterTo("bob", "well?"))
	s.settle()
	wake(t, bob)
	rest(t, bob, "All pass.")
	s.settle()
	wantMail(t, ann.Caller, "All pass.")
	wantTrace(t, ann.Caller, id, mailbox.ReceiptAnswered, "")
}

func TestAPairCrosses(t *testing.T) {
	s, desk, _, ann, bob := annAndBob(t)
	must(person(desk.Hub).Steer(hub.Control{Verb: "pair", Agents: []string{"ann", "bob"}}))(t)
	s.settle()
	idOf(t, ann.Caller, letterTo("bob", "ping"))
	idOf(t, bob.Caller, letterTo("ann", "pong"))
	s.settle()
	if got := slices.Concat(wantMail(t, ann.Caller, "pong"), wantMail(t, bob.Caller, "ping")); got[0].AskedBy+got[1].AskedBy != "" {
		t.Errorf("%+v", got)
	}
}
