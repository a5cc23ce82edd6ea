package doctor

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/harness/agentenv"
	"panetalk/hub"
	"panetalk/hub/store/directory"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// guards starts each shell as an agent would, and asks it which multiplexer it finds.
func (e *checker) guards() {
	shims, err := agentenv.GuardDir()
	if err != nil {
		e.add(Finding{"guards", Failure, err.Error(), "run install.sh again"})
		return
	}
	names := muxes.All.Names()
	if !slices.ContainsFunc(names, func(name string) bool { _, err := place.RealProgram(name); return err == nil }) {
		e.add(Finding{"guards", Warning, "no multiplexer is on PATH, so agents have no panes to be found in",
			"install one of: " + strings.Join(names, ", ")})
	}
	environ := agentenv.Apply(shims, os.Environ())
	if e.ownPath(shims) {
		environ = os.Environ() // an agent's own is the one that counts
	}
	guarded, problems := probeShells("in an agent's", shims, environ, "bash", "zsh", "fish")
	for _, problem := range problems {
		e.add(problem)
	}
	if len(guarded) > 0 {
		e.ok("guards", "first on an agent's PATH in %s", strings.Join(guarded, ", "))
	}
}

// agentShells starts a live agent's shells with its own variables, which may name other start-up files than the caller's.
func agentShells(agent hub.Agent, record *directory.Record) []Finding {
	shims, err := agentenv.GuardDir()
	if err != nil || !agent.Guarded || record.Process.Liveness() != place.Alive {
		return nil // other checks report the first two
	}
	environ, who := place.Process{ID: record.Process}.Environ(), describe(agent)
	if len(environ) == 0 {
		return []Finding{{"guards", Warning, "the system hides the variables of " + who + ", so its shell was not tried",
			"have that agent run: panetalk doctor"}}
	}
	// A plugin, or a script's eval, sets the variables after the process has started.
	shims = cmp.Or(place.Getenv(environ, "PANETALK_SHIMS"), shims)
	if place.Getenv(environ, "PANETALK_SHIMS") == "" || record.HasAbility(hub.CanRead) {
		environ = agentenv.Apply(shims, environ)
	}
	shells := []string{"bash"}
	if own := filepath.Base(place.Getenv(environ, "SHELL")); own == "zsh" || own == "fish" { // from our PATH: an agent may have set it
		shells = append(shells, own)
	}
	guarded, problems := probeShells("for "+who+", in", shims, environ, shells...)
	if len(problems) > 0 || len(guarded) == 0 {
		return problems
	}
	return []Finding{{"guards", OK, "first on the PATH of " + who + " in " + strings.Join(guarded, ", "), ""}}
}

// probeShells starts each shell that is installed, as a login shell too, and returns those that find the guard.
func probeShells(whose, shims string, environ []string, shells ...string) (guarded []string, problems []Finding) {
	name := muxes.All.Names()[0] // the guards share one folder
	for _, shell := range shells {
		if _, err := exec.LookPath(shell); err != nil {
			continue
		}
		for _, flag := range []string{"-c", "-lc"} {
			line := shell + " " + flag
			switch found, err := agentenv.Probe(environ, shell, flag); {
			case err != nil:
				problems = append(problems, Finding{"guards", Failure, whose + " " + line + ": " + err.Error(),
					"let that shell's start-up files end, and start no other program in its place"})
			case sameFolder(filepath.Dir(found), shims):
				guarded = append(guarded, line)
			default:
				problems = append(problems, Finding{"guards", Failure,
					fmt.Sprintf("%s %s, %s is %q and not the guard", whose, line, name, found),
					"let that shell's start-up files keep BASH_ENV, ZDOTDIR and XDG_DATA_DIRS and define no " + name + ", " +
						"or run install.sh again; never put the guards on your own PATH"})
			}
		}
	}
	return guarded, problems
}

// ownPath checks that the guards are on the caller's PATH if and only if it is an agent. It reports whether it is a guarded agent.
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
