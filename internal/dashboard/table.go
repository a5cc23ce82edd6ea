package dashboard

import (
	"slices"
	"strings"

	"charm.land/lipgloss/v2"
)

// A cell is text from anywhere, and how to draw it.
type cell struct {
	text       string
	style      *lipgloss.Style
	width      int
	hideRepeat bool // left blank if the cell above has the same text
}

func styled(style *lipgloss.Style, text string) cell {
	text = plain(text)
	return cell{text: text, style: style, width: cells(text)}
}

// A column says how a table shrinks when it is too wide.
type column struct {
	minWidth  int // it is narrowed to this before columns are dropped; 0 is never narrowed
	dropOrder int // 1 is the first to be left out; 0 stays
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

// newTable sizes the columns for all rows, so that scrolling does not move them. A table that is too wide is first
// narrowed, then loses columns, and only then goes below the minimum widths. The last column takes what is left.
func newTable(columns []column, rows []row, width int) table {
	wanted := make([]int, len(columns))
	for _, r := range rows {
		for i, c := range r.cells {
			wanted[i] = min(width, max(wanted[i], c.width))
		}
	}
	t := table{slices.Clone(wanted), width}
	for rank := 1; !t.narrow(columns, 1); rank++ {
		i := slices.IndexFunc(columns, func(c column) bool { return c.dropOrder == rank })
		if i < 0 {
			t.narrow(columns, 0.3)
			break
		}
		wanted[i] = 0
		copy(t.widths, wanted)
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

// narrow takes from the columns that have most to spare, down to a share of
// their minimum, and reports whether the table then fits.
func (t table) narrow(columns []column, share float64) bool {
	for t.total() > t.width {
		widest, spare := -1, share
		for i, c := range columns {
			if c.minWidth > 0 && float64(t.widths[i])/float64(c.minWidth) > spare {
				widest, spare = i, float64(t.widths[i])/float64(c.minWidth)
			}
		}
		if widest < 0 {
			return false
		}
		t.widths[widest]--
	}
	return true
}

// lines draws rows, and highlights the one whose key is selected.
func (t table) lines(rows []row, selected string) (lines []string) {
	for n, r := range rows {
		var parts []string
		for i, c := range r.cells {
			if t.widths[i] == 0 {
				continue
			}
			if c.hideRepeat && n > 0 && rows[n-1].cells[i].text == c.text && r.key != selected {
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
// than it must to keep row at in view. A negative at means that no row is selected.
func scroll(top, at, count, height int) int {
	if at >= 0 {
		top = max(min(top, at), at-height+1)
	}
	return max(0, min(top, count-height))
}
