package dashboard

import (
	"strings"

	"charm.land/lipgloss/v2"
)

// A cell is text from anywhere, and how to draw it.
type cell struct {
	text  string
	style *lipgloss.Style
	width int
	ditto bool // left blank under the same text
}

func styled(style *lipgloss.Style, text string) cell {
	text = plain(text)
	return cell{text: text, style: style, width: cells(text)}
}

// A column says how a table gives way when it is too wide.
type column struct {
	least    int  // it is not cut below this; 0 is never cut
	optional bool // it goes altogether if cutting is not enough
}

const (
	margin = 2 // holds the cursor
	gap    = 2
)

// A table draws rows in columns.
type table struct {
	widths []int
	width  int
}

// newTable sizes columns for all the rows, so that scrolling moves none. The
// column with most to spare gives way first, and the last takes what is left.
func newTable(columns []column, rows []row, width int) table {
	t := table{make([]int, len(columns)), width}
	for _, r := range rows {
		for i, c := range r.cells {
			t.widths[i] = min(width, max(t.widths[i], c.width))
		}
	}
	for t.total() > width && (t.narrow(columns) || t.drop(columns)) {
		continue
	}
	if last := len(columns) - 1; t.widths[last] > 0 {
		t.widths[last] = max(1, t.widths[last]+width-t.total())
	}
	return t
}

func (t table) total() int {
	total := margin - gap + 1
	for _, width := range t.widths {
		if width > 0 {
			total += width + gap
		}
	}
	return total
}

func (t table) narrow(columns []column) bool {
	widest, spare := 0, 1.0
	for i, c := range columns {
		if c.least > 0 && float64(t.widths[i])/float64(c.least) > spare {
			widest, spare = i, float64(t.widths[i])/float64(c.least)
		}
	}
	if spare > 1 {
		t.widths[widest]--
	}
	return spare > 1
}

func (t table) drop(columns []column) bool {
	for i := len(columns) - 1; i >= 0; i-- {
		if columns[i].optional && t.widths[i] > 0 {
			t.widths[i] = 0
			return true
		}
	}
	return false
}

// lines draws rows, with the cursor on the one that has a key.
func (t table) lines(rows []row, selected string) (lines []string) {
	for n, r := range rows {
		var parts []string
		for i, c := range r.cells {
			if t.widths[i] == 0 {
				continue
			}
			if c.ditto && n > 0 && rows[n-1].cells[i].text == c.text && r.key != selected {
				c.text = ""
			}
			part := fit(c.text, t.widths[i])
			if r.key != selected {
				part = c.style.Render(part)
			}
			parts = append(parts, part)
		}
		line := strings.Join(parts, strings.Repeat(" ", gap))
		if r.key == selected {
			lines = append(lines, chosen.Render(fit("› "+line, t.width)))
		} else {
			lines = append(lines, strings.Repeat(" ", margin)+line)
		}
	}
	return lines
}

// scroll returns the first of count rows to show in a height, moving no further
// than it must to keep row at in view. A negative at is no row.
func scroll(top, at, count, height int) int {
	if at >= 0 {
		top = max(min(top, at), at-height+1)
	}
	return max(0, min(top, count-height))
}
