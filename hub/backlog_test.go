package hub_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/testkit/rig"
)

const backlog = 200 // several cleanups' shares

// cleanupAgain makes the next cleanup due.
func cleanupAgain(h *hub.Hub) {
	disk.SetModTime(h.Store().CleanupLockFile(), time.Unix(0, 0))
	disk.SetModTime(h.Store().DueLockFile(), time.Unix(0, 0))
}

func TestShortCleanupsEachTakeAShareAndReachAllMail(t *testing.T) {
	h, w := openHub(t, "")
	ann, bob := plugged(t, h, "ann"), plugged(t, h, "bob")
	for range backlog {
		plant(t, h, ann.Caller, bob.Caller, time.Hour, func(m *mailbox.Header) { m.Auto = true }) // which gets no notice
	}
	w.Write(filepath.Join(w.Hub, "open", strings.Repeat("x", 255)), "another program's")
	delivery.QuickCleanup(h.Store())
	for cleanups, before := 0, 0; before < backlog; cleanups++ {
		cleanupAgain(h)
		delivery.Cleanup(h.Store())
		stuck := h.Store().FlagCount("stuck")
		if stuck-before > backlog/2 || cleanups > 5 {
			t.Fatalf("cleanup %d went from %d stuck messages to %d", cleanups, before, stuck)
		}
		before = stuck
	}
}

func TestOneFullCleanupFindsWhatIsOverdueInABacklog(t *testing.T) {
	h, w := openHub(t, "[limits]\nstuck_after = '1h'\n")
	ann, bob, mail := plugged(t, h, "ann"), plugged(t, h, "bob"), h.Store().Mail
	for range backlog {
		plant(t, h, ann.Caller, bob.Caller, 0, func(*mailbox.Header) {})
	}
	soon := plant(t, h, ann.Caller, bob.Caller, 0, func(m *mailbox.Header) { m.TTL = 100 * time.Second })
	var want []string
	for range 3 {
		want = append(want, "stuck "+plant(t, h, ann.Caller, bob.Caller, 2*time.Hour, func(*mailbox.Header) {}),
			"expired "+plant(t, h, ann.Caller, bob.Caller, time.Minute, func(m *mailbox.Header) { m.TTL = time.Second }))
	}
	delivery.FullCleanup(h.Store(), time.Hour)
	if got := subjects(must(ann.Peek())(t)); !slices.Equal(slices.Sorted(slices.Values(got)), slices.Sorted(slices.Values(want))) {
		t.Errorf("the sender was told of %v, and not %v", got, want)
	}
	if due := mail.Due(); len(due) > 2*len(want) {
		t.Errorf("the next cleanup would open %d messages", len(due))
	}
	index := filepath.Join(w.Hub, "open", soon)
	if wait := time.Until(disk.ModTime(index)); wait <= 0 || wait > 100*time.Second {
		t.Errorf("a message with 100 s to live is next looked at in %v", wait)
	}
	disk.SetModTime(index, time.Now().Add(24*time.Hour))
	if !slices.Contains(mail.Due(), soon) {
		t.Error("setting the clock back a day postpones a message for as long")
	}
}

func TestALargeMailboxIsCountedAgainOnlyAfterAChange(t *testing.T) {
	h, w := openHub(t, "")
	ann := plugged(t, h, "ann")
	for range 2 * backlog {
		plant(t, h, ann.Caller, person(h), 0, func(*mailbox.Header) {})
	}
	queue := h.Store().Mail.Queue(naming.Human)
	if info := must(os.Stat(queue))(t); info.Size() <= 4096 || info.ModTime().Nanosecond() == 0 {
		t.Skip("this file system's folders do not show their size, or the time of a change")
	}
	files := must(filepath.Glob(queue + "/*.new"))(t)
	settled := time.Now().Add(-time.Minute).Truncate(time.Second).Add(time.Millisecond)
	for i, step := range []struct {
		changed time.Time
		want    int
	}{{settled, len(files) - 1}, {settled, len(files) - 1}, {settled.Add(time.Second), len(files) - 3}, {time.Time{}, len(files) - 4}} {
		check(t, os.Rename(files[i], filepath.Join(w.Root, "taken")))
		check(t, os.Chtimes(queue, step.changed, step.changed)) // the same time again hides the change, unless the folder is listed
		if got := h.Status().Unread; got != step.want {
			t.Errorf("step %d: %d unread, want %d", i, got, step.want)
		}
	}
}

func TestInboxPrintsMoreThanOneReadingHolds(t *testing.T) {
	rig.SkipIfShort(t, "it sends a great deal of mail")
	const count = 66
	h, w := openHub(t, "")
	header := mailbox.Header{To: mailbox.Party{Address: person(h).Address()}, Priority: hub.Info, Sent: clock.Now()}
	for range count {
		header.ID = mailbox.Prefix + naming.Random()
		_, _, err := h.Store().Mail.Put(mailbox.Slot{Mailbox: naming.Human, NoSync: true}, header, strings.Repeat("x", hub.MaxBody), nil)
		check(t, err)
	}
	out := w.Person().Run("panetalk", "inbox").OK()
	if !strings.HasPrefix(out.Stdout, "66 messages") || len(out.Stdout) < count*hub.MaxBody || h.Status().Unread > 0 {
		t.Errorf("it printed %d bytes, and %d messages wait: %.100s%s", len(out.Stdout), h.Status().Unread, out.Stdout, out.Stderr)
	}
}

// Only a message and its queue are synced, so a power cut may take its entry in the index.
func TestInboxPrintsMailThatTheIndexLacks(t *testing.T) {
	h, w := openHub(t, "")
	ann := plugged(t, h, "ann")
	var bodies []string
	for i := range 3 {
		id := plant(t, h, ann.Caller, person(h), 0, func(*mailbox.Header) {})
		bodies = append(bodies, "body of "+id)
		if i == 1 {
			check(t, os.Remove(filepath.Join(w.Hub, "open", id)))
		}
	}
	w.Person().Run("panetalk", "inbox", "--peek").OK().Says(bodies...)
	w.Person().Run("panetalk", "inbox").OK().Says(bodies...)
	if unread := h.Status().Unread; unread > 0 {
		t.Errorf("%d messages still wait", unread)
	}
}
