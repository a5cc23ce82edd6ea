package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"panetalk/hub/internal/disk"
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
	Candidates []Agent `json:"-"`
}

func (e *Error) Error() string { return e.Message }

func failure(kind Kind, code, message string, args ...any) *Error {
	return &Error{Kind: kind, Code: code, Message: fmt.Sprintf(message, args...)}
}

// fault turns trouble with the folder into an [Error] that gives the next step.
func (h *Hub) fault(err error) error {
	var known *Error
	var busy *disk.Busy
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case errors.As(err, &busy):
		return failure(Broken, "busy", "%v: let it go on (kill -CONT) or end it, then try again", err)
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return failure(Broken, "disk-full", "the disk that holds %s is full (%v): free some space, then try again", h.dir, err)
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return failure(Broken, "read-only", "the hub's folder %s is read-only here (%v): make it writable, or run this command outside "+
			"the sandbox; to send, answer and read mail from inside one, use the tools talk_send, talk_reply and talk_inbox", h.dir, err)
	}
	return failure(Broken, "hub-failed", "the hub's folder %s failed (%v): check it, or set PANETALK_HOME to another", h.dir, err)
}

// asError returns err as the [Error] that it is, or nil for nil.
func asError(err error) *Error {
	var known *Error
	if err == nil || errors.As(err, &known) {
		return known
	}
	return failure(Broken, "hub-failed", "%v", err)
}
