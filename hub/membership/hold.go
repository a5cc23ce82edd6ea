package membership

import (
	"cmp"
	"os"

	"golang.org/x/sys/unix"

	"panetalk/harness"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// Hold is [Attach] for a plugin's one long-lived process, in a harness that
// runs its model's commands in sessions of their own. The caller must be that
// harness's own child (or a descendant of host.PID), in its session, and the only one to hold it until release
// or exit. So neither the model's shell nor a second copy of the plugin can
// attest a turn or take the mail.
//
// Mail that the conversation gets by [mail.Read] or [mail.Ask] is taken as by
// [plugin.Conversation.Take], and stays in the queue until it is [plugin.Conversation.Placed].
func Hold(h *store.Store, host Attachment) (c *identity.Caller, release func(), err error) {
	parent, err := place.Find(cmp.Or(host.PID, os.Getppid()))
	if err != nil || harness.Of(parent) != host.Harness || !sameSession(parent.PID) {
		return nil, nil, refuseHold(h, errs.NotAPlugin.New("only the extension that runs inside %s can hold its conversation; "+
			"any other program uses panetalk send and panetalk inbox", textutil.Escape(host.Harness)))
	}
	locks, err := h.HolderLocks()
	if err != nil {
		return nil, nil, h.Wrap(err)
	}
	name := identity.ProcessAddress(host.Harness, parent.ID)
	if !locks.Hold(name) {
		defer locks.Close()
		pid, _ := locks.Holder(name)
		return nil, nil, refuseHold(h, errs.ProcessHeld.New("process %d is already the bridge of this %s: "+
			"load the panetalk extension only once", pid, host.Harness))
	}
	host.PID = parent.PID
	if c, err = Attach(h, host); err != nil {
		locks.Close()
		return nil, nil, err
	}
	c.Confirms = true
	return c, locks.Close, nil
}

func refuseHold(h *store.Store, err *errs.Error) error {
	identity.LogRefusedClaim(h, identity.Identify(h).Address(), "", err.Message)
	return err
}

func sameSession(pid int) bool {
	theirs, err := unix.Getsid(pid)
	ours, _ := unix.Getsid(0)
	return err == nil && theirs == ours
}
