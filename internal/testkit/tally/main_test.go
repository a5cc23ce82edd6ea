package main

import (
	"strings"
	"testing"
)

func TestTally(t *testing.T) {
	const pass = `{"Action":"pass","Package":"p","Test":"TestA"}` + "\n"
	for name, c := range map[string]struct {
		events, want string
		good         bool
	}{
		"a skip is listed with its reason": {pass + `{"Action":"output","Package":"p","Test":"TestB","Output":"  no zsh\n"}
{"Action":"output","Package":"p","Test":"TestB","Output":"--- SKIP\n"}
{"Action":"skip","Package":"p","Test":"TestB"}
{"Action":"skip","Package":"no-tests"}`, "NOT RUN p TestB: no zsh\n1 passed, 0 failed, 1 not run", true},
		"an empty line is no reason": {pass + `{"Action":"output","Package":"p","Test":"TestB","Output":"  > skip slow\n"}
{"Action":"output","Package":"p","Test":"TestB","Output":"  \n"}
{"Action":"output","Package":"p","Test":"TestB","Output":"--- SKIP\n"}
{"Action":"skip","Package":"p","Test":"TestB"}`, "NOT RUN p TestB: > skip slow\n", true},
		"a test that never ended has failed": {pass + `{"Action":"output","Package":"p","Test":"TestB","Output":"panic\n"}
{"Action":"fail","Package":"p"}`, "panic\n\nFAILED p TestB\n1 passed, 1 failed", false},
		"a package that does not build has failed": {pass + `{"Action":"build-output","Output":"x.go:1: bad\n"}
{"Action":"fail","Package":"q"}`, "x.go:1: bad\n\nFAILED q\n", false},
		"no test at all is no success": {`{"Action":"pass","Package":"p"}`, "0 passed", false},
	} {
		var out strings.Builder
		if good := tally(strings.NewReader(c.events), &out, false); good != c.good || !strings.Contains(out.String(), c.want) {
			t.Errorf("%s: got %v and\n%s", name, good, &out)
		}
	}
}
