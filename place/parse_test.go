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
