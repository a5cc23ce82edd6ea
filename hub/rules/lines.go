package rules

import (
	"sort"
	"strings"

	"github.com/BurntSushi/toml"
)

// A Source is a key of the file, and which of its occurrences is meant.
type Source struct {
	Key string
	Nth int
}

// Line returns the line on which a key stands, or 0 if the file leaves it to the default.
func (r *Rules) Line(at Source) int {
	line, seen := 0, 0
	for i, key := range keysIn(r.source) {
		if key.String() == at.Key && seen <= at.Nth {
			line, seen = i+1, seen+1 // rules written as one inline list share one key
		}
	}
	if line == 0 {
		return 0
	}
	return lineOfKey(r.source, line-1)
}

// within returns the source of a key inside the nth table of its name.
func (r *Rules) within(table string, nth int, name string) Source {
	at := Source{Key: table + "." + name}
	for _, key := range keysIn(r.source) {
		if key.String() == table {
			if nth--; nth < 0 {
				break
			}
		} else if key.String() == at.Key {
			at.Nth++
		}
	}
	return at
}

func keysIn(text string) []toml.Key {
	meta, _ := toml.Decode(text, new(map[string]any))
	return meta.Keys()
}

// lineOfKey finds the line of the file's nth key.
func lineOfKey(text string, nth int) int {
	return firstLine(text, func(_ string, keys []toml.Key) bool { return len(keys) > nth })
}

// firstLine returns the last line of the shortest prefix of a file for which has is true, since the parser
// reports no line numbers. A prefix that ends inside a value is extended to the value's end.
func firstLine(text string, has func(start string, keys []toml.Key) bool) int {
	const longestValue = 200 // in lines
	lines := strings.SplitAfter(text, "\n")
	return 1 + sort.Search(len(lines), func(line int) bool {
		start := strings.Join(lines[:line], "")
		for _, next := range lines[line:min(len(lines), line+longestValue)] {
			start += next
			if meta, err := toml.Decode(start, new(map[string]any)); err == nil {
				return has(start, meta.Keys())
			}
		}
		return true
	})
}
