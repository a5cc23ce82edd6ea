package edit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"panetalk/internal/install/setup"
)

// TOML is edited as text, which keeps the person's comments and layout. Every edit is verified: the result is decoded, and
// must equal the file's earlier content except for our own keys.

var errMeaning = errors.New("its layout leaves no safe place for the edit")

// ownTable is the last key of a table that belongs entirely to panetalk, including whatever was added to it.
const ownTable = "panetalk"

// tablePath is the table that a TOML edit adds keys to.
func (r *Record) tablePath() []string {
	return slices.DeleteFunc(strings.Split(r.Keys[0], "."), func(key string) bool { return key == "" })
}

// addTOML merges our keys, one line each, into their table, in whichever way the file spells that.
func (r *Record) addTOML(text string) (string, error) {
	document, err := decode(text)
	if err != nil {
		return "", err
	}
	path := r.tablePath()
	theirs := lookup(document, path)
	wanted, err := decode(r.Text)
	if err != nil {
		return "", err
	}
	ours := slices.DeleteFunc(slices.Collect(maps.Keys(theirs)), func(key string) bool { return !r.matchesKey(key, theirs[key]) })
	outdated := slices.DeleteFunc(slices.Clone(ours), func(key string) bool { return wanted[key] != nil })
	var missing []string
	for line := range strings.Lines(r.Text) {
		key, _, _ := strings.Cut(line, " = ")
		switch value, isSet := theirs[key]; {
		case !isSet:
			missing = append(missing, line)
		case canonicalValue(value) == canonicalValue(wanted[key]):
		case len(ours) > 0 && slices.Contains(r.Defaults, key):
			if list := extended(value, wanted[key]); list != nil {
				outdated, missing = append(outdated, key), append(missing, key+" = "+setup.JSON(list)+"\n")
			}
		case len(ours) > 0:
			outdated, missing = append(outdated, key), append(missing, line)
		default:
			return "", fmt.Errorf("%s clashes with a setting of your own", strings.Join(append(path, key), "."))
		}
	}
	r.Found, r.marked = len(ours) > 0 || len(missing) == 0, strings.Contains(text, marker+lineEnd(text)+strings.TrimSpace(r.Text))
	text, err = removeKeys(text, path, outdated)
	if err != nil || len(missing) == 0 {
		return text, err
	}
	return r.insertKeys(text, path, missing)
}

// extended returns the person's list plus those of our items that it lacks, or nil if it lacks none.
func extended(theirs, ours any) []any {
	have, _ := theirs.([]any)
	want, _ := ours.([]any)
	lacking := slices.DeleteFunc(slices.Clone(want), func(item any) bool {
		return slices.ContainsFunc(have, func(other any) bool { return canonicalValue(other) == canonicalValue(item) })
	})
	if len(lacking) == 0 {
		return nil
	}
	return slices.Concat(have, lacking)
}

func (r *Record) matchesKey(key string, value any) bool {
	return r.matches(key + " = " + setup.JSON(value))
}

// insertKeys tries each place where TOML allows a table's keys, and takes the first that decodes to the right content.
func (r *Record) insertKeys(text string, path, lines []string) (string, error) {
	document, _ := decode(text)
	added, _ := decode(strings.Join(lines, ""))
	into := document
	for _, key := range path {
		if into[key] == nil {
			into[key] = table{}
		}
		inner, isTable := into[key].(table)
		if !isTable {
			return "", fmt.Errorf("%s is not a table", key)
		}
		into = inner
	}
	maps.Copy(into, added)

	dotted := func(depth int) string {
		prefix := strings.Join(append(slices.Clone(path[depth:]), ""), ".")
		return prefix + strings.Join(lines, prefix)
	}
	matches := func(edited string) bool { return means(edited, document) }
	list := statements(text)
	for _, s := range list { // below its own header
		if s.kind == unstable.Table && slices.Equal(s.path, path) {
			if edited := r.insertLines(text, s.end, marker+"\n"+dotted(len(path))); matches(edited) {
				return edited, nil
			}
		}
	}
	header := "[" + strings.Join(path, ".") + "]\n"
	if edited := r.insertLines(text, len(text), header+marker+"\n"+dotted(len(path))); matches(edited) {
		r.Levels = 1
		return edited, nil
	}
	for _, s := range append(list, statement{kind: unstable.Table}) { // as dotted keys of a table further up
		edited := ""
		switch {
		case !hasPrefix(path, s.path):
			continue
		case s.kind == unstable.Table:
			edited = r.insertLines(text, s.end, marker+"\n"+dotted(len(s.path)))
		case s.opening > 0:
			r.Unended, edited = false, insertInline(text, s.opening, dotted(len(s.path)))
		}
		if matches(edited) {
			return edited, nil
		}
	}
	return "", errMeaning
}

func insertInline(text string, at int, lines string) string {
	members := strings.ReplaceAll(strings.TrimSpace(lines), "\n", ", ")
	if !strings.HasPrefix(strings.TrimSpace(text[at:]), "}") {
		members += ", "
	}
	return text[:at] + members + text[at:]
}

func means(text string, want table) bool {
	got, err := decode(text)
	return err == nil && canonicalValue(got) == canonicalValue(want)
}

func removeKeys(text string, path, keys []string) (string, error) {
	document, err := decode(text)
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		delete(lookup(document, path), key)
		text = cutBelow(text, append(slices.Clone(path), key))
	}
	if !means(text, document) {
		return "", errMeaning
	}
	return text, nil
}

// removeTOML takes out each key that still has our value.
func (r *Record) removeTOML(text string) (string, error) {
	document, err := decode(text)
	if err != nil {
		return "", err
	}
	path := r.tablePath()
	wanted, _ := decode(r.Text)
	var keys []string
	for key, value := range lookup(document, path) {
		if canonicalValue(value) == canonicalValue(wanted[key]) || r.matchesKey(key, value) {
			keys = append(keys, key)
		}
	}
	if len(keys) == 0 {
		return text, nil
	}
	if last := len(path) - 1; last >= 0 && path[last] == ownTable { // the file's program would reject what was left of it
		path, keys = path[:last], path[last:]
	}
	edited, err := removeKeys(text, path, keys)
	if err != nil {
		return "", err
	}
	list := statements(edited)
	i := slices.IndexFunc(list, func(s statement) bool { return s.kind == unstable.Table && slices.Equal(s.path, r.tablePath()) })
	switch {
	case i < 0:
	case sectionEnd(list, i) > i+1: // the file's program may have saved a key between our marker and our line
		section := edited[list[i].end:list[sectionEnd(list, i)-1].end]
		edited = edited[:list[i].end] + strings.Replace(section, marker+lineEnd(text), "", 1) + edited[list[i].end+len(section):]
	case r.Levels > 0:
		edited = cut(edited, list[i])
	}
	return r.restoreEnd(text, edited), nil
}

// findEntry looks for the entry of an array of tables that the record's lines spell, header included.
func (r *Record) findEntry(text string) (document table, path []string, index int, err error) {
	document, err = decode(text)
	if err != nil {
		return nil, nil, -1, err
	}
	path = statements(r.Text)[0].path
	wanted, _ := decode(r.Text)
	ours := canonicalValue(entries(wanted, path)[0])
	return document, path, slices.IndexFunc(entries(document, path), func(entry any) bool { return canonicalValue(entry) == ours }), nil
}

func entries(document table, path []string) []any {
	list, _ := lookup(document, path[:len(path)-1])[path[len(path)-1]].([]any)
	return list
}

func (r *Record) addEntry(text string) (string, error) {
	_, _, index, err := r.findEntry(text)
	r.Found, r.marked = index >= 0, strings.Contains(text, marker)
	if err != nil || r.Found {
		return text, err
	}
	text = r.insertLines(text, len(text), marker+"\n"+r.Text)
	if _, _, index, _ := r.findEntry(text); index < 0 {
		return "", errMeaning
	}
	return text, nil
}

func (r *Record) removeEntry(text string) (string, error) {
	document, path, index, err := r.findEntry(text)
	if index < 0 {
		return text, err
	}
	parent, name := lookup(document, path[:len(path)-1]), path[len(path)-1]
	parent[name] = slices.Delete(entries(document, path), index, index+1)
	if len(entries(document, path)) == 0 {
		delete(parent, name)
	}
	list := statements(text)
	for i, s := range slices.Backward(list) {
		if s.kind != unstable.ArrayTable || !slices.Equal(s.path, path) {
			continue
		}
		if edited := cutSection(text, list, i); means(edited, document) {
			return r.restoreEnd(text, edited), nil
		}
	}
	return "", errMeaning
}

// repairTOML repairs a file in which release 0.1.0 put a header for a table that the person had written with dotted keys,
// or inline. The keys below each such header are merged properly.
func repairTOML(text string) string {
	if _, err := decode(text); err == nil {
		return text
	}
	type block struct{ path, lines []string }
	var blocks []block
	rest, list := text, statements(text)
	for i, s := range slices.Backward(list) {
		if s.kind != unstable.Table || !strings.HasPrefix(text[s.end:], marker) {
			continue
		}
		b := block{path: s.path}
		rest = cutSection(rest, list, i)
		for _, line := range list[i+1 : sectionEnd(list, i)] {
			if !line.inline {
				b.lines = append(b.lines, strings.TrimSpace(text[line.start:line.end])+"\n")
			}
		}
		blocks = append(blocks, b)
	}
	_, err := decode(rest)
	for _, b := range slices.Backward(blocks) {
		if err == nil {
			rest, err = new(Record).insertKeys(rest, b.path, b.lines)
		}
	}
	if err != nil {
		return text // release 0.1.0 did not cause this error
	}
	return rest
}
