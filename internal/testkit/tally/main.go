// Tally runs go test with its arguments, and ends with a count in which a
// skipped test is listed as NOT RUN, so that it cannot pass for a success.
package main

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
)

func main() {
	cmd := exec.Command("go", append([]string{"test", "-json"}, os.Args[1:]...)...)
	cmd.Stderr = os.Stderr
	events, err := cmd.StdoutPipe()
	if err == nil {
		err = cmd.Start()
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
	good := tally(events, os.Stdout, slices.Contains(os.Args, "-v"))
	if cmd.Wait() != nil || !good {
		os.Exit(1)
	}
}

// An event is a line of go test -json.
type event struct{ Action, Package, Test, Output string }

type count struct {
	out            io.Writer
	verbose        bool
	output         map[[2]string][]string // of the tests and packages that have not ended
	passed         int
	failed, notRun []string
}

// tally prints what failed as it goes, and reports whether tests ran and none failed.
func tally(events io.Reader, out io.Writer, verbose bool) bool {
	c := count{out: out, verbose: verbose, output: map[[2]string][]string{}}
	for lines := bufio.NewReader(events); ; {
		line, err := lines.ReadBytes('\n')
		var e event
		if json.Unmarshal(line, &e) == nil {
			c.add(e)
		} else {
			fmt.Fprintf(out, "%s", line)
		}
		if err != nil {
			break
		}
	}
	fmt.Fprintln(out)
	for _, name := range c.notRun {
		fmt.Fprintln(out, "NOT RUN", name)
	}
	for _, name := range c.failed {
		fmt.Fprintln(out, "FAILED", name)
	}
	fmt.Fprintf(out, "%d passed, %d failed, %d not run (subtests count)\n", c.passed, len(c.failed), len(c.notRun))
	return len(c.failed) == 0 && c.passed > 0
}

func (c *count) add(e event) {
	key := [2]string{e.Package, e.Test}
	switch e.Action {
	case "build-output":
		fmt.Fprint(c.out, e.Output)
	case "output":
		if c.verbose || e.Test == "" && strings.HasPrefix(e.Output, "ok ") {
			fmt.Fprint(c.out, e.Output)
		}
		if !strings.HasPrefix(e.Output, "=== ") {
			c.output[key] = append(c.output[key], e.Output)
		}
	case "pass", "skip", "fail":
		c.end(e)
		delete(c.output, key)
	}
}

func (c *count) end(e event) {
	output := c.output[[2]string{e.Package, e.Test}]
	name := strings.TrimSpace(e.Package + " " + e.Test)
	switch {
	case e.Action == "fail" && e.Test == "":
		// A panic or a time-out leaves tests that never ended.
		for key := range c.output {
			if key[0] == e.Package && key[1] != "" {
				c.end(event{Action: "fail", Package: key[0], Test: key[1]})
			}
		}
		c.show(output)
		if !slices.ContainsFunc(c.failed, func(test string) bool { return strings.HasPrefix(test, name+" ") }) {
			c.failed = append(c.failed, name)
		}
	case e.Action == "fail":
		c.show(output)
		c.failed = append(c.failed, name)
	case e.Test == "":
	case e.Action == "pass":
		c.passed++
	default:
		// The last line of text before "--- SKIP" is the reason. A script's log ends with an empty one.
		output = slices.DeleteFunc(output, func(line string) bool { return strings.TrimSpace(line) == "" })
		if len(output) > 1 {
			name += ": " + strings.TrimSpace(output[len(output)-2])
		}
		c.notRun = append(c.notRun, name)
	}
}

func (c *count) show(output []string) {
	if !c.verbose {
		fmt.Fprint(c.out, strings.Join(output, ""))
	}
}
