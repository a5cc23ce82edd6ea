package conformance

import (
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"golang.org/x/text/language"
	"golang.org/x/text/message"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

func either(is bool, yes, no string) string {
	if is {
		return yes
	}
	return no
}

// manualRow is what the manual's table must say of a variant, by column.
func manualRow(v variant) map[string]string {
	return map[string]string{
		"Wakes":           either(can(v, hub.CanWake), "yes", "no"),
		"`steering`":      either(can(v, hub.CanSteer), "yes", "lowered"),
		"`interrupt`":     either(can(v, hub.CanInterrupt), "yes", "lowered"),
		"Last receipt":    either(can(v, hub.CanRead), "`read`", "`placed`") + either(v.ShowReceipts, ", shown", ""),
		"Human turns":     either(can(v, hub.CanTurns), "yes", "no"),
		"Sentences":       either(v.Talk != "", "`"+v.Talk+"`", "no"),
		"Controls":        either(v.Controls, "yes", "no"),
		"Dialogs":         either(v.Chooser, "all", either(v.SendDialog, "the model's", "none")),
		"Longest message": message.NewPrinter(language.English).Sprint(v.Longest),
	}
}

// A cell may go on after a colon or a semicolon, in words of its own.
func TestTheManualsTableIsWhatDriversDeclare(t *testing.T) {
	page, err := os.ReadFile(rig.Checkout() + "/docs/harnesses.md")
	if err != nil {
		t.Fatal(err)
	}
	table := regexp.MustCompile(`(?m)^\| Harness \|.*\n(\|.*\n)+`).Find(page)
	table = regexp.MustCompile(`\[(.*?)\]\(.*?\)`).ReplaceAll(table, []byte("$1"))
	remark := regexp.MustCompile(`[:;] .*`)
	var columns []string
	got, want := map[string]map[string]string{}, map[string]map[string]string{}
	for line := range strings.Lines(string(table)) {
		cells := strings.Split(strings.Trim(line, "| \n"), " | ")
		switch {
		case columns == nil:
			columns = cells
		case len(cells) == len(columns):
			got[cells[0]] = map[string]string{}
			for i, cell := range cells[1:] {
				got[cells[0]][columns[i+1]] = remark.ReplaceAllString(cell, "")
			}
		}
	}
	for _, v := range harnesstest.Variants() {
		want[v.Title] = manualRow(v)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("docs/harnesses.md (+) differs from the drivers in harnesstest (-):\n%s", diff)
	}
}
