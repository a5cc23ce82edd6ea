package mux

import "context"

// A SessionStarter starts a session with nobody attached, and its server too if that is not running.
type SessionStarter interface {
	// StartSession returns the command by which a person attaches to the new session.
	StartSession(ctx context.Context, socket, session string) (attach string, err error)
}
