package versions

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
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
	"panetalk/hub/store/disk"
	"panetalk/mux"
	"panetalk/place"
)

const (
	// askTimeout bounds a program's --version, which takes a Node program seconds.
	askTimeout = 10 * time.Second
	// rosterTimeout is how long the roster waits for a multiplexer's version.
	rosterTimeout = time.Second
)

// OnPath returns the programs that are on PATH. It runs one only if mayRun is set and its files do not give the version,
// since even --version may write to the home folder.
func OnPath(programs []Program, mayRun bool) []Installed {
	ctx, cancel := context.WithTimeout(context.Background(), askTimeout)
	defer cancel()
	found := make([]Installed, len(programs))
	var asking sync.WaitGroup
	for i, program := range programs {
		if path, err := place.RealProgram(program.Name); err == nil {
			asking.Go(func() { found[i] = Installed{program, program.version(ctx, path, mayRun)} })
		}
	}
	asking.Wait()
	return slices.DeleteFunc(found, func(i Installed) bool { return i.Name == "" })
}

// InUse returns the harnesses of this machine's live agents, and the multiplexers that they are in. It runs no harness.
func InUse(h *hub.Hub, agents []hub.Agent) (found []Installed) {
	agents = slices.DeleteFunc(slices.Clone(agents), func(a hub.Agent) bool { return a.PID == 0 || a.State == hub.Offline })
	ctx, cancel := context.WithTimeout(context.Background(), rosterTimeout)
	defer cancel()
	for _, program := range Table() {
		var files []string
		lookOnPath := false
		for _, agent := range agents {
			if agent.Harness == program.Name {
				files = append(files, programFile(agent.PID))
			}
			lookOnPath = lookOnPath || agent.Mux == program.Name
		}
		slices.Sort(files)
		for _, path := range slices.Compact(files) {
			found = append(found, Installed{program, program.fromFiles(path)})
			lookOnPath = lookOnPath || place.IsInterpreter(path) // it has overwritten its arguments with a title
		}
		if !lookOnPath {
			continue
		}
		if path, err := place.RealProgram(program.Name); err == nil {
			found = append(found, program.remembered(ctx, h.Store().PluginFile("version-"+program.Name), path))
		}
	}
	return found
}

// remembered returns the version of the program at a path. Asking a multiplexer would cost more than the rest of a roster,
// so a tested version is cached until the file changes, and for an hour at most, since a shim may pick another.
func (p Program) remembered(ctx context.Context, cacheFile, path string) Installed {
	info, err := os.Stat(path)
	if err != nil || p.driver == nil {
		return Installed{p, p.fromFiles(path)}
	}
	file := fmt.Sprintln(path, info.Size(), info.ModTime().UnixNano(), time.Now().Truncate(time.Hour).Unix())
	kept, _ := os.Readlink(cacheFile)
	if version, same := strings.CutPrefix(kept, file); same {
		return Installed{p, version}
	}
	installed := Installed{p, p.version(ctx, path, true)}
	if installed.Version != "" && !installed.Older() && !installed.Newer() {
		_ = disk.WriteSymlink(cacheFile, file+installed.Version) // or else it is asked again
	}
	return installed
}

func programFile(pid int) string {
	process := place.Process{ID: place.ID{PID: pid}}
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
