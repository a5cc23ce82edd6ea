package hub_test

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/naming"
	"panetalk/hub/policy"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

const sendFreely = "agent_send = 'always'\n[limits]\nmailbox = 0\n"

// plant stores a message as if it had been sent some time ago, with no sync.
func plant(t *testing.T, h *hub.Hub, from, to *hub.Caller, age time.Duration, change func(*mailbox.Header)) string {
	t.Helper()
	header := mailbox.Header{
		ID: mailbox.Prefix + naming.Random(), From: identity.PartyOf(h.Store(), from.Identity().Self), To: identity.PartyOf(h.Store(), to.Identity().Self), Priority: hub.Steering, Sent: clock.Ago(age),
	}
	change(&header)
	_, _, err := h.Store().Mail.Put(mailbox.Slot{Mailbox: naming.MailboxName(to.Address()), NoSync: true, Timeout: disk.AtMost(rig.Timeout)}, header, "body of "+header.ID, nil)
	check(t, err)
	delivery.AppendJournal(h.Store(), &header)
	return header.ID
}

func tendAll(h *hub.Hub) {
	for _, id := range h.Store().Mail.UnfinishedIDs() {
		delivery.CheckMessage(h.Store(), id)
	}
}

func subjects(messages []hub.Message) (all []string) {
	for _, message := range messages {
		all = append(all, message.Subject+" "+message.Ref)
	}
	return all
}

func TestALongThreadPrintsAllThatItPlaces(t *testing.T) {
	h, w := openHub(t, sendFreely)
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	must(ann.CreateThread("long", "", "bob"))(t)
	inThread := func(header *mailbox.Header) { header.Thread = "long" }
	first := plant(t, h, ann.Caller, bob.Caller, 0, inThread)
	for range mail.HistoryLimit + 2 {
		plant(t, h, bob.Caller, ann.Caller, 0, inThread)
	}
	var warnings []string
	h.Store().Warn = func(warning string) { warnings = append(warnings, warning) }
	if in, out := bob.Pending(); len(in) != 1 || in[0].Body != "body of "+first || len(out) != mail.HistoryLimit+2 {
		t.Errorf("pending lists %d and %d", len(in), len(out))
	}
	if warnings = nil; len(bob.History()) != 0 || len(warnings) != 1 {
		t.Errorf("a history that is cut warns: %q", warnings)
	}
	asBob := w.Env(naming.AgentEnvVar + "=" + bob.Address())
	asBob.Run("panetalk", "thread", "messages", "long").OK().Says("> body of "+first, "2 earlier messages are left out")
	asBob.Run("panetalk", "log").OK().Says("earlier events are left out")
	if state := must(ann.Trace(first))(t).State; state != mailbox.ReceiptPlaced {
		t.Errorf("it is %s", state)
	}
}

func TestMailThatReachedNobodyStillWaits(t *testing.T) {
	t.Parallel()
	unwritable := " 1</dev/null"
	readers := []string{"panetalk inbox" + unwritable, "panetalk inbox --json" + unwritable, "panetalk thread messages work" + unwritable}
	if runtime.GOOS == "linux" {
		readers = append(readers, "panetalk inbox >/dev/full", "panetalk inbox | dd bs=1 count=5")
	}
	w := rig.New(t)
	me := w.Join("me")
	w.Run("panetalk", "send", "--thread", "work", "me", "one").OK()
	w.Run("panetalk", "send", "--thread", "work", "me", "two").OK()
	for _, reader := range readers {
		me.Sh(reader).Says("the mail still waits")
	}
	got := me.Run("panetalk", "inbox").OK().Says("> one", "> two")
	if !strings.HasPrefix(got.Stdout, "2 messages. To see them again: panetalk inbox --all\n") {
		t.Error(got)
	}
	me.Run("panetalk", "inbox", "--all").OK().Says("> one", "> two")
	for _, discard := range []string{">/dev/null", "1<>/dev/null"} { // the second as Python's DEVNULL and Node's "ignore" open it
		w.Run("panetalk", "send", "me", "three").OK()
		me.Sh("panetalk inbox " + discard + " && panetalk inbox").OK().Says("no mail")
	}
}

func TestThePersonsMailExpiresOnlyByItsOwnTTL(t *testing.T) {
	h, _ := openHub(t, "")
	ann, week := plugged(t, h, "ann"), h.Store().Rules().Limits.MailTTL.Duration
	if sent := must(h.Store().Mail.Get(idOf(t, ann.Caller, letterTo("human", "new")), false))(t); sent.TTL != 0 {
		t.Errorf("it lasts %s", sent.TTL)
	}
	old := plant(t, h, ann.Caller, person(h), 2*week, func(header *mailbox.Header) { header.TTL = week })
	plant(t, h, ann.Caller, person(h), 2*week, func(header *mailbox.Header) { header.TTL, header.OwnTTL = week, true })
	plant(t, h, ann.Caller, person(h), 2*week, func(header *mailbox.Header) { header.TTL = time.Hour })
	tendAll(h)
	if got := readAll(t, person(h)); len(got) != 2 || !slices.ContainsFunc(got, func(m hub.Message) bool { return m.ID == old }) {
		t.Errorf("got %+v", got)
	}
}

func TestANoticeThatCannotBePostedComesLater(t *testing.T) {
	h, _ := openHub(t, sendFreely)
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	broken := idOf(t, ann.Caller, letterTo("bob", "fails"))
	must(bob.Take(hub.Info, 0))(t)
	withdrawn := idOf(t, ann.Caller, letterTo("bob", "withdrawn"))
	torn := idOf(t, ann.Caller, letterTo("bob", "torn"))
	lock := must(disk.Acquire(h.Store().Mail.MailboxFile(naming.MailboxName(ann.Address()), "queue.lock"), disk.Timeout{}))(t)
	late := plant(t, h, ann.Caller, bob.Caller, 2*time.Hour, func(header *mailbox.Header) { header.TTL = time.Hour })
	slow := plant(t, h, ann.Caller, bob.Caller, 2*time.Hour, func(*mailbox.Header) {})
	check(t, os.Truncate(must(filepath.Glob(h.Store().Dir() + "/mail/*/queue/*" + torn + "*"))(t)[0], 10))
	check(t, bob.MarkFailed("overloaded", broken))
	must(person(h).Cancel(withdrawn))(t)
	tendAll(h)
	if waiting := must(ann.Peek())(t); len(waiting) != 0 || must(ann.Trace(late))(t).State != mailbox.ReceiptExpired {
		t.Fatalf("with its queue locked, the sender has %q", subjects(waiting))
	}
	lock.Release()
	tendAll(h)
	tendAll(h)
	want := []string{"cancelled " + withdrawn, "damaged " + torn, "expired " + late, "failed " + broken, "stuck " + slow}
	if got := slices.Sorted(slices.Values(subjects(readAll(t, ann.Caller)))); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
	if open := h.Store().Mail.UnfinishedIDs(); len(open) != 2 {
		t.Errorf("still open: %v", open)
	}
}

func TestANoticeDueOnAFullDiskComesOnceThereIsRoom(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	t.Parallel()
	rig.New(t).InNamespace(`
		mkdir -p "$PANETALK_HOME"; mount -t tmpfs -o size=256k tmpfs "$PANETALK_HOME"
		panetalk join --name me
		id=$(panetalk send --ttl 3s human brief | sed 's/.* id //')
		cat /dev/zero >"$PANETALK_HOME/filler" || true
		until panetalk trace --json $id | grep -q '"state":"expired"'; do sleep 0.1; done
		rm "$PANETALK_HOME/filler"
		until panetalk inbox | grep 'has expired'; do sleep 0.1; done`).OK().Says("has expired")
}

func TestARepeatOfMailThatWillNotArriveFails(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	me := w.Join("me")
	w.Run("panetalk", "send", "--key", "brief", "--ttl", "1ms", "me", "gone")
	rig.Wait(t, "it to expire", func() bool { return strings.Contains(w.Run("panetalk", "log", "--problems").Stdout, "expired") })
	var sent hub.Sent
	w.Run("panetalk", "send", "--json", "--key", "withdrawn", "me", "gone").OK().JSON(&sent)
	w.Run("panetalk", "cancel", sent.Deliveries[0].ID).OK()
	for _, key := range []string{"brief", "withdrawn"} {
		w.Run("panetalk", "send", "--json", "--key", key, "me", "gone").Exits(1).Says(`"outcome":"not-delivered"`, "use a new key")
	}
	me.Run("panetalk", "inbox").OK().Says("no mail")
}

func TestALockThatTimesOutLeavesNothingBehind(t *testing.T) {
	path := filepath.Join(t.TempDir(), "lock")
	defer must(disk.Acquire(path, disk.Timeout{}))(t).Release()
	before := runtime.NumGoroutine()
	for range 50 {
		if _, err := disk.Acquire(path, disk.AtMost(time.Millisecond)); err == nil {
			t.Fatal("the lock was won twice")
		}
	}
	if after := runtime.NumGoroutine(); after > before+25 {
		t.Errorf("goroutines went from %d to %d", before, after)
	}
}

func TestLeftoversArePrunedAndDeniesAreNot(t *testing.T) {
	h, w := openHub(t, "")
	longAgo := time.Now().Add(-2 * store.KeepHistory)
	dead := must(place.Find(os.Getpid()))(t).ID
	dead.Start++
	for name, p := range map[string]policy.Pair{
		"ended": {State: policy.PairApproved, At: time.Now(), While: []place.ID{dead}}, "forgotten": {State: policy.PairAsked, At: longAgo},
		"denied": {State: policy.PairDenied, At: longAgo}, "recent": {State: policy.PairApproved, At: time.Now()},
	} {
		check(t, disk.Write(h.Store().PairFile(name), disk.JSON(p)))
	}
	for _, name := range []string{"claude-old", "locks", "herdr-quiet"} {
		check(t, os.Chtimes(w.Write(filepath.Join(w.Hub, "hooks", name), ""), longAgo, longAgo))
	}
	w.Write(filepath.Join(w.Hub, "hooks", "codex-new"), "")
	delivery.Cleanup(h.Store())
	left := slices.Concat(must(disk.Names(filepath.Join(w.Hub, "pairs")))(t), must(disk.Names(filepath.Join(w.Hub, "hooks")))(t))
	if slices.Sort(left); fmt.Sprint(left) != "[codex-new denied.json herdr-quiet locks recent.json]" {
		t.Errorf("left: %v", left)
	}
}

func TestDoctorShowsARecoveredPanic(t *testing.T) {
	_, w := openHub(t, "")
	func() {
		defer store.Recover("a hook")
		panic("out of range")
	}()
	w.Run("panetalk", "doctor").Says("recovered from a crash", "a hook: out of range")
}

func TestARevokeThatCannotBeWrittenFails(t *testing.T) {
	h, _ := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	for _, path := range []string{h.Store().GrantsFile(ann.Identity().Self), h.Store().PairFile(policy.PairName(ann.Address(), bob.Address()))} {
		check(t, os.MkdirAll(filepath.Join(path, "in the way"), 0o700))
		if _, err := person(h).Steer(hub.Control{Verb: "revoke", Agents: []string{"ann", "bob"}}); err == nil {
			t.Errorf("%s stays, and that is no error", path)
		}
		check(t, os.RemoveAll(path))
	}
}
