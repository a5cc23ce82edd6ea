package rules

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// keysOf lists the keys that each table takes; "" is the top of the file.
func keysOf(table string) []string {
	switch table {
	case "":
		return []string{"agent_send", "first_contact", "tester", "titles", "notices", "limits", "guard", "allow", "deny", "role"}
	case "limits":
		return []string{"per_minute", "per_pair_per_10_minutes", "hops", "mailbox", "mail_ttl", "stuck_after", "spawned"}
	case "guard":
		return []string{"mode", "trusted", "agents", "answers"}
	case "allow":
		return []string{"from", "to", "project", "max"}
	case "deny":
		return []string{"from", "to", "project", "reason"}
	case "role":
		return append([]string{"role"}, mapFields()...)
	}
	return nil
}

// Parse reads a rules file. An error names the line and the cause of the first fault.
func Parse(text string) (*Rules, error) {
	if err := checkNesting(text); err != nil {
		return nil, err
	}
	r := Default()
	r.source = text
	meta, err := toml.Decode(text, r)
	if syntax := (toml.ParseError{}); errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d: %s%s", syntax.Position.Line, syntax.Message, hint(text, syntax))
	} else if err != nil {
		return nil, mistyped(text, err)
	}
	for i, key := range meta.Keys() {
		table, name := strings.Join(key[:len(key)-1], "."), key[len(key)-1]
		if known := keysOf(table); !slices.Contains(known, name) {
			return nil, fmt.Errorf("line %d: unknown key %q: %s", lineOfKey(text, i), key.String(), suggest(name, known))
		}
	}
	return r, r.validate()
}

// checkNesting protects the decoder, whose time grows with the square of the depth. Brackets in
// comments and strings count too, so the limit is far above any need.
func checkNesting(text string) error {
	const deepest = 1000
	depth := 0
	for at, char := range text {
		switch char {
		case '[', '{':
			if depth++; depth > deepest {
				return fmt.Errorf("line %d: over %d brackets are open: close them", 1+strings.Count(text[:at], "\n"), deepest)
			}
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return nil
}

// mistyped says where the first value of a wrong type stands, and what belongs
// there. The decoder names any such key, at the line where it was last used.
func mistyped(text string, err error) error {
	line := firstLine(text, func(start string, _ []toml.Key) bool {
		_, wrong := toml.Decode(start, Default())
		err = cmp.Or(wrong, err)
		return wrong != nil
	})
	_, key, _ := strings.Cut(err.Error(), `last key "`)
	key, _, _ = strings.Cut(key, `"`)
	return fmt.Errorf("line %d: %s must be %s", line, key, formOf(key))
}

func formOf(key string) string {
	switch key {
	case "limits", "guard":
		return "a table that starts with [" + key + "]"
	case "allow", "deny", "role":
		return "a table that starts with [[" + key + "]], in two brackets"
	case "tester", "titles", "notices", "guard.answers":
		return "true or false, with no quotes"
	case "guard.trusted", "guard.agents":
		return `a list, such as ["one", "two"]`
	}
	if strings.HasPrefix(key, "limits.") {
		return "a whole number, with no quotes"
	}
	return "a string in quotes"
}

// hint guesses what a person did to get a syntax error.
func hint(text string, syntax toml.ParseError) string {
	lines := strings.Split(text, "\n")
	switch line := lines[min(max(syntax.Position.Line, 1), len(lines))-1]; {
	case len(lines) == 1 && strings.Contains(text, "\r"):
		return "; its lines end in a bare carriage return: save it with LF or CRLF line ends"
	case strings.ContainsAny(line, "“”‘’\u00a0"):
		return "; the line has curly quotes or a no-break space: type plain ones"
	case strings.Contains(line, "=") && !strings.ContainsAny(line, `"'`):
		return "; a word or a length of time goes in quotes"
	}
	return ""
}

// suggest says where a key belongs, or else which keys there are.
func suggest(name string, known []string) string {
	if slices.Contains(keysOf(""), name) {
		return "move it above the first [table]"
	}
	for _, table := range [...]string{"limits", "guard"} {
		if slices.Contains(keysOf(table), name) {
			return "move it under [" + table + "]"
		}
	}
	return "the keys here are " + strings.Join(known, ", ")
}
