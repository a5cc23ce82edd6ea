package cli

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/render"
	"panetalk/resolve"
)

func list(out io.Writer, agents []hub.Agent) {
	for i, agent := range agents {
		fmt.Fprintf(out, "  %d. %s\n", i+1, render.Candidate(agent))
	}
}

// Choose asks the person to pick one of several matching agents, or to confirm a group. It returns the addresses to send
// to, or none if the person cancels.
func Choose(in io.Reader, out io.Writer, problem *hub.Error) []string {
	agents, answers := problem.Candidates, bufio.NewScanner(in)
	if errs.Group.Matches(problem) {
		list(out, agents)
		if !Confirm(in, out, fmt.Sprintf("Send to these %d?", len(agents))) {
			return nil
		}
		var all []string
		for _, agent := range agents {
			all = append(all, agent.Address)
		}
		return all
	}
	fmt.Fprintf(out, "That fits %d agents:\n", len(agents))
	list(out, agents)
	for {
		fmt.Fprint(out, "Which one? A number or a word; Enter sends nothing: ")
		if !answers.Scan() || strings.TrimSpace(answers.Text()) == "" {
			return nil
		}
		if address := pick(strings.TrimSpace(answers.Text()), agents); address != "" {
			return []string{address}
		}
		fmt.Fprintln(out, "That does not name exactly one of them.")
	}
}

func pick(answer string, agents []hub.Agent) string {
	if n, err := strconv.Atoi(answer); err == nil {
		if n < 1 || n > len(agents) {
			return ""
		}
		return agents[n-1].Address
	}
	var entries []resolve.Agent
	for _, agent := range agents {
		entries = append(entries, agent.Agent)
	}
	if result, err := resolve.Recipient(answer, entries, resolve.Agent{}); err == nil && result.Outcome == resolve.Match {
		return result.Candidates[0].Address
	}
	return ""
}

// Confirm asks a yes/no question whose default is no. It reads only one line, which leaves the next answer for the next question.
func Confirm(in io.Reader, out io.Writer, question string) bool {
	fmt.Fprintf(out, "%s [y/N] ", question)
	var answer []byte
	for key := []byte{0}; ; answer = append(answer, key[0]) {
		if _, err := io.ReadFull(in, key); err != nil || key[0] == '\n' {
			return slices.Contains([]string{"y", "yes"}, strings.ToLower(strings.TrimSpace(string(answer))))
		}
	}
}
