package engine_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"panetalk/harness/engine"
)

func TestARecentLineIsFoundWithoutReadingTheWholeTail(t *testing.T) {
	const filler = 5000
	transcript := engine.Transcript{Path: filepath.Join(t.TempDir(), "transcript")}
	text := "early\n" + strings.Repeat(strings.Repeat("x", 99)+"\n", filler) + "late\n"
	if err := os.WriteFile(transcript.Path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	for _, wanted := range []string{"early\n", "late\n"} {
		read := 0
		found := transcript.SearchNewest(0, func(line []byte) bool { read++; return string(line) == wanted })
		if !found || read > filler/10 {
			t.Errorf("%q: found %v after %d lines", wanted, found, read)
		}
	}
}
