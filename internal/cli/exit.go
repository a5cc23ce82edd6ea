// Package cli holds what the binaries share at their edge: exit codes,
// warnings, JSON, colour, and questions put to a person.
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

// Warn tells of something that leaves the exit code alone.
func Warn(message string) { fmt.Fprintln(os.Stderr, "panetalk: "+message) }

// An Exit is an exit code for which all has been said already.
type Exit int

func (e Exit) Error() string { return fmt.Sprintf("exit status %d", int(e)) }

// Report prints an error, and returns its exit code. An error that does not
// say what kind it is counts as a failure of the machinery.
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
	problem.Message = err.Error() // with all that was put round it, such as a file's name
	return &problem
}

// JSON writes one value and a line break, in one write.
func JSON(out io.Writer, value any) error {
	encoder := json.NewEncoder(out)
	encoder.SetEscapeHTML(false)
	return encoder.Encode(value)
}
