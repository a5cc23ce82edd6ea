package dashboard

import (
	"fmt"
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// A list is one section of the dashboard.
type list struct {
	title, empty string
	style        *lipgloss.Style
	columns      []column
	rows         []row
	top          int
}

// The sections, from the top of the screen.
const (
	needsList = iota
	agentList
	flowList
)

// lists are the sections, and one cursor that moves through them. The cursor tracks an item, not a line: when its row
// disappears, no other is selected automatically, since the next key was meant for that row.
type lists struct {
	all     [3]list
	in, at  int
	key     string
	touched bool // until then, the cursor stays on the first row
}

func newLists() lists {
	return lists{all: [3]list{
		{title: "Needs you", style: &urgent, columns: needColumns},
		{title: "Agents", style: &strong, columns: agentColumns,
			empty: "None yet. Start a coding agent in a pane, or: panetalk run -- CMD"},
		{title: "Messages", style: &strong, columns: messageColumns, empty: "None yet. Select an agent and press m to write to it."},
	}}
}

func (l *lists) set(needs, agents, flow []row) {
	l.all[needsList].rows, l.all[agentList].rows, l.all[flowList].rows = needs, agents, flow
	if at := slices.IndexFunc(l.all[l.in].rows, func(r row) bool { return r.key == l.key }); at >= 0 && l.touched {
		l.at = at
	} else if !l.touched {
		l.moveTo(0)
	}
}

func (l *lists) selected() (row, bool) {
	if rows := l.all[l.in].rows; l.at < len(rows) && rows[l.at].key == l.key {
		return rows[l.at], true
	}
	return row{}, false
}

// position counts the rows above the cursor, through all sections.
func (l *lists) position() int {
	position := min(l.at, len(l.all[l.in].rows))
	for _, above := range l.all[:l.in] {
		position += len(above.rows)
	}
	return position
}

// moveTo puts the cursor at a position, or as near as there are rows.
func (l *lists) moveTo(position int) {
	for in, section := range l.all {
		if len(section.rows) > 0 && (position >= 0 || l.key == "") {
			l.in, l.at = in, max(0, min(position, len(section.rows)-1))
			l.key = section.rows[l.at].key
			position -= len(section.rows)
		}
	}
}

func (l *lists) move(by int) {
	if _, held := l.selected(); !held && by == 1 {
		by = 0 // the row below has moved up already
	}
	l.touched = true
	l.moveTo(max(0, l.position()+by))
}

// nextSection goes to the first row of the next section that has any, forwards or backwards.
func (l *lists) nextSection(by int) {
	for step := 1; step <= len(l.all); step++ {
		if in := (l.in + len(l.all) + step*by) % len(l.all); len(l.all[in].rows) > 0 {
			l.in, l.at, l.key, l.touched = in, 0, l.all[in].rows[0].key, true
			return
		}
	}
}

// heights divides the lines among the sections. Each gets a few, and then "Needs you" has priority, unless the cursor is
// in the messages.
func (l *lists) heights(room int) (heights [3]int) {
	give := func(in, most int) {
		want := len(l.all[in].rows)
		if in != needsList {
			want = max(want, 1)
		}
		more := max(0, min(room, min(want, most)-heights[in]))
		heights[in], room = heights[in]+more, room-more
	}
	whole := room
	give(l.in, 1)
	give(needsList, 2)
	give(agentList, 3)
	give(flowList, 2)
	give(needsList, max(5, whole/4))
	if l.in == flowList {
		give(flowList, whole*3/5)
	}
	give(flowList, whole/5-1)
	if l.in == needsList {
		give(needsList, l.at+1)
	}
	give(agentList, whole)
	give(needsList, whole/2)
	give(flowList, whole)
	give(needsList, whole)
	return heights
}

func (l *lists) lines(width, height int, filtered bool) (lines []string) {
	sections := len(l.all)
	if len(l.all[needsList].rows) == 0 {
		sections--
	}
	const roomy = 28 // lines; with fewer, none is spent on a gap between sections
	gaps := 0
	rows := len(l.all[needsList].rows) + max(1, len(l.all[agentList].rows)) + max(1, len(l.all[flowList].rows))
	if height >= min(roomy, rows+2*sections) {
		gaps = sections
	}
	for in, room := range l.heights(height - sections - gaps) {
		section, at := &l.all[in], -1
		if in == needsList && len(section.rows) == 0 {
			continue
		}
		if _, held := l.selected(); held && in == l.in {
			at = l.at
		} else if in != l.in {
			section.top = 0
		}
		if gaps > 0 {
			lines = append(lines, "")
		}
		section.top = scroll(section.top, at, len(section.rows), room)
		lines = append(lines, section.lines(width, room, l.key, filtered)...)
	}
	return lines
}

func (s *list) lines(width, height int, selected string, filtered bool) []string {
	title, refused := s.style.Render(s.title), 0
	for _, r := range s.rows {
		if r.event != nil && strings.HasSuffix(r.event.Kind, "refused") {
			refused++
		}
	}
	if refused > 0 {
		title += quiet.Render(" · ") + bad.Render(fmt.Sprint(refused, " refused"))
	}
	lines := []string{rule(title, extent(s.top, height, len(s.rows)), width)}
	switch {
	case height == 0:
		return lines
	case len(s.rows) > 0:
		return append(lines, newTable(s.columns, s.rows, width).lines(s.rows[s.top:][:height], selected)...)
	case filtered:
		return append(lines, quiet.Render("  None match the filter."))
	}
	return append(lines, quiet.Render("  "+s.empty))
}

// extent says which rows are shown, if not all are.
func extent(top, shown, count int) string {
	if shown >= count {
		return ""
	}
	return fmt.Sprintf("%d–%d of %d", min(top+1, top+shown), top+shown, count)
}
