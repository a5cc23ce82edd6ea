package rig

import (
	"os"
	"syscall"
	"time"

	"panetalk/internal/testkit/remote"
)

// Hook runs a command as Claude Code runs a hook: as the stand-in's own child,
// with the event on a socket. It must succeed. Hook returns how long it took, as [Agent.Time] does.
func (a *Agent) Hook(event string, argv ...string) time.Duration {
	a.w.t.Helper()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, syscall.SOCK_STREAM, 0)
	must(a.w.t, err)
	ours, theirs := os.NewFile(uintptr(pair[0]), "event"), os.NewFile(uintptr(pair[1]), "event")
	defer ours.Close()
	defer theirs.Close()
	_, err = ours.WriteString(event)
	must(a.w.t, err)
	reply, err := remote.Call(a.dir+"/socket", remote.Request{Argv: argv, Env: a.env}, remote.Streams{theirs, theirs, theirs}, nil)
	must(a.w.t, err)
	if reply.Code != 0 {
		a.w.t.Fatalf("%q exited %d on %s", argv, reply.Code, event)
	}
	return reply.Took
}
