package dashboard

import (
	"fmt"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
)

func (w *watch) View() tea.View {
	foot := w.footer()
	body, room := []string{w.header()}, w.height-1-len(foot)
	switch {
	case !w.loaded:
	case w.help:
		body = append(body, helpLines(w.width)...)
	case w.thread != nil:
		body = append(body, w.thread.lines(w.width, room)...)
	default:
		w.showQuestion()
		body = append(body, w.lists.lines(w.width, room, w.filter.Value() != "")...)
	}
	view := w.view(body, foot)
	view.ReportFocus = true
	return view
}

// showQuestion puts the keys beside the question that they answer.
func (w *watch) showQuestion() {
	for _, r := range w.lists.all[needsList].rows {
		last := len(r.cells) - 1
		switch {
		case r.isQuestion() && r.key == w.question.key && w.person:
			r.cells[last] = styled(&urgent, "y/n")
		case r.approval != nil:
			r.cells[last] = styled(&quiet, clock(r.approval.At))
		case r.stall != nil:
			r.cells[last] = styled(&quiet, clock(r.stall.At))
		}
	}
}

// header counts over the whole hub, whatever the filter hides.
func (w *watch) header() string {
	title := " " + accent.Bold(true).Render("panetalk")
	if !w.loaded {
		return title
	}
	states, finished := map[string]int{}, 0
	for _, a := range w.now.agents {
		states[a.State]++
		if w.now.details[a.Address].Finished {
			finished++
		}
	}
	parts := []string{w.caller.Hub().Store().Machine(), plural(len(w.now.agents)-states[hub.Offline], "agent")}
	if states[hub.Busy] > 0 {
		parts = append(parts, fmt.Sprint(states[hub.Busy], " busy"))
	}
	title += quiet.Render(plain("  " + strings.Join(parts, " · ")))
	if finished > 0 {
		title += quiet.Render(" · ") + good.Render(fmt.Sprint(finished, " done"))
	}
	if w.allPaused() {
		title += urgent.Render("  all paused")
	}
	if !w.person {
		title += strong.Render("  view only")
	}
	verdict := good.Render("✓ nothing needs you ")
	if w.needs == 1 {
		verdict = urgent.Reverse(true).Render(" 1 needs you ")
	} else if w.needs > 1 {
		verdict = urgent.Reverse(true).Render(fmt.Sprintf(" %d need you ", w.needs))
	}
	return justify(title, " "+verdict, w.width)
}

func (w *watch) footer() (lines []string) {
	if w.composer != nil {
		return slices.Concat(w.composer.lines(w.width), w.feedback.lines(w.width), []string{w.composer.hints(w.width)})
	}
	lines = w.preview()
	if w.now.err != nil {
		lines = append(lines, feedbackOf("", w.now.err).lines(w.width)...)
	}
	switch filter := w.filter.Value(); {
	case w.filter.Focused():
		return append(lines, w.filter.View(), hints(w.width, "enter", "keep", "esc", "clear"))
	case filter != "" && w.thread == nil:
		lines = append(lines, justify(accent.Render(" / ")+plain(filter), hints(w.width, "esc", "clear")+" ", w.width))
	}
	if w.feedback.text != "" {
		return append(lines, w.feedback.lines(w.width)...)
	}
	return append(lines, hints(w.width, w.keys()...))
}

// keys lists the keys that apply now, in pairs for [hints].
func (w *watch) keys() (pairs []string) {
	if w.help {
		return []string{"any key", "back"}
	}
	r := w.targetRow()
	a, n := w.now.agent(r.agent), w.now.notes[r.message]
	offer := func(when bool, more ...string) {
		if when {
			pairs = append(pairs, more...)
		}
	}
	listed, answerable := w.thread == nil, r.message != "" && n.From == r.agent && !isHub(n.From)
	if !listed {
		answerable = w.thread.replyTarget().ID != "" && !isHub(r.agent)
	}
	offer(w.person && listed && w.question.approval != nil, "y", "approve", "n", "deny")
	offer(w.person && listed && w.question.stall != nil, "y", "let it write", "n", "dismiss")
	offer(w.person && r.approval != nil, "Y", "always")
	offer(listed && r.key != "" && r.approval == nil, "enter", "open")
	offer(w.person && answerable, "r", "reply")
	offer(w.person && !answerable && a.Address != "" && r.approval == nil, "m", "message")
	offer(w.person && listed && isHuman(n.To) && n.State == "accepted", "x", "seen")
	offer(listed && r.message == "" && w.now.details[r.agent].Finished, "x", "seen")
	offer(w.person && a.Pane != "", "g", "go to pane")
	offer(w.person && a.Address != "", "p", pauseVerb(a.Paused))
	offer(listed, "/", "filter", "q", "quit")
	offer(!listed, "↑↓", "scroll", "esc", "back")
	return append(pairs, "?", "keys")
}

func helpLines(width int) []string {
	lines := []string{rule(strong.Render("Keys"), "", width)}
	for _, entry := range [][2]string{
		{"↑ ↓  j k", "move; also page up, page down, home and end"},
		{"tab", "go to the next section"},
		{"enter", "open the thread, an agent's last answer and messages, or a refusal"},
		{"/", "filter by any words; esc clears"},
		{"o", "list offline agents too"},
		{},
		{"y  Y  n", "approve a first contact until either ends, or always; deny it"},
		{"y  n", "let a stalled agent write; dismiss its row"},
		{"r", "reply to the message"},
		{"m", "write to the agent"},
		{"x", "mark a message or a finished agent as seen; opening it does too"},
		{"g", "go to the agent's pane"},
		{"p  P", "hold or release the agent's mail; everyone's"},
		{},
		{"esc", "go back"},
		{"q", "quit"},
	} {
		lines = append(lines, "  "+strong.Render(fit(entry[0], 11))+entry[1])
	}
	return lines
}
