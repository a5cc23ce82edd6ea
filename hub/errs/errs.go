// Package errs has the one error type of the hub and the commands, and its codes. Make one with [Code.New].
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
	Tie                       // several match, and nothing was sent
	Refused                   // by a rule, a limit, missing consent, a held name, or who is calling
	Uncertain                 // it may have arrived
	Broken                    // the hub's folder or the link failed
)

// An Error says what happened and what to do next. Programs should check Kind and Code.
type Error struct {
	Kind    Kind   `json:"-"`
	Code    string `json:"code"`
	Message string `json:"message"`
	// Candidates are those to choose from for the codes "tie" and "group", and
	// the recipient for "approval-required".
	Candidates []profile.Agent `json:"-"`
}

func (e *Error) Error() string { return e.Message }

// A Code is the name by which programs identify an [Error], with its kind. The codes are listed in codes.go.
type Code struct {
	Kind Kind
	Name string
}

// Named returns a code that the rules, a receipt or another machine supply.
func Named(kind Kind, name string) Code { return Code{kind, name} }

// With returns the code with another kind than its usual one.
func (c Code) With(kind Kind) Code { return Code{kind, c.Name} }

// New returns an error of this code.
func (c Code) New(format string, args ...any) *Error {
	return &Error{Kind: c.Kind, Code: c.Name, Message: fmt.Sprintf(format, args...)}
}

// Matches reports whether err is an [Error] of this code.
func (c Code) Matches(err error) bool {
	known, _ := errors.AsType[*Error](err)
	return known != nil && known.Code == c.Name
}

// As converts err to an [Error]. It returns nil for nil, and a [HubFailed] error for any other type.
func As(err error) *Error {
	if known, ok := errors.AsType[*Error](err); ok || err == nil {
		return known
	}
	return HubFailed.New("%v", err)
}

// OverLimit returns the error for an input that has more than limit bytes.
func OverLimit(what string, limit int64) *Error {
	size := fmt.Sprintf("%d bytes", limit)
	if limit%(1<<20) == 0 {
		size = fmt.Sprintf("%d MiB", limit>>20)
	} else if limit%(1<<10) == 0 {
		size = fmt.Sprintf("%d KiB", limit>>10)
	}
	return TooLong.New("%s is over the limit of %s: shorten it", what, size)
}
