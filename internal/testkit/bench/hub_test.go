package bench

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/identity"
	"panetalk/internal/testkit/rig"
)

const body = "The export is ready. Which batch do you start with?"

// A duo is two joined agents in a hub of their own, with the rates lifted.
type duo struct {
	*rig.World
	sender, reader *rig.Agent
	readerMark     string
}

func newDuo(b *testing.B) duo {
	d := duo{World: rig.New(b)}
	d.Write(d.Hub+"/rules.toml", "[limits]\nper_minute = 0\nper_pair_per_10_minutes = 0\n")
	d.sender, d.reader = d.Agent(rig.StandIn{Process: "script"}), d.Agent(rig.StandIn{Process: "script"})
	d.sender.Run("panetalk", "join", "--name", "sender").OK()
	var reader hub.Agent
	d.reader.Run("panetalk", "join", "--name", "reader", "--json").OK().JSON(&reader)
	d.readerMark = identity.Mark + "=" + reader.Address
	return d
}

func (d duo) send() time.Duration { return d.sender.Time(0, "panetalk", "send", "reader", body) }

// withAMQ readies the peer's queue, and returns its command.
func withAMQ(b *testing.B, w *rig.World) func(args ...string) []string {
	amq, err := exec.LookPath("amq")
	if err != nil {
		b.Skip("NOT RUN: amq is not on PATH")
	}
	w.Setenv("AMQ_NO_UPDATE_CHECK", "1")
	command := func(args ...string) []string { return append(append([]string{amq}, args...), "--root", w.Root+"/amq") }
	w.Run(command("init", "--agents", "sender,reader")...).OK()
	return command
}

func BenchmarkSend(b *testing.B) {
	b.Run("floor", func(b *testing.B) {
		d := newDuo(b)
		floor, dir := rig.Program(b, "./internal/testkit/bench/floor"), d.Mkdir("floor")
		Compare(b, 500, 2, Side{"send", d.send}, Side{"write, sync and rename", func() time.Duration { return d.sender.Time(0, floor, dir, body) }})
	})
	b.Run("amq", func(b *testing.B) {
		d := newDuo(b)
		send := withAMQ(b, d.World)("send", "--me", "sender", "--to", "reader", "--body", body)
		peer := d.Agent(rig.StandIn{Process: "script"})
		Compare(b, 500, 0.6, Side{"send", d.send}, Side{"amq send", func() time.Duration { return peer.Time(0, send...) }})
	})
}

// sendToWake measures from the start of a send until a reader, which was waiting, prints.
func sendToWake(b *testing.B, reader, sender *exec.Cmd) time.Duration {
	out, err := reader.StdoutPipe()
	if err != nil || reader.Start() != nil {
		b.Fatal("cannot start the reader: ", err)
	}
	time.Sleep(40 * time.Millisecond) // for it to start waiting; either is ready in a tenth of that
	start := time.Now()
	if err := sender.Start(); err != nil {
		b.Fatal(err)
	}
	first := make([]byte, 1)
	_, _ = out.Read(first)
	took := time.Since(start)
	rest, _ := io.ReadAll(out)
	if sent, read := sender.Wait(), reader.Wait(); sent != nil || read != nil || !bytes.Contains(rest, []byte("m_")) && !bytes.Contains(rest, []byte("sender")) {
		b.Fatalf("send: %v; read: %v: %s", sent, read, rest)
	}
	return took
}

// BenchmarkWake sets our reader, which prints the body, against the peer's quickest, which only says that there is mail.
func BenchmarkWake(b *testing.B) {
	d := newDuo(b)
	amq := withAMQ(b, d.World)
	samples := Interleave(400, Side{"ours", func() time.Duration {
		return sendToWake(b, d.Env(d.readerMark).Command("panetalk", "inbox", "--wait", "1m", "--json"), d.Command("panetalk", "send", "reader", body))
	}}, Side{"amq", func() time.Duration {
		defer d.Run(amq("drain", "--me", "reader")...)
		return sendToWake(b, d.Command(amq("watch", "--me", "reader", "--json")...), d.Command(amq("send", "--me", "sender", "--to", "reader", "--body", body)...))
	}})
	for name, of := range map[string]func(Samples) time.Duration{"median": Samples.Median, "p99": Samples.P99} {
		b.Run(name, func(b *testing.B) {
			ours, peer := of(samples[0]), of(samples[1])
			Report(b, fmt.Sprintf("send-to-wake %v / amq's %v", ours, peer), float64(ours)/float64(peer), 0.5)
		})
	}
}

// age gives a hub 200 live agents and 100,000 finished messages over a week, a
// share of them the duo's. The messages are copies of one that was really sent.
func (d duo) age(b *testing.B) {
	for i := range 198 {
		d.Start("panetalk", "run", "--name", fmt.Sprint("agent", i), "--", "sleep", "1h")
	}
	rig.Wait(b, "200 agents", func() bool { return strings.Count(d.Run("panetalk", "roster").Stdout, "agent://") == 200 })
	id := d.exchange()
	stored, _ := filepath.Glob(d.Hub + "/days/*/" + id + ".done")
	message, today := d.Read(stored[0]), filepath.Dir(stored[0])
	journals, _ := filepath.Glob(today + "/*.ids")
	log := d.Read(today + "/log.jsonl")
	lines := log[strings.LastIndex(log[:strings.Index(log, id)], "\n"):]
	for day := range 8 {
		dir := d.Mkdir(filepath.Join(d.Hub, "days", time.Now().UTC().AddDate(0, 0, -day).Format(time.DateOnly)))
		var ids, events strings.Builder
		for n := range 100_000 / 8 {
			other := fmt.Sprintf("m_%06d%06d", day, n)
			d.Write(filepath.Join(dir, other+".done"), strings.ReplaceAll(message, id, other))
			ids.WriteString("\n" + other)
			events.WriteString(strings.ReplaceAll(lines, id, other))
		}
		d.Write(dir+"/log.jsonl", events.String())
		for _, journal := range journals {
			d.Write(filepath.Join(dir, filepath.Base(journal)), ids.String())
		}
	}
	d.Run("panetalk", "trace", "m_000007000001").OK().Says("placed")
	d.Run("sync").OK()
}

// exchange has one message sent and read, and returns its id.
func (d duo) exchange() string {
	var sent hub.Sent
	d.sender.Run("panetalk", "send", "--json", "reader", body).OK().JSON(&sent)
	d.reader.Run("panetalk", "inbox").OK()
	return sent.Deliveries[0].ID
}

func BenchmarkHistory(b *testing.B) {
	old, empty := newDuo(b), newDuo(b)
	old.age(b)
	for _, c := range []struct {
		name string
		run  func(duo) func() time.Duration
	}{
		{"inbox", func(d duo) func() time.Duration {
			return func() time.Duration { d.send(); return d.reader.Time(0, "panetalk", "inbox") }
		}},
		{"trace", func(d duo) func() time.Duration {
			id := d.exchange()
			return func() time.Duration { return d.sender.Time(0, "panetalk", "trace", id) }
		}},
		{"send", func(d duo) func() time.Duration { return d.send }},
	} {
		b.Run(c.name, func(b *testing.B) {
			Compare(b, 300, 1.25, Side{"with 200 agents and 100,000 messages", c.run(old)}, Side{"on an empty hub", c.run(empty)})
		})
	}
}

func BenchmarkWaitingReader(b *testing.B) {
	d := newDuo(b)
	reader := d.Env(d.readerMark).Start("panetalk", "inbox", "--wait")
	atRest(b, reader.PID(), 20)
}

// atRest reports what a process that has nothing to do holds and spends in 20 seconds.
func atRest(b *testing.B, pid int, megabytes float64) {
	const span = 20 * time.Second
	time.Sleep(time.Second)
	before := processorTime(b, pid)
	time.Sleep(span)
	spent := processorTime(b, pid) - before
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", pid))
	_, peak, _ := strings.Cut(string(status), "VmHWM:")
	kilobytes, _ := strconv.ParseFloat(strings.Fields(peak)[0], 64)
	Report(b, fmt.Sprintf("%v of processor in %v; %.1f MB at most / %g MB", spent, span, kilobytes/1000, megabytes), kilobytes/1000/megabytes, 1)
}

func processorTime(b *testing.B, pid int) (total time.Duration) {
	threads, _ := filepath.Glob(fmt.Sprintf("/proc/%d/task/*/schedstat", pid))
	if len(threads) == 0 {
		b.Skip("NOT RUN: this needs Linux's /proc")
	}
	for _, thread := range threads {
		stat, _ := os.ReadFile(thread)
		var spent time.Duration
		_, _ = fmt.Sscan(string(stat), &spent)
		total += spent
	}
	return total
}
