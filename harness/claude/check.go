package claude

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"

	"panetalk/internal/install/setup"
)

// userSettings is the part of settings.json on which the plugin depends.
type userSettings struct {
	DisableAllHooks bool
	EnabledPlugins  map[string]any
	Permissions     struct{ Allow, Ask []string }
}

// readSettings returns empty settings if the file is missing or broken. Claude Code then ignores it, and doctor reports it with the edits.
func readSettings(env setup.Env) (s userSettings) {
	data, _ := os.ReadFile(settingsFile(env))
	_ = json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &s)
	return s
}

func approvesWithServer(env setup.Env, tool string) bool {
	rules := readSettings(env).Permissions
	return slices.Contains(rules.Allow, toolPrefix) && !slices.Contains(append(rules.Allow, rules.Ask...), toolPrefix+"__"+tool)
}

// check finds what in the person's own settings keeps the plugin from working. It skips the sandbox:
// the exceptions to that are among the edits, which doctor checks.
func check(env setup.Env) (problems []setup.Problem) {
	own, file := readSettings(env), settingsFile(env)
	if own.DisableAllHooks {
		problems = append(problems, setup.Problem{
			What: "Claude Code's hooks are turned off, so it gets no mail and its shell is not guarded",
			Fix:  "remove disableAllHooks from " + file,
		})
	}
	if own.EnabledPlugins["panetalk@skills-dir"] == false {
		problems = append(problems, setup.Problem{
			What: "the panetalk plugin is disabled in Claude Code, so it has no /talk and no talk tools",
			Fix:  "claude plugin enable panetalk@skills-dir",
		})
	}
	return problems
}
