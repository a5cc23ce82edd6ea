package work

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
	"panetalk/place"
)

const (
	// ConflictWindow is how close in time two agents' edits of one file must be for both to be told.
	ConflictWindow  = 10 * time.Minute
	conflictSubject = "edit-conflict"
	maxPath         = 4096
	maxEdits        = 200 // of one step
	maxListed       = 10  // paths in one notice
)

// realPaths resolves relative paths and symbolic links, so that one file has one name.
func realPaths(cwd string, paths []string) (real []string) {
	for _, path := range paths[:min(len(paths), maxEdits)] {
		if path == "" || len(path) > maxPath {
			continue
		}
		if !filepath.IsAbs(path) {
			path = cwd + "/" + path // not Join, which would drop "link/.." before the link is followed
		}
		path = resolved(path)
		if !slices.Contains(real, path) {
			real = append(real, path)
		}
	}
	return real
}

// resolved follows links as far as the path exists, since a patch may have deleted the file.
func resolved(path string) string {
	if real, err := filepath.EvalSymlinks(path); err == nil {
		return real
	}
	dir, name := filepath.Split(strings.TrimRight(path, "/"))
	if dir == "" {
		return name
	}
	return filepath.Join(resolved(dir), name)
}

// An editor is an agent that has edited a file, since the file was last left alone for [ConflictWindow].
type editor struct {
	Address string       `json:"address"`
	At      clock.Moment `json:"at"`
	Told    []string     `json:"told,omitempty"` // the editors that it has been told of
}

// reportConflicts records an agent's edits, and sends it and each other editor one notice about all the files that they share.
func reportConflicts(h *store.Store, r *directory.Record, paths []string) (err error) {
	shared := map[string][]string{}
	for _, path := range paths {
		others, recordErr := recordEdit(h, r, path)
		err = cmp.Or(err, h.Wrap(recordErr))
		for _, address := range others {
			shared[address] = append(shared[address], path)
		}
	}
	for _, address := range slices.Sorted(maps.Keys(shared)) {
		if other := identity.Local(h, address); other != nil {
			tell(h, r, other, shared[address])
			tell(h, other, r, shared[address])
		}
	}
	return err
}

// recordEdit adds an agent to a file's editors, and returns the live ones that it is newly in conflict with.
func recordEdit(h *store.Store, r *directory.Record, path string) (others []string, err error) {
	lock, err := h.LockEdits(path)
	if err != nil {
		return nil, err
	}
	defer lock.Release()
	var editors []editor
	_ = json.Unmarshal(lock.Data(), &editors) // a partly written list counts as empty
	recent := func(e editor) bool { return !e.At.OlderThan(ConflictWindow) }
	if !slices.ContainsFunc(editors, recent) {
		editors = nil
	}
	me := editor{Address: r.Address, At: clock.Now()}
	var kept []editor
	for _, e := range editors {
		if r.Owns(e.Address) {
			me.Told = e.Told
		} else if other := identity.Local(h, e.Address); other != nil && other.Life() != place.Dead {
			kept = append(kept, e)
		}
	}
	for _, e := range kept {
		if recent(e) && !slices.Contains(me.Told, e.Address) && !slices.Contains(e.Told, r.Address) {
			others, me.Told = append(others, e.Address), append(me.Told, e.Address)
		}
	}
	if err := lock.SetData(disk.JSON(append(kept, me))); err != nil {
		return nil, err // a notice that cannot be recorded would be repeated at every edit
	}
	return others, nil
}

// tell sends a notice of priority info, which wakes nobody, and marks it as due between steps.
func tell(h *store.Store, to, other *directory.Record, paths []string) {
	var text strings.Builder
	fmt.Fprintf(&text, "You and %s (%s) have both edited, within the ten minutes before %s:\n",
		identity.Label(h, other), other.Address, time.Now().Format("15:04"))
	for _, path := range paths[:min(len(paths), maxListed)] {
		fmt.Fprintf(&text, "  %s\n", textutil.Escape(path))
	}
	if len(paths) > maxListed {
		fmt.Fprintf(&text, "  and %d more\n", len(paths)-maxListed)
	}
	text.WriteString("Read what is there again before you change it, and keep the other agent's work. Tell your user if the two clash.")
	delivery.Notify(h, delivery.Notice{
		To: to, Cause: []string{naming.Random()}, Priority: rules.Info, Subject: conflictSubject, Text: text.String(),
	})
	_ = disk.WriteSymlink(h.ConflictFile(to), conflictSubject) // else it comes with the next turn
}

// ConflictDue reports, once, that the notice of a conflict waits for an agent.
func ConflictDue(h *store.Store, r *directory.Record) bool {
	return disk.Exists(h.ConflictFile(r)) && os.Remove(h.ConflictFile(r)) == nil
}

// IsConflict reports whether a message is the notice of a conflict.
func IsConflict(message *mailbox.Message) bool {
	return message.Subject == conflictSubject && naming.Kind(message.From.Address) == naming.Hub
}
