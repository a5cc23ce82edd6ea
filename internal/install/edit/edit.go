// Package edit makes one [setup.Edit], and undoes it.
//
// A [Record] holds all that undoing needs, so an edit can be undone by a later
// version that would no longer make it. Undoing takes out only what is still as
// it was put in: whatever a person or a host has changed since then stays.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"strings"

	"panetalk/internal/install/setup"
)

// A Record is an edit that was made.
type Record struct {
	setup.Edit
	Sum     string `json:"sum,omitempty"`     // of a file's content
	Theirs  bool   `json:"theirs,omitempty"`  // the person had made this setting, so it is not ours to undo
	Skipped bool   `json:"skipped,omitempty"` // it was optional, and could not be made
	Created bool   `json:"created,omitempty"` // the settings file did not exist
	Blank   bool   `json:"blank,omitempty"`   // the JSON file was empty
	Levels  int    `json:"levels,omitempty"`  // how many JSON containers, or TOML tables, had to be made
	Gap     string `json:"gap,omitempty"`     // the space in the empty JSON container that was filled
	Unended bool   `json:"unended,omitempty"` // the line before ours had no line end
}

// ErrForeign reports a file that panetalk did not write, or that was changed since.
var ErrForeign = errors.New("panetalk did not write it, or it was changed since")

// Whole reports whether an edit is a whole file of ours, and not part of another's.
func Whole(e setup.Edit) bool { return e.Kind == setup.KindFile || e.Kind == setup.KindLink }

// Describe says what an edit does, for a person who is about to agree to it.
func Describe(e setup.Edit) string {
	switch e.Kind {
	case setup.KindFile, setup.KindLink:
		return "write " + e.Path
	case setup.KindCommand:
		return "run " + commandLine(e.Do)
	case setup.KindLines:
		table := ""
		if len(e.Keys) > 0 && e.Keys[0] != "" {
			table = ", under [" + e.Keys[0] + "]"
		}
		return "add to " + e.Path + table + ":" + indented(e.Text)
	default:
		return "add to " + e.Path + ", under " + strings.Join(e.Keys, ".") + ":" + indented(e.Text)
	}
}

// DescribeRevert says what [Record.Revert] does.
func (r Record) DescribeRevert() string {
	switch {
	case r.Theirs || r.Skipped:
		return "leave " + cmp.Or(r.Path, commandLine(r.Do)) + " as it is"
	case Whole(r.Edit):
		return "remove " + r.Path
	case r.Kind == setup.KindCommand:
		return "run " + cmp.Or(commandLine(r.Undo), "nothing")
	default:
		return "take out of " + r.Path + ":" + indented(r.Text)
	}
}

func indented(text string) string {
	return strings.ReplaceAll("\n"+strings.TrimSpace(text), "\n", "\n    ")
}

// Check reports why an edit could not be made, and changes nothing. Before
// lists the records of the last install, whose files may be replaced.
func Check(e setup.Edit, before []Record) error {
	switch {
	case Whole(e):
		now, err := sumAt(e.Path)
		ours := slices.ContainsFunc(before, func(r Record) bool { return r.Path == e.Path && r.Sum == now })
		if err == nil && now != "" && now != sumOf(e) && !ours {
			return fmt.Errorf("%s is in the way: %w", e.Path, ErrForeign)
		}
		return err
	case e.Kind == setup.KindCommand:
		return nil
	default:
		_, _, err := planSetting(e)
		return err
	}
}

// Apply makes an edit whose folder exists. It replaces a whole file unasked: call [Check] first.
func Apply(e setup.Edit) (Record, error) {
	record := Record{Edit: e}
	switch {
	case Whole(e):
		if record.Sum = sumOf(e); record.Holds() {
			return record, nil
		}
		if e.Kind == setup.KindLink {
			return record, replaceLink(e.Path, e.Text)
		}
		return record, Replace(e.Path, e.Data, e.Mode)
	case e.Kind == setup.KindCommand:
		return record, run(e.Do)
	default:
		return applySetting(e)
	}
}

// Is reports whether this is the record of that very edit.
func (r Record) Is(e setup.Edit) bool {
	return r.Kind == e.Kind && r.Path == e.Path && r.Text == e.Text && r.Mode == e.Mode &&
		slices.Equal(r.Keys, e.Keys) && slices.Equal(r.Do, e.Do) && (!Whole(e) || r.Sum == sumOf(e))
}

// Holds reports whether the edit is still in place. What a command did is taken on trust.
func (r Record) Holds() bool {
	switch {
	case r.Skipped || r.Kind == setup.KindCommand:
		return true
	case Whole(r.Edit):
		now, _ := sumAt(r.Path)
		info, err := os.Lstat(r.Path)
		return now == r.Sum && err == nil && info.Mode()&r.Mode&0o100 == r.Mode&0o100
	default:
		_, write, err := planSetting(r.Edit)
		return err == nil && write == nil
	}
}

// Revert undoes the edit. A file that was changed since stays, with [ErrForeign].
func (r Record) Revert() error {
	switch {
	case r.Theirs || r.Skipped:
		return nil
	case Whole(r.Edit):
		now, err := sumAt(r.Path)
		if err != nil || now == "" {
			return err
		}
		if now != r.Sum {
			return fmt.Errorf("%s stays: %w", r.Path, ErrForeign)
		}
		return os.Remove(r.Path)
	case r.Kind == setup.KindCommand:
		return runUndo(r.Undo)
	default:
		return revertSetting(r)
	}
}

func sumOf(e setup.Edit) string {
	if e.Kind == setup.KindLink {
		return "link to " + e.Text
	}
	hash := fnv.New64a()
	hash.Write(e.Data)
	return fmt.Sprintf("%d bytes, fnv %016x", len(e.Data), hash.Sum64())
}

// sumAt is the sum of what is at a path now, and empty if nothing is.
func sumAt(path string) (string, error) {
	info, err := os.Lstat(path)
	switch {
	case errors.Is(err, os.ErrNotExist):
		return "", nil
	case err != nil:
		return "", err
	case info.Mode()&os.ModeSymlink != 0:
		target, err := os.Readlink(path)
		return sumOf(setup.Link(path, target)), err
	case !info.Mode().IsRegular():
		return "not a file", nil
	}
	data, err := os.ReadFile(path)
	return sumOf(setup.File(path, data)), err
}
