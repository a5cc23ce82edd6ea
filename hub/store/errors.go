package store

import (
	"errors"
	"fmt"
	"io/fs"
	"syscall"

	"panetalk/hub/errs"
	"panetalk/hub/store/disk"
)

// Warnf reports an error that did not stop the operation.
func (h *Store) Warnf(message string, args ...any) {
	if h.Warn != nil {
		h.Warn(fmt.Sprintf(message, args...))
	}
}

// Wrap turns a file system or lock error into an [errs.Error] that says what to do next.
func (h *Store) Wrap(err error) error {
	var known *errs.Error
	var busy *disk.Busy
	switch {
	case err == nil || errors.As(err, &known):
		return err
	case errors.As(err, &busy):
		return errs.Locked.New("%v: %s", err, busy.Advice())
	case errors.Is(err, syscall.ENOSPC), errors.Is(err, syscall.EDQUOT), errors.Is(err, syscall.EFBIG):
		return errs.DiskFull.New("the disk that holds %s is full (%v): free some space, then try again", h.dir, err)
	case errors.Is(err, syscall.EROFS), errors.Is(err, fs.ErrPermission):
		return errs.ReadOnly.New("the hub's folder %s is read-only here (%v): make it writable, or run this command outside "+
			"the sandbox; to send, answer and read mail from inside one, use the tools talk_send, talk_reply and talk_inbox", h.dir, err)
	}
	return errs.HubFailed.New("the hub's folder %s failed (%v): check it, or set PANETALK_HOME to another", h.dir, err)
}
