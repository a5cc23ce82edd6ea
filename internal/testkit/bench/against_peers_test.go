package bench

// This file's name makes its benchmarks run first. Later ones delete 100,000 files, and on ext4
// with no journal that slows the making of every file for minutes. A send makes files, and hcom's does not.

import (
	"bytes"
	"fmt"
	"io"
	"os/exec"
	"testing"
	"time"

	"panetalk/internal/testkit/rig"
)

// A peer is another program that carries messages between agents, with a sender and a reader that have joined.
type peer struct {
	send, wait []string
	drain      []string // takes the message that wait left, if it does
}

var peers = []struct {
	name       string
	start      func(*testing.B, *rig.World) peer
	send, wake float64 // the targets
}{
	{"hcom", startHcom, 0.6, 0.8},
	{"amq", startAMQ, 0.6, 0.5},
}

// commandOf returns the command lines of a program on the machine's PATH. Like that one, panetalk then runs from
// a copy, as it does once installed: on Linux the file that the linker wrote takes a tenth longer to start.
func commandOf(b *testing.B, w *rig.World, name string) func(args ...string) []string {
	program, err := exec.LookPath(name)
	if err != nil {
		b.Skipf("NOT RUN: %s, since %s is not on PATH", b.Name(), name)
	}
	w.Run("cp", w.Prefix+"/bin/panetalk", w.Bin).OK()
	return func(args ...string) []string { return append([]string{program}, args...) }
}

// withHcom has some agents join hcom, in the world's home.
func withHcom(b *testing.B, w *rig.World, agents ...string) func(args ...string) []string {
	hcom := commandOf(b, w, "hcom")
	w.Write(w.Home+"/.hcom/.tmp/flags/update_check", "") // hcom asks GitHub for a newer version unless this is under a day old
	for _, name := range agents {
		w.Run(hcom("start", "--as", name)...).OK()
	}
	return hcom
}

func startHcom(b *testing.B, w *rig.World) peer {
	hcom := withHcom(b, w, "sender", "reader")
	return peer{
		send: hcom("send", "@reader", "--name", "sender", "--", body),
		wait: hcom("listen", "--name", "reader", "--json", "--timeout", "60"),
	}
}

// AMQ's quickest reader only says that there is mail.
func startAMQ(b *testing.B, w *rig.World) peer {
	program := commandOf(b, w, "amq")
	amq := func(args ...string) []string { return append(program(args...), "--root", w.Root+"/amq") }
	w.Setenv("AMQ_NO_UPDATE_CHECK", "1")
	w.Run(amq("init", "--agents", "sender,reader")...).OK()
	return peer{
		send: amq("send", "--me", "sender", "--to", "reader", "--body", body),
		wait: amq("watch", "--me", "reader", "--json"), drain: amq("drain", "--me", "reader"),
	}
}

func BenchmarkSend(b *testing.B) {
	b.Run("floor", func(b *testing.B) {
		d := newDuo(b)
		floor, dir := rig.Program(b, "./internal/testkit/bench/floor"), d.Mkdir("floor")
		Compare(b, 400, 2, Side{"send", d.send}, timedBy(d.sender, "write, sync and rename", floor, dir, body))
	})
	for _, p := range peers {
		b.Run(p.name, func(b *testing.B) {
			d := newDuo(b)
			send := p.start(b, d.World).send
			Compare(b, 200, p.send, Side{"send", d.send}, timedBy(d.Agent(rig.StandIn{Process: "script"}), p.name+" send", send...))
		})
	}
}

// sendToWake measures from the start of a send until a reader, which was waiting, prints.
func sendToWake(b *testing.B, reader, sender *exec.Cmd) time.Duration {
	out, err := reader.StdoutPipe()
	if err != nil || reader.Start() != nil {
		b.Fatal("cannot start the reader: ", err)
	}
	time.Sleep(40 * time.Millisecond) // for it to start waiting; the slowest needs a third of that
	start := time.Now()
	if err := sender.Start(); err != nil {
		b.Fatal(err)
	}
	first := make([]byte, 1)
	_, _ = out.Read(first)
	took := time.Since(start)
	rest, _ := io.ReadAll(out)
	sent, read := sender.Wait(), reader.Wait()
	if sent != nil || read != nil || !bytes.Contains(rest, []byte("m_")) && !bytes.Contains(rest, []byte("sender")) {
		b.Fatalf("send: %v; read: %v: %s", sent, read, rest)
	}
	return took
}

func BenchmarkWake(b *testing.B) {
	for _, p := range peers {
		b.Run(p.name, func(b *testing.B) {
			d := newDuo(b)
			other := p.start(b, d.World)
			samples := Interleave(150, wake(b, "ours", d.Env(d.readerMark), d.Caller), Side{p.name, func() time.Duration {
				if other.drain != nil {
					defer d.Run(other.drain...)
				}
				return sendToWake(b, d.Command(other.wait...), d.Command(other.send...))
			}})
			ReportTimes(b, p.wake, "median send to wake", samples[0].Median(), p.name+"'s", samples[1].Median())
			ReportTimes(b, p.wake, "p99 send to wake", samples[0].P99(), p.name+"'s", samples[1].P99())
		})
	}
}

func wake(b *testing.B, name string, reader, sender rig.Caller) Side {
	return Side{name, func() time.Duration {
		return sendToWake(b, reader.Command("panetalk", "inbox", "--wait", "1m", "--json"), sender.Command("panetalk", "send", "reader", body))
	}}
}

// BenchmarkRoster lists as many agents as hcom does. Ours are stand-ins for Claude Code in tmux panes, whose hooks have joined them.
func BenchmarkRoster(b *testing.B) {
	for _, count := range []int{2, 20, 100} {
		b.Run(fmt.Sprint(count, "-agents"), func(b *testing.B) {
			w := rig.New(b)
			var names []string
			for i := range count {
				names = append(names, fmt.Sprint("agent", i))
				event := fmt.Sprintf(`{"session_id":%q,"transcript_path":%q,"hook_event_name":"UserPromptSubmit","prompt":"fix the export"}`,
					names[i], w.Write("transcript.jsonl", ""))
				claude := w.Agent(rig.StandIn{Process: "claude", Window: names[i]})
				claude.Hook(event, "panetalk", "hook", "claude", "start")
				claude.Hook(event, "panetalk", "hook", "claude", "event")
			}
			list := withHcom(b, w, names...)("list")
			script := w.Agent(rig.StandIn{Process: "script"})
			Compare(b, 100, 0.75, timedBy(script, "roster", "panetalk", "roster"), timedBy(script, "hcom list", list...))
			for _, argv := range [][]string{{"panetalk", "roster"}, list} {
				w.Run(argv...).OK().Says(names...)
			}
		})
	}
}
