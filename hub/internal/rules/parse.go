package rules

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"
)

// keysOf lists the keys that each table takes; "" is the top of the file.
func keysOf(table string) []string {
	switch table {
	case "":
		return []string{"agent_send", "first_contact", "tester", "limits", "guard", "allow", "deny", "role"}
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

// Parse reads a rules file. An error names the line and the cause.
func Parse(text string) (*Rules, error) {
	r := Default()
	r.source = text
	meta, err := toml.Decode(text, r)
	if syntax := (toml.ParseError{}); errors.As(err, &syntax) {
		return nil, fmt.Errorf("line %d: %s%s", syntax.Position.Line, syntax.Message, hint(text, syntax.Position.Line))
	} else if err != nil {
		return nil, mistyped(err)
	}
	for i, key := range meta.Keys() {
		table, name := strings.Join(key[:len(key)-1], "."), key[len(key)-1]
		if known := keysOf(table); !slices.Contains(known, name) {
			return nil, fmt.Errorf("line %d: unknown key %q: %s", lineOfKey(text, i), key.String(), suggest(name, known))
		}
	}
	return r, r.validate()
}

// mistyped words the decoder's complaint about a value's type for people who know no Go.
func mistyped(err error) error {
	return errors.New(strings.NewReplacer(
		"toml: ", "", "last key ", "key ", "incompatible types: ", "",
		"TOML value has type", "the value is of type", "; destination has type", ", and must be of type",
		"map[string]any", "table", "slice", "list (a rule starts with two brackets, as in [[allow]])", "int64", "integer",
	).Replace(err.Error()))
}

func hint(text string, line int) string {
	lines := strings.Split(text, "\n")
	if len(lines) == 1 && strings.Contains(text, "\r") {
		return "; its lines end in a bare carriage return: save it with LF or CRLF line ends"
	}
	if line >= 1 && line <= len(lines) && strings.ContainsAny(lines[line-1], "“”‘’\u00a0") {
		return "; the line has curly quotes or a no-break space: type plain ones"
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

func (r *Rules) validate() error {
	problems := []error{
		r.oneOf(Source{Key: "agent_send"}, r.AgentSend, HumanTurn, Always, Never),
		r.oneOf(Source{Key: "first_contact"}, r.FirstContact, "allow", "ask"),
		r.oneOf(Source{Key: "guard.mode"}, r.Guard.Mode, "refuse", "warn", "off"),
	}
	limits := map[string]int{
		"per_minute": r.Limits.PerMinute, "per_pair_per_10_minutes": r.Limits.PerPair,
		"hops": r.Limits.Hops, "mailbox": r.Limits.Mailbox, "spawned": r.Limits.Spawned,
	}
	for _, key := range slices.Sorted(maps.Keys(limits)) {
		if limits[key] < 0 {
			problems = append(problems, r.problem(Source{Key: "limits." + key}, key+" is negative: write 0 to lift a limit"))
		}
	}
	for i, allow := range r.Allow {
		problems = append(problems, r.named(Source{"allow", i}, allow.Pair))
		if allow.Max != "" && Rank(allow.Max) < 0 {
			problems = append(problems, r.oneOf(r.within("allow", i, "max"), allow.Max, Priorities()...))
		}
	}
	for i, deny := range r.Deny {
		problems = append(problems, r.named(Source{"deny", i}, deny.Pair))
	}
	for i, entry := range r.RoleMap {
		problems = append(problems, r.checkMapping(i, entry))
	}
	return errors.Join(problems...)
}

func (r *Rules) problem(at Source, what string) error {
	return fmt.Errorf("line %d: %s", r.Line(at), what)
}

func (r *Rules) oneOf(at Source, value string, choices ...string) error {
	if slices.Contains(choices, value) {
		return nil
	}
	return r.problem(at, fmt.Sprintf("%s cannot be %q: write one of %s", at.Key, value, strings.Join(choices, ", ")))
}

func (r *Rules) named(at Source, pair Pair) error {
	if pair.From != "" && pair.To != "" {
		return nil
	}
	return r.problem(at, fmt.Sprintf(`this [[%s]] needs both from and to: each a role, or "*"`, at.Key))
}
