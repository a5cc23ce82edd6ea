package edit

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tailscale/hujson"

	"panetalk/internal/install/setup"
)

// children lists the values in an object or an array.
func children(container *hujson.Value) (list []*hujson.Value) {
	switch c := container.Value.(type) {
	case *hujson.Object:
		for i := range c.Members {
			list = append(list, &c.Members[i].Value)
		}
	case *hujson.Array:
		for i := range c.Elements {
			list = append(list, &c.Elements[i])
		}
	}
	return list
}

// spaceBefore is the white space before a container's i-th member, or with i past the last, before its closing bracket.
func spaceBefore(container *hujson.Value, i int) *hujson.Extra {
	if object, ok := container.Value.(*hujson.Object); ok {
		if i < len(object.Members) {
			return &object.Members[i].Name.BeforeExtra
		}
		return &object.AfterExtra
	}
	array, _ := container.Value.(*hujson.Array)
	if i < len(array.Elements) {
		return &array.Elements[i].BeforeExtra
	}
	return &array.AfterExtra
}

// descend returns the document, then the value of each key for as far as they exist. An item's last key holds a list.
func (r *Record) descend(text string) ([]*hujson.Value, error) {
	keys := r.Keys
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, fmt.Errorf("it is not valid JSON: %w", err)
	}
	path := []*hujson.Value{&root}
	for _, key := range keys {
		object, ok := path[len(path)-1].Value.(*hujson.Object)
		if !ok {
			return nil, fmt.Errorf("what should hold %q is not an object", key)
		}
		var value *hujson.Value
		for i, member := range object.Members { // of two equal keys, the later one counts
			if name, _ := member.Name.Value.(hujson.Literal); name.String() == key {
				value = &object.Members[i].Value
			}
		}
		if value == nil {
			return path, nil
		}
		path = append(path, value)
	}
	if r.Kind == setup.KindJSONItem && path[len(keys)].Value.Kind() != '[' {
		return nil, fmt.Errorf("%s is not a list", strings.Join(keys, "."))
	}
	return path, nil
}

// compare reports whether an item of the list is the one that the record adds, and whether it is any item of panetalk's.
func (r *Record) compare(item *hujson.Value) (same, ours bool) {
	bare := item.Clone()
	bare.Minimize()
	var theirs, wanted any
	same = json.Unmarshal(bare.Pack(), &theirs) == nil && json.Unmarshal([]byte(r.Text), &wanted) == nil && reflect.DeepEqual(theirs, wanted)
	return same, same || r.matches(setup.JSON(theirs))
}

// checkJSON rejects comments and trailing commas where the file's program does, since it would ignore the whole file.
func (r *Record) checkJSON(text string) error {
	if r.Comments {
		return nil
	}
	err := json.Unmarshal([]byte(text), new(json.RawMessage))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		return fmt.Errorf("line %d is not valid JSON: %w", 1+strings.Count(text[:max(syntax.Offset-1, 0)], "\n"), err)
	}
	return err
}

func (r *Record) addJSON(text string) (string, error) {
	r.Blank = strings.TrimSpace(text) == ""
	if r.Blank {
		r.Space, text = text, "{}\n"
	}
	if err := r.checkJSON(text); err != nil {
		return "", err
	}
	path, err := r.descend(text)
	if err != nil {
		return "", err
	}
	container, missing := path[len(path)-1], r.Keys[len(path)-1:]
	switch {
	case len(missing) > 0:
	case r.Kind == setup.KindJSONItem:
		r.renewItems(container)
	default:
		r.Found, _ = r.compare(container)
		if !r.Found {
			return "", fmt.Errorf("it sets %s to a value other than %s", strings.Join(r.Keys, "."), r.Text)
		}
	}
	if !r.Found {
		r.appendItem(text, container, missing)
	}
	text = path[0].String()
	return text, r.checkJSON(text)
}

// renewItems leaves one item of ours in a list that has any, and brings it up to date. It keeps its position.
func (r *Record) renewItems(list *hujson.Value) {
	for i := 0; i < len(children(list)); i++ {
		item := children(list)[i]
		same, ours := r.compare(item)
		switch {
		case !ours || r.Found && r.Match == "":
			continue
		case r.Found:
			r.deleteMember(list, i)
			i--
		case !same:
			wanted, _ := hujson.Parse([]byte(r.Text))
			item.Value = wanted.Value
		}
		r.Found = true
	}
}

// appendItem adds a last member, with the containers that the missing keys call for, laid out like the one before it.
func (r *Record) appendItem(text string, container *hujson.Value, missing []string) {
	value := r.Text
	for i, key := range slices.Backward(missing) {
		if i == len(missing)-1 && r.Kind == setup.KindJSONItem {
			value = "[" + value + "]"
		}
		if i > 0 {
			value = "{" + setup.JSON(key) + ": " + value + "}"
		}
	}
	r.Levels = len(missing)
	count, before := len(children(container)), " "
	// A trailing comma is kept as space after the last member.
	var comma hujson.Extra
	if count > 0 && children(container)[count-1].AfterExtra != nil {
		comma = hujson.Extra{}
	}
	switch last := string(*spaceBefore(container, max(count-1, 0))); {
	case count == 0 && !spaceBefore(container, 0).IsStandard(): // the comments stay, after it
	case count == 0:
		line := text[strings.LastIndexByte(text[:container.StartOffset], '\n')+1:]
		closing := lineEnd(text) + line[:len(line)-len(strings.TrimLeft(line, " \t"))]
		r.Gap, before = string(*spaceBefore(container, 0)), closing+"  "
		*spaceBefore(container, 0) = hujson.Extra(closing)
	case strings.Contains(last, "\n"):
		indent := last[strings.LastIndexByte(last, '\n')+1:]
		before = lineEnd(text) + indent[:len(indent)-len(strings.TrimLeft(indent, " \t"))]
	}
	if _, indent, ownLine := strings.Cut(before, "\n"); ownLine {
		var laidOut bytes.Buffer
		_ = json.Indent(&laidOut, []byte(value), indent, "  ")
		value = strings.ReplaceAll(laidOut.String(), "\n", lineEnd(text))
	}
	item, _ := hujson.Parse([]byte(value)) // it was made of JSON just above
	item.AfterExtra = comma
	switch c := container.Value.(type) {
	case *hujson.Object:
		item.BeforeExtra = hujson.Extra(" ")
		c.Members = append(c.Members, hujson.ObjectMember{Name: hujson.Value{Value: hujson.String(missing[0])}, Value: item})
	case *hujson.Array:
		c.Elements = append(c.Elements, item)
	}
	*spaceBefore(container, count) = hujson.Extra(before)
}

// deleteMember keeps the comments before the member, and the layout of those that stay.
func (r *Record) deleteMember(container *hujson.Value, i int) {
	space, members := *spaceBefore(container, i), children(container)
	keepsComma := r.Comments && members[len(members)-1].AfterExtra != nil
	switch c := container.Value.(type) {
	case *hujson.Object:
		c.Members = slices.Delete(c.Members, i, i+1)
	case *hujson.Array:
		c.Elements = slices.Delete(c.Elements, i, i+1)
	}
	rest, next := children(container), spaceBefore(container, i)
	switch {
	case space.IsStandard() && !next.IsStandard() && i == len(rest):
	case !space.IsStandard() || !next.IsStandard():
		*next = slices.Concat(space, *next)
	case len(rest) == 0:
		*next = hujson.Extra(r.Gap)
	case i == 0:
		*next = space
	}
	switch {
	case i == 0 || i < len(rest):
	case keepsComma:
		rest[i-1].AfterExtra = append(hujson.Extra{}, rest[i-1].AfterExtra...)
	default: // space after a last member would be written with a comma
		*next, rest[i-1].AfterExtra = slices.Concat(rest[i-1].AfterExtra, *next), nil
	}
}

// removeJSON takes out our item, with the containers made for it that hold nothing else.
func (r *Record) removeJSON(text string) (string, error) {
	if strings.TrimSpace(text) == "" {
		return text, nil
	}
	path, err := r.descend(text)
	if err != nil || len(path) <= len(r.Keys) {
		return text, err
	}
	level, removed := len(r.Keys), false
	if r.Kind == setup.KindJSONValue {
		removed, _ = r.compare(path[level]) // a plain value has no members, so the loop below takes it for an empty container
	}
	for i, item := range slices.Backward(children(path[level])) {
		if _, ours := r.compare(item); ours {
			r.deleteMember(path[level], i)
			removed = true
		}
	}
	for ; removed && level > len(r.Keys)-r.Levels && len(children(path[level])) == 0; level-- {
		r.deleteMember(path[level-1], slices.Index(children(path[level-1]), path[level]))
	}
	if r.Blank && len(children(path[0])) == 0 {
		return r.Space, nil
	}
	return path[0].String(), nil
}
