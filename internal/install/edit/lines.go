package edit

import (
	"slices"
	"strings"
)

const (
	// marker tells a person who reads their settings where the lines below it came from. Some set-ups strip a file's leading #
	// and run the result in a shell, so it has two, and no shell syntax.
	marker = "# # Added by panetalk, and removed by its uninstaller."
	// unsafeMarker is what release 0.1.0 wrote. Such a set-up runs the command in its backquotes.
	unsafeMarker = "# Added by panetalk. `panetalk uninstall` takes it out again."
)

// addLines puts our lines at the end of a plain file, in place of any others of panetalk's.
func (r *Record) addLines(text string) string {
	lines, ours := slices.Collect(strings.Lines(text)), slices.Collect(strings.Lines(r.Text))
	outdated := func(line string) bool {
		return r.matches(strings.TrimSpace(line)) && !slices.ContainsFunc(ours, is(line))
	}
	r.Found = indexLines(lines, ours) >= 0
	if r.Found && !slices.ContainsFunc(lines, outdated) {
		r.marked = slices.ContainsFunc(lines, is(marker))
		return text
	}
	r.Found = r.Found || slices.ContainsFunc(lines, outdated)
	text = r.removeLines(text)
	if r.Text == "" {
		return text
	}
	return r.insertLines(text, len(text), marker+"\n"+r.Text)
}

// insertLines inserts at the start of a line, or at the end of the file.
func (r *Record) insertLines(text string, at int, lines string) string {
	r.Unended = at > 0 && text[at-1] != '\n'
	if r.Unended {
		lines = "\n" + lines
	}
	return text[:at] + strings.ReplaceAll(lines, "\n", lineEnd(text)) + text[at:]
}

// restoreEnd takes away the line end that insertLines added, if our lines were still the last.
func (r *Record) restoreEnd(before, after string) string {
	if r.Unended && before != after && strings.HasPrefix(before, after) {
		return strings.TrimSuffix(after, lineEnd(before[len(after):]))
	}
	return after
}

// removeLines takes our lines out one by one, so that any put among them stay.
func (r *Record) removeLines(text string) string {
	lines, ours := slices.Collect(strings.Lines(text)), slices.Collect(strings.Lines(r.Text))
	at := slices.IndexFunc(lines, is(marker))
	if at < 0 {
		at = indexLines(lines, ours) // without the marker, only the whole of our text shows that it is ours
	}
	for _, line := range ours {
		if i := slices.IndexFunc(lines[max(at, 0):], is(line)); at >= 0 && i >= 0 {
			lines = slices.Delete(lines, at+i, at+i+1)
		}
	}
	lines = slices.DeleteFunc(lines, func(line string) bool { return is(marker)(line) || r.matches(strings.TrimSpace(line)) })
	return r.restoreEnd(text, strings.Join(lines, ""))
}

// indexLines finds a run of lines, or returns -1.
func indexLines(lines, run []string) int {
	for i := 0; i+len(run) <= len(lines); i++ {
		if slices.EqualFunc(run, lines[i:i+len(run)], func(a, b string) bool { return is(a)(b) }) {
			return i
		}
	}
	return -1
}

func is(want string) func(string) bool {
	return func(line string) bool { return strings.TrimSpace(line) == strings.TrimSpace(want) }
}
