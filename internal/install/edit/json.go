package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"panetalk/internal/install/setup"
)

// JSON is edited in place, as text: decoding and encoding would reorder the
// person's keys and respell their numbers.

// A span is a value in the text. Start is where its key begins, if it has one.
type span struct {
	key               string
	start, value, end int
}

// members lists what the object or list at a span holds. The text is valid JSON.
func members(text string, in span) (list []span) {
	decoder := json.NewDecoder(strings.NewReader(text[in.value:in.end]))
	offset := func() int { return in.value + int(decoder.InputOffset()) }
	_, _ = decoder.Token()
	for decoder.More() {
		m := span{start: len(text) - len(strings.TrimLeft(text[offset():], ", \t\r\n"))}
		if text[in.value] == '{' {
			key, _ := decoder.Token()
			m.key, _ = key.(string)
		}
		var raw json.RawMessage
		_ = decoder.Decode(&raw)
		m.value, m.end = offset()-len(raw), offset()
		list = append(list, m)
	}
	return list
}

// descend returns the whole document, then the value of each key for as far as they exist.
func descend(text string, keys []string) ([]span, error) {
	if err := json.Unmarshal([]byte(text), new(json.RawMessage)); err != nil {
		line := 1
		if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
			line += strings.Count(text[:max(syntax.Offset-1, 0)], "\n")
		}
		return nil, fmt.Errorf("line %d is not valid JSON: %w", line, err)
	}
	path := []span{{value: len(text) - len(strings.TrimLeft(text, " \t\r\n")), end: len(strings.TrimRight(text, " \t\r\n"))}}
	for _, key := range keys {
		in := path[len(path)-1]
		if text[in.value] != '{' {
			return nil, fmt.Errorf("what should hold %q is not an object", key)
		}
		list := members(text, in)
		slices.Reverse(list) // of two equal keys, the later one counts
		i := slices.IndexFunc(list, func(m span) bool { return m.key == key })
		if i < 0 {
			break
		}
		path = append(path, list[i])
	}
	return path, nil
}

// findJSON returns the path down to our value, and whether it is there.
func (r *Record) findJSON(text string) (path []span, found bool, err error) {
	if path, err = descend(text, r.Keys); err != nil || len(path) <= len(r.Keys) {
		return path, false, err
	}
	last := path[len(path)-1]
	if r.Kind == setup.KindJSONValue {
		return path, sameJSON(text[last.value:last.end], r.Text), nil
	}
	if text[last.value] != '[' {
		return nil, false, fmt.Errorf("%s is not a list", strings.Join(r.Keys, "."))
	}
	for _, item := range members(text, last) {
		if sameJSON(text[item.value:item.end], r.Text) {
			return append(path, item), true, nil
		}
	}
	return path, false, nil
}

func sameJSON(a, b string) bool {
	var x, y any
	return json.Unmarshal([]byte(a), &x) == nil && json.Unmarshal([]byte(b), &y) == nil && reflect.DeepEqual(x, y)
}

func (r *Record) addJSON(text string) (string, error) {
	if r.Blank = strings.TrimSpace(text) == ""; r.Blank {
		text = "{}\n"
	}
	path, found, err := r.findJSON(text)
	if r.Theirs = found; err != nil || found {
		return text, err
	}
	missing, value := r.Keys[len(path)-1:], r.Text
	switch {
	case r.Kind == setup.KindJSONValue && len(missing) == 0:
		return "", fmt.Errorf("you have set %s yourself; panetalk wanted %s", strings.Join(r.Keys, "."), r.Text)
	case r.Kind == setup.KindJSONItem && len(missing) > 0:
		value, r.Levels = "["+value+"]", 1
	}
	key := ""
	for _, name := range slices.Backward(missing) {
		if key != "" {
			value = "{" + key + value + "}"
			r.Levels++
		}
		quoted, _ := json.Marshal(name)
		key = string(quoted) + ": "
	}
	return r.insert(text, path[len(path)-1], key, value), nil
}

// insert adds a last member, laid out like the one before it.
func (r *Record) insert(text string, in span, key, value string) string {
	laidOut := func(indent string) string {
		var out bytes.Buffer
		_ = json.Indent(&out, []byte(value), indent, "  ")
		return strings.ReplaceAll("\n"+indent+key+out.String(), "\n", lineEnd(text))
	}
	list := members(text, in)
	if len(list) == 0 {
		r.Gap = text[in.value+1 : in.end-1]
		indent := indentAt(text, in.value)
		return text[:in.value+1] + laidOut(indent+"  ") + lineEnd(text) + indent + text[in.end-1:]
	}
	last := list[len(list)-1]
	member := " " + key + value
	if strings.Contains(text[in.value:last.start], "\n") {
		member = laidOut(indentAt(text, last.start))
	}
	return text[:last.end] + "," + member + text[last.end:]
}

func indentAt(text string, at int) string {
	line := text[strings.LastIndexByte(text[:at], '\n')+1 : at]
	return line[:len(line)-len(strings.TrimLeft(line, " \t"))]
}

// removeJSON takes out our value, with the containers made for it that hold nothing else.
func (r *Record) removeJSON(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return text, nil
	}
	path, found, err := r.findJSON(text)
	if err != nil || !found {
		return text, err
	}
	for made := r.Levels; made > 0 && len(members(text, path[len(path)-2])) == 1; made-- {
		path = path[:len(path)-1]
	}
	in, ours := path[len(path)-2], path[len(path)-1]
	list := members(text, in)
	switch i := slices.Index(list, ours); {
	case len(list) == 1 && len(path) == 2 && r.Blank:
		return "", nil
	case len(list) == 1:
		return text[:in.value+1] + r.Gap + text[in.end-1:], nil
	case i == 0:
		return text[:ours.start] + text[list[1].start:], nil
	default:
		return text[:list[i-1].end] + text[ours.end:], nil
	}
}
