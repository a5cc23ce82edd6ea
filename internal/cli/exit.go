// Package cli holds the command-line helpers that the binaries share: exit codes, warnings, JSON, colour and prompts.
package cli

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"

	"panetalk/hub"
)

// Open opens the hub, with its warnings going to stderr.
func Open() (*hub.Hub, error) { return hub.Open(hub.Options{Warn: Warn}) }

// Warn prints a warning to stderr. It does not affect the exit code.
func Warn(message string) { fmt.Fprintln(os.Stderr, "panetalk: "+message) }

// An Exit is an error that only sets the exit code: any message has been printed already.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Report prints an error, and returns its exit code. An error with no kind counts as [hub.Broken].
func Report(err error) int {
	var exit Exit
	if err == nil || errors.As(err, &exit) {
		return int(exit)
	}
	Warn(err.Error())
	problem := Problem(err)
	if problem.Kind == hub.Tie {
		list(os.Stderr, problem.Candidates)
	}
	return int(problem.Kind)
}

// Problem returns err in the form that JSON output gives it.
func Problem(err error) *hub.Error {
	known := &hub.Error{Kind: hub.Broken, Code: "failed"}
	errors.As(err, &known)
	problem := *known
	problem.Message = err.Error() // includes the context that wrapping added, such as a file's name
	return &problem
}

// JSON writes one value and a line break, in one write.
func JSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
