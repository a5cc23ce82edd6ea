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

// lineOfKey finds the line of the file's nth key. The parser gives keys in
// order but not their lines, so this looks for the shortest start of the file
// that has that many. A start that ends inside a value is read on to its end.
func lineOfKey(text string, nth int) int {
	const longestValue = 200 // in lines
	lines := strings.SplitAfter(text, "\n")
	return 1 + sort.Search(len(lines), func(line int) bool {
		for end := line + 1; end <= min(len(lines), line+longestValue); end++ {
			if meta, err := toml.Decode(strings.Join(lines[:end], ""), new(map[string]any)); err == nil {
				return len(meta.Keys()) > nth
			}
		}
		return true
	})
}
