package edit

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/pelletier/go-toml/v2/unstable"
)

// A table is a decoded TOML table.
type table = map[string]any

// decode is as strict as the harnesses and multiplexers: it rejects a table that is defined twice, or an inline one that is extended.
func decode(text string) (table, error) {
	document := table{}
	err := toml.Unmarshal([]byte(text), &document)
	if problem, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := problem.Position()
		return nil, fmt.Errorf("line %d is not valid TOML: %w", line, err)
	}
	return document, err
}

// lookup returns the table at a path, or nil.
func lookup(document table, path []string) table {
	for _, key := range path {
		document, _ = document[key].(table)
	}
	return document
}

// canonicalValue formats a value for comparison. It ignores what may change when a program saves its file or an edit is
// made: the type of a whole number, and empty tables.
func canonicalValue(value any) string {
	var parts []string
	switch value := value.(type) {
	case table:
		for _, key := range slices.Sorted(maps.Keys(value)) {
			if inner := canonicalValue(value[key]); inner != "" {
				parts = append(parts, fmt.Sprintf("%q=%s", key, inner))
			}
		}
		if len(parts) == 0 {
			return ""
		}
		return "{" + strings.Join(parts, ",") + "}"
	case []any:
		for _, item := range value {
			parts = append(parts, canonicalValue(item))
		}
		return "[" + strings.Join(parts, ",") + "]"
	case string:
		return fmt.Sprintf("%q", value)
	}
	return fmt.Sprint(value)
}

// A statement is a table's header, or a key with its value, and where it is in the text.
type statement struct {
	kind       unstable.Kind
	path       []string // from the top of the document
	start, end int      // whole lines, unless it is inline
	inline     bool     // it is inside an inline table
	opening    int      // if its value is an inline table, where a first key would go
}

func (s statement) isHeader() bool { return s.kind != unstable.KeyValue }

// statements reads only the syntax, so it works on a file whose tables clash. It stops at an error.
func statements(text string) (list []statement) {
	var parser unstable.Parser
	parser.Reset([]byte(text))
	var section []string
	for parser.NextExpression() {
		node := parser.Expression()
		first := len(list)
		if node.Kind == unstable.KeyValue {
			list = appendKeys(list, node, section, false)
		} else {
			var last unstable.Range
			section, last = keyOf(node)
			list = append(list, statement{kind: node.Kind, path: section, start: int(last.Offset), end: int(last.Offset)})
		}
		s := &list[first]
		rest, _, _ := strings.Cut(text[s.end:], "\n")
		s.start, s.end = strings.LastIndexByte(text[:s.start], '\n')+1, min(s.end+len(rest)+1, len(text))
	}
	return list
}

// appendKeys adds a key, and those in its value if that is an inline table.
func appendKeys(list []statement, node *unstable.Node, parent []string, inline bool) []statement {
	key, _ := keyOf(node)
	s := statement{kind: node.Kind, path: slices.Concat(parent, key), inline: inline}
	s.start, s.end = int(node.Raw.Offset), int(node.Raw.Offset+node.Raw.Length)
	value := node.Value()
	if value.Kind != unstable.InlineTable {
		return append(list, s)
	}
	s.opening = int(value.Raw.Offset) + 1
	if first := value.Child(); first != nil && first.Valid() {
		s.opening = int(first.Raw.Offset)
	}
	list = append(list, s)
	for members := value.Children(); members.Next(); {
		list = appendKeys(list, members.Node(), s.path, true)
	}
	return list
}

func keyOf(node *unstable.Node) (path []string, last unstable.Range) {
	for parts := node.Key(); parts.Next(); {
		path, last = append(path, string(parts.Node().Data)), parts.Node().Raw
	}
	return path, last
}

func hasPrefix(path, prefix []string) bool {
	return len(path) >= len(prefix) && slices.Equal(path[:len(prefix)], prefix)
}

// cut removes a statement: its lines with our marker above them, or in an inline table the key with one comma.
func cut(text string, s statement) string {
	before, after := text[:s.start], text[s.end:]
	if !s.inline {
		return strings.TrimSuffix(before, marker+lineEnd(text)) + after
	}
	if rest, found := strings.CutPrefix(strings.TrimLeft(after, " \t"), ","); found {
		return before + strings.TrimPrefix(rest, " ")
	}
	if rest, found := strings.CutSuffix(strings.TrimRight(before, " \t"), ","); found {
		return rest + after
	}
	return before + after
}

// cutBelow removes every statement that defines a path, or anything below it.
func cutBelow(text string, path []string) string {
	for {
		list := statements(text)
		i := len(list) - 1 // from the end, since a key without its header would belong to another table
		for i >= 0 && !hasPrefix(list[i].path, path) {
			i--
		}
		if i < 0 {
			return text
		}
		text = cut(text, list[i])
	}
}

// sectionEnd is the index of the first header after the i-th statement, or the list's length.
func sectionEnd(list []statement, i int) int {
	if next := slices.IndexFunc(list[i+1:], statement.isHeader); next >= 0 {
		return i + 1 + next
	}
	return len(list)
}

// cutSection removes the header that is the i-th statement, and its keys.
func cutSection(text string, list []statement, i int) string {
	for _, s := range slices.Backward(list[i:sectionEnd(list, i)]) {
		if !s.inline {
			text = cut(text, s)
		}
	}
	return text
}
