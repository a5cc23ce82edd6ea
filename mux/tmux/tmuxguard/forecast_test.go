package tmuxguard

import (
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"panetalk/guard/typing"
	"panetalk/internal/testkit/rig"
	"panetalk/mux/tmux/syntax"
)

func TestMain(m *testing.M) { rig.Main(m) }

var (
	seed   = flag.Uint64("seed", 1, "the seed of the generated chains")
	chains = flag.Int("chains", 90, "how many chains to generate; each tmux gets others")
)

const (
	someTargets = "|||alpha|al|beta|gamma|new|0|1|2|:0|:1|:2|:5|+|-|:+|:-2|!|:!|:^|:$|.0|.1|.+|beta.1|beta.{right}|{left-of}|beta.{left-of}|{top}|" +
		"lab|lab:|side|side:|side:1|s*:|=lab:=beta|%1|%2|%4|@1|@2|$1|~|nobody|made|made:"
	someSteps = "selectw -t T|selectw -t T|selectp -t T|selectp -t T|next|prev|last|lastp -t T|selectp -m -t T|selectp -R -t T|selectp -U|" +
		"selectp -T x -t T|renamew -t T new|renamew -t T alpha|rename -t T made|neww cat|neww -d -n new cat|neww -n new -t T cat|" +
		"neww -S -n beta cat|neww -dS -n alpha -t T cat|neww -a -t T cat|neww -db -t T cat|splitw -t T cat|splitw -dh -t T cat|splitw -b -t T cat|splitw -f -t T cat|" +
		"new -d -s made -n new cat|killp -t T|killw -t T|swapw -s T -t T|swapp -s T -t T|swapp -d -s T -t T|rotatew -t T|selectl -t T tiled|" +
		"joinp -s T -t T|joinp -d -s T -t T|breakp -s T -n new|movew -s T -t 7|movew -d -s T -t T|linkw -s T -t side:|respawnp -k -t T cat|setw -t T synchronize-panes on|set -gw synchronize-panes on|" +
		"new -d -s made -t T|killp -a -t T|killw -a -t T|kill-session -a -t T|movew -r|movep -s T -t T|linkw -d -s T -t T|set -p -t T synchronize-panes off|set -wu -t T synchronize-panes"
)

// Wherever a chain's last target really leads, the plan has that pane, or
// admits that it cannot tell. It must mostly be exact.
func TestTheForecastAgreesWithRealTmux(t *testing.T) {
	rig.SkipIfShort(t, "it makes hundreds of calls to real tmux")
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		w.Enter()
		random := rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))
		pick := func(choices string) string {
			all := strings.Split(choices, "|")
			return all[random.IntN(len(all))]
		}
		var flags []string
		exact := 0
		for i := range *chains {
			if i%10 == 0 {
				flags = rebuild(t, flags, random)
			}
			var chain [][]string
			for range 1 + random.IntN(3) {
				words := strings.Fields(pick(someSteps))
				for j := range words {
					if words[j] == "T" {
						words[j] = pick(someTargets)
					}
				}
				chain = append(chain, words)
			}
			if compare(t, flags, chain, pick(someTargets)) {
				exact++
			}
		}
		if t.Logf("exact for %d of %d", exact, *chains); exact < *chains*3/5 {
			t.Error("that is too few")
		}
	})
}

// tmux finds the client's session by its pane, so that goes when the pane does.
func TestTheForecastAfterTheCallersPaneIsKilled(t *testing.T) {
	w := rig.New(t)
	w.Enter()
	w.Tmux().Run("new-window", "cat", ";", "new-session", "-d", "cat")
	t.Setenv("TMUX_PANE", "%0")
	compare(t, []string{"-L", "default"}, [][]string{{"kill-window", "-t", "%0"}}, "")
}

// rebuild ends the server that the flags name, and starts one to replace it.
func rebuild(t *testing.T, flags []string, random *rand.Rand) []string {
	if flags != nil {
		_, _ = client(flags)("", []string{"kill-server"}) // a chain may have ended it
	}
	flags = []string{"-L", "s" + nonce()}
	var commands [][]string
	for line := range strings.SplitSeq("new -d -x 300 -y 200 -s lab -n alpha cat|neww -n beta cat|splitw -h -t beta cat|neww -n gamma cat|"+
		"new -d -x 300 -y 200 -s side -n alpha cat|neww -t side: -n delta cat|set -g renumber-windows on", "|") {
		commands = append(commands, strings.Fields(line))
	}
	if _, err := client(append([]string{"-f", "/dev/null"}, flags...))("", commands[:4+random.IntN(4)]...); err != nil {
		t.Fatal(err)
	}
	t.Setenv("TMUX_PANE", []string{"%0", "%1", ""}[random.IntN(3)])
	return flags
}

// compare runs a chain for real, and reports whether the plan was exact.
func compare(t *testing.T, flags []string, chain [][]string, target string) bool {
	send := client(flags)
	layout, _ := send("", []string{"list-panes", "-a", "-F", "#S:#I #W#F #P #D #{pane_active}"})
	args := slices.Concat(flags, syntax.Argv(append(chain, []string{"send", "-t", target, "words"})...))
	plan := NewCall(args, testShell, nil).PrecisePlan()
	const reached = "@@ #D#{?pane_synchronized,#{P:#{?pane_synchronized, #D,}},}"
	out, _ := send("", append(chain, []string{"capturep", "-p", "-E0", "-t", target}, []string{"display", "-p", "-t", target, reached})...)
	_, out, _ = strings.Cut(out, "@@")
	panes := slices.Compact(slices.Sorted(slices.Values(strings.Fields(out))))
	for _, pane := range panes {
		if !slices.ContainsFunc(plan.Inputs, func(s typing.PaneInput) bool {
			return s.UnresolvedReason != "" || s.Pane.Pane == pane || strings.HasPrefix(s.Pane.Pane, "new-") && !strings.Contains(layout, " "+pane+" ")
		}) {
			t.Errorf("seed %d: %q reaches %s, but the plan is %+v\n%s", *seed, args[2:], pane, plan.Inputs, layout)
		}
	}
	exact := len(plan.Inputs) == len(panes) && (len(panes) == 0 || plan.Inputs[0].UnresolvedReason == "")
	if !exact {
		t.Logf("inexact: %q reaches %s, and the plan has %d", args[2:], panes, len(plan.Inputs))
	}
	return exact
}
