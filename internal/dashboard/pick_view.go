package dashboard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"panetalk/resolve"
)

func (p *pick) View() tea.View {
	foot := append(p.feedback.lines(p.width), p.hints())
	if p.composer != nil {
		return p.view(p.composer.lines(p.width), foot)
	}
	if p.directory == nil {
		return p.view([]string{p.phrase.View()}, foot)
	}
	if p.result.Message != "" && len(p.result.Candidates) > 0 {
		foot = slices.Concat([]string{quiet.Render(" message: ") + plain(p.result.Message)}, foot)
	}
	if to := p.recipients(); len(to) == 1 {
		foot = slices.Concat([]string{quiet.Render(" to: ") + plain(nameOf(to[0])+" · "+to[0].Where)}, foot)
	}
	room := max(0, min(len(p.rows), p.height-2-len(foot)))
	p.top = scroll(p.top, p.at(), len(p.rows), room)
	body := []string{p.phrase.View(), rule(p.verdict(), extent(p.top, room, len(p.rows)), p.width)}
	rows := slices.Clone(p.rows[p.top:][:room])
	for i := range rows {
		if p.key == everyone {
			rows[i].key = everyone
		}
	}
	return p.view(append(body, newTable(agentColumns, p.rows, p.width).lines(rows, p.key)...), foot)
}

// verdict says how the phrase was read.
func (p *pick) verdict() string {
	switch count := len(p.rows); {
	case len(p.directory.agents) == 0:
		return quiet.Render("No agents yet. Start a coding agent in a pane.")
	case strings.TrimSpace(p.phrase.Value()) == "":
		return strong.Render(plural(count, "agent"))
	case p.result.Outcome == resolve.Match:
		return good.Bold(true).Render("✓ match")
	case p.result.Outcome == resolve.Group:
		return good.Bold(true).Render(fmt.Sprintf("✓ a group of %d", count))
	case p.result.Outcome == resolve.Tie:
		return urgent.Render(fmt.Sprintf("? %d fit: say more, or choose one", count))
	case p.result.UnknownMachine != "":
		return bad.Render("✗ no machine is called " + plain(p.result.UnknownMachine))
	case count > 0:
		return strong.Render("no match yet") + quiet.Render(" · the nearest")
	}
	return bad.Render("✗ no match")
}

func (p *pick) hints() string {
	switch {
	case p.sent.Outcome != "":
		return hints(p.width, "any key", "close")
	case p.composer != nil:
		return p.composer.hints(p.width)
	case p.key == everyone:
		return hints(p.width, "enter", "write to all", "↓", "choose one", "esc", "close")
	case p.at() < 0:
		return hints(p.width, "↑↓", "choose", "esc", "close")
	}
	return hints(p.width, "enter", "write", "ctrl+g", "go to pane", "↑↓", "choose", "esc", "close")
}
