package place

import (
	"strings"
	"testing"
)

func TestScriptOf(t *testing.T) {
	for line, want := range map[string]string{
		"node --max-old-space-size=8192 --no-warnings /x/gemini -p hi": "/x/gemini",
		"/usr/bin/node22 -r ./claude app.js":                           "app.js",
		"node -e claude":                                               "",
		"node --eval=1 claude":                                         "",
		"bun run opencode":                                             "opencode",
		"deno run -A pi":                                               "pi",
		"python3 -m aider --model x":                                   "aider",
		"python3 -m pydoc aider":                                       "pydoc",
		"Python -Wignore::DeprecationWarning -X dev aider":             "aider",
		"python3 -uc claude":                                           "",
		"python3 - claude":                                             "",
		"bash -lc claude":                                              "",
		"bash -n claude":                                               "",
		"bash -o pipefail claude":                                      "claude",
		"bash -euo pipefail claude":                                    "claude",
		"bash --norc":                                                  "",
		"vim claude":                                                   "",
		"":                                                             "",
	} {
		if got := ScriptIn(strings.Fields(line)); got != want {
			t.Errorf("%s: the script is %q, want %q", line, got, want)
		}
	}
}

func TestTmuxNamed(t *testing.T) {
	for value, want := range map[string]string{"/tmp/a,12,0": "/tmp/a", "/tmp/a,b/c,12,-1": "/tmp/a,b/c", "/tmp/a": "/tmp/a"} {
		if got := tmuxNamed([]string{"TMUX=" + value}); len(got) != 1 || got[0].Socket != want {
			t.Errorf("TMUX=%s names %v, want %s", value, got, want)
		}
	}
}
