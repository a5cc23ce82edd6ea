package codex

import (
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"

	"panetalk/harness/agentenv"
	"panetalk/internal/install/setup"
	"panetalk/internal/versions"
)

// config is the part of config.toml on which the plugin depends.
type config struct {
	Features struct{ Hooks *bool }
	Hooks    struct {
		State map[string]struct {
			Enabled     *bool
			TrustedHash string `toml:"trusted_hash"`
		}
	}
	Servers map[string]struct {
		Enabled  *bool
		Approval string `toml:"default_tools_approval_mode"`
		Tools    map[string]struct {
			Approval string `toml:"approval_mode"`
		}
	} `toml:"mcp_servers"`
	Shell struct {
		Inherit     string
		IncludeOnly []string `toml:"include_only"`
		Set         map[string]string
	} `toml:"shell_environment_policy"`
	TUI struct {
		Title []string `toml:"terminal_title"`
	}
}

func readConfig(path string) (c config, err error) {
	_, err = toml.DecodeFile(path, &c)
	return c, err
}

// guarded reports whether the installer could set the variables of Codex's shell, and Codex lets them through.
func (c config) guarded() bool {
	passes := len(c.Shell.IncludeOnly) == 0 || slices.ContainsFunc(c.Shell.IncludeOnly, func(pattern string) bool {
		matches, _ := filepath.Match(strings.ToUpper(pattern), "BASH_ENV")
		return matches
	})
	return passes && strings.HasSuffix(c.Shell.Set["BASH_ENV"], "/shell/bash_env")
}

func approvesWithServer(env setup.Env, tool string) bool {
	c, err := readConfig(settings(env, "config.toml"))
	ours := c.Servers["panetalk"]
	return err != nil || ours.Approval == "approve" && ours.Tools[tool].Approval == ""
}

func off(setting *bool) bool { return setting != nil && !*setting }

// check returns what keeps an installed plugin from working.
func check(env setup.Env) (problems []setup.Problem) {
	path := settings(env, "config.toml")
	c, err := readConfig(path)
	if err != nil {
		return []setup.Problem{{What: err.Error(), Fix: "fix " + path}}
	}
	idle := c.idleHooks(settings(env, "hooks.json"))
	_, noRules := os.Stat(settings(env, "rules/panetalk.rules"))
	for _, one := range []struct {
		found     bool
		what, fix string
	}{
		{off(c.Features.Hooks), "hooks are turned off, so Codex gets no mail", "remove hooks = false from [features] in " + path},
		{len(idle) > 0, "these hooks are not trusted, or are turned off: " + strings.Join(idle, ", "), trustAdvice(idle)},
		{off(c.Servers["panetalk"].Enabled), "the MCP server is turned off, so Codex has no talk tools and is never woken",
			"remove enabled = false from [mcp_servers.panetalk] in " + path},
		{noRules != nil, "the sandbox stops the panetalk command from writing to the hub", "panetalk install"},
		{!slices.Contains(c.TUI.Title, "thread-id") && !slices.Contains(c.TUI.Title, "session-id"),
			"the terminal title does not show the thread, so an agent's pane is unknown", `add "thread-id" to tui.terminal_title in ` + path},
	} {
		if one.found {
			problems = append(problems, setup.Problem{What: one.what, Fix: one.fix})
		}
	}
	return append(problems, checkShells(env)...)
}

// trustAdvice says how to get hooks trusted. A Codex that lacks an event does not offer its hook.
func trustAdvice(idle []string) string {
	const trust = "start codex, and trust them in /hooks"
	if len(idle) == 0 {
		return ""
	}
	program, _ := versions.Lookup(Harness)
	if found := versions.OnPath([]versions.Program{program}, true); len(found) > 0 && found[0].Older() {
		return fmt.Sprintf("upgrade Codex first, since %s may lack some of them; then %s", found[0].Version, trust)
	}
	return trust + "; if one is not listed there, upgrade Codex"
}

// checkShells has Codex itself start login shells, with the variables that a model's commands get, and asks each
// where its PATH leads. That also proves that Codex accepts its settings.
func checkShells(env setup.Env) (problems []setup.Problem) {
	if !setup.OnPath(Harness) {
		return nil
	}
	config := settings(env, "config.toml")
	for _, name := range []string{"bash", "zsh"} {
		shell, err := exec.LookPath(name)
		if err != nil || name != "bash" && name != filepath.Base(os.Getenv("SHELL")) {
			continue
		}
		// No sandbox: it changes no variable, and cannot start on every machine.
		probe := []string{Harness, "sandbox", "-c", `sandbox_mode="danger-full-access"`, "--", shell, "-lc"}
		switch found, err := agentenv.Probe(os.Environ(), probe...); {
		case err != nil:
			return []setup.Problem{{What: "Codex could not run a command: " + err.Error(), Fix: "fix what it names, or upgrade Codex"}}
		case setup.RealPath(filepath.Dir(found)) != env.Libexec("shims"):
			problems = append(problems, setup.Problem{
				What: fmt.Sprintf("the guards are not on the PATH of Codex's %s, which finds %q", name, found),
				Fix: "in " + config + ", let [shell_environment_policy] pass BASH_ENV, SHLVL, ZDOTDIR and PANETALK_* " +
					`(inherit = "all", in include_only if you have it, not in exclude), and set none of them yourself; then panetalk install`,
			})
		}
	}
	return problems
}

// A hookGroup is an item of an event's list in hooks.json.
type hookGroup struct{ Hooks []struct{ Command string } }

func (g hookGroup) command() string {
	if len(g.Hooks) == 0 {
		return ""
	}
	return g.Hooks[0].Command
}

func readHooks(path string) map[string][]hookGroup {
	var file struct{ Hooks map[string][]hookGroup }
	text, _ := os.ReadFile(path)
	_ = json.Unmarshal(text, &file) // the installer reports a file that is missing or broken
	return file.Hooks
}

// idleHooks lists the events for which Codex will not run our hook. Codex records trust by file, event
// and position. Only Codex can tell whether the recorded hash still matches.
func (c config) idleHooks(path string) (events []string) {
	for event, groups := range readHooks(path) {
		for i, group := range groups {
			if strings.HasSuffix(group.command(), HookWords) &&
				!c.trusts(fmt.Sprintf("/hooks.json:%s:%d:0", snakeCase(event), i), path) {
				events = append(events, event)
			}
		}
	}
	slices.Sort(events)
	return events
}

// trusts compares files and not paths, since Codex may have resolved a link.
func (c config) trusts(keyEnd, path string) bool {
	ours, _ := os.Stat(path)
	for key, state := range c.Hooks.State {
		if dir, found := strings.CutSuffix(key, keyEnd); found {
			if theirs, err := os.Stat(dir + "/hooks.json"); err == nil && os.SameFile(ours, theirs) {
				return state.TrustedHash != "" && !off(state.Enabled)
			}
		}
	}
	return false
}

func snakeCase(name string) string {
	var snake strings.Builder
	for i, r := range name {
		if unicode.IsUpper(r) && i > 0 {
			snake.WriteByte('_')
		}
		snake.WriteRune(unicode.ToLower(r))
	}
	return snake.String()
}
