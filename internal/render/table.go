// Package render formats the hub's results as text for people and models, so that the command line and
// every plugin print the same. All that it returns is safe to put on a terminal.
package render

import (
	"strings"
	"unicode"

	"golang.org/x/text/width"

	"panetalk/internal/textutil"
)

// Table lines rows up in columns.
func Table(rows [][]string) string {
	var widths []int
	for _, row := range rows {
		for i := range row {
			row[i] = textutil.Escape(row[i])
			if i == len(widths) {
				widths = append(widths, 0)
			}
			widths[i] = max(widths[i], cells(row[i]))
		}
	}
	var out strings.Builder
	for _, row := range rows {
		var line strings.Builder
		for i, cell := range row {
			line.WriteString(cell + strings.Repeat(" ", widths[i]-cells(cell)+2))
		}
		out.WriteString(strings.TrimRight(line.String(), " ") + "\n")
	}
	return out.String()
}

// cells returns how many columns of a terminal a text takes.
func cells(text string) (n int) {
	for _, r := range text {
		switch kind := width.LookupRune(r).Kind(); {
		case unicode.Is(unicode.Mn, r):
		case kind == width.EastAsianWide, kind == width.EastAsianFullwidth:
			n += 2
		default:
			n++
		}
	}
	return n
}
