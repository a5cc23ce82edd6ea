package install

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/internal/install/edit"
	"panetalk/internal/install/setup"
)

// show prints a change in full.
func (in *Installer) show(heading string, c *change) {
	in.say("%s", heading)
	for _, r := range c.undo {
		if !slices.ContainsFunc(c.do, r.Is) {
			in.say("  %s", r.DescribeRevert())
		}
	}
	for _, e := range c.do {
		in.say("  %s", edit.Describe(e))
	}
}

// summarize prints a change with a line for each settings file, each command, and all files of our own together.
func (in *Installer) summarize(c *change) {
	var lines []string
	add := func(line string) {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	var written, removed []string
	for _, r := range c.undo {
		switch {
		case r.Theirs || r.Skipped || slices.ContainsFunc(c.do, r.Is):
		case edit.IsWholeFile(r.Edit):
			removed = append(removed, r.Path)
		case isSetting(r.Edit):
			add("edit " + r.Path)
		default:
			add(r.DescribeRevert())
		}
	}
	for _, e := range c.do {
		switch {
		case edit.IsWholeFile(e):
			written = append(written, e.Path)
		case e.Kind == setup.KindLines && e.Text == "": // it only tidies
		case isSetting(e):
			add("edit " + e.Path)
		default:
			add(edit.Describe(e))
		}
	}
	for _, line := range slices.Concat(lines, countFiles("write", written), countFiles("remove", removed)) {
		in.say("  %s", line)
	}
}

func countFiles(verb string, paths []string) []string {
	if len(paths) == 0 {
		return nil
	}
	if len(paths) == 1 {
		return []string{verb + " " + paths[0]}
	}
	dir := filepath.Dir(paths[0])
	for dir != filepath.Dir(dir) && slices.ContainsFunc(paths, func(path string) bool { return !strings.HasPrefix(path, dir+"/") }) {
		dir = filepath.Dir(dir)
	}
	return []string{fmt.Sprintf("%s %d files of panetalk's own in %s", verb, len(paths), dir)}
}

// reportIntegration prints an integration's state, and names each optional edit that was not made.
func (in *Installer) reportIntegration(c *change, state, next string) {
	partly := ""
	for _, e := range c.wanted {
		if !slices.ContainsFunc(c.part.Records, func(r edit.Record) bool { return r.Skipped && r.Path == e.Path && r.Text == e.Text }) {
			continue
		}
		partly = ", except as the warnings say"
		if err := edit.Check(e, []edit.Record{{Edit: e}}); err != nil {
			in.warn(withPaste(err, []setup.Edit{e}))
		}
	}
	if next != "" {
		next = " Next: " + next
	}
	in.say("%s %s%s.%s", c.part.Name, state, partly, next)
}

// withPaste adds to an error about a settings file what the person would have to put in it.
func withPaste(err error, wanted []setup.Edit) error {
	problem, ok := errors.AsType[*edit.SettingsError](err)
	if !ok {
		return err
	}
	text := edit.ManualSnippet(problem.Path, wanted)
	switch {
	case strings.TrimSpace(text) == "":
		return err
	case errors.Is(err, edit.ErrReadOnly):
		return fmt.Errorf("%w\nMerge this into it, or into the file that it is generated from:%s", err, text)
	}
	return fmt.Errorf("%w\nThis is what panetalk would merge into it:%s", err, text)
}

func (in *Installer) say(format string, args ...any) { fmt.Fprintf(in.Out, format+"\n", args...) }

func (in *Installer) warn(err error) { fmt.Fprintf(in.Err, "warning: %v\n", err) }
