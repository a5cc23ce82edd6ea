package rules

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"panetalk/hub/naming"
)

// validate returns an error for the first invalid value. Finding a line number is slow, so it stops there.
func (r *Rules) validate() error {
	err := cmp.Or(
		r.oneOf(Source{Key: "agent_send"}, r.AgentSend, HumanTurn, Always, Never),
		r.oneOf(Source{Key: "first_contact"}, r.FirstContact, "allow", "ask"),
		r.oneOf(Source{Key: "guard.mode"}, r.Guard.Mode, "refuse", "warn", "off"),
		r.count("per_minute", r.Limits.PerMinute), r.count("per_pair_per_10_minutes", r.Limits.PerPair),
		r.count("hops", r.Limits.Hops), r.count("mailbox", r.Limits.Mailbox), r.count("spawned", r.Limits.Spawned),
	)
	for i := 0; err == nil && i < len(r.Allow); i++ {
		err = r.checkAllow(i)
	}
	for i := 0; err == nil && i < len(r.Deny); i++ {
		err = r.named(Source{"deny", i}, r.Deny[i].Pair)
	}
	for i := 0; err == nil && i < len(r.RoleMap); i++ {
		err = r.checkMapping(i, r.RoleMap[i])
	}
	return err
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

func (r *Rules) count(key string, limit int) error {
	if limit >= 0 {
		return nil
	}
	return r.problem(Source{Key: "limits." + key}, key+" is negative: write 0 to lift a limit")
}

func (r *Rules) checkAllow(nth int) error {
	allow := r.Allow[nth]
	if allow.Max != "" && Rank(allow.Max) < 0 {
		return r.oneOf(r.within("allow", nth, "max"), allow.Max, Priorities()...)
	}
	return r.named(Source{"allow", nth}, allow.Pair)
}

func (r *Rules) named(at Source, pair Pair) error {
	if pair.From != "" && pair.To != "" {
		return nil
	}
	return r.problem(at, fmt.Sprintf(`this [[%s]] needs both from and to: each a role, or "*"`, at.Key))
}

// Lint returns an error for the first rule that is valid but seems to cover nobody, or nil.
// isName reports whether a word is some agent's name, and no agent's role.
func (r *Rules) Lint(isName func(string) bool) error {
	check := func(at Source, pair Pair) error {
		for _, role := range [...]string{pair.From, pair.To} {
			switch {
			case naming.Reserved(role):
				return r.problem(at, fmt.Sprintf("%q is reserved, and cannot be a role: "+
					"messages to and from the human are always allowed", role))
			case role != "*" && strings.ContainsAny(role, "*?["):
				return r.problem(at, fmt.Sprintf(`invalid role %q: write a whole one or "*", and use globs in a [[role]]`, role))
			case isName(role):
				return r.problem(at, fmt.Sprintf("%q is an agent's name, and rules name roles: give it one with a [[role]]", role))
			}
		}
		return nil
	}
	var err error
	for i := 0; err == nil && i < len(r.Deny); i++ {
		err = check(Source{"deny", i}, r.Deny[i].Pair)
	}
	for i := 0; err == nil && i < len(r.Allow); i++ {
		err = check(Source{"allow", i}, r.Allow[i].Pair)
	}
	return err
}
