package plugin

import (
	"context"
	"os"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
)

// A Pong is the answer to a ping. It says how far the ping got.
type Pong string

const (
	// FromHarness has been through the harness and back.
	FromHarness Pong = "H"
	// FromHelper comes from panetalk's process beside a harness that has only hooks.
	FromHelper Pong = "h"
)

// Ping asks an agent's plugin for a sign of life, which the model never sees. It returns "" if none comes before ctx ends.
//
// A ping is an empty file. The plugin removes it and then writes its answer to it, which those who have it open can still read.
func Ping(ctx context.Context, h *store.Store, r *directory.Record) (Pong, error) {
	file, err := os.OpenFile(h.PingFile(r), os.O_RDONLY|os.O_CREATE, 0o600)
	if err != nil {
		return "", h.Wrap(err)
	}
	defer file.Close()
	if r.HasAbility(profile.CanWake) { // any other plugin polls
		h.Mail.Notifier(naming.MailboxName(r.Address)).Notify()
	}
	for answer := make([]byte, 1); ctx.Err() == nil; time.Sleep(10 * time.Millisecond) {
		if n, _ := file.Read(answer); n > 0 {
			return Pong(answer), nil
		}
	}
	disk.Discard(file.Name())
	return "", nil
}

// Pinged reports whether a [Ping] waits for its answer.
func (c *Conversation) Pinged() bool { return disk.Exists(c.store.PingFile(c.id.Self)) }

// AnswerPing answers a [Ping], if one waits.
func (c *Conversation) AnswerPing(pong Pong) {
	file, err := os.OpenFile(c.store.PingFile(c.id.Self), os.O_WRONLY, 0)
	if err != nil {
		return
	}
	defer file.Close()
	disk.Discard(file.Name())
	_, _ = file.WriteString(string(pong)) // on a full disk there is no answer
}
