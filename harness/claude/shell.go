package claude

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"strings"

	"panetalk/harness/agentenv"
	"panetalk/hub/naming"
)

func shims() (dir string, found bool) {
	dir, err := agentenv.GuardDir()
	return dir, err == nil
}

// guardShell puts the guards first on the PATH of the model's shell, and panetalk last.
func guardShell() {
	dir, found := shims()
	if !found {
		return
	}
	// The shell's PATH is not the hook's: the person's start-up files may have changed it.
	const theirs = "\x00"
	vars := agentenv.Vars(dir, func(name string) string {
		if name == "PATH" {
			return theirs
		}
		return os.Getenv(name)
	})
	vars["PATH"] += ":" + filepath.Join(dir, "../../../bin")
	addToShell(strings.ReplaceAll(agentenv.Exports(vars), theirs, `'"$PATH"'`))
}

// printVariables tells the mod what to set for all that Claude Code starts.
func printVariables(out io.Writer) {
	if dir, found := shims(); found {
		_ = json.NewEncoder(out).Encode(map[string]any{"env": agentenv.Vars(dir, os.Getenv)}) // fails only if the mod has gone
	}
}

// mark sets the variable that identifies the agent to jobs that leave its process tree.
func mark(address string) {
	addToShell(agentenv.Exports(map[string]string{naming.AgentEnvVar: address}))
}

// addToShell appends to the file that Claude Code's shell reads before each
// command. Only a SessionStart hook is told of one.
func addToShell(lines string) {
	if file, err := os.OpenFile(os.Getenv("CLAUDE_ENV_FILE"), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.WriteString(lines)
		_ = file.Close()
	}
}
