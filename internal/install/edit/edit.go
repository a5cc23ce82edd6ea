// Package edit applies one of the installer's edits ([setup.Edit]) to a file, and undoes it.
//
// A [Record] holds everything needed to undo an edit, so a later version that no longer makes the edit can still undo it.
// Undoing removes only what is unchanged: whatever a person or another program has changed since then stays.
package edit

import (
	"cmp"
	"errors"
	"fmt"
	"hash/fnv"
	"os"
	"regexp"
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
	Space   string `json:"space,omitempty"`   // the white space that the blank JSON file held

	Found  bool `json:"-"` // the setting, or another form of ours, was there already
	marked bool // it was found below our marker
}

// matches reports whether a text is panetalk's own, by the edit's pattern.
func (r Record) matches(text string) bool {
	if r.Match == "" {
		return false
	}
	found, _ := regexp.MatchString(r.Match, text)
	return found
}

// Renews reports whether an edit updates this record's setting in place, so that nothing needs to be undone.
func (r Record) Renews(e setup.Edit) bool {
	// A list of strings may hold several of ours, so there the pattern says which.
	sibling := r.Kind == setup.KindJSONItem && strings.HasPrefix(r.Text, `"`) && !Record{Edit: e}.matches(r.Text)
	return !IsWholeFile(e) && e.Kind != setup.KindCommand && e.Kind == r.Kind && r.Path == e.Path && slices.Equal(r.Keys, e.Keys) &&
		(r.Text == e.Text || e.Match != "" && len(e.Keys) > 0 && !sibling)
}

// Renewing returns the record of a setting that replaced an older one, keeping what is needed to undo the older one.
func (r Record) Renewing(old Record) Record {
	r.Created, r.Blank, r.Unended = r.Created || old.Created, r.Blank || old.Blank, r.Unended || old.Unended
	r.Levels, r.Gap, r.Space = max(r.Levels, old.Levels), cmp.Or(old.Gap, r.Gap), cmp.Or(old.Space, r.Space)
	r.Theirs = r.Theirs && (old.Theirs || old.Skipped)
	return r
}

// ErrForeign reports a file that panetalk did not write, or that was changed since.
var ErrForeign = errors.New("panetalk did not write it, or it was changed since")

// IsWholeFile reports whether an edit writes a whole file of ours, rather than part of another program's file.
func IsWholeFile(e setup.Edit) bool { return e.Kind == setup.KindFile || e.Kind == setup.KindLink }

// Describe says what an edit does, for a person who is about to agree to it.
func Describe(e setup.Edit) string {
	switch e.Kind {
	case setup.KindFile, setup.KindLink:
		return "write " + e.Path
	case setup.KindCommand:
		return "run " + commandLine(e.Do)
	case setup.KindLines:
		if e.Text == "" {
			return "take any line of panetalk's out of " + e.Path
		}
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
	case IsWholeFile(r.Edit):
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
	case IsWholeFile(e):
		now, err := sumAt(e.Path)
		i := slices.IndexFunc(before, func(r Record) bool { return r.Path == e.Path && !r.Skipped })
		ours := i >= 0 && before[i].Sum == now || i < 0 && Record{Edit: e}.matches(contents(e.Path))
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

// Apply makes an edit whose folder exists. It overwrites a whole file without checking: call [Check] first.
func Apply(e setup.Edit) (Record, error) {
	record := Record{Edit: e}
	switch {
	case IsWholeFile(e):
		record.Sum = sumOf(e)
		if record.StillApplied() {
			return record, nil
		}
		if e.Kind == setup.KindLink {
			return record, replaceLink(e.Path, e.Text)
		}
		return record, Replace(e.Path, e.Data, e.Mode)
	case e.Kind == setup.KindCommand:
		return record, run(e.Do)
	default:
		record, write, err := planSetting(e)
		if write != nil {
			err = write()
		}
		return record, err
	}
}

// Is reports whether this is the record of exactly that edit.
func (r Record) Is(e setup.Edit) bool {
	return r.Kind == e.Kind && r.Path == e.Path && r.Text == e.Text && r.Mode == e.Mode && (IsWholeFile(e) || r.Match == e.Match) &&
		slices.Equal(r.Keys, e.Keys) && slices.Equal(r.Do, e.Do) && (!IsWholeFile(e) || r.Sum == sumOf(e))
}

// StillApplied reports whether the edit is still in place, or if it was skipped, still cannot be made. A command is
// assumed to be still applied.
func (r Record) StillApplied() bool {
	switch {
	case r.Kind == setup.KindCommand:
		return true
	case r.Skipped:
		return Check(r.Edit, []Record{{Edit: r.Edit}}) != nil
	case IsWholeFile(r.Edit):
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
	case IsWholeFile(r.Edit):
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

// Appended returns what has been added to the end of a file that is otherwise as we wrote it.
func (r Record) Appended() (ours, added []byte) {
	data, _ := os.ReadFile(r.Path)
	var size int
	_, _ = fmt.Sscan(r.Sum, &size) // a file's sum starts with its size
	if size >= len(data) || sumOf(setup.File(r.Path, data[:size])) != r.Sum {
		return data, nil
	}
	return data[:size], data[size:]
}

// contents is a file's text, or a link's target.
func contents(path string) string {
	if target, err := os.Readlink(path); err == nil {
		return target
	}
	data, _ := os.ReadFile(path)
	return string(data)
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
