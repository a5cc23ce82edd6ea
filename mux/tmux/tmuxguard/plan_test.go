package tmuxguard

import (
	"errors"
	"flag"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"panetalk/guard/shell"
)

var update = flag.Bool("update", false, "write the plans into testdata/plans.txt")

var testShell = shell.Reader{Multiplexers: []shell.Multiplexer{{Name: "tmux"}, {Name: "herdr", Variables: []string{"HERDR_BIN_PATH"}}}}

// A cannedWorld has a few files, and servers of one session, "lab":
//
//	0 front  %0
//	1 back   %1
//	2 duo    %2 and %3, synchronized
//	3 scroll %4, in copy mode
type cannedWorld struct{}

var cannedFiles = map[string]string{
	"/etc/say.conf":  "send -t %1 filed",
	"/etc/via.conf":  `source -F "#{d:current_file}/say.conf"; run "tmux send -t %0 #{current_file} #{b:current_file}"`,
	"/etc/loop.conf": "bind r source /etc/loop.conf",
	"/etc/self.conf": "source /etc/self.conf",
	"/home/y":        "y",
	"/etc/far.conf":  `run "tmux -L far send -t %1 ok"`,
}

var cannedAnswers = map[string]string{
	"list-commands -F #{command_list_name} #{command_list_alias}": "send-keys send\ntype-text typet\n",
	"show-buffer":                          "newest",
	"show-buffer -b two":                   "a\nb",
	"show-options -sv command-alias":       "say=send -t %1\nwa=send -t %1 short\nagain=again",
	"show-environment -g -- WHO":           "WHO=back",
	"show-environment -g -- GONE":          "-GONE",
	"show-options -qv -g -t  -- @hook":     "send -t %1 hooked",
	"display-message -p -t  #{@job}":       "send -t %1 stored",
	"display-message -p -t  #{prefix}":     "C-b",
	"display-message -p -t  #{prefix2}":    "None",
	"display-message -p -t back #D":        "%1",
	"display-message -p -t %1 #{pane_id}":  "%1",
	"display-message -p -t back #{prefix}": "x",
}

func (cannedWorld) read(file string) (string, error) {
	if file == "/dev/tty" {
		return "", errors.New("a device")
	}
	return cannedFiles[file], nil
}

func (cannedWorld) glob(pattern string) ([]string, error) {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(cannedFiles)), func(file string) bool {
		matches, _ := path.Match(path.Clean(pattern), file)
		return !matches
	}), nil
}

func (cannedWorld) server(flags []string) *server {
	var s *server
	s = newServer(func(input string, commands ...[]string) (out string, err error) {
		switch {
		case slices.Contains(flags, "down"):
			return "", errors.New("no server running")
		case slices.Contains(flags, "hung"):
			return "", errSilent
		case strings.Contains(input, "frobnicate"):
			return "-:1: unknown command", nil
		}
		for _, command := range commands {
			text, err := cannedAnswer(s, strings.Join(flags, ""), command)
			if out += text; err != nil {
				return out, err
			}
		}
		return out, nil
	})
	return s
}

func cannedAnswer(s *server, socket string, command []string) (string, error) {
	panes := []string{"%0 0 front 1 1 0 -", "%1 1 back 0 1 0 -", "%2 2 duo 0 1 1 -", "%3 2 duo 0 0 1 - @2.right", "%4 3 scroll 0 1 0 copy-mode"}
	rows := func(panes ...string) (text string) {
		for _, pane := range panes {
			f := strings.Fields(pane)
			text += strings.Join([]string{"", f[0], "0", "0", socket, "lab", f[1], f[2], "$0", "@" + f[1], "", f[3], "0", f[4], "0", "0", f[5],
				"0", "0", "0", "0", "000", "0", f[6], "\n"}, s.separator)
		}
		return text
	}
	at := 0
	if t := slices.Index(command, "-t"); t >= 0 && command[t+1] != "" && command[t+1] != "lab" {
		at = slices.IndexFunc(panes, func(pane string) bool { return slices.Contains(strings.Fields(pane), command[t+1]) })
	}
	switch last := command[len(command)-1]; {
	case at < 0:
		return "", errors.New("can't find it")
	case last == "#{session_id}":
		return "$0\n", nil
	case last != s.rowFormat():
		return cannedAnswers[strings.Join(command, " ")], nil
	case command[0] != "list-panes":
		return rows(panes[at]), nil
	case command[1] == "-a":
		return rows(panes...), nil
	}
	return rows(panes[2:4]...), nil
}

func cannedCall(args ...string) *Call {
	call := NewCall(args, testShell, strings.NewReader("send -t %1 piped"))
	call.external = cannedWorld{}
	return call
}

// describe spells a call's plan as testdata/plans.txt does.
func describe(args []string) string {
	if cannedCall(args...).Harmless() {
		return "harmless"
	}
	plan := cannedCall(args...).PrecisePlan()
	var parts []string
	for _, stroke := range plan.CombinedInputs() {
		to, _, _ := strings.Cut(stroke.Pane.Server+stroke.Pane.Pane+stroke.UnresolvedReason, ";")
		if stroke.ByKey {
			to += ", by a key"
		}
		parts = append(parts, fmt.Sprintf("%.40q to %s", stroke.Keys, to))
	}
	for _, launch := range plan.Launches {
		parts = append(parts, fmt.Sprintf("launches %s, posing %v", launch.Args, launch.PassesForPerson))
	}
	if plan.InitialPrompts != nil {
		parts = append(parts, fmt.Sprintf("opens with %q", plan.InitialPrompts))
	}
	if parts == nil && plan.Starts != nil {
		return strings.ReplaceAll(fmt.Sprintf("starts %v", plan.Starts), unknownText, "?")
	}
	if parts == nil {
		return "nothing"
	}
	return strings.ReplaceAll(strings.Join(parts, "; "), `\ufdd0`, "?")
}

// The tests of cmd/guard hold the guard to real servers. These need none,
// so they can afford a line for each branch of the reader.
func TestPlans(t *testing.T) {
	const file = "testdata/plans.txt"
	t.Setenv("HOME", "/home")
	t.Setenv("TMUX_PANE", "%0")
	text, err := os.ReadFile(file)
	if err != nil {
		t.Fatal(err)
	}
	lines := strings.Split(string(text), "\n")
	for i, line := range lines {
		if call, want, _ := strings.Cut(line, " => "); strings.HasPrefix(call, "tmux ") {
			got := describe(testShell.Script(strings.ReplaceAll(call, "⏎", "\n"))[0].Args[1:])
			if lines[i] = call + " => " + got; got != want && !*update {
				t.Errorf("%s:\n got %s\nwant %s", call, got, want)
			}
		}
	}
	if *update {
		if err := os.WriteFile(file, []byte(strings.Join(lines, "\n")), 0o644); err != nil {
			t.Fatal(err)
		}
	}
}
