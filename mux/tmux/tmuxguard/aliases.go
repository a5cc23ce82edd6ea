package tmuxguard

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
	"panetalk/mux/tmux/syntax"
)

// alias follows a command-alias, and reports whether the command is one. The
// server is asked only about a name that is unknown, or is a one-word prefix:
// a built-in that cannot type must run from its arguments alone.
func (r *reader) alias(f frame, spec *syntax.Spec, words []syntax.Word) bool {
	name := words[0].Text
	if f.aliased {
		return false
	}
	entries := f.aliases
	if spec == nil || spec.Alias != name && !strings.Contains(name, "-") {
		entries = slices.Concat(entries, strings.Split(f.server.value("show-options", "-sv", "command-alias"), "\n"))
	}
	for _, entry := range entries {
		if entry == unknownText {
			r.addUnresolvedInput(f, typing.UnknownText, "the tmux server did not say what `"+name+"` stands for")
			return true
		}
		if body, found := strings.CutPrefix(entry, name+"="); found {
			r.expandAlias(f, body, words[1:])
			return true
		}
	}
	return false
}

func (r *reader) expandAlias(f frame, body string, args []syntax.Word) {
	f = f.inner()
	statements := r.parse(f, body)
	if last := len(statements) - 1; last >= 0 {
		statements[last].Words = slices.Concat(statements[last].Words, args)
	}
	f.aliased = true
	r.statements(f, statements)
}

func (r *reader) defineAlias(f frame, entry string) {
	name, body, found := strings.Cut(entry, "=")
	if !found {
		return
	}
	var args []syntax.Word
	if syntax.Lookup(name) != nil { // it shadows a built-in, so its uses will not be seen
		args = []syntax.Word{{Text: string(typing.UnknownText)}}
	}
	r.postponed(f, false, func(f frame) { r.expandAlias(f, body, args) })
	f.aliases = append(f.aliases, entry)
}
