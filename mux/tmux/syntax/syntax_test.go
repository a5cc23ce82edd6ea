package syntax

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"panetalk/guard/typing"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

var (
	valuedFlag = regexp.MustCompile(`\[-(\w) `)
	switches   = regexp.MustCompile(`\[-(\w+)]`)
)

// A command that tmux has and the table lacks would be taken for one that
// cannot type, and a flag that is misread would shift a command's arguments.
func TestTheTableHasWhatTmuxLists(t *testing.T) {
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		listed := strings.Split(w.Tmux().Run("list-commands", "-F", "#{command_list_name}|#{command_list_alias}|#{command_list_usage}"), "\n")
		if len(listed) < 80 {
			t.Fatalf("tmux listed %q", listed)
		}
		for _, line := range listed {
			fields := strings.SplitN(line, "|", 3)
			spec := Lookup(fields[0])
			if spec == nil || spec.Name != fields[0] || spec.Alias != fields[1] {
				t.Errorf("%s: the table has %+v", line, spec)
				continue
			}
			if spec.Role != 0 {
				checkFlags(t, spec, fields[2])
			}
		}
	})
}

func checkFlags(t *testing.T, spec *Spec, usage string) {
	for _, flag := range valuedFlag.FindAllStringSubmatch(usage, -1) {
		if !strings.Contains(spec.ValueFlags, flag[1]) {
			t.Errorf("%s: -%s takes a value", spec.Name, flag[1])
		}
	}
	for _, cluster := range switches.FindAllStringSubmatch(usage, -1) {
		if spec.Name == "split-window" { // its usage has -e both ways
			cluster[1] = strings.ReplaceAll(cluster[1], "e", "")
		}
		if strings.ContainsAny(spec.ValueFlags, cluster[1]) || spec.Role == Types && strings.Trim(cluster[1], spec.Switches) != "" {
			t.Errorf("%s: the table has other switches than -%s", spec.Name, cluster[1])
		}
	}
}

type variables map[string]string

func (v variables) Get(name string) string         { return v[name] }
func (v variables) Set(name, value string, _ bool) { v[name] = value }

var scripts = []string{
	`set @a plain`, `set @a 'it''s' # comment`, `set @a a#b`, `set @a "a;b}c"`, `set @a a\;b\ c`, `set @a "\e\s\t\101\u00e9\q"`,
	`set @a '\n$V~'`, `set @a $V${V}-$-$9$NONE`, `set @a ~/x`, `set @a "~/x"`, `set @a a~`, `set @a a{b`, `set @a %1`,
	"set @a \\\n  joined", "set @a 'a\\\nb'", "set @a a\\\\\nset @b x", "# comment \\\nset @b hidden\nset @a seen",
	"set @a \"a\n   b\n  # gone\n  #{kept}\"", `W=new set @a $W`, "%hidden H=x\nset @a $H", `set @a X=y`,
	"%if '1'\nset @a yes\n%endif", `%if #{==:a b,a b} set @a yes %endif`, `set @b x;set @a y`, `set @a "a\000b"`,
	`set @a \a\101`, "set @a \"a\n#,b\"",
}

func TestTheLexerReadsAsTmuxDoes(t *testing.T) {
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		w.Tmux().Run("set-environment", "-g", "V", "two words")
		for _, script := range scripts {
			w.Tmux().Run("set", "@a", "unset", ";", "source", w.Write("script", script+"\n"))
			statements, err := Parse(script, variables{"V": "two words", "HOME": w.Home})
			at := slices.IndexFunc(statements, func(s Statement) bool { return len(s.Words) == 3 && s.Words[1].Text == "@a" })
			if err != nil || at < 0 {
				t.Errorf("%q: got %+v, %v", script, statements, err)
				continue
			}
			got := statements[at].Words[2].Text
			if same := w.Tmux().Run("set", "@b", got, ";", "display", "-p", "#{==:#{@a},#{@b}}"); same != "1" {
				t.Errorf("%q: got %q, but tmux has %q", script, got, w.Tmux().Run("show", "@a"))
			}
		}
	})
}

// Words that are spelt for tmux, in either of its ways, are read back as they were.
func FuzzSpelling(f *testing.F) {
	for _, script := range scripts {
		f.Add(script, `a\;`)
	}
	f.Fuzz(func(t *testing.T, a, b string) {
		if strings.Contains(a+b, "\x00") {
			return
		}
		want := []string{"send", a, b}
		parsed, err := Parse(Quote(want, want), variables{})
		for _, statements := range [][]Statement{parsed, ReadLine(Argv(want, want)).Statements} {
			if err != nil || len(statements) != 2 || !slices.Equal(Command{Args: statements[1].Words}.Texts(), want) {
				t.Fatalf("%q was read as %+v, %v", want, statements, err)
			}
		}
	})
}

func TestTwoCsNeedATerminal(t *testing.T) {
	for line, want := range map[string]bool{"-C attach": false, "-CC": true, "-C -uC ls": true, "-CLC": false, "-C run -C x": false} {
		if got := ReadLine(strings.Fields(line)).Echoless; got != want {
			t.Errorf("tmux %s: got %v", line, got)
		}
	}
}

func TestBracesAreReadUpToALimit(t *testing.T) {
	for depth, fails := range map[int]bool{typing.MaxDepth: false, typing.MaxDepth + 1: true} {
		if _, err := Parse(strings.Repeat("if 1 { ", depth), variables{}); (err != nil) != fails {
			t.Errorf("at depth %d: got %v", depth, err)
		}
	}
}
