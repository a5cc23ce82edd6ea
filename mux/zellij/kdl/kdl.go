// Package kdl reads KDL 1, the format of Zellij's layouts and session files. It does
// not validate: of a text that is cut short or wrong, it returns what it can.
package kdl

import (
	"strconv"
	"strings"
)

// A Node is a name with its values. Strings, numbers and booleans are all text.
type Node struct {
	Name       string
	Args       []string
	Properties map[string]string
	Children   []Node
}

// Child returns the first child of a name, or the zero Node.
func (n Node) Child(name string) Node {
	for _, child := range n.Children {
		if child.Name == name {
			return child
		}
	}
	return Node{}
}

// Value returns a property, or else the first argument of a child of that name. Zellij takes either.
func (n Node) Value(name string) string {
	if value, set := n.Properties[name]; set {
		return value
	}
	if args := n.Child(name).Args; len(args) > 0 {
		return args[0]
	}
	return ""
}

// Quote writes a text as a string.
func Quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text) + `"`
}

// Parse returns a nameless node whose children are those of the document. What "/-" comments out is read too.
func Parse(text string) Node {
	open := []Node{{}} // the nodes whose braces are open
	var node Node
	end := func() {
		if node.Name != "" {
			open[len(open)-1].Children = append(open[len(open)-1].Children, node)
		}
		node = Node{}
	}
	for text = skip(text); text != "" || len(open) > 1; text = skip(text) {
		switch {
		case text == "" || text[0] == '}':
			end()
			if last := len(open) - 1; last > 0 {
				node, open = open[last], open[:last]
			}
		case text[0] == '{':
			open, node = append(open, node), Node{}
		case text[0] == ';' || text[0] == '\n':
			end()
		default:
			text = node.read(text)
			continue
		}
		text = text[min(1, len(text)):]
	}
	end()
	return open[0]
}

// read adds the name, argument or property with which a text begins, and returns the rest.
func (n *Node) read(text string) string {
	first, rest := word(text)
	switch {
	case n.Name == "":
		n.Name, n.Properties = first, map[string]string{}
	case strings.HasPrefix(rest, "="):
		n.Properties[first], rest = word(rest[1:])
	default:
		n.Args = append(n.Args, first)
	}
	return rest
}

// skip passes over spaces, comments and continued lines.
func skip(text string) string {
	for {
		text = strings.TrimLeft(text, " \t\r\ufeff")
		switch {
		case strings.HasPrefix(text, "//"):
			text = text[strings.IndexByte(text+"\n", '\n'):]
		case strings.HasPrefix(text, "/*"):
			_, text, _ = strings.Cut(text, "*/")
		case strings.HasPrefix(text, "/-"):
			text = text[2:]
		case strings.HasPrefix(text, `\`):
			_, text, _ = strings.Cut(text, "\n")
		default:
			return text
		}
	}
}

// word reads a string, a raw string or a bare word.
func word(text string) (value, rest string) {
	if text == "" {
		return "", ""
	}
	if raw := strings.TrimLeft(text[1:], "#"); text[0] == 'r' && strings.HasPrefix(raw, `"`) {
		value, rest, _ = strings.Cut(raw[1:], `"`+text[1:len(text)-len(raw)])
		return value, rest
	}
	if text[0] == '"' {
		return quoted(text[1:])
	}
	if end := strings.IndexAny(text[1:], " \t\r\n;={}\\"); end >= 0 {
		return text[:end+1], text[end+1:]
	}
	return text, ""
}

func quoted(text string) (value, rest string) {
	var out strings.Builder
	for text != "" && text[0] != '"' {
		switch {
		case strings.HasPrefix(text, `\u{`):
			var digits string
			digits, text, _ = strings.Cut(text[3:], "}")
			code, _ := strconv.ParseInt(digits, 16, 32)
			out.WriteRune(rune(code))
		case text[0] == '\\' && len(text) > 1:
			char := text[1]
			if at := strings.IndexByte("nrtbf", char); at >= 0 {
				char = "\n\r\t\b\f"[at]
			}
			out.WriteByte(char)
			text = text[2:]
		default:
			out.WriteByte(text[0])
			text = text[1:]
		}
	}
	return out.String(), strings.TrimPrefix(text, `"`)
}
