package replication

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"
	"unicode"

	"panetalk/hub/clock"
	"panetalk/hub/delivery"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/naming"
	"panetalk/hub/profile"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/internal/textutil"
	"panetalk/place"
)

const (
	maxAgentInfo  = 32 << 10
	maxAgents     = 10000 // of one machine
	maxFormer     = 8
	maxPlaceField = 512
	maxTitle      = 100
	maxAddress    = 200
)

func infoOf(h *store.Store, r *directory.Record) AgentInfo {
	c := AgentInfo{
		Address: r.Address, Harness: r.Harness, Name: r.Name, Place: r.Place, Can: r.Can, Guarded: r.Guarded,
		Former: r.Former[max(0, len(r.Former)-maxFormer):], Joined: r.Joined.Wall,
	}
	c.State, c.Since = identity.StateSince(h, r)
	c.Title, c.HarnessName = roster.Title(h, r, h.Work(r))
	c.Role, c.RoleVerified = identity.RoleOf(h, r)
	c.Place, c.AnswersQueries = c.Place.Remote(strings.Clone), true
	return c
}

// scanAgents scans for the agents that have no record, and for the records that need not be read until the next scan.
func (l *Link) scanAgents() error {
	records, err := roster.Discover(l.store)
	foreign := map[string]bool{}
	for _, r := range records {
		foreign[naming.MailboxName(r.Address)] = r.IsRemote()
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.unjoined, l.foreign = slices.DeleteFunc(records, (*directory.Record).Stored), foreign
	return err
}

// Mirror stores an agent's description from another machine. An [errs.Error] of the kind
// [errs.BadInput] means that it was dropped; after any other error, call Mirror again.
func (l *Link) Mirror(peer string, data []byte) error {
	var c AgentInfo
	if len(data) > maxAgentInfo || json.Unmarshal(data, &c) != nil {
		return errs.BadAgentInfo.New("%s sent something that describes no agent", peer)
	}
	return l.store.Wrap(mirror(l.store, peer, c, true))
}

// mirror stores a description, unless its address is another machine's. Without replace, a known agent is left as it is.
func mirror(h *store.Store, peer string, c AgentInfo, replace bool) error {
	r, problem := c.record(peer)
	if problem != nil {
		return problem
	}
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return err
	}
	defer lock.Release()
	switch known, _ := h.Agents.Read(naming.MailboxName(r.Address)); {
	case linkedPeers(h)[peer] == "":
		return errs.NotLinked.With(errs.BadInput).New("%s is no longer linked", peer)
	case known == nil && c.Gone:
		return nil
	case known == nil && !makeRoom(h, peer, naming.MailboxName(r.Address)):
		return errs.TooManyAgents.New("%s lists more than %d agents, and the rest are left out", peer, maxAgents)
	case known == nil && !replace:
		r.Mirror.Dead, r.Mirror.Gone, r.Joined = true, true, clock.Now() // until its machine lists it, which it may never do again
	case known == nil:
	case known.Peer != peer:
		return errs.NotTheirs.With(errs.BadInput).New("%s claimed %s, which is not one of its agents", peer, r.Address)
	case !replace, c.Gone && known.MovedTo != "":
		return nil
	case c.Gone:
		h.Agents.Remove(known)
		disk.Discard(h.PeerAgentFile(peer, naming.MailboxName(r.Address)))
		h.Notifier().Notify()
		return nil
	case sameAgentInfo(known, r):
		return nil
	}
	if r.Former, err = redirect(h, r); err != nil {
		return err
	}
	defer h.Notifier().Notify()
	defer h.SetFlag(store.FlagWaiting, naming.MailboxName(r.Address), r.Mirror.State == profile.Waiting)
	return h.Agents.Save(r, false)
}

// makeRoom counts a new record against its machine, and reports whether that may have one more.
func makeRoom(h *store.Store, peer, mailboxName string) bool {
	mailboxNames, _ := disk.Names(h.PeerAgentsDir(peer))
	if len(mailboxNames) >= maxAgents {
		mailboxNames = slices.DeleteFunc(mailboxNames, func(mailboxName string) bool {
			_, err := h.Agents.Read(mailboxName)
			return err != nil && os.Remove(h.PeerAgentFile(peer, mailboxName)) == nil
		})
	}
	if len(mailboxNames) < maxAgents {
		_ = disk.WriteSymlink(h.PeerAgentFile(peer, mailboxName), mailboxName) // a count may lag
	}
	return len(mailboxNames) < maxAgents
}

// sameAgentInfo reports whether two records would be stored alike, except for when they arrived.
func sameAgentInfo(known, r *directory.Record) bool {
	probe := *r
	probe.Mirror.At = known.Mirror.At
	return bytes.Equal(disk.JSON(known), disk.JSON(probe))
}

// redirect points a remote agent's earlier addresses at it, and returns those that no other machine owns.
func redirect(h *store.Store, r *directory.Record) (former []string, err error) {
	for _, address := range r.Former {
		known, _ := h.Agents.Read(naming.MailboxName(address))
		if known != nil && known.Peer != r.Peer {
			continue
		}
		former = append(former, address)
		if known == nil || known.MovedTo != r.Address {
			moved := &directory.Record{Address: address, Peer: r.Peer, MovedTo: r.Address, Joined: clock.Now(),
				Mirror: directory.Mirror{Dead: true, Gone: true}}
			err = cmp.Or(err, h.Agents.Save(moved, false))
		}
	}
	return former, err
}

// record converts a description to a record, and keeps only its well-formed parts.
func (c AgentInfo) record(peer string) (*directory.Record, *errs.Error) {
	if !isAgentAddress(c.Address) {
		return nil, errs.BadAgentInfo.New("%s described an agent with the address %.80q", peer, c.Address)
	}
	r := &directory.Record{
		Address: c.Address, Peer: peer, Harness: bounded(c.Harness, identity.MaxName), Role: bounded(c.Role, identity.MaxName),
		Place: remotePlace(c.Place, peer), Guarded: c.Guarded, Joined: clock.Moment{Wall: cmp.Or(c.Joined, time.Unix(0, 0)).UTC()},
		Mirror: directory.Mirror{State: profile.Unknown, Dead: c.State == profile.Offline, At: clock.Now(),
			Since: c.Since.UTC(), Title: bounded(c.Title, maxTitle), HarnessName: bounded(c.HarnessName, maxTitle)},
	}
	if identity.CheckName("name", c.Name) == nil {
		r.Name = c.Name
	}
	if problem := identity.CheckName("role", c.Role); problem != nil && problem.Kind == errs.Refused {
		r.Role = ""
	}
	r.AnswersQueries = c.AnswersQueries
	if c.RoleVerified {
		r.GivenRole = r.Role
	}
	if slices.Contains([]string{profile.Idle, profile.Busy, profile.Waiting, profile.Offline}, c.State) {
		r.Mirror.State = c.State
	}
	for _, ability := range [...]string{profile.CanWake, profile.CanSteer, profile.CanInterrupt, profile.CanRead, profile.CanTurns} {
		if slices.Contains(c.Can, ability) {
			r.Can = append(r.Can, ability)
		}
	}
	for _, address := range c.Former[:min(len(c.Former), maxFormer)] {
		if isAgentAddress(address) && address != c.Address {
			r.Former = append(r.Former, address)
		}
	}
	return r, nil
}

// isAgentAddress accepts only what [identity.NewAddress] makes, since addresses are printed in commands that people and models run.
func isAgentAddress(text string) bool {
	rest, ok := strings.CutPrefix(text, "agent://")
	harness, token, _ := strings.Cut(rest, "/")
	return ok && len(text) <= maxAddress && harness != "" && naming.IsID("", token) &&
		strings.Trim(harness, "abcdefghijklmnopqrstuvwxyz0123456789-_%") == ""
}

// remoteAddress rewrites the address of another machine's person, scripts or hub, so that it names that machine whatever was sent.
func remoteAddress(kind, sent, peer string) string {
	if kind == naming.Hub {
		return kind + "://" + peer
	}
	user, _, _ := strings.Cut(strings.TrimPrefix(sent, kind+"://"), "@")
	user = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r) {
			return r
		}
		return '_'
	}, user)
	return fmt.Sprintf("%s://%.*s@%s", kind, identity.MaxName, user, peer)
}

// remotePlace returns a place that is on the machine that sent it, and names no local socket.
func remotePlace(sent place.Place, peer string) place.Place {
	sent.Machine = peer
	return sent.Remote(func(text string) string { return bounded(text, maxPlaceField) })
}

// bounded truncates and escapes another machine's text, so that it is safe to show on one line.
func bounded(text string, longest int) string {
	return fmt.Sprintf("%.*s", longest, textutil.Escape(fmt.Sprintf("%.*s", longest, text)))
}

// Agents describes each of this machine's agents, by address. A description changes only when its
// agent does. With scan it queries the multiplexers, as a roster does.
func (l *Link) Agents(scan bool) (map[string][]byte, error) {
	h := l.store
	delivery.FullCleanup(h, delivery.BriefCleanup)
	if scan {
		if err := l.scanAgents(); err != nil {
			return nil, err
		}
	}
	l.mu.Lock()
	unjoined, foreign := l.unjoined, l.foreign
	l.mu.Unlock()
	infos := map[string][]byte{}
	for _, r := range unjoined {
		if r.Life() != place.Dead && h.Agents.ByProcess(r.Process) == nil {
			infos[r.Address] = disk.JSON(infoOf(h, r))
		}
	}
	mailboxNames, err := h.Agents.MailboxNames()
	for _, mailboxName := range slices.DeleteFunc(mailboxNames, func(mailboxName string) bool { return foreign[mailboxName] }) {
		if r, err := h.Agents.Read(mailboxName); err == nil && !r.IsRemote() && r.MovedTo == "" {
			infos[r.Address] = disk.JSON(infoOf(h, r))
		}
	}
	return infos, h.Wrap(err)
}

// Tombstone returns the description of an agent that [Link.Agents] no longer lists.
func (l *Link) Tombstone(address string) []byte {
	return disk.JSON(AgentInfo{Address: address, Gone: true})
}
