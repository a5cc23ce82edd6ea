// Package transport is the running link between machines. It carries the hub's batches of mail and its agent list over
// NATS JetStream, signed, and tells the hub which machines are online.
//
// It works in sessions, each with its own connections. Any network error ends the session, and the next begins from what
// is on disk and on the server. That is the only recovery path, and is also used after a crash.
package transport

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"sync"
	"time"

	"panetalk/hub"
	"panetalk/hub/replication"
	"panetalk/internal/link/broker"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
	"panetalk/internal/textutil"
)

const (
	firstRetry   = 100 * time.Millisecond
	slowestRetry = 3 * time.Second
	refusedRetry = 15 * time.Second
)

// A Transport links one hub. Set its exported fields, then call [Transport.Run].
type Transport struct {
	Hub     *hub.Hub
	Version wire.Version
	Release string           // of panetalk, for other machines' status
	Reload  <-chan os.Signal // yields when a command has changed the membership
	Log     *log.Logger

	link      *replication.Link
	folder    store.Folder
	config    store.Config
	network   wire.Network
	key       wire.Key
	broker    *broker.Broker // nil unless the server runs here
	traffic   traffic
	published store.Published // outlasts a session, since on a full disk the file is out of date

	mu         sync.Mutex
	members    wire.Members
	byID       map[string]wire.Machine
	seen       map[string]store.Seen
	lastLogged string
}

var errRevoked = errors.New("this machine was revoked")

// Run links the hub until ctx ends. It returns an error only if it cannot go on at all.
func (c *Transport) Run(ctx context.Context) (err error) {
	c.link, c.folder, c.seen = replication.NewLink(c.Hub.Store()), store.Of(c.Hub), map[string]store.Seen{}
	defer func() {
		if c.broker != nil {
			c.broker.Stop()
		}
		if err != nil {
			c.down(err)
		}
	}()
	if err := c.load(); err != nil {
		return err
	}
	c.report(store.Report{}, nil)
	if err := c.serve(); err != nil {
		return err
	}
	for pause := firstRetry; ctx.Err() == nil; pause = min(2*pause, slowestRetry) {
		began := time.Now()
		err := c.serve()
		if err == nil {
			err = c.session(ctx)
		}
		if ctx.Err() != nil {
			break
		}
		if time.Since(began) > awayAfter {
			pause = firstRetry
		}
		wait := pause/2 + rand.N(pause/2) // so that machines do not all come back at once
		if c.down(err) {
			wait = refusedRetry
		}
		select {
		case <-ctx.Done():
		case <-c.Reload:
		case <-time.After(wait):
		}
	}
	return nil
}

func (c *Transport) load() (err error) {
	if c.config, err = c.folder.Config(); err != nil {
		return err
	}
	if c.key, err = c.folder.Key(); err != nil {
		return err
	}
	c.network, c.published = c.config.Network(), c.folder.Published()
	for id, before := range c.folder.Report().Machines { // mail goes to machines that have not been heard since
		c.seen[id] = store.Seen{Parts: before.Parts}
	}
	return c.reload()
}

func (c *Transport) isAdmin() bool { return c.key.Public == c.config.AdminKey }

// serve starts the embedded server if it belongs here, and again if it has given up.
func (c *Transport) serve() (err error) {
	if c.config.Listen == "" || (c.broker != nil && c.broker.Problem() == nil) {
		return nil
	}
	if c.broker != nil {
		c.broker.Stop()
	}
	c.broker, err = broker.Start(c.folder, c.config)
	return err
}

// serverProblem is what keeps the embedded server from storing mail. Only a publisher would notice it otherwise.
func (c *Transport) serverProblem() error {
	if c.broker == nil {
		return nil
	}
	return c.broker.Problem()
}

// reload activates the stored member list.
func (c *Transport) reload() error {
	c.mu.Lock()
	defer c.mu.Unlock()
	membership, err := c.folder.Membership()
	if err != nil || (c.byID != nil && membership.Serial == c.members.Serial) {
		return err
	}
	if c.broker != nil {
		c.broker.Expel(membership.Members)
	}
	if err := c.link.SetPeers(Peers(membership.Members, c.key.Public)); err != nil {
		return err
	}
	c.members, c.byID = membership.Members, map[string]wire.Machine{}
	for _, machine := range membership.Machines {
		c.byID[machine.Key.ID()] = machine
	}
	return nil
}

// Peers returns the other members as the hub wants them. A revoked machine has none.
func Peers(members wire.Members, self wire.PublicKey) map[string]string {
	peers := map[string]string{}
	if machine, _ := members.ByID(self.ID()); !machine.Revoked {
		for _, other := range members.Others(self) {
			peers[other.Name] = other.Key.ID()
		}
	}
	return peers
}

func (c *Transport) machine(id string) (wire.Machine, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	machine, known := c.byID[id]
	return machine, known
}

func (c *Transport) current() wire.Members {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.members
}

// down reports why there is no session, and whether that is the server's refusal of this machine.
func (c *Transport) down(err error) (refused bool) {
	report := store.Report{Trouble: Explain(err, c.config.Server), Refused: errors.Is(err, errRevoked) || IsRefusal(err)}
	switch {
	case report.Refused && (c.config.Server.Embedded() || errors.Is(err, errRevoked)):
		report.Trouble = "this machine was revoked; join again with a new invitation, or run panetalk link leave"
	case report.Refused:
		report.Trouble += "; set what panetalk link permissions prints"
	}
	c.logf("down: %s", report.Trouble)
	c.report(report, nil)
	return report.Refused
}

// report gives the link's state to the hub and to `link status`.
func (c *Transport) report(report store.Report, away map[string]string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	report.PID, report.At, report.Serial, report.Machines = os.Getpid(), time.Now().UTC(), c.members.Serial, c.seen
	report.BytesIn, report.BytesOut = c.traffic.in.Load(), c.traffic.out.Load()
	report.Transfer = c.traffic.describe()
	problem := report.Trouble
	if !report.Up && problem == "" {
		problem = "it is connecting"
	}
	// On a full disk both go stale, which their readers see.
	_ = c.link.Report(problem, away)
	_ = c.folder.SetReport(report)
}

// logf logs a line, unless it is the same as the last.
func (c *Transport) logf(format string, args ...any) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if line := textutil.Escape(fmt.Sprintf(format, args...)); line != c.lastLogged {
		c.lastLogged = line
		c.Log.Print(line)
	}
}
