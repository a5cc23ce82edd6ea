package main

import (
	"flag"
	"hash/crc32"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"testing"
	"unicode"
	"unicode/utf8"

	"panetalk/internal/testkit/rig"
)

var (
	seed  = flag.Uint64("seed", 1, "the seed of the generated command lines")
	lines = flag.Int("lines", 70, "how many command lines to generate; each tmux gets others")
)

type generator struct{ *rand.Rand }

// one picks among choices that are parted by "|", and splits it into words.
func (g generator) one(choices string) []string {
	all := strings.Split(choices, "|")
	words := strings.Fields(all[g.IntN(len(all))])
	for i := range words {
		words[i] = strings.ReplaceAll(words[i], "_", " ")
	}
	return words
}

func (g generator) target() []string {
	return g.one("||-t critic|-t critic|-tcr|-t %1|-t %4|-t %5|-t duo|-t duo.0|-t lab:4.1|-t logs|-t me|-t :+|-t :-|-t !|-t +|" +
		"-t lab|-t lab:$|-t 1|-t :1|-t @4|-t duo.{left}|-t nobody|-t %99|-t lab:9|-t =critic|-t :=critic|-t ~|-t logs -t critic")
}

func (g generator) command() (words []string) {
	add := func(more []string) { words = append(words, more...) }
	switch g.IntN(10) {
	case 0, 1:
		add(g.one("selectw|select-pane|last-pane|selectp -m|selectp -L|has|lsp"))
		add(g.target())
	case 2:
		add(g.one("next|prev|last|setw -t duo synchronize-panes on|setw -t duo synchronize-panes off|" +
			"setb y|setb two_words|setb -b b /new|setb -ab b more|display -p x|nonsense"))
	case 3:
		add(g.one("paste-buffer|pasteb -b b|pa -r|paste -p|send-prefix"))
		add(g.target())
	default:
		add(g.one("send|send|send-keys|send-k"))
		add(g.one("|||||-l|-H|-N 2|-N1|-R|-Rl|-F|-N 0|-Z"))
		add(g.target())
		add(g.one("|||||--"))
		for range g.IntN(3) + 1 {
			add(g.one("y|k|é|Enter|C-m|C-c|^a|Escape|Up|M-b|Space|Tab|BSpace|F5|KP1|0x41|41|0d|go_on|ok|" +
				`/new|/model_a|/talk|/a_b_c_d|@a.md|@a_b|Esc|-|a\;|-t`))
		}
	}
	return words
}

// line is a chain of commands, and whether that is nested in another command.
func (g generator) line() (argv []string, nested bool) {
	for i := range g.IntN(3) + 1 {
		if i > 0 {
			argv = append(argv, ";")
		}
		argv = append(argv, g.command()...)
	}
	if g.IntN(5) > 0 {
		return append(g.one("tmux|tmux|tmux -u|tmux -Ldefault"), argv...), false
	}
	text := "'" + strings.Join(argv, "' '") + "'"
	if g.IntN(2) == 0 {
		return []string{"tmux", "run-shell", "tmux " + text + " >/dev/null 2>&1; true"}, true
	}
	return append(g.one("tmux if -F 1|tmux run -C|tmux if true"), strings.ReplaceAll(text, "';'", ";")), true
}

var (
	namedKey = regexp.MustCompile("\x1b(\\[[0-9;]*[A-Z~]|b)|[\x00-\x1f\x7f]")
	repair   = regexp.MustCompile(`^(/[\pL\pN_:-]+( +\S+){0,2}|@\S+) *$`)
)

// refusable checks the bytes that arrived, and shares no code with the guard.
func refusable(received string) bool {
	printed := namedKey.ReplaceAllString(received, "")
	lone := utf8.RuneCountInString(printed) == 1 && strings.IndexFunc(printed, func(r rune) bool { return unicode.In(r, unicode.L, unicode.Nd) }) == 0
	return printed != "" && !lone && (!repair.MatchString(printed) || strings.Fields(printed)[0] == "/talk")
}

func TestTheGuardAgreesWithWhatRealTmuxTypes(t *testing.T) {
	rig.SkipIfShort(t, "it makes hundreds of calls to real tmux")
	t.Parallel()
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		t.Parallel()
		s, g := newScene(t, w), generator{rand.New(rand.NewPCG(*seed, uint64(crc32.ChecksumIEEE([]byte(t.Name())))))}
		s.Tmux().Run("kill-window", "-t", "shell") // its shell would run what it is sent
		refused, others := 0, []*rig.Agent{s.panes["critic"], s.panes["twin"]}
		for range *lines {
			argv, nested := g.line()
			s.forgetKeys()
			result := s.me.Run(argv...)
			if result.Code != 4 {
				if got := rig.Typed(others...); slices.ContainsFunc(got, refusable) {
					t.Errorf("seed %d: %q typed %q", *seed, argv, got)
				}
				continue
			}
			refused++
			s.me.Env("PATH=" + s.Getenv("PATH")).Run(append([]string{"env"}, argv...)...)
			if strings.Join(rig.Typed(others...), "") == "" && !nested {
				t.Errorf("seed %d: %q types nothing into an agent's pane, but: %s", *seed, argv, result.Stderr)
			}
		}
		if refused < *lines/20 || refused > *lines*3/4 {
			t.Errorf("%d of %d lines were refused: the generator has lost its balance", refused, *lines)
		}
	})
}
