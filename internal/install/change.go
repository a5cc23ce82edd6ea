package install

import (
	"errors"
	"path/filepath"
	"slices"

	"panetalk/internal/install/edit"
	"panetalk/internal/install/setup"
)

// A change takes a part of the manifest from its recorded edits to the wanted ones.
type change struct {
	manifest *manifest
	part     *part
	undo     []edit.Record // in the order in which they were made
	do       []setup.Edit
	wanted   []setup.Edit
	settings bool // something in another program's own files changes
}

func (m *manifest) change(name string, wanted []setup.Edit) *change {
	c := &change{manifest: m, part: m.part(name), wanted: wanted}
	before := c.part.Records
	var stale []setup.Edit
	for _, e := range wanted {
		if !slices.ContainsFunc(before, func(r edit.Record) bool { return r.Is(e) && r.StillApplied() }) {
			stale = append(stale, e)
		}
	}
	for _, r := range before {
		if !slices.ContainsFunc(wanted, r.Is) {
			stale = append(stale, r.Edit)
		}
	}
	c.settings = slices.ContainsFunc(stale, isSetting)
	// Commands may copy our files, so any change repeats them.
	redo := func(e setup.Edit) bool {
		return e.Kind == setup.KindCommand && len(stale) > 0 || isSetting(e) && slices.ContainsFunc(stale, edit.Record{Edit: e}.Is)
	}
	samePath := func(a setup.Edit) func(setup.Edit) bool {
		return func(b setup.Edit) bool { return edit.IsWholeFile(a) && edit.IsWholeFile(b) && a.Path == b.Path }
	}
	for _, r := range before {
		// A file that is still wanted is replaced, and is never missing for a moment.
		if redo(r.Edit) && !slices.ContainsFunc(wanted, r.Renews) || edit.IsWholeFile(r.Edit) && !slices.ContainsFunc(wanted, samePath(r.Edit)) {
			c.undo = append(c.undo, r)
		}
	}
	for _, e := range wanted {
		if redo(e) || slices.ContainsFunc(stale, samePath(e)) {
			c.do = append(c.do, e)
		}
	}
	return c
}

func isSetting(e setup.Edit) bool { return !edit.IsWholeFile(e) && e.Kind != setup.KindCommand }

func (c *change) empty() bool { return len(c.undo)+len(c.do) == 0 }

// renews reports whether the change only updates the files of an integration whose edits are all still in place.
func (c *change) renews() bool {
	before := c.part.Records
	newCommand := func(e setup.Edit) bool {
		return e.Kind == setup.KindCommand && !slices.ContainsFunc(before, func(r edit.Record) bool { return slices.Equal(r.Do, e.Do) })
	}
	return len(before) > 0 && !c.settings && !slices.ContainsFunc(c.do, newCommand) &&
		!slices.ContainsFunc(before, func(r edit.Record) bool { return !r.StillApplied() })
}

// check finds what can be known to fail before anything is touched.
func (c *change) check() error {
	for _, e := range c.do {
		// Our own earlier setting would look like a clash until it has been undone.
		undone := slices.ContainsFunc(c.undo, func(r edit.Record) bool { return r.Path == e.Path })
		if e.Optional || isSetting(e) && undone {
			continue
		}
		if err := edit.Check(e, c.part.Records); err != nil {
			return err
		}
	}
	return nil
}

// apply makes the change. The manifest is saved after every step, so that what a crash leaves behind can still be undone.
// Non-fatal errors go to warn.
func (c *change) apply(warn func(error)) error {
	var stuck error
	for _, r := range slices.Backward(c.undo) {
		err := r.Revert()
		if err != nil && r.Kind != setup.KindCommand && !errors.Is(err, edit.ErrForeign) {
			stuck = errors.Join(stuck, err) // its record stays, for another try
			continue
		}
		if err != nil {
			warn(err)
		}
		c.forget(r.Edit)
	}
	if stuck != nil {
		return errors.Join(stuck, c.manifest.save())
	}
	fresh := len(c.part.Records)+len(c.undo) == 0
	for _, e := range c.do {
		if err := c.make(e, warn); err != nil {
			return errors.Join(err, c.manifest.save())
		}
	}
	if fresh {
		c.adopt()
	}
	c.manifest.prune()
	return c.manifest.save()
}

// adopt takes over the settings of an install that left no record here, as when they were synced from another machine. If
// a file has an entry that only the installer writes, those in it that a person could have written count as ours too.
func (c *change) adopt() {
	records := c.part.Records
	for i, r := range records {
		ours := func(other edit.Record) bool {
			return other.Path == r.Path && other.Found && other.Match != "" && !other.Theirs
		}
		if r.Found && slices.ContainsFunc(records, ours) {
			records[i].Theirs, records[i].Levels = false, len(r.Keys)
		}
	}
}

func (c *change) make(e setup.Edit, warn func(error)) (err error) {
	record := edit.Record{Edit: e}
	if e.Optional {
		err = edit.Check(e, c.part.Records)
	}
	if err == nil && e.Path != "" {
		err = c.manifest.mkdir(filepath.Dir(e.Path))
	}
	if err == nil {
		record, err = edit.Apply(e)
	}
	if err != nil && !e.Optional {
		return err
	}
	if err != nil && e.Kind == setup.KindCommand { // an edit of a file is reported at each install
		warn(err)
	}
	record.Skipped = err != nil
	if i := slices.IndexFunc(c.part.Records, func(r edit.Record) bool { return r.Renews(e) }); i >= 0 {
		c.part.Records[i] = record.Renewing(c.part.Records[i])
	} else {
		c.forget(e)
		c.part.Records = append(c.part.Records, record)
	}
	return c.manifest.save()
}

// renewFiles replaces those files of ours that the person agreed to earlier, and that are still as they were written.
func (c *change) renewFiles(warn func(error)) error {
	for _, e := range c.do {
		intact := func(r edit.Record) bool { return r.Path == e.Path && !r.Skipped && r.StillApplied() }
		if edit.IsWholeFile(e) && slices.ContainsFunc(c.part.Records, intact) {
			if err := c.make(e, warn); err != nil {
				return err
			}
		}
	}
	return nil
}

func (c *change) forget(e setup.Edit) {
	c.part.Records = slices.DeleteFunc(c.part.Records, func(r edit.Record) bool {
		return edit.IsWholeFile(e) && r.Path == e.Path || !edit.IsWholeFile(e) && r.Is(e)
	})
}
