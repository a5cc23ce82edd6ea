package hub_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"panetalk/hub"
	"panetalk/hub/naming"
	"panetalk/internal/testkit/rig"
)

// A killer runs commands, and ends some with kill -9 at a random point of a usual run.
type killer struct {
	random *rand.Rand
	usual  time.Duration
	kills  *atomic.Int64
}

// run returns what the command printed, and whether it ended well.
func (k *killer) run(t *testing.T, command *exec.Cmd, chance float64) ([]byte, bool) {
	var out, complaint bytes.Buffer
	command.Stdout, command.Stderr = &out, &complaint
	if err := command.Start(); err != nil {
		t.Error(err)
		return nil, true
	}
	start := time.Now()
	if k.random.Float64() < chance {
		defer time.AfterFunc(time.Duration(k.random.Float64()*float64(k.usual)), func() { _ = command.Process.Kill() }).Stop()
	}
	err := command.Wait()
	switch code := command.ProcessState.ExitCode(); {
	case code == -1:
		k.kills.Add(1)
	case code != 0 && !bytes.Contains(complaint.Bytes(), []byte("may be frozen")): // a starved machine can look so
		t.Errorf("%v: %v: %s", command.Args, err, &complaint)
		return nil, true
	default:
		k.usual = (3*k.usual + time.Since(start)) / 4
	}
	return out.Bytes(), err == nil
}

func TestKilledSendersAndReadersLoseAndDoubleNothing(t *testing.T) {
	rig.SkipIfShort(t, "it sends a great deal of mail")
	t.Parallel()
	const senders, each = 8, 250
	w := rig.New(t)
	w.Write(w.Hub+"/rules.toml", "limits = {per_minute = 0, per_pair_per_10_minutes = 0}")
	// Each acts as an orphaned job of its agent, so that kill -9 hits panetalk itself.
	jobOf := func(name string) func(...string) *exec.Cmd {
		var me hub.Agent
		w.Agent(rig.StandIn{Process: "script"}).Run("panetalk", "join", "--json", "--name", name).OK().JSON(&me)
		env := append(w.Environ(), naming.AgentEnvVar+"="+me.Address)
		return func(args ...string) *exec.Cmd {
			command := exec.Command(w.Prefix+"/bin/panetalk", args...)
			command.Dir, command.Env, command.SysProcAttr = w.Dir, env, &syscall.SysProcAttr{Setsid: true}
			return command
		}
	}
	reader := jobOf("reader")
	var senderKills, readerKills atomic.Int64
	var sending sync.WaitGroup
	for s := range senders {
		sender, k := jobOf(fmt.Sprint("sender", s)), &killer{rand.New(rand.NewPCG(1, uint64(s))), 10 * time.Millisecond, &senderKills}
		sending.Go(func() {
			for n := range each {
				body := fmt.Sprint(s, n)
				for accepted := false; !accepted; {
					_, accepted = k.run(t, sender("send", "--key", body, "reader", body), 0.25)
				}
			}
		})
	}
	var done atomic.Bool
	go func() { sending.Wait(); done.Store(true) }()

	k := &killer{rand.New(rand.NewPCG(2, 0)), 10 * time.Millisecond, &readerKills}
	ids, next, repeats := map[string]string{}, [senders]int{}, 0
	for drained := false; !drained; {
		last := done.Load()
		out, ended := k.run(t, reader("inbox", "--json"), 0.5)
		var messages []hub.Message
		_ = json.Unmarshal(out, &messages) // output that was cut short counts as not shown
		drained = last && ended && len(messages) == 0
		for _, message := range messages {
			if id, seen := ids[message.Body]; seen {
				if repeats++; !message.Repeat || id != message.ID {
					t.Errorf("%q came again, unmarked or as another message: %+v", message.Body, message)
				}
				continue
			}
			var s, n int
			if _, err := fmt.Sscan(message.Body, &s, &n); err != nil || n != next[s] {
				t.Errorf("%q came out of order: %v", message.Body, err)
			}
			ids[message.Body], next[s] = message.ID, n+1
		}
	}
	t.Logf("%d arrived; %d senders and %d readers were killed; %d marked repeats", len(ids), senderKills.Load(), readerKills.Load(), repeats)
	if len(ids) != senders*each || senderKills.Load() < 50 || readerKills.Load() < 10 {
		t.Errorf("want %d messages, and enough kills to mean something", senders*each)
	}
}
