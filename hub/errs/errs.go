package errs

import (
	"errors"
	"fmt"

	"panetalk/hub/profile"
)

// A Kind is a class of [Error]. Its value is the exit code that commands give it.
type Kind int

// The kinds of error.
const (
	NotFound  Kind = 1 + iota // nothing matches, no such id, or a wait ran out
	BadInput                  // bad usage or bad input
	Tie                       // several fit, and nothing was sent
	Refused                   // by a rule, a limit, missing consent, a held name, or who is calling
	Uncertain                 // it may have arrived
	Broken                    // the hub's folder or the link failed
)

// An Error says what happened and what to do next. Programs go by Kind and Code.
type Error struct {
	Kind    Kind   `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Candidates are those to choose from for the codes "tie" and "group", and
	// the recipient for "approval-required".
	Candidates []profile.Agent `json:"-"`
}

func (e *Error) Error() string { return e.Message }

func New(kind Kind, code, message string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(message, args...)}
}

// As returns err as the [Error] that it is, or nil for nil.
func As(err error) *Error {
	var known *Error
	if err == nil || errors.As(err, &known) {
		return known
	}
	return New(Broken, "hub-failed", "%v", err)
}

func TooLong(what string, limit int64) *Error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	} else if limit%(1<<10) == 0 {
		size = fmt.Sprintf("%d KiB", limit>>10)
	}
	return New(BadInput, "too-long", "%s is over the limit of %s: shorten it", what, size)
}
