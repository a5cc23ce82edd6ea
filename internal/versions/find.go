package versions

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"panetalk/hub"
	"panetalk/mux"
	"panetalk/place"
)

const (
	// askTimeout bounds a program's --version, which takes a Node program seconds.
	askTimeout = 10 * time.Second
	// rosterTimeout is all that the roster waits for a multiplexer's.
	rosterTimeout = time.Second
)

// OnPath returns those of the programs that are on PATH. It runs one only
// if mayRun is set and its files do not tell, since even --version may write to the home folder.
func OnPath(programs []Program, mayRun bool) []Installed {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	return onPath(ctx, programs, func(Program) bool { return mayRun })
}

func onPath(ctx context.Context, programs []Program, mayRun func(Program) bool) []Installed {
	found := make([]Installed, len(programs))
	var asking sync.WaitGroup
	for i, program := range programs {
		if path, err := place.Real(program.Name); err == nil {
			asking.Go(func() { found[i] = Installed{program, program.version(ctx, path, mayRun(program))} })
		}
	}
	asking.Wait()
	return slices.DeleteFunc(found, func(i Installed) bool { return i.Name == "" })
}

// InUse returns the harnesses of this machine's live agents, and the multiplexers that they are in. It runs no harness.
func InUse(agents []hub.Agent) (found []Installed) {
	agents = slices.DeleteFunc(slices.Clone(agents), func(a hub.Agent) bool { return a.PID == 0 || a.State == hub.Offline })
	var byPath []Program
	for _, program := range Table() {
		lookOnPath := false
		for _, agent := range agents {
			if agent.Harness == program.Name {
				path := programFile(agent.PID)
				found = append(found, Installed{program, program.fromFiles(path)})
				lookOnPath = lookOnPath || place.IsInterpreter(path) // it has overwritten its arguments with a title
			}
			lookOnPath = lookOnPath || agent.Mux == program.Name
		}
		if lookOnPath {
			byPath = append(byPath, program)
		}
	}
	ctx, cancel := context.WithTimeout(context.Background(), rosterTimeout)
	defer cancel()
	return append(found, onPath(ctx, byPath, func(p Program) bool { return p.driver != nil })...)
}

func programFile(pid int) string {
	process, err := place.Find(pid)
	if err != nil {
		return ""
	}
	return cmp.Or(process.Script(), process.Executable())
}

func (p Program) version(ctx context.Context, path string, mayRun bool) string {
	if p.driver != nil && mayRun {
		if version, err := mux.Version(ctx, p.driver); err == nil {
			return p.parse(version)
		}
		return ""
	}
	if version := p.fromFiles(path); version != "" || !mayRun {
		return version
	}
	command := exec.CommandContext(ctx, path, "--version")
	command.SysProcAttr, command.WaitDelay = &syscall.SysProcAttr{Setsid: true}, 250*time.Millisecond // off the terminal
	command.Cancel = func() error { return syscall.Kill(-command.Process.Pid, syscall.SIGKILL) }
	out, err := command.Output()
	if err != nil || !strings.Contains(string(out), p.Banner) {
		return ""
	}
	return p.parse(string(out))
}

// fromFiles reads a harness's version from the npm package that holds its program,
// or from a path such as claude/versions/2.1.0 or Caskroom/codex/0.1.0/codex.
func (p Program) fromFiles(path string) string {
	path, err := filepath.EvalSymlinks(path)
	if err != nil || !filepath.IsAbs(path) {
		return ""
	}
	for dir := filepath.Dir(path); dir != "/"; dir = filepath.Dir(dir) {
		var manifest struct{ Name, Version string }
		text, _ := os.ReadFile(filepath.Join(dir, "package.json"))                                                            // most folders have none
		if json.Unmarshal(text, &manifest) == nil && p.Package != "" && strings.HasPrefix(manifest.Name+"-", p.Package+"-") { // or one platform's part
			return p.parse(manifest.Version)
		}
	}
	if match := regexp.MustCompile(`/` + p.Name + `(?:-code|-cli)?(?:/versions)?/(\d[^/]*)`).FindStringSubmatch(path); match != nil {
		return p.parse(match[1])
	}
	return ""
}
