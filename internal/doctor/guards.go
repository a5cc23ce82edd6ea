package doctor

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/harness/agentenv"
	"panetalk/hub"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// guards starts each shell as an agent would, and asks it which multiplexer it finds.
func (e *checker) guards() {
	shims, err := agentenv.Shims()
	if err != nil {
		e.add(Finding{"guards", Failure, err.Error(), "run install.sh again"})
		return
	}
	names := muxes.All.Names()
	if !slices.ContainsFunc(names, func(name string) bool { _, err := place.Real(name); return err == nil }) {
		e.add(Finding{"guards", Warning, "no multiplexer is on PATH, so agents have no panes to be found in",
			"install one of: " + strings.Join(names, ", ")})
	}
	environ := agentenv.Apply(shims, os.Environ())
	if e.ownPath(shims) {
		environ = os.Environ() // an agent's own is the one that counts
	}
	var guarded []string
	for _, shell := range []string{"bash", "zsh", "fish"} {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		for _, flag := range []string{"-c", "-lc"} {
			switch found, err := agentenv.Probe(environ, shell, flag); {
			case err != nil:
				e.add(Finding{"guards", Failure, err.Error(), "let that shell's start-up files end, and start no other program in its place"})
			case sameFolder(filepath.Dir(found), shims):
				guarded = append(guarded, shell+" "+flag)
			default:
				e.add(Finding{"guards", Failure, fmt.Sprintf("in an agent's %s %s, %s is %q and not the guard", shell, flag, names[0], found),
					"let that shell's start-up files keep BASH_ENV, ZDOTDIR and XDG_DATA_DIRS and define no " + names[0] + ", " +
						"or run install.sh again; never put the guards on your own PATH"})
			}
		}
	}
	if len(guarded) > 0 {
		e.ok("guards", "first on an agent's PATH in %s", strings.Join(guarded, ", "))
	}
}

// ownPath checks that the guards are on the caller's PATH just if it is an agent, and reports whether both hold.
func (e *checker) ownPath(shims string) bool {
	h, err := hub.Open(hub.Options{})
	if err != nil {
		return false
	}
	_, isAgent := h.Caller().Agent()
	name := muxes.All.Names()[0] // the guards share one folder
	found, _ := exec.LookPath(name)
	switch onPath := slices.ContainsFunc(filepath.SplitList(os.Getenv("PATH")), func(dir string) bool { return sameFolder(dir, shims) }); {
	case isAgent && !sameFolder(filepath.Dir(found), shims):
		e.add(Finding{"guards", Failure, fmt.Sprintf("in this agent's shell, %s is %q and not the guard", name, found),
			"run panetalk install and start the agent again, or start it with: panetalk run -- CMD"})
		return false
	case !isAgent && onPath:
		e.add(Finding{"guards", Warning, "the guards are on your own PATH, where they are not needed", "take " + shims + " out of your shell's start-up files"})
	}
	return isAgent
}

func sameFolder(a, b string) bool {
	one, err := os.Stat(a)
	other, _ := os.Stat(b)
	return err == nil && os.SameFile(one, other)
}
