// Package hub delivers messages between agents. Each message is delivered once, names its
// sender, is subject to the user's rules, and has accurate receipts.
//
// Call [Open], then [Hub.Caller] to learn who this process acts for. A [Caller] does what the
// commands do: it sends with [Caller.Send] and reads with [Caller.Read]. The packages below this
// one each implement one part of that, and are not a public API.
//
// There is no daemon: the hub is a private folder, and any number of processes
// may use it at once. Who is calling comes from the process tree, never from an
// argument. On one machine that prevents mistakes and not attacks, since the same
// user can write the folder.
package hub

import (
	"time"

	"panetalk/hub/identity"
	"panetalk/hub/overview"
	"panetalk/hub/policy"
	"panetalk/hub/replication"
	"panetalk/hub/roster"
	"panetalk/hub/store"
)

// A Hub is one machine's mail, agents and rules. It holds nothing open, and may be used from several goroutines.
type Hub struct{ store *store.Store }

// Options adjust a [Hub]. The zero value discards warnings, and waits for a lock until one process has held
// it for five seconds, or for two minutes in total while its holder keeps changing.
type Options struct {
	// Warn is called for errors that did not stop the operation, such as an invalid rules file or a truncated list.
	Warn func(string)
	// Patience is the timeout of each wait for a lock.
	Patience time.Duration
}

// Open opens the hub that the environment names, and makes its folder if there is none.
func Open(options Options) (*Hub, error) {
	s, err := store.Open(options.Patience, options.Warn)
	if err != nil {
		return nil, err
	}
	s.Replicator = replication.NewReplicator(s)
	return &Hub{s}, nil
}

// OpenExisting is [Open] for an uninstaller, which must not make a hub. It is nil if there is none that can be used.
func OpenExisting() (h *Hub) {
	if store.Exists() {
		h, _ = Open(Options{})
	}
	return h
}

// Caller returns who this process acts for. It does not query any multiplexer.
func (h *Hub) Caller() *Caller { return h.As(identity.Identify(h.store)) }

// Roster lists the live agents, and with all the offline ones too. It queries each multiplexer once.
func (h *Hub) Roster(all bool) ([]Agent, error) { return roster.List(h.store, all) }

// Status counts what needs the person's attention. It is cheap enough for a status bar.
func (h *Hub) Status() Status { return overview.Count(h.store) }

// Stalls lists the agents whose last message was refused because it needs a person's permission, oldest first.
func (h *Hub) Stalls() []Stall { return policy.Stalls(h.store) }

// CheckRules returns the path of the rules file, whether there is one, and what is wrong with it.
func (h *Hub) CheckRules() (path string, exists bool, err error) { return policy.CheckRules(h.store) }

// Store returns the store that the packages below this one take. It is for panetalk's own use.
func (h *Hub) Store() *store.Store { return h.store }

// As returns the caller for an identity. It is for parts of panetalk that identify a caller without [Hub.Caller].
func (h *Hub) As(id *identity.Caller) *Caller { return &Caller{h, id} }
