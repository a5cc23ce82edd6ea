// Package store manages the hub's folder. It and the packages below it are the only code that knows a path there.
//
// Call [Open]. A [Store] gives the mailboxes, the agents' records, the active rules, the
// log, and the files that other packages keep. It decides nothing.
package store

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/place"
)

// format is the version of the folder's layout. Adding fields does not change it.
const format = 1

// defaultTimeout soon reports a frozen holder of a lock, but waits out a long queue of other waiters.
var defaultTimeout = disk.Timeout{OneHolder: 5 * time.Second, Total: 2 * time.Minute}

// A Store is an open hub's folder. It holds nothing open, and may be used from several goroutines.
type Store struct {
	dir, RulesFile  string
	home            home
	Timeout         disk.Timeout
	Warn            func(string)
	Mail            mailbox.Store
	Agents          directory.Directory
	Replicator      Replicator
	rulebook        rulebook
	StatusCleanedUp atomic.Bool
}

// home is what is fixed when a hub's folder is first used.
type home struct {
	ID      string `json:"id"`
	Machine string `json:"machine"`
}

// Open opens the folder that the environment names, and creates it if there is none. timeout bounds each wait for a lock; 0
// is [defaultTimeout]. warn, unless nil, is called for errors that did not stop the operation.
func Open(timeout time.Duration, warn func(string)) (*Store, error) {
	WarmUp()
	dir, rulesFile, err := folders()
	if err != nil {
		return nil, err
	}
	h := &Store{
		dir: dir, RulesFile: rulesFile, Timeout: cmp.Or(disk.AtMost(timeout), defaultTimeout), Warn: warn,
		Mail: mailbox.Store{Dir: dir}, Agents: directory.Directory{Dir: dir},
	}
	if place.Boot() == "" {
		place.AssumeBoot(h.Agents.LastBoot())
	}
	if err := h.loadHome(); err != nil {
		return nil, h.Wrap(err)
	}
	return h, nil
}

// Exists reports whether this user has a hub, for those who must not make one by calling [Open].
func Exists() bool {
	dir, _, err := folders()
	if err == nil {
		_, err = os.Stat(dir)
	}
	return err == nil
}

// Dir returns the hub's folder.
func (h *Store) Dir() string { return h.dir }

// Machine returns this machine's name: PANETALK_MACHINE, else the one stored at first use.
func (h *Store) Machine() string { return cmp.Or(os.Getenv("PANETALK_MACHINE"), h.home.Machine) }

// SetMachine stores another name for this machine.
func (h *Store) SetMachine(name string) error {
	h.home.Machine = name
	return h.Wrap(disk.Write(h.HomeFile(), disk.JSON(h.home)))
}

// ID returns the hub's own id, from which its conversations' addresses are derived.
func (h *Store) ID() string { return h.home.ID }

func folders() (dir, rulesFile string, err error) {
	dir = os.Getenv("PANETALK_HOME")
	if dir != "" {
		dir, err = filepath.Abs(dir)
		return dir, filepath.Join(dir, "rules.toml"), err
	}
	state, config := baseFolder("XDG_STATE_HOME", ".local/state"), baseFolder("XDG_CONFIG_HOME", ".config")
	if state == "" || config == "" {
		return "", "", errs.NoHome.New("HOME is not set, so there is nowhere to keep mail: set HOME or PANETALK_HOME")
	}
	return filepath.Join(state, "panetalk"), filepath.Join(config, "panetalk", "rules.toml"), nil
}

func baseFolder(variable, belowHome string) string {
	if dir := os.Getenv(variable); filepath.IsAbs(dir) {
		return dir
	}
	if home := os.Getenv("HOME"); home != "" {
		return filepath.Join(home, belowHome)
	}
	return ""
}

func (h *Store) loadHome() error {
	if info, err := os.Stat(h.dir); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && int(owner.Uid) != os.Geteuid() {
			return errs.NotOwner.New("the hub's folder %s belongs to another user: run as that user, "+
				"or set PANETALK_HOME to a folder of your own", h.dir)
		}
	}
	stored, err := os.ReadFile(h.file("format"))
	if errors.Is(err, fs.ErrNotExist) {
		return h.create()
	} else if err != nil {
		return err
	}
	switch version, err := strconv.Atoi(strings.TrimSpace(string(stored))); {
	case err != nil || version < 1:
		return errs.Damaged.New("%s should hold the hub's format version, and is damaged: remove that one file, "+
			"and it is rewritten as version %d", h.file("format"), format)
	case version > format:
		return errs.NewerFormat.New("the hub in %s has format %d, newer than the %d that this panetalk knows, "+
			"and was left untouched: upgrade panetalk", h.dir, version, format)
	}
	if disk.ReadJSON(h.HomeFile(), &h.home) != nil || h.home.ID == "" {
		return h.create()
	}
	return nil
}

// create writes whichever of the first files are missing. The format comes last.
func (h *Store) create() error {
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return err
	}
	defer lock.Release()
	if info, err := os.Stat(h.dir); err == nil && info.Mode()&fs.ModeSticky == 0 && h.dir != os.Getenv("HOME") {
		_ = os.Chmod(h.dir, 0o700) // all that is inside is private in any case
	}
	if disk.ReadJSON(h.HomeFile(), &h.home) != nil || h.home.ID == "" {
		h.home = home{ID: naming.Random(), Machine: place.Machine()}
		if err := disk.Write(h.HomeFile(), disk.JSON(h.home)); err != nil {
			return err
		}
	}
	h.Agents.OutsideSandbox() // which makes this the hub's own pid namespace
	return disk.Write(h.file("format"), []byte(strconv.Itoa(format)+"\n"))
}

// Records returns every agent's record. It warns of any that cannot be read.
func (h *Store) Records() ([]*directory.Record, error) {
	mailboxNames, err := h.Agents.MailboxNames()
	var records []*directory.Record
	for _, mailboxName := range mailboxNames {
		switch r, err := h.Agents.Read(mailboxName); {
		case errors.Is(err, fs.ErrNotExist): // just pruned
		case err != nil:
			h.Warnf("%v: it is left out; if it was an agent's, that agent can join again", err)
		case r.MovedTo == "":
			records = append(records, r)
		}
	}
	return records, h.Wrap(err)
}
