// Package versions knows which versions of each harness and multiplexer are tested,
// finds out which one is installed, and says what a difference means.
package versions

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"panetalk/harness"
	"panetalk/mux"
	"panetalk/mux/muxes"
)

// A Program is a harness or a multiplexer, with the range of its versions that is tested.
type Program struct {
	Name string // its command, and its name in the roster
	harness.Tested

	driver mux.Driver // nil for a harness
}

// harnesses returns a row for each harness with a tested range.
func harnesses() (rows []Program) {
	for _, spec := range harness.Known {
		if spec.Tested.Newest != "" {
			rows = append(rows, Program{Name: spec.Name, Tested: spec.Tested})
		}
	}
	return rows
}

// Table returns every program with a tested range. It comes from each [harness.Spec] and [mux.Spec].
func Table() []Program {
	table := harnesses()
	for _, driver := range muxes.All {
		spec := driver.Spec()
		table = append(table, Program{Name: spec.Name, driver: driver, Tested: harness.Tested{
			Title: spec.Name, Oldest: spec.Oldest, Newest: spec.Newest, Lost: "places, the guard, spawn and notices may not work",
		}})
	}
	return table
}

// Lookup returns the row of a program, if it has one.
func Lookup(name string) (Program, bool) {
	for _, program := range Table() {
		if program.Name == name {
			return program, true
		}
	}
	return Program{}, false
}

// Range returns the tested versions in words.
func (p Program) Range() string {
	return strings.Join(slices.Compact([]string{p.Oldest, p.Newest}), " to ")
}

// An Installed is one copy of a program.
type Installed struct {
	Program
	Version string // empty if it is unknown
}

// Older reports whether it is known to be older than any that is tested.
func (i Installed) Older() bool { return i.Version != "" && compare(i.Version, i.Oldest) < 0 }

// Newer reports whether it is known to be newer than any that is tested.
func (i Installed) Newer() bool { return i.Version != "" && compare(i.Version, i.Newest) > 0 }

// Verdict compares the version with the tested range, and says what to do if it is outside it.
func (i Installed) Verdict() (what, fix string) {
	switch {
	case i.Version == "":
		return fmt.Sprintf("the version of %s is unknown (tested: %s)", i.Title, i.Range()), ""
	case i.Older():
		lost := cmp.Or(i.Lost, "mail may not wake it or reach it during a turn")
		return fmt.Sprintf("%s %s is older than tested (%s): %s", i.Title, i.Version, i.Range(), lost), "upgrade it to " + i.Oldest + " or newer"
	case i.Newer():
		return fmt.Sprintf("%s %s is newer than tested (%s)", i.Title, i.Version, i.Range()), "if something fails, look for a newer panetalk"
	}
	return fmt.Sprintf("%s %s is in the tested range", i.Title, i.Version), ""
}

// Warnings returns one line for each different version that is outside its tested range.
func Warnings(all []Installed) (lines []string) {
	for _, installed := range all {
		what, fix := installed.Verdict()
		if line := what + "; " + fix; fix != "" && !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// parse returns the first word of a text that is a version of the program's own form, without any suffix such as -beta.1.
func (p Program) parse(text string) string {
	form := fmt.Sprintf(`(?:^|\s)v?(\d+(?:\.\d+){%d}[a-z]?)\b`, strings.Count(p.Newest, "."))
	if match := regexp.MustCompile(form).FindStringSubmatch(text); match != nil {
		return match[1]
	}
	return ""
}

// compare orders versions by their numbers, and then by a final letter, as in 3.2a.
func compare(a, b string) int {
	split := func(version string) (numbers []int, letter string) {
		digits := strings.TrimRight(version, "abcdefghijklmnopqrstuvwxyz")
		for part := range strings.SplitSeq(digits, ".") {
			number, _ := strconv.Atoi(part) // only digits get here
			numbers = append(numbers, number)
		}
		return numbers, version[len(digits):]
	}
	aNumbers, aLetter := split(a)
	bNumbers, bLetter := split(b)
	return cmp.Or(slices.Compare(aNumbers, bNumbers), cmp.Compare(aLetter, bLetter))
}
