package dashboard

import (
	"cmp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/hub/work"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
)

// previewHeight is how many lines show the selected agent's question or last answer.
const previewHeight = 2

// titleOf returns what an agent is working on, as far as the viewer may know.
func titleOf(a hub.Agent, details work.Details) string { return cmp.Or(a.Title, details.Task) }

// preview keeps its lines while any agent could fill them, so that the lists do not jump as the cursor moves.
func (w *watch) preview() []string {
	const leastHeight = 20
	hasText := func(a hub.Agent) bool {
		details := w.now.details[a.Address]
		return a.State != hub.Offline && details.Asks+details.Answer.Text != ""
	}
	if w.thread != nil || w.help || w.height < leastHeight || (len(w.now.stalls) == 0 && !slices.ContainsFunc(w.now.agents, hasText)) {
		return nil
	}
	lines, selected := make([]string, previewHeight), w.targetRow()
	details := w.now.details[selected.agent]
	label, text := "answered "+clock(details.Answer.At), details.Answer.Text
	if details.Asks != "" {
		label, text = "asks", details.Asks
	}
	if selected.stall != nil {
		label, text = "refused", selected.stall.Reason
	}
	if text == "" || selected.message != "" || selected.event != nil {
		return lines
	}
	label = " " + label + " │ "
	wrapped := wrap(textutil.OneLine(text, previewHeight*w.width), w.width-cells(label)-2)
	for i, line := range wrapped[:min(len(wrapped), previewHeight)] {
		if i == previewHeight-1 && len(wrapped) > previewHeight {
			line += "…"
		}
		lines[i] = quiet.Render(label) + line
		label = strings.Repeat(" ", cells(label)-2) + "│ "
	}
	return lines
}

// describe adds all that is known of the thread's agent, below its messages.
func (t *thread) describe() {
	const mostFiles = 5
	a, details := t.profile, t.details
	facts := [][2]string{
		{"Title", titleOf(a, details)}, {"State", strings.TrimSpace(a.State + " " + render.Age(a.Since))},
		{"Folder", a.Cwd}, {"Branch", a.Branch},
	}
	for i, file := range a.Files[:min(len(a.Files), mostFiles)] {
		facts = append(facts, [2]string{"", strings.TrimPrefix(file, a.Cwd+"/")})
		if i == 0 {
			facts[len(facts)-1][0] = "Edited"
		}
	}
	for _, fact := range facts {
		if fact[1] != "" {
			t.text = append(t.text, " "+quiet.Render(fit(fact[0], 8))+plain(fact[1]))
		}
	}
	if details.Asks != "" {
		t.text = append(t.text, "")
		t.add(" "+urgent.Render("Its dialog asks"), details.Asks)
	}
	if details.Answer.Text != "" {
		t.text = append(t.text, "")
		t.add(" "+strong.Render("Last answer")+quiet.Render("  "+clock(details.Answer.At)), details.Answer.Text)
	}
}

// markSeen records that the person has looked at an agent that had finished. It is nil for any other.
func (w *watch) markSeen(address string) tea.Cmd {
	details := w.now.details[address]
	if !details.Finished {
		return nil
	}
	return func() tea.Msg {
		if err := work.MarkSeen(w.caller.Hub().Store(), address, details.Answer); err != nil {
			return feedbackOf("", err)
		}
		return nil
	}
}
