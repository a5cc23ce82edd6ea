// Package hub delivers messages between agents: once, attributed, under the
// person's rules, and with receipts that are true.
//
// Call [Open], then [Hub.Caller] to learn who this process speaks for. A
// [Caller] sends with [Caller.Send] and reads with [Caller.Read]. A plugin
// joins its host with [Hub.Attach], and gets a [Conversation].
// [Link], [Spawn] and [Keys] are for a transport, a launcher and a guard.
//
// There is no daemon: the hub is a private folder, and any number of processes
// may use it at once. Who is calling comes from the kernel, never from an
// argument. On one machine that is a guardrail and not a wall, since the same
// user can write the folder.
package hub

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"sync/atomic"
	"syscall"
	"time"

	"panetalk/hub/internal/directory"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/place"
)

// format is the version of the folder's layout. New fields keep it.
const format = 1

// A Hub is one machine's mail, directory and rules. It holds nothing open, and
// may be used from several goroutines.
type Hub struct {
	dir, rulesFile string
	home           home
	patience       time.Duration
	warn           func(string)
	mail           mail.Store
	agents         directory.Directory
	rulebook       rulebook
	glanced        atomic.Bool
}

// home is what is fixed when a hub's folder is first used.
type home struct {
	ID      string `json:"id"`
	Machine string `json:"machine"`
}

// Options adjust a [Hub]. The zero value is silent, and waits five seconds for a lock.
type Options struct {
	// Warn is told of trouble that did not stop the work, such as a broken rules file.
	Warn func(string)
	// Patience bounds each wait for a lock.
	Patience time.Duration
}

// Open opens the hub that the environment names, and makes its folder if there is none.
func Open(options Options) (*Hub, error) {
	dir, rulesFile, err := folders()
	if err != nil {
		return nil, err
	}
	go prepareJSON()
	h := &Hub{
		dir: dir, rulesFile: rulesFile, patience: cmp.Or(options.Patience, 5*time.Second), warn: options.Warn,
		mail: mail.Store{Dir: dir}, agents: directory.Directory{Dir: dir},
	}
	if place.Boot() == "" {
		place.AssumeBoot(h.agents.LastBoot())
	}
	if err := h.loadHome(); err != nil {
		return nil, h.fault(err)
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

// prepareJSON has encoding/json study the hub's types on another core, while the
// command reads its ancestry and the rules. That takes 6% off a send.
func prepareJSON() { disk.JSON([]any{record{}, mail.Header{}, Event{}}) }

// Dir returns the hub's folder.
func (h *Hub) Dir() string { return h.dir }

// Machine returns this machine's name: PANETALK_MACHINE, else the one stored at first use.
func (h *Hub) Machine() string { return cmp.Or(os.Getenv("PANETALK_MACHINE"), h.home.Machine) }

func (h *Hub) file(name ...string) string {
	return filepath.Join(append([]string{h.dir}, name...)...)
}

func (h *Hub) warnf(message string, args ...any) {
	if h.warn != nil {
		h.warn(fmt.Sprintf(message, args...))
	}
}

func folders() (dir, rulesFile string, err error) {
	if dir = os.Getenv("PANETALK_HOME"); dir != "" {
		dir, err = filepath.Abs(dir)
		return dir, filepath.Join(dir, "rules.toml"), err
	}
	state, config := baseFolder("XDG_STATE_HOME", ".local/state"), baseFolder("XDG_CONFIG_HOME", ".config")
	if state == "" || config == "" {
		return "", "", failure(Broken, "no-home", "HOME is not set, so there is nowhere to keep mail: set HOME or PANETALK_HOME")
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

func (h *Hub) loadHome() error {
	if info, err := os.Stat(h.dir); err == nil {
		if owner, ok := info.Sys().(*syscall.Stat_t); ok && int(owner.Uid) != os.Geteuid() {
			return failure(Broken, "not-owner", "the hub's folder %s belongs to another user: run as that user, or set PANETALK_HOME to a folder of your own", h.dir)
		}
	}
	stored, err := disk.Read(h.file("format"))
	if errors.Is(err, fs.ErrNotExist) {
		return h.create()
	} else if err != nil {
		return err
	}
	switch version, err := strconv.Atoi(strings.TrimSpace(string(stored))); {
	case err != nil || version < 1:
		return failure(Broken, "damaged", "%s should hold the hub's format version, and is damaged: remove that one file, and it is written anew as version %d", h.file("format"), format)
	case version > format:
		return failure(Broken, "newer-format", "the hub in %s has format %d, newer than the %d that this panetalk knows, and was left untouched: upgrade panetalk", h.dir, version, format)
	}
	if disk.ReadJSON(h.file("home.json"), &h.home) != nil || h.home.ID == "" {
		return h.create()
	}
	return nil
}

// create writes whichever of the first files are missing. The format comes last.
func (h *Hub) create() error {
	lock, err := h.agents.Lock(h.patience)
	if err != nil {
		return err
	}
	defer lock.Release()
	if info, err := os.Stat(h.dir); err == nil && info.Mode()&fs.ModeSticky == 0 && h.dir != os.Getenv("HOME") {
		_ = os.Chmod(h.dir, 0o700) // all that is inside is private in any case
	}
	if disk.ReadJSON(h.file("home.json"), &h.home) != nil || h.home.ID == "" {
		h.home = home{ID: ident.Random(), Machine: place.Machine()}
		if err := disk.Write(h.file("home.json"), disk.JSON(h.home)); err != nil {
			return err
		}
	}
	h.agents.AtHome() // which makes this the hub's own pid namespace
	return disk.Write(h.file("format"), []byte(strconv.Itoa(format)+"\n"))
}
