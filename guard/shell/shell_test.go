package shell

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
)

var reader = Reader{Multiplexers: []Multiplexer{{Name: "tmux"}, {Name: "herdr", Variables: []string{"HERDR_BIN_PATH"}}}}

// calls formats the script's calls to tmux, with "?" for unknown text.
func calls(script string) string {
	var found []string
	for _, command := range reader.Script(script) {
		if command.Program() == "tmux" {
			found = append(found, strings.Join(command.Args[1:], "|"))
		}
	}
	return strings.ReplaceAll(strings.Join(found, " / "), unknownText, "?")
}

var scripts = map[string]string{
	`tmux a 'b c' "d\"" e\ f \; g`:                                                                  `a|b c|d"|e f|;|g`,
	"a && tmux b || (tmux c) & { tmux d; }\ntmux e":                                                 "b / c / d / e",
	`if tmux a; then ! tmux b; fi # tmux c`:                                                         "a / b",
	`tmux a >x 2>&1 <y b &>z`:                                                                       "a|b",
	`X='a b'; tmux $X "$X" ${X} $Y`:                                                                 "a|b|a b|a|b|?",
	`X=a; X=b; tmux $X`:                                                                             "?",
	`X=a; for X in b 'c d'; do tmux $X; done; tmux $X`:                                              "b / c|d / ?",
	`for X in a b; do for Y in 1 2; do tmux $X$Y; done; done >f`:                                    "a1 / a2 / b1 / b2",
	`for X in a b; do while read -r Y; do tmux $X $Y; done; tmux done; done`:                        "a|? / done / b|? / done",
	`for X in *; do tmux $X; done; for X in $Y a; do tmux $X; done; for X; do tmux $X; done; done`:  "? / ? / ?",
	`Y=a; read -r X Y; tmux $Y`:                                                                     "?",
	"echo \"$(tmux a)\" `tmux b`":                                                                   "a / b",
	`A=1 env -u B nice -n 5 /usr/bin/tmux a`:                                                        "a",
	`find . -exec tmux a {} +`:                                                                      "a|{}|+",
	`bash -lc 'tmux "$1"' sh a`:                                                                     "a",
	`eval "tmux a"; watch -n 1 'tmux b'`:                                                            "a / b",
	`xargs tmux a; xargs -I% tmux b%`:                                                               "a|? / b?",
	`echo 'tmux a' | sh; sh <<<'tmux b'`:                                                            "a / b",
	"cat <<E\ntmux a\nE\ntmux b":                                                                    "b",
	`tmux $'a\x62'`:                                                                                 "?a\\x62",
	`echo tmux a; grep tmux b; ssh host tmux c`:                                                     "",
	`cp tmux "$D"; cd a/tmux; sudo apt install tmux; : tmux a; command -v tmux`:                     "",
	`sudo -u me tmux $A; direnv exec . tmux b`:                                                      "? / b",
	`flock f -c 'tmux a'; flock f tmux b`:                                                           "a / b",
	"cat <<-E\n\ttmux a\n\tE\ntmux b; sh <<E\n\tE\ntmux c\nE":                                       "b / c",
	`printf 'tmux %s x%s\n' a b c | sh; printf 'tmux d' e | sh`:                                     "a|xb / c|x / d",
	`echo -e 'tmux a\ntmux b' | sh; printf 'tmux %d' 1 | sh; printf | sh; echo | sh; cat f | sh`:    "a / b",
	"sh -c \"$(cat <<E\ntmux a\nE\n)\"; tmux $(echo b c)":                                           "a / b|c",
	`tmux "$(echo a | rev)" $(echo *) $(echo a >f) $(date)`:                                         "?|?|?|?",
	`python3.12 -c "import subprocess; subprocess.run(['tmux', 'a', x, 'b'], check=1); print('c')"`: "a|?|b|?",
	`node -e 'execFileSync("tmux", ["a", b])'; awk '{ print "x"; system("tmux c; tmux d") }'`:       "a|? / c / d",
	"python - <<E\nos.system('tmux a')\nE":                                                          "a",
	`python -c 'print("tmux a")'; perl -e 'exec which("tmux"), "a"'`:                                "",
	"X=$((1<<2))\ntmux a $(($(tmux b)))":                                                            "b / a|?",
	`: ${X:-$(tmux a)}; env -S 'tmux b'`:                                                            "a / b",
	`tmux * ~ ~/a *a a~ '*' ~`:                                                                      "?|~/|~/a|*a|a~|*|~/",
	"W=a; sh <<E\nW=b; tmux $W \\$W \\\"\nE\nsh <<'E'\nW=c; tmux $W\nE":                             `a|b|" / c`,
	"cat <<E\n$(tmux a)\nE\ncat <<\\E\n$(tmux b)\nE":                                                "a",
	`tmux "$( (tmux a); tmux b)" c; tmux "$(tmux d)" e`:                                             "a / b / ?|c / d / ?|e",
	`export X=a Y=b; local Z=c; echo X=d; if W=e; then tmux $X$Y$Z$W; fi`:                           "abce",
	`tmux a 0<x 9>y 2`:                                                                              "a|2",
	`a0z9_=x; Z=y; tmux $a0z9_$Z $1a`:                                                               "xy|?a",
	`tmux "$( (a) )" b`:                                                                             "?|b",
	`A; flock f tmux a; $SH -c 'tmux b'; $X 'tmux c'`:                                               "a / b",
	`command tmux a; command -V tmux b; command`:                                                    "a",
	`X=a; for X; do tmux $X; done; sh -c; =b tmux`:                                                  "?",
	": `a (`; tmux b; (\x00":                                                                        "b",
	`echo tmux a | sh -; nice -5 eval tmux b`:                                                       "a / b",
	`node -e '"use strict"; execSync("tmux a"); which("tmux")'`:                                     "a",
	`nice -5 eval 'tmux a'; env; env -i; tmux b &`:                                                  "a / b",
	`tmux "$( (a; b) )" c`:                                                                          "?|c",
	`cat f <<<'tmux a' | sh; rev <<<'tmux b' | sh`:                                                  "",
	`direnv exec . sh -c 'tmux a'; direnv exec . xargs tmux b`:                                      "a / b|?",
	`xargs -I % tmux a%; xargs -i tmux b{}`:                                                         "a? / b?",
	`sh -c 'tmux $0' a`:                                                                             "a",
	`tmux 'never closed`:                                                                            "never closed",
}

func TestScript(t *testing.T) {
	for script, want := range scripts {
		if got := calls(script); got != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func TestHerdrIsKnownByItsVariable(t *testing.T) {
	if got := reader.Script(`"$HERDR_BIN_PATH" pane run p hi`); len(got) != 1 || got[0].Program() != "herdr" {
		t.Errorf("got %+v", got)
	}
}

func TestOpenings(t *testing.T) {
	for script, want := range map[string]string{
		`claude; codex --yolo; echo pi 'do x'; cd pi`: "",
		`cd a && claude --model opus 'do x'`:          "opus|do x",
		`panetalk run -- pi --prompt=go @brief.md`:    "go|--prompt=go|?",
		`direnv exec . codex "see $(cat brief)"`:      "?",
		`pi a=b --model= -x=y --yolo`:                 "a=b",
		`cat brief | claude -p; pi <brief`:            "?|?",
	} {
		var got []string
		for _, opening := range InitialPrompts(reader.Script(script)) {
			got = append(got, strings.ReplaceAll(string(opening), unknownText, "?"))
		}
		if strings.Join(got, "|") != want {
			t.Errorf("%s: got %q, want %q", script, got, want)
		}
	}
}

func FuzzScript(f *testing.F) {
	for script := range scripts {
		f.Add(script)
	}
	f.Fuzz(func(t *testing.T, script string) {
		for _, command := range reader.Script(script) {
			if len(command.Args) == 0 {
				t.Fatal("a command has no program")
			}
		}
		// Whatever it holds, text in single quotes is one word, and runs nothing.
		quoted := "tmux '" + strings.ReplaceAll(script, "'", `'\''`) + "'"
		if got := reader.Script(quoted); len(got) != 1 || len(got[0].Args) != 2 || got[0].Args[1] != script {
			t.Fatalf("%q was read as %+v", quoted, got)
		}
	})
}

func TestWhatAScriptDoesAroundACommand(t *testing.T) {
	for script, want := range map[string]Command{
		`tmux`:                     {Input: unknownText},
		`echo a || tmux`:           {Input: unknownText},
		`(echo a) | tmux`:          {Input: unknownText, HasStdin: true},
		`echo a b | tmux`:          {Input: "a b\n", HasStdin: true},
		`printf '%s\n' a b | tmux`: {Input: "a\nb\n", HasStdin: true},
		"cat <<E | tmux\na\nE":     {Input: "a\n", HasStdin: true},
		`tmux <f >a >>b 2>&1`:      {Input: unknownText, HasStdin: true, Writes: []string{"a", "b"}},
		`echo a | xargs tmux`:      {Input: unknownText, HasStdin: true},
		`cd a; pushd b; tmux`:      {Input: unknownText, Dir: "a/b"},
		`cd a; cd /b; tmux`:        {Input: unknownText, Dir: "/b"},
		`cd a; cd; tmux`:           {Input: unknownText, Dir: "~/"},
		`cd a; cd ~; tmux`:         {Input: unknownText, Dir: "~/"},
		`cd a; cd -; tmux`:         {Input: unknownText, Dir: unknownText},
	} {
		commands := reader.Script(script)
		got := commands[len(commands)-1]
		got.Args, got.changes, got.Submitted = nil, nil, false
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v, want %+v", script, got, want)
		}
	}
}

func TestChangedVariables(t *testing.T) {
	for script, want := range map[string]string{
		`unset TMUX; tmux`: " true", `env -i tmux`: " true", `env -uTMUX tmux`: " true",
		`sed -i x; env A=1 -i tmux`: " false", `export TMUX=/s,1,0; env tmux`: "/s,1,0 true",
	} {
		commands := reader.Script(script)
		if value, changed := commands[len(commands)-1].Variable("TMUX"); fmt.Sprintf("%s %v", value, changed) != want {
			t.Errorf("%s: got %q, %v", script, value, changed)
		}
	}
}

func TestWhereACommandStandsInItsLine(t *testing.T) {
	for script, want := range map[string]string{ // in the background, submitted, and what follows
		"pi": "false false ", "a && pi\nb": "false true b", "a & pi; b\n": "false true ", "pi | a && b &\nc": "true true c",
		"pi 'a\nb'\nc": "false true c", "sh -c 'pi\na' &\nb": "true true b", "pi <<E\na\nE\nb": "false true b", "pi |& a": "false false ",
	} {
		commands := reader.Script(script)
		c := commands[slices.IndexFunc(commands, func(c Command) bool { return c.Program() == "pi" })]
		if got := fmt.Sprintf("%v %v %s", c.Background, c.Submitted, c.After); got != want {
			t.Errorf("%q: got %q", script, got)
		}
	}
}

func TestPastALimitAnythingMayBeRun(t *testing.T) {
	if got := calls(strings.Repeat("$(a) ", 2*maxDepth) + `; : "$(tmux a)"`); got != "a" {
		t.Errorf("substitutions side by side were taken for nested ones: got %q", got)
	}
	if got := calls(strings.Repeat(": ${a}; ", 2*maxDepth) + `: ${X:-$(tmux a)}`); got != "a" {
		t.Errorf("variables side by side were taken for nested ones: got %q", got)
	}
	for opener, closer := range map[string]string{`${X:-`: `}`, `$(: "`: `")`} {
		for depth, want := range map[int]string{maxDepth - 1: "a", maxDepth: "?"} {
			if got := calls(`: "` + strings.Repeat(opener, depth) + `$(tmux a)` + strings.Repeat(closer, depth) + `"`); got != want {
				t.Errorf("%s at depth %d: got %q, want %q", opener, depth, got, want)
			}
		}
	}
	if got := calls(strings.Repeat("${X:-", 2*maxDepth) + "$(tmux a)"); got != "?" {
		t.Errorf("defaults past the limit were read as %q", got)
	}
	if got := calls("#" + strings.Repeat("-", 8<<20)); got != "?" {
		t.Errorf("a huge script was read as %q", got)
	}
	if got := calls("for X in " + strings.Repeat("a ", 1000) + "; do tmux $X; done #" + strings.Repeat("-", 1000)); got != "?" {
		t.Errorf("a long loop was read as %.40q", got)
	}
	for _, last := range []string{
		"eval tmux a", "env tmux a", "nice -5 tmux a", "sh -c 'tmux a'", "sh <<<'tmux a'", `node -e 'exec("tmux a")'`, `node -e 'spawn("tmux", ["a"])'`,
	} {
		for depth, want := range map[int]string{maxDepth - 1: "a", maxDepth: "?"} {
			if got := calls(strings.Repeat("env ", depth) + last); got != want {
				t.Errorf("%s at depth %d: got %q, want %q", last, depth, got, want)
			}
		}
	}
}
