package hub_test

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/membership"
	"panetalk/hub/plugin"
	"panetalk/hub/policy"
	"panetalk/hub/replication"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/mailbox"
)

// A site is a hub that a test links to others by plain calls.
type site struct {
	*hub.Hub
	link  *replication.Link
	rules func(string)
}

type sites struct {
	t   *testing.T
	all []*site
	// alter changes each item on its way.
	alter func(*replication.WireItem)
	delay time.Duration
}

func linkSites(t *testing.T, names ...string) *sites {
	s := &sites{t: t}
	for _, name := range names {
		h, w := openHub(t, "")
		t.Setenv("PANETALK_MACHINE", "")
		others := map[string]string{}
		for _, other := range names {
			if other != name {
				others[other] = "key"
			}
		}
		link := replication.NewLink(h.Store())
		check(t, errors.Join(link.Rename(name), link.SetPeers(others), link.Report("", nil)))
		s.all = append(s.all, &site{h, link, func(text string) { w.Write(h.Store().RulesFile, text) }})
	}
	return s
}

// carry moves one outbox, and gives each batch twice, as a transport may.
func (s *sites) carry(from, to *site) (moved bool) {
	s.t.Helper()
	check(s.t, from.link.Forward(to.Store().Machine(), func(batch []byte) error {
		moved, batch = true, s.altered(batch)
		return errors.Join(to.link.Receive(from.Store().Machine(), batch, s.delay), to.link.Receive(from.Store().Machine(), batch, s.delay))
	}))
	return moved
}

func (s *sites) altered(batch []byte) (altered []byte) {
	if s.alter == nil {
		return batch
	}
	for line := range bytes.Lines(batch) {
		var next replication.WireItem
		check(s.t, json.Unmarshal(line, &next))
		s.alter(&next)
		altered = append(append(altered, must(json.Marshal(next))(s.t)...), '\n')
	}
	return altered
}

// settle mirrors every agent, and carries mail until there is none.
func (s *sites) settle() {
	s.t.Helper()
	for moved := true; moved; {
		moved = false
		for _, from := range s.all {
			check(s.t, from.link.Report("", nil))
			infos := must(from.link.Agents(false))(s.t)
			for _, to := range slices.DeleteFunc(slices.Clone(s.all), func(to *site) bool { return to == from }) {
				for _, info := range infos {
					check(s.t, to.link.Mirror(from.Store().Machine(), info))
				}
				moved = s.carry(from, to) || moved
			}
		}
	}
}

// annAndBob are plugged agents, on desk and on server.
func annAndBob(t *testing.T) (s *sites, desk, server *site, ann, bob *plugin.Conversation) {
	s = linkSites(t, "desk", "server")
	desk, server = s.all[0], s.all[1]
	ann, bob = plugged(t, desk.Hub, "ann"), plugged(t, server.Hub, "bob")
	s.settle()
	return s, desk, server, ann, bob
}

func wantTrace(t *testing.T, c *hub.Caller, id, state, detail string) {
	t.Helper()
	if trace := must(c.Trace(id))(t); trace.State != state || !strings.Contains(trace.Detail, detail) {
		t.Errorf("%s is %s (%s), want %s (%s)", id, trace.State, trace.Detail, state, detail)
	}
}

func wantMail(t *testing.T, c *hub.Caller, parts ...string) []hub.Message {
	t.Helper()
	got := readAll(t, c)
	if !slices.EqualFunc(got, parts, func(m hub.Message, part string) bool { return strings.Contains(m.Body, part) }) {
		t.Fatalf("%s got %+v, want %q", c.Address(), got, parts)
	}
	return got
}

func TestReceiptsAndWhoAskedCross(t *testing.T) {
	s, _, _, ann, bob := annAndBob(t)
	must(ann.Prompt("tell bob", true))(t)
	id := idOf(t, ann.Caller, letterTo("bob", "hello"))
	s.settle()
	wantTrace(t, ann.Caller, id, mailbox.ReceiptAccepted, "")
	got := must(bob.Take(hub.Info, 0))(t)[0]
	if !strings.Contains(got.Text(0), "asked by "+identity.UserName()+"@desk") || got.From != ann.Address() || got.FromName != "ann" {
		t.Errorf("bob got %s", got.Text(0))
	}
	for _, step := range []struct {
		state string
		do    func() error
	}{
		{mailbox.ReceiptFetched, func() error { return nil }}, {mailbox.ReceiptPlaced, func() error { return bob.MarkPlaced(id) }},
		{mailbox.ReceiptFailed, func() error { return bob.MarkFailed("overloaded", id) }}, {mailbox.ReceiptRead, func() error { return bob.MarkRead(id) }},
	} {
		check(t, step.do())
		s.settle()
		wantTrace(t, ann.Caller, id, step.state, "")
	}
	wantMail(t, ann.Caller, "has failed: overloaded")
}

func TestAnExchangeCrossesAndTheReceiverKnowsItsEndToo(t *testing.T) {
	s, _, server, ann, bob := annAndBob(t)
	must(ann.Prompt("ask bob", true))(t)
	id := idOf(t, ann.Caller, letterTo("bob", "which?"))
	s.settle()
	idOf(t, bob.Caller, hub.Letter{ReplyTo: id, Body: "halfway"})
	idOf(t, bob.Caller, hub.Letter{ReplyTo: id, Body: "this", Report: hub.Complete})
	if _, err := bob.Send(hub.Letter{ReplyTo: id, Body: "and that"}); codeOf(err) != "not-asked" {
		t.Errorf("a reply after the end: %v", err)
	}
	server.rules(`agent_send = "always"`)
	second := idOf(t, bob.Caller, hub.Letter{ReplyTo: id, Body: "and that"})
	s.settle()
	wantMail(t, ann.Caller, "halfway", "this")
	wantTrace(t, ann.Caller, id, mailbox.ReceiptAnswered, "")
	wantTrace(t, bob.Caller, second, mailbox.ReceiptFailed, "not-asked")
}

func TestTheReceiversOwnRulesDecide(t *testing.T) {
	for rules, code := range map[string]string{
		"[[deny]]\nfrom = \"*\"\nto = \"*\"": "denied", "[limits]\nper_minute = 1": "rate", "[limits]\nmailbox = 1": "mailbox-full",
		`first_contact = "ask"`: "approval-required", "not toml": "rules-broken",
	} {
		t.Run(code, func(t *testing.T) {
			s, desk, server, ann, bob := annAndBob(t)
			server.rules(rules)
			must(ann.Prompt("tell bob", true))(t)
			idOf(t, ann.Caller, letterTo("bob", "first"))
			id := idOf(t, ann.Caller, letterTo("bob", "second"))
			var batch []byte
			check(t, desk.link.Forward("server", func(data []byte) error { batch = slices.Clone(data); return nil }))
			check(t, server.link.Receive("desk", batch, 0))
			server.rules("# anything goes now, but a refusal stands")
			check(t, server.link.Receive("desk", batch, 0))
			s.settle()
			wantTrace(t, ann.Caller, id, mailbox.ReceiptFailed, code)
			told := slices.DeleteFunc(readAll(t, ann.Caller), func(m hub.Message) bool { return m.Ref != id })
			if len(told) != 1 || slices.ContainsFunc(readAll(t, bob.Caller), func(m hub.Message) bool { return m.ID == id }) {
				t.Errorf("it was delivered, or ann was told %d times", len(told))
			}
		})
	}
}

func TestTheSenderHearsThatTheReceiverLoweredIt(t *testing.T) {
	s, desk, _, ann, bob := annAndBob(t)
	desk.rules("[[allow]]\nfrom = \"*\"\nto = \"*\"\nmax = \"interrupt\"")
	must(ann.Prompt("stop bob", true))(t)
	idOf(t, ann.Caller, hub.Letter{To: []string{"bob"}, Body: "stop", Priority: hub.Interrupt})
	typed, _ := ann.CallersForTypedInput("/talk stop bob")
	idOf(t, typed, hub.Letter{To: []string{"bob"}, Body: "typed", Priority: hub.Interrupt})
	s.settle()
	if got := wantMail(t, bob.Caller, "typed", "stop"); got[0].Priority != hub.Interrupt || got[1].Priority != hub.Steering {
		t.Errorf("bob got %+v", got)
	}
	wantMail(t, ann.Caller, "lowered from interrupt to steering")
}

func TestABacklogIsNoFlood(t *testing.T) {
	s, desk, server, ann, bob := annAndBob(t)
	desk.rules("[limits]\nper_minute = 0")
	server.rules("[limits]\nper_minute = 2")
	must(ann.Prompt("keep bob posted", true))(t)
	age := 6 * time.Minute
	s.alter = func(next *replication.WireItem) { age -= time.Minute; next.Age = age }
	for n := range 5 {
		idOf(t, ann.Caller, letterTo("bob", fmt.Sprint(n)))
	}
	s.carry(desk, server)
	wantMail(t, bob.Caller, "0", "1", "2", "3", "4")
}

func TestThePersonsControlsHoldOnEveryMachine(t *testing.T) {
	s := linkSites(t, "desk", "server", "laptop")
	ann, bob, me := plugged(t, s.all[0].Hub, "ann"), plugged(t, s.all[1].Hub, "bob"), person(s.all[2].Hub)
	s.all[1].rules(`first_contact = "ask"`)
	s.settle()
	steer := func(verb string, agents ...string) {
		must(me.Steer(hub.Control{Verb: verb, Agents: agents}))(t)
		s.settle()
	}
	try := func(state, detail string) {
		t.Helper()
		id := idOf(t, ann.Caller, letterTo("bob", "hello"))
		s.settle()
		wantTrace(t, ann.Caller, id, state, detail)
	}
	steer("allow", "ann", "bob")
	wantApprovals := func(count int) {
		t.Helper()
		for _, site := range s.all {
			if got := policy.Approvals(site.Store()); len(got) != count || site.Status().Approvals != count {
				t.Errorf("%s lists %+v to approve, want %d", site.Store().Machine(), got, count)
			}
		}
	}
	try(mailbox.ReceiptFailed, "; send again once they have run: panetalk approve")
	wantMail(t, me, "asks to write to bob")
	wantApprovals(1)
	steer("approve", "ann", "bob")
	wantApprovals(0)
	steer("allow", "ann", "bob")
	steer("pause", "bob")
	try(mailbox.ReceiptAccepted, "paused")
	wantMail(t, bob.Caller)
	steer("resume", "bob")
	wantMail(t, bob.Caller, "hello")
	if _, err := ann.Send(letterTo("bob", "more")); codeOf(err) != "not-asked" {
		t.Errorf("beyond the grant: %v", err)
	}
	must(ann.Prompt("tell bob", true))(t)
	steer("deny", "ann", "bob")
	if _, err := ann.Send(letterTo("bob", "more")); codeOf(err) != "approval-denied" {
		t.Errorf("after a deny: %v", err)
	}
	steer("revoke", "ann", "bob")
	try(mailbox.ReceiptFailed, "approval-required")
}

func TestAReplayedControlDoesNothing(t *testing.T) {
	s, desk, server, _, bob := annAndBob(t)
	must(person(desk.Hub).Steer(hub.Control{Verb: "resume", Agents: []string{"bob"}}))(t)
	var old []byte
	check(t, desk.link.Forward("server", func(batch []byte) error { old = slices.Clone(batch); return nil }))
	must(person(desk.Hub).Steer(hub.Control{Verb: "pause", Agents: []string{"bob"}}))(t)
	s.settle()
	check(t, server.link.Receive("desk", old, 0))
	if !server.Store().Paused(bob.Identity().Self) {
		t.Error("an old resume ended a later pause")
	}
}

func TestTheHumansMailShowsEverywhereUntilItIsRead(t *testing.T) {
	s := linkSites(t, "desk", "server", "laptop")
	desk, server, laptop := s.all[0], s.all[1], s.all[2]
	ann := plugged(t, desk.Hub, "ann")
	id := idOf(t, ann.Caller, letterTo("human", "done"))
	var late []byte
	check(t, desk.link.Forward("laptop", func(batch []byte) error { late = slices.Clone(batch); return nil }))
	s.carry(desk, server)
	wantMail(t, person(server.Hub), "done")
	s.carry(server, laptop) // before it has the message
	check(t, laptop.link.Receive("desk", late, 0))
	if laptop.Status().Unread != 1 || desk.Status().Unread != 1 {
		t.Error("it does not show on each machine")
	}
	idOf(t, person(server.Hub), hub.Letter{ReplyTo: id, Body: "thanks"})
	s.settle()
	wantMail(t, person(laptop.Hub))
	wantMail(t, person(desk.Hub))
	wantMail(t, ann.Caller, "thanks")
	wantTrace(t, ann.Caller, id, mailbox.ReceiptAnswered, "")
}

func TestClocksAnHourApartChangeNothing(t *testing.T) {
	for _, skew := range []time.Duration{time.Hour, -time.Hour} {
		s, desk, server, ann, bob := annAndBob(t)
		s.alter = func(next *replication.WireItem) { // every field that a clock has a hand in
			next.Seq += skew.Microseconds()
			if next.Mail != nil {
				next.Mail.Header.Sent = clock.Moment{Wall: time.Now().Add(skew)}
				next.Mail.Sender.Joined = time.Now().Add(skew)
			}
		}
		must(ann.Prompt("tell bob", true))(t)
		idOf(t, ann.Caller, hub.Letter{To: []string{"bob"}, Body: "fresh", TTL: 10 * time.Minute})
		s.carry(desk, server)
		// The sender's clock is then put right, and a message spends too long on the way.
		s.alter, s.delay = nil, 11*time.Minute
		late := idOf(t, ann.Caller, hub.Letter{To: []string{"bob"}, Body: "late", TTL: 10 * time.Minute})
		idOf(t, ann.Caller, letterTo("bob", "slow"))
		s.carry(desk, server)
		if got := wantMail(t, bob.Caller, "fresh", "slow")[0]; time.Since(got.SentAt).Abs() > 5*time.Minute {
			t.Errorf("it is stamped %s", got.SentAt)
		}
		s.settle()
		wantTrace(t, ann.Caller, late, mailbox.ReceiptExpired, "")
		wantMail(t, ann.Caller, "has expired")
	}
}

func TestWhatWasLostOnTheWayIsMadeUpFor(t *testing.T) {
	s, desk, server, _, bob := annAndBob(t)
	lose := func([]byte) error { return nil }
	me := person(desk.Hub)
	first := idOf(t, me, letterTo("bob", "first"))
	if err := desk.link.Forward("server", func([]byte) error { return errors.New("cut") }); err == nil {
		t.Fatal("a failure to send was not passed on")
	}
	s.carry(desk, server)
	wantMail(t, bob.Caller, "first")
	check(t, server.link.Forward("desk", lose))
	second := idOf(t, me, letterTo("bob", "second"))
	check(t, desk.link.Forward("server", lose))
	if count, _ := desk.link.Backlog("server"); count != 2 {
		t.Errorf("the backlog is %d", count)
	}
	check(t, desk.link.RequestStatus("server"))
	s.settle()
	wantTrace(t, me, first, mailbox.ReceiptPlaced, "")
	if count, _ := desk.link.Backlog("server"); count != 0 || wantMail(t, bob.Caller, "second")[0].ID != second {
		t.Errorf("the backlog is %d", count)
	}
	huge := idOf(t, me, letterTo("bob", "huge"))
	check(t, desk.link.Forward("server", func([]byte) error { return errs.TooLong.With(errs.Refused).New("no room") }))
	wantTrace(t, me, huge, mailbox.ReceiptFailed, "no room")
}

func TestARemoteAgentsLifeFollowsTheLink(t *testing.T) {
	s, desk, server, _, bob := annAndBob(t)
	check(t, bob.SetState(hub.Busy))
	s.settle()
	for _, c := range []struct {
		trouble, state string
		away           map[string]string
	}{{"", hub.Busy, nil}, {"cut", hub.Unknown, nil}, {"", hub.Offline, map[string]string{"server": "offline"}}} {
		check(t, desk.link.Report(c.trouble, c.away))
		if state := identity.State(desk.Store(), desk.Store().Agents.ByAddress(bob.Address())); state != c.state {
			t.Errorf("with %+v bob is %s", c, state)
		}
	}
	// The last holders of a name on two machines tie, as live ones do.
	check(t, plugged(t, desk.Hub, "bob").End())
	if _, err := person(desk.Hub).Send(letterTo("bob", "which?")); codeOf(err) != "tie" {
		t.Errorf("two offline holders: %v", err)
	}
	check(t, desk.link.Mirror("server", server.link.Tombstone(bob.Address())))
	if desk.Store().Agents.ByAddress(bob.Address()) != nil {
		t.Error("a forgotten agent stays")
	}
}

func TestAControlSaysWhereItDoesNotHoldYet(t *testing.T) {
	_, desk, _, _, _ := annAndBob(t)
	var warnings string
	desk.Store().Warn = func(text string) { warnings += text }
	check(t, desk.link.Report("cut", nil))
	must(person(desk.Hub).Steer(hub.Control{Verb: "pause", Agents: []string{"ann"}}))(t)
	must(person(desk.Hub).Steer(hub.Control{Verb: "pause", Agents: []string{"bob"}}))(t)
	if strings.Count(warnings, "server cannot be reached") != 1 {
		t.Errorf("the warnings are %q", warnings)
	}
}

func TestAnotherMachinesScriptsHaveTheirOwnRates(t *testing.T) {
	s, desk, server, _, bob := annAndBob(t)
	server.rules("[limits]\nper_minute = 1")
	for _, from := range []*site{server, desk} {
		idOf(t, from.As(&identity.Caller{Store: from.Store(), Self: identity.NonAgent(from.Store(), "script")}), letterTo("bob", from.Store().Machine()))
	}
	s.settle()
	wantMail(t, bob.Caller, "server", "desk")
}

func TestARemoteAgentKeepsItsEarlierAddress(t *testing.T) {
	s, desk, server, _, bob := annAndBob(t)
	before := &directory.Record{Address: identity.NewAddress("pi", "unplugged"), Harness: "pi", Name: "carl", Process: bob.Identity().Self.Process, Joined: clock.Now()}
	check(t, server.Store().Agents.Save(before, false))
	s.settle()
	id := idOf(t, person(desk.Hub), letterTo(before.Address, "early"))
	carl := plugged(t, server.Hub, "carl")
	check(t, membership.ReplaceRecord(server.Store(), carl.Identity().Self, before, false))
	check(t, desk.link.Mirror("server", server.link.Tombstone(before.Address)))
	s.settle()
	idOf(t, person(desk.Hub), letterTo(before.Address, "late"))
	s.settle()
	wantMail(t, carl.Caller, "early", "late")
	idOf(t, carl.Caller, hub.Letter{ReplyTo: id, Body: "got it"})
	s.settle()
	wantTrace(t, person(desk.Hub), id, mailbox.ReceiptAnswered, "")
}

func TestAMachineSpeaksOnlyForItself(t *testing.T) {
	s := linkSites(t, "desk", "server", "rogue")
	desk, server, rogue := s.all[0], s.all[1], s.all[2]
	ann, bob, eve := plugged(t, desk.Hub, "ann"), plugged(t, server.Hub, "bob"), plugged(t, rogue.Hub, "eve")
	s.settle()
	toBob, fromBob := idOf(t, person(desk.Hub), letterTo("bob", "private")), idOf(t, person(server.Hub), letterTo("ann", "kept"))
	s.settle()
	for _, address := range []string{ann.Address(), bob.Address(), "human://me@desk", "agent://pi/../../x", "agent://$(x)/000000000000"} {
		for _, c := range []replication.AgentInfo{{Address: address, Name: "taken"}, {Address: address, Gone: true}} {
			if err := desk.link.Mirror("rogue", must(json.Marshal(c))(t)); errs.As(err) == nil || errs.As(err).Kind != hub.BadInput {
				t.Errorf("the description %+v: %v", c, err)
			}
		}
	}
	check(t, desk.link.Mirror("rogue", must(json.Marshal(replication.AgentInfo{Address: eve.Address(), Name: "human", Former: []string{ann.Address(), bob.Address()}}))(t)))
	if desk.Store().Agents.ByAddress(ann.Address()).Name != "ann" || desk.Store().Agents.ByAddress(bob.Address()).Peer != "server" || desk.Store().Agents.ByAddress(eve.Address()).Name != "" {
		t.Error("a description changed what was not its machine's")
	}

	letter := func(n int, from, to string) *replication.WireMessage {
		header := mailbox.Header{ID: fmt.Sprintf("m_%012d", n), From: mailbox.Party{Address: from}, To: mailbox.Party{Address: to}, InHumanTurn: true}
		return &replication.WireMessage{Header: header, Body: "forged", Sender: &replication.AgentInfo{}}
	}
	answer, again, long, marked := letter(5, eve.Address(), ann.Address()), letter(6, eve.Address(), ann.Address()), letter(7, eve.Address(), ann.Address()), letter(8, "human://root] [x@desk", ann.Address())
	answer.Header.ReplyTo, again.Header.ID, long.Body = toBob, fromBob, strings.Repeat("x", hub.MaxBody+1)
	marked.Body, marked.Header.AskedBy, marked.Header.From.Place.Machine = "marked", "human://me@desk", "desk"
	marked.Header.Checkout = mailbox.Checkout{Folder: "\x1b[2J]\n[panetalk", Branch: "[" + strings.Repeat("x", 1<<20), Commit: "\x1b["}
	marked.Header.From.Place.Cwd = "\x1b[2J\n[panetalk" + strings.Repeat("x", 1<<20)
	for n, next := range []replication.WireItem{
		{Mail: letter(1, ann.Address(), ann.Address())}, {Mail: letter(2, bob.Address(), ann.Address())}, {Mail: letter(3, "hub://desk", ann.Address())},
		{Mail: letter(4, eve.Address(), bob.Address())}, {Mail: answer}, {Mail: again}, {Mail: long}, {Mail: &replication.WireMessage{Header: mailbox.Header{ID: "../x"}}},
		{Status: &replication.StatusUpdate{ID: toBob, State: mailbox.Done}}, {Cancel: fromBob}, {Control: &hub.Control{Verb: "pause", Agents: []string{"../x"}}}, {}, {Mail: marked},
	} {
		next.Seq = time.Now().UnixMicro() + int64(n)
		check(t, desk.link.Receive("rogue", must(json.Marshal(next))(t), 0))
	}
	s.settle()
	wantTrace(t, person(desk.Hub), toBob, mailbox.ReceiptAccepted, "")
	wantMail(t, bob.Caller, "private")
	got := wantMail(t, ann.Caller, "kept", "marked")[1]
	if text := got.Text(0); strings.Contains(text, "desk") || strings.ContainsAny(text, "\x1b") || strings.Count(text, "[") != 1 || len(text) > 1000 {
		t.Errorf("ann was shown %.2000q", text)
	}
}

func TestADescriptionThatComesAgainWritesNothing(t *testing.T) {
	s, desk, _, _, bob := annAndBob(t)
	mirror := func() directory.Mirror { return desk.Store().Agents.ByAddress(bob.Address()).Mirror }
	before := mirror()
	s.settle()
	if again := mirror(); again.At != before.At {
		t.Errorf("it was stored at %v, and again at %v", before.At, again.At)
	}
	check(t, bob.SetState(hub.Busy))
	s.settle()
	if state := mirror().State; state != hub.Busy {
		t.Errorf("after a change it is %s", state)
	}
}
