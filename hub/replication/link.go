// Package replication mirrors agents, mail and the person's controls between linked machines.
//
// A transport drives a [Link]. The rest of the hub knows this package only as a [store.Replicator].
package replication

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"strings"
	"sync"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
	"panetalk/place"
)

// A Link is a transport's interface to the hub, through which it mirrors agents, mail and a person's controls between
// machines. The data is opaque to the transport, which must guarantee two things: that each batch and description
// comes from the machine named, and that batches arrive in order, at least once.
//
// Its methods may be called concurrently, except two calls of Forward, or two of Receive, for the same machine.
type Link struct {
	store *store.Store

	mu        sync.Mutex
	forwarded map[string]int64    // by machine: the sequence number up to which its outbox has nothing to send
	foreign   map[string]bool     // the mailboxes of other machines' agents, as of the last scan
	unjoined  []*directory.Record // agents with no record, as of the last scan
}

// NewLink returns the hub's side of the link.
func NewLink(h *store.Store) *Link { return &Link{store: h, forwarded: map[string]int64{}} }

// linkedPeers returns the key of each linked machine, by name.
func linkedPeers(h *store.Store) (keys map[string]string) {
	_ = disk.ReadJSON(h.PeersFile(), &keys) // an unlinked machine has no such file
	return keys
}

// peerNamed returns the linked machine of a name, in its own spelling, or "".
func peerNamed(h *store.Store, name string) string {
	for peer := range linkedPeers(h) {
		if strings.EqualFold(peer, name) {
			return peer
		}
	}
	return ""
}

// Rename stores another name for this machine.
func (l *Link) Rename(machine string) error {
	h := l.store
	records, _ := h.Records() // one that is missed has the old name until it joins again
	for _, r := range records {
		if !r.IsRemote() && r.Place.Machine != machine {
			_, _ = identity.Update(h, r, func(r *directory.Record) { r.Place.Machine = machine })
		}
	}
	return h.SetMachine(machine)
}

// SetPeers records the other machines' keys, by name. If a machine is no longer listed, or has
// another key, its agents are removed and the unconfirmed mail to it fails.
func (l *Link) SetPeers(keys map[string]string) error {
	h := l.store
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return h.Wrap(err)
	}
	defer lock.Release()
	for peer, key := range linkedPeers(h) {
		if keys[peer] != key {
			if err := forgetPeer(h, peer); err != nil {
				return h.Wrap(err)
			}
		}
	}
	return h.Wrap(disk.Write(h.PeersFile(), disk.JSON(keys)))
}

func forgetPeer(h *store.Store, peer string) error {
	mailboxNames, err := h.Agents.MailboxNames()
	for _, mailboxName := range mailboxNames {
		if r, err := h.Agents.Read(mailboxName); err == nil && r.Peer == peer {
			h.Agents.Remove(r)
		}
	}
	entries, unlisted := h.Mail.List(mailbox.Outbox(peer))
	for _, entry := range entries {
		switch message, err := h.Mail.Load(entry, false); {
		case err != nil:
		case isSyncItem(message):
			h.Mail.Drop(entry)
		case entry.State == mailbox.New:
			delivery.MarkUndeliverable(h, message, mailbox.Refused, peer+" is no longer linked")
		case entry.State.Waiting():
			delivery.MarkUndeliverable(h, message, mailbox.Refused, peer+" is no longer linked, and never said whether this reached its reader")
		case !entry.State.Final():
			_ = h.Mail.Move(&entry, mailbox.Done)
		}
	}
	return cmp.Or(err, unlisted, os.RemoveAll(h.PeerDir(peer)))
}

// Report records which machines can be reached: none if linkError is set, and otherwise all except those in away, which
// gives the reason for each. A report is valid for 20 seconds, and no longer than this process lives.
func (l *Link) Report(linkError string, away map[string]string) error {
	h := l.store
	self, err := place.Find(os.Getpid())
	if err != nil {
		return h.Wrap(err)
	}
	before := h.Agents.Presence()
	err = h.Agents.SetPresence(directory.Presence{Process: self.ID, At: clock.Now(), Problem: linkError, Away: away})
	if before.Problem != linkError || fmt.Sprint(before.Away) != fmt.Sprint(away) {
		h.Notifier().Notify()
	}
	return h.Wrap(err)
}

// Outgoing returns a channel that yields whenever there may be something to
// forward. It is closed when ctx ends.
func (l *Link) Outgoing(ctx context.Context) <-chan struct{} {
	return l.store.Mail.Notifier(mailbox.Outbox("")).Listen(ctx)
}

// Backlog counts the messages that a machine is not known to have, and gives the age of the oldest.
func (l *Link) Backlog(peer string) (count int, oldest time.Duration) {
	h := l.store
	entries, _ := h.Mail.List(mailbox.Outbox(peer))
	arrived := progressOf(h, peer).Arrived
	for _, entry := range entries {
		if !entry.State.Waiting() || entry.Seq <= arrived {
			continue
		}
		if message, err := h.Mail.Load(entry, false); err == nil && !isSyncItem(message) {
			count, oldest = count+1, max(oldest, message.Sent.Age())
		}
	}
	return count, oldest
}

// unreachable tells a sender why a machine cannot be reached, or "".
func unreachable(h *store.Store, peer string) string {
	switch presence := h.Agents.Presence(); {
	case presence.Problem != "":
		return fmt.Sprintf("the link is down (%s): the message waits, and goes to %s once it is back",
			textutil.Escape(presence.Problem), peer)
	case presence.Away[peer] != "":
		return fmt.Sprintf("the machine %s is %s: the message waits for its return", peer, textutil.Escape(presence.Away[peer]))
	}
	return ""
}
