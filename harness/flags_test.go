package harness_test

import (
	"strings"
	"testing"

	"panetalk/harness"
)

func TestFlagsKeepLimitsWholeAndOthersByName(t *testing.T) {
	for _, c := range []struct{ harness, line, limits, others string }{
		{"codex", "codex -s read-only fix-it -c key=secret", "-s read-only", "-c"},
		{"codex", "codex resume 12 -sread-only --sandbox=read-only -ckey=secret", "-sread-only --sandbox=read-only", "-c"},
		{"codex", "codex --sandbox --yolo -- -s words", "", "--sandbox --yolo"},
		{"claude", "claude --resume 12 --tools Read Grep --restricted hello --settings=secret", "--tools Read Grep --restricted", "--settings"},
		{"qwen", "node --no-warnings /x/cli.js -s --openai-api-key secret hello", "-s", "--openai-api-key"},
		{"aider", "aider --yes", "", "--yes"},
	} {
		spec := harness.Lookup(c.harness)
		limits, others := spec.Flags(strings.Fields(c.line))
		for range 2 { // what is stored is sorted again at a restore
			if strings.Join(limits, " ") != c.limits || strings.Join(others, " ") != c.others {
				t.Errorf("%s: limits %q, others %q", c.line, limits, others)
			}
			limits, others = spec.Flags(append(limits, others...))
		}
	}
}
