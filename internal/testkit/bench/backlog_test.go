package bench

import (
	"fmt"
	"io"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/naming"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/testkit/rig"
)

// backlog leaves some of a script's messages waiting for a recipient. All but the first are copies of that one, stored with no sync.
func (d duo) backlog(b *testing.B, to string, count int, text string) {
	var sent hub.Sent
	d.Stdin(text).Run("panetalk", "send", "--json", to, "-").OK().JSON(&sent)
	mail := mailbox.Store{Dir: d.Hub}
	first, err := mail.Get(sent.Deliveries[0].ID, false)
	for n := 1; n < count && err == nil; n++ {
		header := first.Header
		header.ID, header.Sent = mailbox.Prefix+naming.Random(), clock.Now()
		_, _, err = mail.Put(mailbox.Slot{Mailbox: first.Entry.Mailbox, Rank: first.Entry.Rank, NoSync: true, Timeout: disk.AtMost(rig.Timeout)}, header, text, nil)
	}
	if err != nil {
		b.Fatal(err)
	}
}

// BenchmarkBacklog times lone commands. Half of the mail waits for the person.
func BenchmarkBacklog(b *testing.B) {
	with := func(count int) duo {
		d := newDuo(b)
		d.backlog(b, "sender", count/2, body)
		d.backlog(b, "human", count/2, body)
		d.Run("panetalk", "status").OK().Says(fmt.Sprint(count/2, " unread"))
		d.Run("sync").OK()
		return d
	}
	large, small := with(10_000), with(1_000)
	for _, command := range [][]string{{"send", "sender", body}, {"status"}} {
		argv := append([]string{"panetalk"}, command...)
		b.Run(command[0], func(b *testing.B) {
			Compare(b, 25, 1.25, lone(timedBy(large.reader, "with 10,000 waiting", argv...)), lone(timedBy(small.reader, "with 1,000", argv...)))
		})
	}
}

// BenchmarkExpiryNotice times a notice from the moment of expiry, for senders that wait as a plugin does.
// Each round of upkeep may be lucky, so the figure is the slowest of several that expire at different times.
func BenchmarkExpiryNotice(b *testing.B) {
	const notices, target = 5, 10 * time.Second
	d := newDuo(b)
	d.backlog(b, "human", 1000, body)
	sender := d.sender.Start("panetalk", "inbox", "--follow")
	expires := map[string]time.Time{}
	for n := range notices {
		var sent hub.Sent
		ttl, start := time.Duration(1+n)*time.Second, time.Now()
		d.sender.Run("panetalk", "send", "--json", "--notify", "--ttl", ttl.String(), "reader", body).OK().JSON(&sent)
		expires[sent.Deliveries[0].ID] = start.Add(ttl)
	}
	var slowest time.Duration
	for ; len(expires) > 0 && slowest < 10*target; time.Sleep(50 * time.Millisecond) {
		for id, at := range expires {
			slowest = max(slowest, time.Since(at))
			if strings.Contains(sender.Stdout(), id+" to reader has expired") {
				delete(expires, id)
			}
		}
	}
	ReportTimes(b, 1, "the slowest notice, with 1,000 messages open,", slowest, "the target", target)
}

func BenchmarkInboxMemory(b *testing.B) {
	const bodies, megabytes = 100, 64
	for _, command := range []string{"inbox", "inbox --json"} {
		d := newDuo(b)
		d.backlog(b, "reader", bodies, strings.Repeat(strings.Repeat("x", 63)+"\n", hub.MaxBody/64))
		inbox := d.Env(d.readerMark).Command(strings.Fields("panetalk " + command)...)
		out, err := inbox.StdoutPipe()
		if err != nil || inbox.Start() != nil {
			b.Fatal("cannot start the reader: ", err)
		}
		// The peak that wait4 gives would include this process's own, so it is read while the output is taken.
		var printed int64
		var peak float64
		for n := int64(1); n > 0; printed += n {
			n, _ = io.CopyN(io.Discard, out, 64<<10)
			peak = max(peak, peakMegabytes(inbox.Process.Pid))
		}
		if err := inbox.Wait(); err != nil || printed < bodies*hub.MaxBody {
			b.Errorf("inbox printed %d bytes: %v", printed, err)
		} else if peak == 0 {
			b.Skipf("NOT RUN: %s, which needs Linux's /proc", b.Name())
		}
		Report(b, fmt.Sprintf("%s on 100 bodies of 1 MiB %.1f MB / %d MB", command, peak, megabytes), peak/megabytes, 1)
	}
}
