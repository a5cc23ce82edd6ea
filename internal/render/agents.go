package render

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/hub"
	"panetalk/hub/rules"
	"panetalk/internal/textutil"
)

// shownOfTitle is how many characters of a title a list shows. JSON has it whole.
const shownOfTitle = 40

// Roster returns a heading and a line for each agent.
func Roster(agents []hub.Agent) string {
	if len(agents) == 0 {
		return "No agents yet. Start a coding agent in a pane, or any program with: panetalk run -- CMD\n"
	}
	rows := [][]string{{"NAME", "ROLE", "STATE", "FOR", "TITLE", "BRANCH", "PLACE", "ADDRESS"}}
	for _, agent := range agents {
		state := agent.State
		if agent.Paused {
			state += ", paused"
		}
		if agent.Mail > 0 {
			state += fmt.Sprintf(", %d mail", agent.Mail)
		}
		rows = append(rows, []string{cmp.Or(agent.Name, "-"), cmp.Or(agent.Role, "-"), state, cmp.Or(Age(agent.Since), "-"),
			cmp.Or(textutil.OneLine(agent.Title, shownOfTitle), "-"), cmp.Or(BranchOrFolder(agent), "-"), agent.Where, agent.Address})
	}
	return Table(rows)
}

// Candidate returns one line by which to tell an agent from others.
func Candidate(agent hub.Agent) string {
	state := strings.TrimSpace(agent.State + " " + Age(agent.Since))
	parts := []string{agent.Label(), "", BranchOrFolder(agent), agent.Where, state, agent.Address}
	if agent.Title != "" {
		parts[1] = "“" + textutil.OneLine(agent.Title, shownOfTitle) + "”"
	}
	return textutil.Escape(strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), " · "))
}

// Age returns the time since a moment in its largest unit, such as "12m", or "" for the zero time.
func Age(since time.Time) string {
	const day = 24 * time.Hour
	switch age := time.Since(since); {
	case since.IsZero():
		return ""
	case age < time.Minute:
		return "<1m"
	case age < time.Hour:
		return fmt.Sprintf("%dm", age/time.Minute)
	case age < 2*day:
		return fmt.Sprintf("%dh", age/time.Hour)
	default:
		return fmt.Sprintf("%dd", age/day)
	}
}

// BranchOrFolder tells one checkout of a project from another: by its branch, or with none by its folder.
func BranchOrFolder(agent hub.Agent) string {
	if agent.Branch == "" && agent.Project != "" && agent.Cwd != "" {
		return filepath.Base(agent.Cwd) + "/"
	}
	return agent.Branch
}

// Who returns an agent's address with its name and role.
func Who(agent hub.Agent) string {
	who := agent.Address
	if agent.Name != "" {
		who = agent.Name + " (" + who + ")"
	}
	if agent.Role != "" {
		who += ", role " + agent.Role
	}
	return textutil.Escape(who)
}

// Status returns the counts that are not zero, on one line: nothing, if nothing needs the person.
func Status(status hub.Status) string {
	var parts []string
	for _, count := range []struct {
		n    int
		word string
	}{
		{status.Unread, "unread"}, {status.Stuck, "stuck"}, {status.Waiting, "waiting"}, {status.Approvals, "to approve"},
		{status.Stalled, "stalled"},
	} {
		if count.n > 0 {
			parts = append(parts, fmt.Sprintf("%d %s", count.n, count.word))
		}
	}
	return strings.Join(parts, " · ")
}

// Stalls says why each agent is stalled, and how a person can let it go on.
func Stalls(stalls []hub.Stall) (text string) {
	for _, stall := range stalls {
		text += fmt.Sprintf("\n%s could not write to %s: %s\n  to let it go on, lift that in panetalk watch",
			stall.From.Label(), stall.To.Label(), textutil.Escape(stall.Reason))
		if stall.Code != rules.CodeRate {
			text += fmt.Sprintf(", or run: panetalk allow %s %s", stall.From.Address, stall.To.Address)
		}
	}
	return text
}

// Explanation says how the rules apply to a pair.
func Explanation(e hub.Explanation) string {
	verdict := "refused"
	if e.Allowed {
		verdict = "allowed, up to " + e.Max
	} else if e.WhenAsked {
		verdict = "allowed only in a human turn"
	}
	text := fmt.Sprintf("%s → %s: %s\n  because: %s\n", e.From, e.To, verdict, textutil.Escape(e.Reason))
	if e.Source != "" {
		text += "  decided by: " + textutil.Escape(e.Source) + "\n"
	}
	if e.Consent != "" {
		text += "  but: " + e.Consent + " (see panetalk approve)\n"
	}
	return text
}
