package plugin

import (
	"cmp"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/membership"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// An Attachment is what a plugin says of the harness that it runs in.
type Attachment struct {
	Harness      string
	Conversation string // the harness's own id for it
	// Provisional says that the harness has no conversation yet, and that the id is the plugin's own.
	// The conversation that its process attaches next takes over the mail.
	Provisional bool
	// PID is the process that holds the conversation; 0 means the nearest harness above this process.
	// It must be an ancestor, unless this process is below a shared daemon.
	PID     int
	Cwd     string   // where the conversation works, if the process cannot tell
	Can     []string // of CanWake, CanSteer, CanInterrupt, CanRead, CanTurns
	Guarded bool     // the plugin puts the guards first on its shell's PATH
}

// Attach joins a conversation, or resumes it. The address is derived from the conversation. It takes over the name and role that
// its process had, and the mail that was sent before any plugin had joined, but no other conversation's mail. From the process's
// previous conversation it inherits the denies and pause, and none of the approvals.
func Attach(opened *hub.Hub, attachment Attachment) (*Conversation, error) {
	h := opened.Store()
	if attachment.Conversation == "" || attachment.Harness == "" {
		return nil, errs.Usage.New("a plugin must name its harness and its conversation")
	}
	c := &identity.Caller{Store: h, Ancestry: place.Ancestry(os.Getpid())}
	above, err := holder(c, attachment.PID)
	if err != nil {
		return nil, err
	}
	process := above[0]
	where := place.Place{Machine: h.Machine()}
	if !harness.IsSharedDaemon(process) {
		where = identity.Locate(h, above)
	}
	if attachment.Cwd != "" {
		where.Cwd = attachment.Cwd
		where.Project, where.Branch = place.Project(attachment.Cwd)
	}
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return nil, h.Wrap(err)
	}
	defer lock.Release()
	address := identity.ConversationAddress(h, attachment.Harness, attachment.Conversation)
	r := cmp.Or(identity.Local(h, address), &directory.Record{Address: address, Harness: attachment.Harness})
	if r.Process != process.ID && r.Life() == place.Alive && !identity.IsSharedDaemon(r.Process) && !harness.IsSharedDaemon(process) {
		err := errs.ConversationHeld.New("this conversation is also open in process %d at %s, which gets its mail: "+
			"close one of the two", r.Process.PID, textutil.Escape(r.Place.String()))
		identity.LogAccessDenied(h, "", address, err.Message)
		return nil, err
	}
	moved := r.Process != process.ID
	r.Conversation, r.Process, r.Place, r.Joined = attachment.Conversation, process.ID, where, clock.Now()
	r.Can, r.Guarded, r.ReplacedBy, r.Stopped = attachment.Can, attachment.Guarded, "", false
	if !harness.IsSharedDaemon(process) {
		limits, others := harness.Lookup(r.Harness).Flags(process.Args())
		r.Flags = append(limits, others...)
	}
	before := predecessor(h, r, above)
	if moved && before == nil {
		r.Parent = ""
		identity.InheritFromStarter(h, r, h.Agents.ByProcess(r.Process)) // what is left of a lost record
		identity.InheritFromStarter(h, r, identity.StarterOf(h, above))
	}
	if attachment.Provisional {
		r.Conversation = ""
	}
	if err := membership.ReplaceRecord(h, r, before, !harness.IsSharedDaemon(process)); err != nil {
		return nil, h.Wrap(err)
	}
	if before != nil && before.ReplacedBy != "" {
		mail.ReportStranded(h, before)
	}
	h.Agents.ShowAlive()
	c.Self = r
	identity.LogAction(h, "joined", r, nil, where.String())
	return Of(opened, c), h.UpdateActivity(r, func(a *store.Activity) { a.State = cmp.Or(a.State, profile.Idle) })
}

// AttachExclusive is [Attach] for a plugin's one long-lived process, in a harness that runs its model's commands
// in their own Unix sessions. The caller must be that harness's own child (or a descendant of attachment.PID), in
// its session, and the only one attached until release or exit. So neither the model's shell nor a second copy of
// the plugin can report a prompt as typed or take the mail.
//
// Mail that the conversation gets by [mail.Read] or [mail.Ask] is taken as by
// [Conversation.Take], and stays in the queue until [Conversation.MarkPlaced] is called.
func AttachExclusive(opened *hub.Hub, attachment Attachment) (c *Conversation, release func(), err error) {
	h := opened.Store()
	parent, err := place.Find(cmp.Or(attachment.PID, os.Getppid()))
	if err != nil || harness.Of(parent) != attachment.Harness || !sameSession(parent.PID) {
		return nil, nil, refuseHold(h, errs.NotAPlugin.New("only the extension that runs inside %s can hold its conversation; "+
			"any other program uses panetalk send and panetalk inbox", textutil.Escape(attachment.Harness)))
	}
	locks, err := h.HolderLocks()
	if err != nil {
		return nil, nil, h.Wrap(err)
	}
	name := identity.ProcessAddress(attachment.Harness, parent.ID)
	if !locks.Hold(name) {
		defer locks.Close()
		pid, _ := locks.Holder(name)
		return nil, nil, refuseHold(h, errs.ProcessHeld.New("process %d is already the bridge of this %s: "+
			"load the panetalk extension only once", pid, attachment.Harness))
	}
	attachment.PID = parent.PID
	if c, err = Attach(opened, attachment); err != nil {
		locks.Close()
		return nil, nil, err
	}
	c.id.ConfirmsDelivery = true
	return c, locks.Close, nil
}

func refuseHold(h *store.Store, err *errs.Error) error {
	identity.LogAccessDenied(h, identity.Identify(h).Address(), "", err.Message)
	return err
}

func sameSession(pid int) bool {
	theirs, err := unix.Getsid(pid)
	ours, _ := unix.Getsid(0)
	return err == nil && theirs == ours
}

// holder returns the ancestry of the process that holds a conversation.
func holder(c *identity.Caller, pid int) ([]place.Process, error) {
	above := c.Ancestry
	if pid != 0 {
		above = place.Ancestry(pid)
	}
	if harnesses := harness.Agents(above); len(harnesses) > 0 && (pid == 0 || harness.Of(above[0]) != "") {
		above = above[slices.IndexFunc(above, func(p place.Process) bool { return p.ID == harnesses[0].ID }):]
	} else if pid == 0 {
		above = nil
	}
	if len(above) == 0 || (!c.DescendsFrom(above[0].ID) && !slices.ContainsFunc(c.Ancestry, harness.IsSharedDaemon)) {
		return nil, errs.NotAPlugin.New("only a harness's own plugin can join its conversation; any other program uses panetalk join")
	}
	return above, nil
}

// predecessor returns the record by which r's process, or the program that `run` started for it, was known.
func predecessor(h *store.Store, r *directory.Record, above []place.Process) *directory.Record {
	if harness.IsSharedDaemon(above[0]) {
		return nil
	}
	before := h.Agents.ByProcess(r.Process)
	if before == nil {
		harnesses := harness.Agents(above[1:])
		before = identity.WrapperOf(h, above[1:], harnesses)
	}
	if before != nil && (before.Address == r.Address || !before.Stored()) {
		return nil
	}
	return before
}

// Reopen returns a conversation that is attached and live, at the cost of one
// small read, for a hook that runs at every step. It is nil if there is none, or
// if the process tree shows that it is not the caller's.
func Reopen(opened *hub.Hub, harnessName, conversation string) *Conversation {
	h := opened.Store()
	r := h.Agents.ByAddress(identity.ConversationAddress(h, harnessName, conversation))
	if r == nil || r.Conversation == "" || r.Life() == place.Dead {
		return nil
	}
	c := &identity.Caller{Store: h, Self: r}
	for pid := os.Getpid(); pid > 0; {
		process, err := place.Find(pid)
		if err != nil {
			break
		}
		c.Ancestry = append(c.Ancestry, process)
		if process.ID == r.Process || harness.IsSharedDaemon(process) {
			return Of(opened, c)
		}
		pid = process.Parent
	}
	return nil
}
