package layout

import (
	"cmp"
	"flag"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"panetalk/mux/tmux/syntax"
)

var update = flag.Bool("update", false, "hold each forecast to real tmux, and write it into testdata/forecasts.txt")

// cannedPanes are what the commands of cannedSetup make.
var cannedPanes = []string{
	"$0 lab @0 0 alpha %0 last-window active",
	"$0 lab @1 1 beta %1 current last",
	"$0 lab @1 1 beta %2 current active",
	"$0 lab @2 2 gamma %3",
	"$0 lab @2 2 gamma %4 below last",
	"$0 lab @2 2 gamma %5 below active",
	"$0 lab @3 4 delta %6 active",
	"$0 lab @3 4 delta %7 below",
	"$1 side @4 0 alpha %8 current active",
	"$1 side @5 1 omega %9 active",
}

const cannedSetup = "new -d -x 300 -y 200 -s lab -n alpha cat ; neww -d -n beta cat ; splitw -h -t lab:1 cat ; " +
	"neww -d -t lab: -n gamma cat ; splitw -t lab:2 cat ; splitw -t lab:2 cat ; neww -d -t lab:4 -n delta cat ; splitw -d -t lab:4 cat ; " +
	"selectw -t lab:1 ; new -d -x 300 -y 200 -s side -n alpha cat ; neww -d -t side: -n omega cat"

// scenes are the commands that make each variation of the canned server.
var scenes = map[string]string{
	"plain":      "",
	"outside":    "",
	"alone":      "kill-session -t side",
	"marked":     "selectp -m -t %3",
	"synced":     "setw -t @2 synchronize-panes on",
	"all-synced": "set -gw synchronize-panes on",
	"doubled":    "linkw -d -s lab:0 -t lab:5",
	"renumbered": "set -t lab renumber-windows on",
	"based":      "set -g base-index 1 ; set -gw pane-base-index 1",
	"grouped":    "new -d -s twin -t side",
}

type cannedServer string

func (cannedServer) PaneID(target string) string {
	window, _, _ := strings.Cut(target, ".") // each position that is asked for is the first pane's
	at := slices.IndexFunc(cannedPanes, func(pane string) bool { return strings.Contains(pane, window) })
	return strings.Fields(cannedPanes[at])[5]
}

func (scene cannedServer) Synchronized(scope, id string) string {
	if scene == "synced" && id == "@2" || scene == "all-synced" && scope == "-gw" {
		return "on"
	}
	return map[string]string{"-gw": "off"}[scope]
}

func cannedLayout(scene string) *Layout {
	var rows []Row
	count := func(yes bool) int { return map[bool]int{true: 1}[yes] }
	panes := cannedPanes
	switch scene {
	case "alone":
		panes = panes[:8]
	case "doubled":
		panes = slices.Insert(slices.Clone(panes), 8, "$0 lab @0 5 alpha %0 active")
	case "grouped":
		panes = slices.Concat(panes, []string{"$2 twin @4 0 alpha %8 current active", "$2 twin @5 1 omega %9 active"})
	}
	for _, pane := range panes {
		f := strings.Fields(pane)
		is := func(word string) bool { return slices.Contains(f, word) }
		row := Row{
			SessionID: f[0], WindowID: f[2], CurrentWindow: is("current"), LastWindow: is("last-window"),
			Active: is("active"), Last: is("last"), Top: count(is("below")),
			Marked: scene == "marked" && is("%3"), Synchronized: scene == "synced" && is("gamma") || scene == "all-synced",
			Renumbers: scene == "renumbered" && is("lab"),
			BaseIndex: count(scene == "based"), PaneBaseIndex: count(scene == "based"),
		}
		if row.Session, row.Window, row.WindowName, row.Pane.Pane = f[1], f[3], f[4], f[5]; scene == "grouped" && !is("lab") {
			row.Group = "side"
		}
		rows = append(rows, row)
	}
	if scene == "outside" {
		return New(cannedServer(scene), rows, "$1", "")
	}
	return New(cannedServer(scene), rows, "$0", "%0")
}

var turns = map[string]Uncertainty{"OtherClient": OtherClient, "AnyTarget": AnyTarget, "Later": Later, "Lost": UnknownCommands}

// usualTargets are tried after a chain that names none.
const usualTargets = "'' ! .0 .1 .2 {left} : :! :0 :1 :2 :3 :4 :5 :$ beta new gamma gamma.0 gamma.! side: side:0 side:2 made: ~ %2 %4 %10 @6"

// A trial is one line of testdata/forecasts.txt.
type trial struct {
	scene   string
	chain   [][]string
	targets []string
}

func commandsOf(text string) (commands [][]string) {
	for command := range strings.SplitSeq(text, " ; ") {
		if words := strings.Fields(command); len(words) > 0 {
			commands = append(commands, words)
		}
	}
	return commands
}

// apply returns the layout after the chain, or nil if that is sure to fail.
func (c trial) apply() *Layout {
	l := cannedLayout(c.scene)
	for _, words := range c.chain {
		step := Step{Uncertainty: turns[words[0]]}
		if step.Uncertainty == 0 {
			step.Command = syntax.Lookup(words[0]).Read(syntax.ReadLine(words).Statements[0].Words[1:])
			if step.Role == syntax.Spawns && len(step.Args) > 0 {
				step.Starts = [][]string{step.Texts()}
			}
		}
		if !l.Apply(step) {
			return nil
		}
	}
	return l
}

func reached(l *Layout, target string) string {
	panes, known := l.Panes(strings.Trim(target, "'"), true)
	if !known {
		return "?"
	}
	var ids []string
	for _, pane := range panes {
		ids = append(ids, pane.Pane+strings.Repeat("*", len(pane.Starts)))
	}
	return cmp.Or(strings.Join(ids, ","), "none")
}

// describe lists where the targets lead, or with changes only those that the chain turns elsewhere.
func (c trial) describe(changes bool) string {
	before, after := cannedLayout(c.scene), c.apply()
	if after == nil {
		return "fails"
	}
	var parts []string
	if after.lost {
		parts = append(parts, "lost")
	}
	for _, target := range c.targets {
		if to := reached(after, target); !changes || to != reached(before, target) && (!after.lost || target[0] == '%') {
			parts = append(parts, target+"→"+to)
		}
	}
	return cmp.Or(strings.Join(parts, " "), "no change")
}

// The property test of package tmux samples a few chains. These need no server,
// so they can afford a line for each branch.
func TestForecasts(t *testing.T) {
	const file = "testdata/forecasts.txt"
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	trials := map[string]trial{}
	for i, line := range lines {
		given, want, _ := strings.Cut(line, " => ")
		scene, rest, _ := strings.Cut(given, ":")
		if _, known := scenes[scene]; !known {
			continue
		}
		chain, targets, named := strings.Cut(rest, " | ")
		c := trial{scene, commandsOf(chain), strings.Fields(cmp.Or(targets, usualTargets))}
		got := c.describe(!named)
		if lines[i], trials["line "+strconv.Itoa(i+1)+": "+given] = given+" => "+got, c; got != want && !*update {
			t.Errorf("%s:\n got %s\nwant %s", given, got, want)
		}
	}
	if len(trials) == 0 {
		t.Fatal("no line was read")
	}
	if *update && holdToTmux(t, trials) {
		if err := os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
