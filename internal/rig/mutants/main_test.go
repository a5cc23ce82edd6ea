package main

import (
	"os"
	"strings"
	"testing"
	"time"
)

func TestEachVerdict(t *testing.T) {
	t.Setenv("GOFLAGS", os.Getenv("GOFLAGS")) // run changes it
	var out strings.Builder
	sample := []string{"./testdata/sample"}
	if err := run(options{mutated: sample, tested: sample, slowest: time.Minute}, &out); err != nil {
		t.Fatal(err)
	}
	const want = `lived line 4 of testdata/sample/sample.go bound moved: n «<=» high
unreached line 13 of testdata/sample/sample.go negated: a + "/" «==» b
5 killed, 1 hung, 1 lived, 1 unreached
`
	if out.String() != want {
		t.Errorf("got\n%swant\n%s", &out, want)
	}
}
