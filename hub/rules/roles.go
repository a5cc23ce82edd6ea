package rules

import (
	"fmt"
	"path"
	"strings"

	"panetalk/hub/naming"
)

// mapFields lists the roster fields that the role map can match.
func mapFields() []string {
	return []string{
		"address", "harness", "name", "project", "machine", "mux", "session",
		"window", "window_name", "pane", "cwd", "branch", "place", "state", "guarded", "can",
	}
}

func (r *Rules) checkMapping(nth int, entry map[string]string) error {
	if entry["role"] == "" || len(entry) < 2 {
		return r.problem(Source{"role", nth}, `this [[role]] needs a role and a field to match, such as window_name = "lane-*"`)
	}
	if naming.Reserved(entry["role"]) {
		return r.problem(r.within("role", nth, "role"), fmt.Sprintf("the role %q is reserved: choose another", entry["role"]))
	}
	for _, field := range mapFields() {
		if _, err := path.Match(entry[field], ""); err != nil {
			return r.problem(r.within("role", nth, field), fmt.Sprintf("invalid glob %q: close each [ or write it as \\\\[",
				entry[field]))
		}
	}
	return nil
}

// MappedRole returns the role of the first mapping that an agent's fields match, or "".
// spellings gives each way in which a field may be written.
func (r *Rules) MappedRole(spellings func(field string) []string) string {
	for _, entry := range r.RoleMap {
		matches := true
		for field, glob := range entry {
			matches = matches && (field == "role" || matchesAny(glob, spellings(field)))
		}
		if matches {
			return entry["role"]
		}
	}
	return ""
}

// matchesAny lets * cross a slash, as people expect of "feat/*" and "~/src/*".
func matchesAny(glob string, values []string) bool {
	const notSlash = "\x00"
	for _, value := range values {
		matches, _ := path.Match(strings.ReplaceAll(glob, "/", notSlash), strings.ReplaceAll(value, "/", notSlash))
		if matches {
			return true
		}
	}
	return false
}
