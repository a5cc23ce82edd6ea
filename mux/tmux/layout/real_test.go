package layout

import (
	"cmp"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/mux/tmux/syntax"
)

func TestMain(m *testing.M) { rig.Main(m) }

// holdToTmux reports whether each forecast has every pane that real keys would reach, or admits that it cannot tell.
func holdToTmux(t *testing.T, trials map[string]trial) bool {
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		servers := 0
		for name, c := range trials {
			servers++
			l := c.apply()
			for target, panes := range c.run(t, w, "s"+strconv.Itoa(servers)) {
				forecast := "fails"
				if l != nil {
					forecast = reached(l, target)
				}
				listed := strings.Split(strings.ReplaceAll(forecast, "*", ""), ",")
				if forecast != "?" && slices.ContainsFunc(panes, func(id string) bool {
					isNew := len(id) > len("%9")
					return !slices.Contains(listed, id) && (!isNew || !strings.Contains(forecast, "new-"))
				}) {
					t.Errorf("%s: %s reaches %s, but the forecast is %s", name, target, panes, forecast)
				}
			}
		}
	})
	return !t.Failed()
}

// run gives the panes that each target reaches on a real server.
func (c trial) run(t *testing.T, w *rig.World, label string) map[string][]string {
	tmux := func(pane string, commands ...[]string) ([]byte, error) {
		cmd := exec.Command(filepath.Join(w.Bin, "tmux"), append([]string{"-f", "/dev/null", "-L", label}, syntax.Argv(commands...)...)...)
		cmd.Env = append(w.Environ(), "TMUX_PANE="+pane)
		return cmd.CombinedOutput()
	}
	if out, err := tmux("", commandsOf(cannedSetup+" ; "+scenes[c.scene])...); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	chain := slices.DeleteFunc(slices.Clone(c.chain), func(words []string) bool { return turns[words[0]] != 0 })
	for i, target := range c.targets { // each by itself, so that one that is not found does not end the chain
		target = strings.Trim(target, "'")
		format := "@@" + strconv.Itoa(i) + " #D#{?pane_synchronized,#{P:#{?pane_synchronized, #D,}},}"
		chain = append(chain, []string{"if", "-F", "1", syntax.Quote([]string{"capturep", "-p", "-E0", "-t", target}, []string{"display", "-p", "-t", target, format})})
	}
	out, _ := tmux(cmp.Or(map[string]string{"outside": "none"}[c.scene], "%0"), chain...)
	_, _ = tmux("", []string{"kill-server"}) // the chain may have ended it
	panes := map[string][]string{}
	for line := range strings.Lines(string(out)) {
		if line, found := strings.CutPrefix(line, "@@"); found {
			words := strings.Fields(line)
			i, _ := strconv.Atoi(words[0])
			panes[c.targets[i]] = words[1:]
		}
	}
	if len(c.chain) == 0 && len(panes) == 0 {
		t.Errorf("tmux found none of %q: %s", c.targets, out)
	}
	return panes
}
