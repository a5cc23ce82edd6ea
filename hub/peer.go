package hub

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"
	"time"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/directory"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/hub/internal/mail"
	"panetalk/place"
)

// A Link is a transport's hold on the hub, by which it mirrors agents, mail
// and a person's controls between machines. What it carries is opaque to the
// transport, which owes two things: that each batch and card comes from the
// machine named, and that batches arrive in order, at least once.
//
// Its methods may be called side by side, but no two of Forward or of Receive for one machine.
type Link struct {
	hub *Hub

	mu        sync.Mutex
	forwarded map[string]int64 // by machine: the place up to which its outbox has nothing to send
	foreign   map[string]bool  // the mailboxes of other machines' agents, as of the last look
	sighted   []*record        // agents with no record, as of the last look
}

// Link returns the hub's side of the link.
func (h *Hub) Link() *Link { return &Link{hub: h, forwarded: map[string]int64{}} }

func (h *Hub) peerFile(peer, name string) string {
	return h.file("peers", "of", ident.FileName(peer), name)
}

// peers returns the key of each linked machine, by name.
func (h *Hub) peers() (keys map[string]string) {
	_ = disk.ReadJSON(h.file("peers", "peers.json"), &keys) // there is none on a machine alone
	return keys
}

// peerNamed returns the linked machine of a name, in its own spelling, or "".
func (h *Hub) peerNamed(name string) string {
	for peer := range h.peers() {
		if strings.EqualFold(peer, name) {
			return peer
		}
	}
	return ""
}

// Rename stores another name for this machine.
func (l *Link) Rename(machine string) error {
	h := l.hub
	records, _ := h.records() // one that is missed has the old name until it joins again
	for _, r := range records {
		if !isRemote(r) && r.Place.Machine != machine {
			_, _ = h.amend(r, func(r *record) { r.Place.Machine = machine })
		}
	}
	h.home.Machine = machine
	return h.fault(disk.Write(h.file("home.json"), disk.JSON(h.home)))
}

// SetPeers records the other machines: the key of each, by name. Of one that
// is no longer there, or has another key, the agents are forgotten and the
// unconfirmed mail fails.
func (l *Link) SetPeers(keys map[string]string) error {
	h := l.hub
	lock, err := h.agents.Lock(h.patience)
	if err != nil {
		return h.fault(err)
	}
	defer lock.Release()
	for peer, key := range h.peers() {
		if keys[peer] != key {
			if err := h.forgetPeer(peer); err != nil {
				return h.fault(err)
			}
		}
	}
	return h.fault(disk.Write(h.file("peers", "peers.json"), disk.JSON(keys)))
}

func (h *Hub) forgetPeer(peer string) error {
	boxes, err := h.agents.Boxes()
	for _, box := range boxes {
		if r, err := h.agents.Read(box); err == nil && r.Peer == peer {
			h.agents.Remove(r)
		}
	}
	entries, unlisted := h.mail.List(mail.Outbox(peer))
	for _, entry := range entries {
		switch message, err := h.mail.Load(entry, false); {
		case err != nil:
		case isNote(message):
			h.mail.Drop(entry)
		case entry.State == mail.New:
			h.giveUp(message, mail.Refused, peer+" is no longer linked")
		case entry.State.Waiting():
			h.giveUp(message, mail.Refused, peer+" is no longer linked, and never said whether this reached its reader")
		case !entry.State.Final():
			_ = h.mail.Move(&entry, mail.Done)
		}
	}
	return cmp.Or(err, unlisted, os.RemoveAll(h.peerFile(peer, "")))
}

// Report says which machines can be reached: none if there is trouble, and
// else all but those that are away, each with its reason. It holds for 20
// seconds, and no longer than this process lives.
func (l *Link) Report(trouble string, away map[string]string) error {
	h := l.hub
	self, err := place.Find(os.Getpid())
	if err != nil {
		return h.fault(err)
	}
	before := h.agents.Presence()
	err = h.agents.SetPresence(directory.Presence{Process: self.ID, At: clock.Now(), Trouble: trouble, Away: away})
	if before.Trouble != trouble || fmt.Sprint(before.Away) != fmt.Sprint(away) {
		h.bell().Ring()
	}
	return h.fault(err)
}

// Outgoing returns a channel that yields whenever there may be something to
// forward. It is closed when ctx ends.
func (l *Link) Outgoing(ctx context.Context) <-chan struct{} {
	return l.hub.mail.Bell(mail.Outbox("")).Listen(ctx)
}

// Backlog counts the messages that a machine is not known to have, and gives the age of the oldest.
func (l *Link) Backlog(peer string) (count int, oldest time.Duration) {
	h := l.hub
	entries, _ := h.mail.List(mail.Outbox(peer))
	arrived := h.marks(peer).Arrived
	for _, entry := range entries {
		if !entry.State.Waiting() || entry.Seq <= arrived {
			continue
		}
		if message, err := h.mail.Load(entry, false); err == nil && !isNote(message) {
			count, oldest = count+1, max(oldest, message.Sent.Age())
		}
	}
	return count, oldest
}

// unreachable tells a sender why a machine cannot be reached, or "".
func (h *Hub) unreachable(peer string) string {
	switch presence := h.agents.Presence(); {
	case presence.Trouble != "":
		return fmt.Sprintf("the link is down (%s): the message waits, and goes to %s once it is back", Inert(presence.Trouble), peer)
	case presence.Away[peer] != "":
		return fmt.Sprintf("the machine %s is %s: the message waits for its return", peer, Inert(presence.Away[peer]))
	}
	return ""
}

// noSuchMachine explains a phrase that seems to name a machine on which no agent is known.
func (h *Hub) noSuchMachine(name string) string {
	if peer := h.peerNamed(name); peer != "" {
		return fmt.Sprintf("%s is linked, but no agent on it is known here: see panetalk link status", peer)
	}
	var names []string
	for peer := range h.peers() {
		names = append(names, peer)
	}
	if len(names) == 0 {
		return fmt.Sprintf("if %q is a machine: this one (%s) is not linked to any other, see panetalk link --help", name, h.Machine())
	}
	slices.Sort(names)
	return fmt.Sprintf("if %q is a machine: it is not linked to this one (%s), which is linked to %s", name, h.Machine(), strings.Join(names, ", "))
}

// remoteScript returns the scripts of a linked machine, or nil if the address names none.
func (h *Hub) remoteScript(address string) *record {
	if peer := h.peerNamed(address[strings.LastIndex(address, "@")+1:]); peer != "" {
		return &record{Address: address, Peer: peer, Place: place.Place{Machine: peer}}
	}
	return nil
}
