package hub

import (
	"cmp"
	"errors"
	"os"

	"golang.org/x/sys/unix"

	"panetalk/harness"
	"panetalk/hub/internal/disk"
	"panetalk/place"
)

// Hold is [Hub.Attach] for a plugin's one long-lived process, in a harness that
// runs its model's commands in sessions of their own. The caller must be that
// harness's own child (or a descendant of host.PID), in its session, and the only one to hold it until release
// or exit. So neither the model's shell nor a second copy of the plugin can
// attest a turn or take the mail.
//
// Mail that the conversation gets by [Caller.Read] or [Caller.Ask] is taken as by
// [Conversation.Take], and stays in the queue until it is [Conversation.Placed].
func (h *Hub) Hold(host Host) (c *Conversation, release func(), err error) {
	parent, err := place.Find(cmp.Or(host.PID, os.Getppid()))
	if err != nil || harness.Of(parent) != host.Harness || !sameSession(parent.PID) {
		return nil, nil, h.refuseHold("not-a-plugin", "only the extension that runs inside %s can hold its conversation; any other program uses panetalk send and panetalk inbox", Inert(host.Harness))
	}
	claim, err := disk.Claim(h.file("holders.lock"), processAddress(host.Harness, parent.ID))
	var busy *disk.Busy
	if errors.As(err, &busy) {
		return nil, nil, h.refuseHold("process-held", "process %d already speaks for this %s: load the panetalk extension only once", busy.PID, host.Harness)
	} else if err != nil {
		return nil, nil, h.fault(err)
	}
	host.PID = parent.PID
	if c, err = h.Attach(host); err != nil {
		claim.Release()
		return nil, nil, err
	}
	c.confirms = true
	return c, claim.Release, nil
}

func (h *Hub) refuseHold(code, message string, args ...any) error {
	err := failure(Refused, code, message, args...)
	h.logClaim(h.Caller().Address(), "", err.Message)
	return err
}

func sameSession(pid int) bool {
	theirs, err := unix.Getsid(pid)
	ours, _ := unix.Getsid(0)
	return err == nil && theirs == ours
}
