package promises

import (
	"io/fs"
	"os"
	"regexp"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
	"panetalk/mux/muxes"
)

// inSource returns the first group of each match in the product's Go files below a folder.
func inSource(t *testing.T, dir string, pattern *regexp.Regexp) (words []string) {
	t.Helper()
	rig.Prefix(t) // ties a cached result to the sources
	checkout := os.DirFS(rig.Checkout())
	check(t, fs.WalkDir(checkout, dir, func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := fs.ReadFile(checkout, path)
		for _, found := range pattern.FindAllSubmatch(text, -1) {
			words = append(words, string(found[1]))
		}
		return err
	}))
	return words
}

func TestErrorCodes(t *testing.T) {
	t.Parallel()
	code := regexp.MustCompile(`(?:Code\{\w+, |Code(?::|\w* +=) +)"([a-z0-9-]+)"`)
	var codes []string
	for _, dir := range []string{"cmd", "hub", "internal", "harness", "mux"} {
		codes = append(codes, inSource(t, dir, code)...)
	}
	for _, prefix := range inSource(t, "mux", regexp.MustCompile(`"(not-in-)" ?\+`)) {
		for _, name := range muxes.All.Names() {
			codes = append(codes, prefix+name)
		}
	}
	holdTo(t, "codes.txt", codes)
}

func TestKeysOfRulesAndCharters(t *testing.T) {
	t.Parallel()
	var keys []string
	for file, dir := range map[string]string{"rules.toml": "hub/rules", "charter.md": "internal/relay"} {
		for _, key := range inSource(t, dir, regexp.MustCompile(`toml:"(\w+)`)) {
			keys = append(keys, file+" "+key)
		}
	}
	holdTo(t, "keys.txt", keys)
}
