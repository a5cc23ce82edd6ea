package promises

import (
	"go/scanner"
	"go/token"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"panetalk/harness/talk"
	"panetalk/internal/testkit/rig"
)

var (
	// advisedLine finds "panetalk" where a message tells its reader to run it, and the words up to the clause's end.
	advisedLine = regexp.MustCompile("(?:^ *|: +|`|&& |\\b(?:run|see|with|use|then|or|by) )panetalk ([a-z][^,;:`()\n]*)")
	advisedTool = regexp.MustCompile(`\btalk_[a-z]*`)
)

// literals returns each string in the product's source, with the file that holds it.
func literals(t *testing.T) map[string]string {
	t.Helper()
	found, checkout := map[string]string{}, os.DirFS(rig.Checkout())
	check(t, fs.WalkDir(checkout, ".", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") || strings.Contains(path, "testkit") {
			return err
		}
		source, err := fs.ReadFile(checkout, path)
		var s scanner.Scanner
		s.Init(token.NewFileSet().AddFile(path, -1, len(source)), source, nil, 0)
		for _, kind, literal := s.Scan(); kind != token.EOF; _, kind, literal = s.Scan() {
			if text, err := strconv.Unquote(literal); kind == token.STRING && err == nil {
				found[text] = path
			}
		}
		return err
	}))
	return found
}

func TestMessagesAdviseOnlyCommandsFlagsAndToolsThatExist(t *testing.T) {
	rig.SkipIfShort(t, "it checks every message in the source")
	t.Parallel()
	known, checked := commands(fullWorld(t), "panetalk"), 0
	for text, path := range literals(t) {
		for _, name := range advisedTool.FindAllString(text, -1) {
			exists := slices.ContainsFunc(talk.Tools(), func(tool talk.Tool) bool { return tool.Name == name })
			if !exists && text != name && !strings.HasPrefix(path, "resolve/") {
				t.Errorf("%s: there is no tool %s: %q", path, name, text)
			}
		}
		for _, line := range advisedLine.FindAllStringSubmatch(text, -1) {
			words := strings.Fields(line[1])
			command := "panetalk " + strings.TrimSuffix(strings.TrimRight(words[0], "."), "%s")
			if !slices.Contains(known, command) {
				if !strings.HasPrefix(strings.TrimLeft(line[0], ": "), "panetalk") { // else it is a sentence about panetalk
					t.Errorf("%s: there is no command %s: %q", path, command, text)
				}
				continue
			}
			checked++
			for _, word := range words[1:] {
				word = strings.Trim(word, "[].")
				if word == "--" || word == "panetalk" {
					break
				} else if exists := slices.Contains(known, command+" "+word); exists && word[0] != '-' {
					command += " " + word
				} else if !exists && strings.HasPrefix(word, "--") {
					t.Errorf("%s: %s has no flag %s: %q", path, command, word, text)
				}
			}
		}
	}
	if checked < 100 {
		t.Errorf("only %d lines of advice were found", checked)
	}
}
