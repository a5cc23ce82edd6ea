package chaos

import (
	"math/rand/v2"
	"path/filepath"
	"slices"
	"syscall"
	"time"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

const diskFull = "disk full"

// A fault breaks something for a time, and mends what a person would have to. It reports whether it took effect.
type fault struct {
	name string
	do   func(length time.Duration) bool
}

// inflict deals out the faults in shuffled rounds, so that even a short run has most kinds.
func (r *run) inflict(target string, faults []fault, dice *rand.Rand, rest func() bool) {
	for {
		for _, i := range dice.Perm(len(faults)) {
			length := between(dice, 500*time.Millisecond, 5*time.Second)
			if !rest() {
				return
			}
			if began := time.Now(); faults[i].do(length) {
				r.ledger.fault(faults[i].name, target, began)
			}
		}
	}
}

func (r *run) breakSite(m *site, dice *rand.Rand) {
	faults := []fault{{"link killed", m.killLink}, {"link frozen", m.freezeLink}}
	if r.canFill {
		faults = append(faults, fault{diskFull, m.fillDisk})
	}
	r.inflict(m.Name, faults, dice, func() bool { return r.pause(between(dice, 4*time.Second, 24*time.Second)) })
}

func (r *run) breakSeat(s *seat, dice *rand.Rand) {
	faults := []fault{
		{"agent killed", s.restart(s.Kill)},
		{"agent frozen", func(length time.Duration) bool { return freeze(length, s.Parts()...) }},
	}
	if s.Kind == harnesstest.Codex {
		faults = append(faults,
			fault{"Codex daemon killed", s.restart(s.Crash)},
			fault{"Codex daemon frozen", func(length time.Duration) bool { return freeze(length, s.Daemon()) }})
	} else {
		faults = append(faults, fault{"plugin's process killed", s.killHelper})
	}
	if reloads[s.Kind] != "" {
		faults = append(faults, fault{"agent reloaded", s.reload})
	}
	r.inflict(s.name, faults, dice, func() bool {
		// Calls are drained only between faults: a Pi that is starting is watched through them.
		for until := time.Now().Add(between(dice, 5*time.Second, 35*time.Second)); time.Now().Before(until) && r.pause(time.Second); {
			s.drain()
			if !s.wakes() && !s.Busy() {
				s.submit("Carry on.")
			}
		}
		return r.pause(0)
	})
}

func freeze(length time.Duration, pids ...int) (frozen bool) {
	for _, pid := range pids {
		if pid > 0 && syscall.Kill(pid, syscall.SIGSTOP) == nil {
			frozen = true
			defer func() { _ = syscall.Kill(pid, syscall.SIGCONT) }() // it may have been killed since
		}
	}
	if frozen {
		time.Sleep(length)
	}
	return frozen
}

func (m *site) freezeLink(length time.Duration) bool { return freeze(3*length, m.Status().PID) }

func (m *site) killLink(length time.Duration) bool {
	m.Signal(syscall.SIGKILL)
	time.Sleep(length)
	m.Do("start") // it fails, and goes on trying, while the other machine's server is down
	return true
}

func (m *site) fillDisk(length time.Duration) bool {
	weight, err := newBallast(m.Hub)
	if err != nil {
		return false
	}
	defer weight.Close()
	weight.fill()
	for until := time.Now().Add(length); time.Now().Before(until); time.Sleep(20 * time.Millisecond) {
		weight.fill()
	}
	return true
}

func (s *seat) restart(end func()) func(time.Duration) bool {
	return func(length time.Duration) bool {
		end()
		time.Sleep(length / 2)
		s.drain()
		s.Resume()
		s.comesBack()
		return true
	}
}

// comesBack checks that the agent joins again unaided, as who it was.
func (s *seat) comesBack() {
	var address string
	if within(rig.Timeout, func() bool { address = s.listed(); return address != "" }); address != s.address {
		s.ledger.conflict("%s was %s, and came back as %q", s.name, s.address, address)
	}
	s.noteFile()
}

// reloads are the commands that load a plugin anew.
var reloads = map[harnesstest.Kind]string{harnesstest.Pi: "/reload", harnesstest.Claude: "/reload-plugins"}

// reload has taken effect once the plugin has a new process. Pi refuses it during a turn.
func (s *seat) reload(time.Duration) bool {
	before := s.helper()
	within(10*time.Second, func() bool { return !s.Busy() })
	s.submit(reloads[s.Kind])
	done := within(15*time.Second, func() bool { now := s.helper(); return now != 0 && now != before })
	s.comesBack()
	return done
}

func (s *seat) killHelper(time.Duration) bool {
	pid := s.helper()
	return pid != 0 && syscall.Kill(pid, syscall.SIGKILL) == nil
}

// helper is the process through which the agent's plugin hears of mail, or 0.
func (s *seat) helper() int {
	for _, process := range place.ProcessTree(s.PID) {
		args := process.Args()
		if len(args) > 1 && filepath.Base(args[0]) == "panetalk" && slices.Contains([]string{"bridge", "watch", "follow"}, args[len(args)-1]) {
			return process.PID
		}
	}
	return 0
}
