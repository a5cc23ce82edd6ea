package relay

import (
	"cmp"
	"encoding/json"
	"errors"
	"hash/fnv"
	"io/fs"
	"os"
	"strconv"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
)

// A ledger is what has happened in a relay. It is kept beside the hub, not in the packet, which runners edit.
type ledger struct {
	ID      string `json:"id"`                // part of what is approved, so that no approval outlives its ledger
	Starter string `json:"starter,omitempty"` // who started the first leg
	Runs    []run  `json:"runs,omitempty"`
	Halt    *halt  `json:"halt,omitempty"`
}

// A run is one runner's attempt at a leg. It is recorded before its spawn begins, and counts if and only if that spawn was committed.
type run struct {
	Leg      int       `json:"leg"`
	Token    string    `json:"token"`
	Runner   string    `json:"runner,omitempty"` // set once the spawn is known to be committed
	At       time.Time `json:"at"`
	Status   string    `json:"status"`   // a digest of the status that it started from
	LogSize  int       `json:"log_size"` // the size of the log that it started from
	Finished bool      `json:"finished,omitempty"`
}

// A halt is why a relay has stopped.
type halt struct {
	State  string    `json:"state"`
	Detail string    `json:"detail"`
	At     time.Time `json:"at"`
	Told   bool      `json:"told,omitempty"`
}

func (l *ledger) current() *run {
	if len(l.Runs) == 0 {
		return nil
	}
	return &l.Runs[len(l.Runs)-1]
}

func digest(text string) string {
	sum := fnv.New64a()
	_, _ = sum.Write([]byte(text))
	return strconv.FormatUint(sum.Sum64(), 36)
}

// A ledgerDir is the folder of one relay's ledger.
type ledgerDir struct{ store.RelayDir }

// lock keeps every other command off the relay until it is released, or its holder dies.
func (s ledgerDir) lock(timeout time.Duration) (release func(), err error) {
	lock, err := disk.Acquire(s.LockFile(), disk.AtMost(timeout))
	if busy := (*disk.Busy)(nil); errors.As(err, &busy) && busy.Contended {
		return nil, errs.Locked.New("%v: %s", busy, busy.Advice())
	} else if busy != nil {
		return nil, errs.Locked.New("process %d is working on this relay, and may be frozen: let it go on or end it, then try again", busy.PID)
	} else if err != nil {
		return nil, unusable(err)
	}
	disk.Discard(disk.Staged(string(s.RelayDir))...) // left by a process that was killed
	return lock.Release, nil
}

func (s ledgerDir) load() (l ledger, err error) {
	data, err := os.ReadFile(s.LedgerFile())
	if errors.Is(err, fs.ErrNotExist) {
		return l, nil
	} else if cmp.Or(err, json.Unmarshal(data, &l)) != nil {
		return l, errs.Damaged.New("%s cannot be read: remove that one file, and approve the relay again once no runner is running",
			s.LedgerFile())
	}
	return l, nil
}

func (s ledgerDir) save(l ledger) error { return unusable(disk.Write(s.LedgerFile(), disk.JSON(l))) }

func (s ledgerDir) copyLog(log []byte) error { return unusable(disk.Write(s.LogCopyFile(), log)) }

func (s ledgerDir) reset() error { return unusable(disk.Remove(s.LedgerFile())) }

func unusable(err error) error {
	if err == nil {
		return nil
	}
	return errs.HubFailed.New("the relay's record cannot be written (%v): free some space, "+
		"or run this command outside the sandbox; a repeat is harmless", err)
}
