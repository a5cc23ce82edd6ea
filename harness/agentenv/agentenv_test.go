package agentenv_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"panetalk/harness/agentenv"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		t.Fatal(err)
	}
	if err := os.WriteFile(path, []byte(text), 0o755); err != nil {
		t.Fatal(err)
	}
}

// install returns a shims folder, with an awkward name, whose tmux says "guard".
func install(t *testing.T) string {
	t.Helper()
	libexec := filepath.Join(t.TempDir(), "it's a $prefix [1]")
	if err := os.CopyFS(libexec, agentenv.Files); err != nil {
		t.Fatal(err)
	}
	write(t, libexec+"/shell/binaries", agentenv.BinariesScript())
	write(t, libexec+"/shims/tmux", "#!/bin/sh\necho guard\n")
	return libexec + "/shims"
}

func run(t *testing.T, environ []string, argv ...string) string {
	t.Helper()
	shell, err := exec.LookPath(argv[0])
	if err != nil {
		t.Skipf("NOT RUN: %v", err)
	}
	cmd := exec.Command(shell, argv[1:]...)
	cmd.Env = append(slices.Clip(environ), "SELF="+shell) // it may be in no folder of the test's PATH
	out, err := cmd.CombinedOutput()
	if err != nil {
		t.Fatalf("%q: %v\n%s", argv, err, out)
	}
	return strings.Join(strings.Fields(string(out)), " ")
}

func TestLoginShellsStayGuardedAndReadThePersonsFiles(t *testing.T) {
	const reset = "PATH=/usr/bin:/bin\n"
	zsh := func(dir string) map[string]string {
		return map[string]string{dir + ".zshenv": "echo env", dir + ".zprofile": reset + "echo profile", dir + ".zlogin": reset + "echo login"}
	}
	for name, c := range map[string]struct {
		files map[string]string
		env   string
		argv  []string
		want  string
	}{
		"bash -lc": {
			map[string]string{".bash_profile": reset + "echo profile"}, "",
			[]string{"bash", "-lc", "tmux"}, "profile guard",
		},
		"bash -eu": {nil, "", []string{"bash", "-euc", "tmux"}, "guard"},
		"own BASH_ENV": {
			map[string]string{"own": reset + "echo own"}, "BASH_ENV=$HOME/own",
			[]string{"bash", "-c", "$SELF -lc tmux"}, "own own guard",
		},
		"zsh -lc":        {zsh(""), "", []string{"zsh", "-lc", "tmux"}, "env profile login guard"},
		"zsh -eu":        {nil, "", []string{"zsh", "-leuc", "tmux"}, "guard"},
		"zsh within zsh": {zsh(""), "", []string{"zsh", "-c", "$SELF -lc tmux"}, "env env profile login guard"},
		"own ZDOTDIR":    {zsh("z/"), "ZDOTDIR=~/z", []string{"zsh", "-lc", "tmux"}, "env profile login guard"},
		"fish": {
			map[string]string{".config/fish/config.fish": "set -gx PATH /usr/bin $PATH; fish_add_path -m /bin; echo config"}, "",
			[]string{"fish", "-lc", "tmux"}, "config guard",
		},
		"zsh -ic": {
			map[string]string{".zshrc": reset + "echo rc"}, "",
			[]string{"zsh", "+m", "-dic", "tmux"}, "rc guard",
		},
		"a variable that names tmux": {nil, "TMUX_BIN=/usr/bin/tmux", []string{"sh", "-c", `"$TMUX_BIN"; "$NTM_TMUX_BINARY"`}, "guard guard"},
		"one that a profile sets": {
			map[string]string{".bash_profile": "export TMUX_BIN=/usr/bin/tmux"}, "",
			[]string{"bash", "-lc", `"$TMUX_BIN"`}, "guard",
		},
		"ZDOTDIR in zshenv": {
			map[string]string{".zshenv": "ZDOTDIR=~/z; typeset kept=1", "z/.zprofile": reset + "echo ${ZDOTDIR:t} $kept"}, "",
			[]string{"zsh", "-c", "$SELF -lc tmux"}, "z 1 guard",
		},
	} {
		t.Run(name, func(t *testing.T) {
			home := t.TempDir()
			for path, text := range c.files {
				write(t, filepath.Join(home, path), text+"\n")
			}
			environ := []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
			if c.env != "" {
				environ = append(environ, strings.Replace(c.env, "~", home, 1))
			}
			if got := run(t, agentenv.Apply(install(t), environ), c.argv...); got != c.want {
				t.Errorf("got %q, want %q", got, c.want)
			}
		})
	}
}

func TestWhatAnInstallerAddsToZshsFilesReachesThePersonsOwn(t *testing.T) {
	const installer = `for f in .zshrc .zprofile .zshenv .zimrc; do echo "# added" >>"${ZDOTDIR:-$HOME}/$f"; done`
	for _, shell := range []string{"sh", "bash", "zsh"} {
		for _, own := range []string{"", "/z"} {
			home, shims := t.TempDir(), install(t)
			write(t, home+own+"/.zshrc", "# mine\n")
			environ := []string{"HOME=" + home, "PATH=/usr/bin:/bin"}
			if own != "" {
				environ = append(environ, "ZDOTDIR="+home+own)
			}
			has := func(name, want string) {
				if got, _ := os.ReadFile(home + own + "/" + name); string(got) != want {
					t.Errorf("%s: ~%s/%s holds %q, want %q", shell, own, name, got, want)
				}
			}
			run(t, agentenv.Apply(shims, environ), shell, "-c", installer)
			has(".zshrc", "# mine\n# added\n")
			has(".zprofile", "# added\n")
			agentenv.Apply(shims, environ) // as the next agent starts
			has(".zshenv", "# added\n")
			has(".zimrc", "# added\n")
		}
	}
}

func TestACopyInPlaceOfZshsFileIsMergedOrReported(t *testing.T) {
	home := t.TempDir()
	write(t, home+"/.zshrc", "# mine\n")
	environ := agentenv.Apply(install(t), []string{"HOME=" + home, "PATH=/usr/bin:/bin"})
	step := func(script, want string) error {
		t.Helper()
		run(t, environ, "sh", "-ec", `cd "$ZDOTDIR"; `+script)
		err := agentenv.ReturnZshFiles(home)
		if got, _ := os.ReadFile(home + "/.zshrc"); string(got) != want {
			t.Errorf("after %s, .zshrc holds %q", script, got)
		}
		return err
	}
	if err := step(`{ cat .zshrc; echo "# one"; } >new; mv new .zshrc`, "# mine\n# one\n"); err != nil {
		t.Error(err)
	}
	if step(`echo "# other" >new; mv new .zshrc`, "# mine\n# one\n") == nil {
		t.Error("a copy that differs is not reported")
	}
	if err := errors.Join(step("rm .zshrc", "# mine\n# one\n"), step(`echo "# two" >>.zshrc`, "# mine\n# one\n# two\n")); err != nil {
		t.Error(err)
	}
}

func TestTheShimsMoveToTheFrontOnce(t *testing.T) {
	shims := install(t)
	environ := append(agentenv.Apply(shims, []string{"HOME=" + t.TempDir()}), "PATH=/usr/bin:"+shims+":/bin")
	for _, shell := range []string{"bash", "zsh"} {
		if got, want := run(t, environ, shell, "-c", `echo "$PATH"`), shims+":/usr/bin:/bin"; got != want {
			t.Errorf("%s: PATH is %q, want %q", shell, got, want)
		}
	}
}

func TestApplyingAgainChangesNothing(t *testing.T) {
	shims := install(t)
	once := agentenv.Apply(shims, []string{"PATH=/bin:" + shims + "/", "BASH_ENV=/own", "ZDOTDIR=/z", "HERDR_BIN_PATH=/opt/h/herdr"})
	for _, want := range []string{"PATH=" + shims + ":/bin:/opt/h", "HERDR_BIN_PATH=" + shims + "/herdr", "PANETALK_BASH_ENV=/own", "PANETALK_ZDOTDIR=/z"} {
		if !slices.Contains(once, want) {
			t.Errorf("%q lacks %q", once, want)
		}
	}
	if diff := cmp.Diff(slices.Sorted(slices.Values(once)), slices.Sorted(slices.Values(agentenv.Apply(shims, once)))); diff != "" {
		t.Error(diff)
	}
	if other := agentenv.Apply(install(t), once); !slices.Contains(other, "PANETALK_ZDOTDIR=/z") {
		t.Errorf("a second install lost the person's ZDOTDIR: %q", other)
	}
}

func TestWithoutItsFilesItLeavesTheShellsAlone(t *testing.T) {
	shims := filepath.Join(t.TempDir(), "shims")
	want := map[string]string{"PATH": shims + ":/bin", "PANETALK_SHIMS": shims, "NTM_TMUX_BINARY": shims + "/tmux"}
	if diff := cmp.Diff(want, agentenv.Vars(shims, func(name string) string { return map[string]string{"PATH": "/bin"}[name] })); diff != "" {
		t.Error(diff)
	}
}

func TestExportsSurviveAShell(t *testing.T) {
	const value = `it's "$HOME" \n`
	if got := run(t, nil, "sh", "-c", agentenv.Exports(map[string]string{"A": value})+`printf %s "$A"`); got != value {
		t.Errorf("got %q", got)
	}
}
