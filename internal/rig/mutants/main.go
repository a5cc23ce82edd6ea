// Mutants changes one operator at a time in the packages named, and lists the
// changes that no test notices. Tools that build once for each mutant need hours
// for the resolver alone; this one builds once, and runs only the tests that reach a mutant.
// A test that hangs is killed, and leaves its world's processes for you to end.
//
//	go run ./internal/rig/mutants [-tests PACKAGES] [-slowest DUR] [-only FILE] PACKAGE…
package main

import (
	"cmp"
	"errors"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"
)

type verdict string

const (
	killed    verdict = "killed"
	hung      verdict = "hung"
	lived     verdict = "lived"
	unreached verdict = "unreached"
)

type options struct {
	mutated, tested []string
	slowest         time.Duration
	only            string // an earlier report
}

func main() {
	tests := flag.String("tests", "", "the packages whose tests judge, if not those that are mutated")
	slowest := flag.Duration("slowest", time.Second, "leave out the tests that take more processor time than this")
	only := flag.String("only", "", "try only the mutants in this file, an earlier run's output")
	flag.Parse()
	o := options{mutated: flag.Args(), tested: strings.Fields(cmp.Or(*tests, strings.Join(flag.Args(), " "))), slowest: *slowest}
	var err error
	if *only != "" {
		var report []byte
		report, err = os.ReadFile(*only)
		o.only = "\n" + string(report)
	}
	if err == nil {
		err = run(o, os.Stdout)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "mutants:", err)
		os.Exit(1)
	}
}

func run(o options, out io.Writer) error {
	if len(o.mutated) == 0 {
		return errors.New("name the packages to mutate, such as ./resolve/internal/words")
	}
	work, err := os.MkdirTemp("", "mutants")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(work) }()
	sites, err := overlay(work, o.mutated)
	if err != nil {
		return err
	}
	// The programs that tests build get the mutants too.
	if err := os.Setenv("GOFLAGS", os.Getenv("GOFLAGS")+" -overlay="+filepath.Join(work, "overlay.json")); err != nil {
		return err
	}
	trials, err := findTrials(work, o.tested, o.slowest)
	if err != nil {
		return err
	}
	count := map[verdict]int{}
	for i, s := range sites {
		name := s.file + " " + s.change + "\n" // with no line, since edits move those
		if o.only != "" && !strings.Contains(o.only, " "+name) {
			continue
		}
		if err := os.WriteFile(filepath.Join(work, "alive"), []byte(strconv.Itoa(i+1)), 0o600); err != nil {
			return err
		}
		v := judge(i+1, trials)
		if count[v]++; v == lived || v == unreached {
			fmt.Fprintf(out, "%s line %d of %s", v, s.line, name)
		}
	}
	_, err = fmt.Fprintf(out, "%d killed, %d hung, %d lived, %d unreached\n", count[killed], count[hung], count[lived], count[unreached])
	return err
}

func judge(id int, trials []*trial) verdict {
	v := unreached
	for _, t := range trials {
		if t.reaches[id] {
			if v = t.run(); v != lived {
				break
			}
		}
	}
	return v
}
