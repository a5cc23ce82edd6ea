package edit

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// marker tells a person who reads their settings where the lines below it came from.
const marker = "# Added by panetalk. `panetalk uninstall` takes it out again."

func (r *Record) table() string {
	if len(r.Keys) == 0 {
		return ""
	}
	return r.Keys[0]
}

func (r *Record) header() string {
	if r.table() == "" {
		return ""
	}
	return "[" + r.table() + "]\n"
}

func (r *Record) isTOML() bool { return len(r.Keys) > 0 || strings.HasSuffix(r.Path, ".toml") }

func (r *Record) addLines(text string) (string, error) {
	has, err := r.hasLines(text)
	if err != nil || has {
		r.Theirs = !strings.Contains(strings.ReplaceAll(text, "\r\n", "\n"), marker+"\n"+r.Text)
		return text, err
	}
	block, at := marker+"\n"+r.Text, len(text)
	switch end := r.headerEnd(text); {
	case len(r.Keys) == 0:
	case r.table() == "":
		at = 0
	case end >= 0:
		at = end
	default:
		block, r.Levels = r.header()+block, 1
	}
	if r.Unended = at > 0 && text[at-1] != '\n'; r.Unended {
		block = "\n" + block
	}
	text = text[:at] + strings.ReplaceAll(block, "\n", lineEnd(text)) + text[at:]
	if has, err = r.hasLines(text); err != nil || !has {
		return "", fmt.Errorf("this clashes with a setting of your own: %s", strings.TrimSpace(r.header()+r.Text))
	}
	return text, nil
}

// hasLines compares meaning where the file is TOML, and so also proves that it parses.
func (r *Record) hasLines(text string) (bool, error) {
	if !r.isTOML() {
		return strings.Contains("\n"+strings.ReplaceAll(text, "\r\n", "\n")+"\n", "\n"+r.Text), nil
	}
	var theirs, ours map[string]any
	if _, err := toml.Decode(text, &theirs); err != nil {
		return false, err
	}
	_, err := toml.Decode(r.header()+r.Text, &ours)
	return includes(theirs, ours), err
}

func includes(theirs, ours any) bool {
	switch ours := ours.(type) {
	case map[string]any:
		table, _ := theirs.(map[string]any)
		for key, value := range ours {
			if !includes(table[key], value) {
				return false
			}
		}
		return true
	case []map[string]any:
		tables, _ := theirs.([]map[string]any)
		return !slices.ContainsFunc(ours, func(want map[string]any) bool {
			return !slices.ContainsFunc(tables, func(table map[string]any) bool { return includes(table, want) })
		})
	}
	return reflect.DeepEqual(theirs, ours)
}

// headerEnd is the offset after the line that opens the record's table, or -1.
func (r *Record) headerEnd(text string) int {
	end := 0
	for line := range strings.Lines(text) {
		if end += len(line); r.isHeader(line) {
			return end
		}
	}
	return -1
}

func (r *Record) isHeader(line string) bool {
	bare := strings.NewReplacer(" ", "", "\t", "", `"`, "", "'", "").Replace
	return strings.HasPrefix(bare(line), "["+bare(r.table())+"]")
}

// removeLines takes our lines out one by one, so that any put among them stay.
func (r *Record) removeLines(text string) string {
	lines := slices.Collect(strings.Lines(text))
	ours := strings.Split(strings.TrimSuffix(r.Text, "\n"), "\n")
	start, marked := r.findLines(lines, ours)
	if start < 0 {
		return text
	}
	if marked {
		lines = slices.Delete(lines, start, start+1)
	} else if stray := markerAbove(lines[:start]); stray >= 0 {
		lines, start = slices.Delete(lines, stray, stray+1), start-1
	}
	at := start
	for _, line := range ours {
		if i := slices.IndexFunc(lines[at:], is(line)); i >= 0 {
			at += i
			lines = slices.Delete(lines, at, at+1)
		}
	}
	if r.Levels > 0 && start > 0 && r.isHeader(lines[start-1]) && emptyTable(lines[start:]) {
		start--
		lines = slices.Delete(lines, start, start+1)
	}
	if r.Unended && start > 0 && start == len(lines) {
		lines[start-1] = strings.TrimRight(lines[start-1], "\r\n")
	}
	return strings.Join(lines, "")
}

// findLines returns where our lines start: at the marker before the first of
// them, or at that line itself if a host has rewritten the file without comments.
func (r *Record) findLines(lines, ours []string) (start int, marked bool) {
	from := 0
	if r.table() != "" {
		if from = slices.IndexFunc(lines, r.isHeader) + 1; from == 0 {
			return -1, false
		}
	}
	start = -1
	for i := from; i < len(lines) && (r.table() == "" || !opensTable(lines[i])); i++ {
		switch opens := is(marker)(lines[i]) && startsWith(lines[i+1:], ours[:1]); {
		case opens && startsWith(lines[i+1:], ours):
			return i, true
		case opens && !marked: // it may be another block of ours that opens alike, so look on
			start, marked = i, true
		case start < 0 && startsWith(lines[i:], ours): // without the marker, only the whole of our text shows that it is ours
			start = i
		}
	}
	return start, marked
}

// markerAbove finds a marker that a host has parted from our lines by saving a setting below it, or returns -1.
func markerAbove(lines []string) int {
	for i := len(lines) - 1; i >= 0 && !opensTable(lines[i]); i-- {
		if is(marker)(lines[i]) {
			return i
		}
	}
	return -1
}

func startsWith(lines, ours []string) bool {
	return len(ours) <= len(lines) && slices.EqualFunc(ours, lines[:len(ours)], func(a, b string) bool { return is(a)(b) })
}

func is(want string) func(string) bool {
	return func(line string) bool { return strings.TrimSpace(line) == strings.TrimSpace(want) }
}

func opensTable(line string) bool { return strings.HasPrefix(strings.TrimSpace(line), "[") }

// emptyTable reports whether no key comes before the next table.
func emptyTable(lines []string) bool {
	for _, line := range lines {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			return opensTable(line)
		}
	}
	return true
}
