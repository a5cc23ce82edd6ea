package mux

import (
	"context"
	"errors"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"panetalk/place"
)

// Dial connects to the server, and returns a non-blocking descriptor. It avoids package net, which would slow
// the start of every guarded command.
func (s Server) Dial(ctx context.Context) (fd int, err error) {
	for {
		fd, err = connect(s.Socket)
		// A full listen queue gives EAGAIN on Linux. On macOS it gives ECONNREFUSED, as does a socket left by a dead server.
		busy := errors.Is(err, unix.EAGAIN) || errors.Is(err, unix.EINTR) || errors.Is(err, unix.ECONNREFUSED) && s.hasProcess()
		if !busy {
			return fd, err
		}
		select {
		case <-ctx.Done():
			return -1, ctx.Err()
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// IsGone reports whether an error means that no server listens at a socket.
func IsGone(err error) bool {
	return slices.ContainsFunc([]error{unix.ENOENT, unix.ECONNREFUSED, unix.ENOTDIR, unix.ENOTSOCK}, func(gone error) bool {
		return errors.Is(err, gone)
	})
}

func connect(socket string) (int, error) {
	syscall.ForkLock.RLock() // macOS cannot set close-on-exec in the same call
	fd, err := unix.Socket(unix.AF_UNIX, unix.SOCK_STREAM, 0)
	if err == nil {
		unix.CloseOnExec(fd)
	}
	syscall.ForkLock.RUnlock()
	if err != nil {
		return -1, err
	}
	if err = unix.SetNonblock(fd, true); err == nil {
		err = unix.Connect(fd, &unix.SockaddrUnix{Name: socket})
	}
	if err != nil {
		_ = unix.Close(fd) // nothing was written
		return -1, err
	}
	return fd, nil
}

// hasProcess reports whether a process runs as the server of this socket.
func (s Server) hasProcess() bool {
	return slices.ContainsFunc(place.Processes(), func(p place.Process) bool {
		role := s.Driver.Recognize(p)
		return role.Server && len(role.Sockets) > 0 && SameSocket(role.Sockets[0], s.Socket)
	})
}

// PID returns the process that listens at the socket, or 0 if that cannot be seen.
func (s Server) PID(ctx context.Context) (int, error) {
	ctx, cancel := WithDefaultTimeout(ctx)
	defer cancel()
	fd, err := s.Dial(ctx)
	if err != nil {
		return 0, s.NoResponseError(err)
	}
	defer func() { _ = unix.Close(fd) }() // nothing was written
	return place.PeerPID(fd), nil
}
