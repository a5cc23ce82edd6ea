package claude

import (
	"bytes"
	"encoding/json"
	"os"

	"panetalk/internal/install/setup"
)

// check finds what in the person's own settings keeps the plugin from working. The
// sandbox needs no look: the way through it is one of the edits, which doctor checks.
func check(env setup.Env) (troubles []setup.Trouble) {
	var settings struct {
		DisableAllHooks bool
		EnabledPlugins  map[string]any
	}
	file := settingsFile(env)
	if data, err := os.ReadFile(file); err != nil || json.Unmarshal(bytes.TrimPrefix(data, []byte("\uFEFF")), &settings) != nil {
		return nil // the installer's own look at its edits reports that
	}
	if settings.DisableAllHooks {
		troubles = append(troubles, setup.Trouble{
			What: "Claude Code's hooks are turned off, so it gets no mail and its shell is not guarded",
			Fix:  "remove disableAllHooks from " + file,
		})
	}
	if settings.EnabledPlugins["panetalk@skills-dir"] == false {
		troubles = append(troubles, setup.Trouble{
			What: "the panetalk plugin is disabled in Claude Code, so it has no /talk and no talk tools",
			Fix:  "claude plugin enable panetalk@skills-dir",
		})
	}
	return troubles
}
