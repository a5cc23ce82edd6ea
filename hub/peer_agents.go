package hub

import (
	"cmp"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"time"
	"unicode"

	"panetalk/hub/internal/clock"
	"panetalk/hub/internal/directory"
	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
	"panetalk/place"
)

const (
	maxCard       = 32 << 10
	maxAgents     = 10000 // of one machine
	maxFormer     = 8
	maxPlaceField = 512
	maxAddress    = 200
	// exitGrace lets an answer that was given just before an exit overtake the news of that exit.
	exitGrace = 2 * time.Second
)

// A card is what a machine tells the others of one of its agents.
type card struct {
	Address string      `json:"address"`
	Gone    bool        `json:"gone,omitempty"`
	Harness string      `json:"harness,omitempty"`
	Name    string      `json:"name,omitempty"`
	Role    string      `json:"role,omitempty"`
	Vouched bool        `json:"vouched,omitempty"`
	Place   place.Place `json:"place,omitzero"`
	Can     []string    `json:"can,omitempty"`
	Guarded bool        `json:"guarded,omitempty"`
	State   string      `json:"state,omitempty"`
	Former  []string    `json:"former,omitempty"`
	Joined  time.Time   `json:"joined,omitzero"` // only ever compared with that of the same machine's others
}

func (h *Hub) card(r *record) card {
	c := card{
		Address: r.Address, Harness: r.Harness, Name: r.Name, Place: r.Place, Can: r.Can, Guarded: r.Guarded,
		State: h.state(r), Former: r.Former[max(0, len(r.Former)-maxFormer):], Joined: r.Joined.Wall,
	}
	c.Role, c.Vouched = h.role(r)
	c.Place = c.Place.Remote(strings.Clone)
	return c
}

// Cards describes each of this machine's agents, by address. A card changes
// only when its agent does. With look it asks the multiplexers, as a roster does.
func (l *Link) Cards(look bool) (map[string][]byte, error) {
	h := l.hub
	h.sweep()
	if look {
		if err := l.look(); err != nil {
			return nil, err
		}
	}
	l.mu.Lock()
	sighted, foreign := l.sighted, l.foreign
	l.mu.Unlock()
	cards := map[string][]byte{}
	for _, r := range sighted {
		if r.Life() != place.Dead && h.agents.ByProcess(r.Process) == nil {
			cards[r.Address] = disk.JSON(h.card(r))
		}
	}
	boxes, err := h.agents.Boxes()
	for _, box := range slices.DeleteFunc(boxes, func(box string) bool { return foreign[box] }) {
		if r, err := h.agents.Read(box); err == nil && !isRemote(r) && r.MovedTo == "" {
			cards[r.Address] = disk.JSON(h.card(r))
		}
	}
	return cards, h.fault(err)
}

// look notes the agents that have no record, and the records that need not be read until the next look.
func (l *Link) look() error {
	records, err := l.hub.look()
	foreign := map[string]bool{}
	for _, r := range records {
		foreign[ident.Box(r.Address)] = isRemote(r)
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.sighted, l.foreign = slices.DeleteFunc(records, stored), foreign
	return err
}

// Farewell returns the card of an agent that [Link.Cards] no longer lists.
func (l *Link) Farewell(address string) []byte { return disk.JSON(card{Address: address, Gone: true}) }

// Mirror takes a card from another machine. An [Error] of the kind [BadInput]
// means that it was dropped; after any other, it should be given again.
func (l *Link) Mirror(peer string, data []byte) error {
	var c card
	if len(data) > maxCard || json.Unmarshal(data, &c) != nil {
		return failure(BadInput, "bad-card", "%s sent something that describes no agent", peer)
	}
	return l.hub.fault(l.hub.mirror(peer, c, true))
}

// mirror stores a card, unless its address is another machine's. Without replace, a known agent is left as it is.
func (h *Hub) mirror(peer string, c card, replace bool) error {
	r, problem := c.record(peer)
	if problem != nil {
		return problem
	}
	lock, err := h.agents.Lock(h.patience)
	if err != nil {
		return err
	}
	defer lock.Release()
	switch known, _ := h.agents.Read(ident.Box(r.Address)); {
	case h.peers()[peer] == "":
		return failure(BadInput, "not-linked", "%s is no longer linked", peer)
	case known == nil && c.Gone:
		return nil
	case known == nil && !h.makeRoom(peer, ident.Box(r.Address)):
		return failure(BadInput, "too-many", "%s lists more than %d agents, and the rest are left out", peer, maxAgents)
	case known == nil && !replace:
		r.Mirror.Dead, r.Mirror.Gone, r.Joined = true, true, clock.Now() // until its machine lists it, which it may never do again
	case known == nil:
	case known.Peer != peer:
		return failure(BadInput, "not-theirs", "%s claimed %s, which is not one of its agents", peer, r.Address)
	case !replace, c.Gone && known.MovedTo != "":
		return nil
	case c.Gone:
		h.agents.Remove(known)
		disk.Discard(filepath.Join(h.peerFile(peer, "agents"), ident.Box(r.Address)))
		h.bell().Ring()
		return nil
	case sameCard(known, r):
		return nil
	}
	if r.Former, err = h.redirect(r); err != nil {
		return err
	}
	defer h.bell().Ring()
	defer h.flag(flagWaiting, ident.Box(r.Address), r.Mirror.State == Waiting)
	return h.agents.Save(r, false)
}

// makeRoom counts a new record against its machine, and reports whether that may have one more.
func (h *Hub) makeRoom(peer, box string) bool {
	counted := h.peerFile(peer, "agents")
	boxes, _ := disk.Names(counted)
	if len(boxes) >= maxAgents {
		boxes = slices.DeleteFunc(boxes, func(box string) bool {
			_, err := h.agents.Read(box)
			return err != nil && os.Remove(filepath.Join(counted, box)) == nil
		})
	}
	if len(boxes) < maxAgents {
		_ = disk.Point(filepath.Join(counted, box), box) // a count may lag
	}
	return len(boxes) < maxAgents
}

func sameCard(known, r *record) bool {
	probe := *r
	probe.Mirror = known.Mirror
	return known.Mirror.State == r.Mirror.State && known.Mirror.Gone == r.Mirror.Gone && reflect.DeepEqual(known, &probe)
}

// redirect points a remote agent's earlier addresses at it, and returns those that were its machine's to give.
func (h *Hub) redirect(r *record) (former []string, err error) {
	for _, address := range r.Former {
		known, _ := h.agents.Read(ident.Box(address))
		if known != nil && known.Peer != r.Peer {
			continue
		}
		if former = append(former, address); known == nil || known.MovedTo != r.Address {
			moved := &record{Address: address, Peer: r.Peer, MovedTo: r.Address, Joined: clock.Now(), Mirror: directory.Mirror{Dead: true, Gone: true}}
			err = cmp.Or(err, h.agents.Save(moved, false))
		}
	}
	return former, err
}

// record believes a card only as far as it is well formed.
func (c card) record(peer string) (*record, *Error) {
	if !isAgentAddress(c.Address) {
		return nil, failure(BadInput, "bad-card", "%s described an agent with the address %.80q", peer, c.Address)
	}
	r := &record{
		Address: c.Address, Peer: peer, Harness: bounded(c.Harness, maxName), Role: bounded(c.Role, maxName),
		Place: remotePlace(c.Place, peer), Guarded: c.Guarded, Joined: clock.Moment{Wall: cmp.Or(c.Joined, time.Unix(0, 0)).UTC()},
		Mirror: directory.Mirror{State: Unknown, Dead: c.State == Offline, At: clock.Now()},
	}
	if checkName("name", c.Name) == nil {
		r.Name = c.Name
	}
	if problem := checkName("role", c.Role); problem != nil && problem.Kind == Refused {
		r.Role = ""
	}
	if c.Vouched {
		r.GivenRole = r.Role
	}
	if slices.Contains([]string{Idle, Busy, Waiting, Offline}, c.State) {
		r.Mirror.State = c.State
	}
	for _, ability := range [...]string{CanWake, CanSteer, CanInterrupt, CanRead, CanTurns} {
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

// isAgentAddress admits only what [address] makes, since addresses are printed in lines that people and models run.
func isAgentAddress(text string) bool {
	rest, ok := strings.CutPrefix(text, "agent://")
	harness, token, _ := strings.Cut(rest, "/")
	return ok && len(text) <= maxAddress && harness != "" && ident.Is("", token) &&
		strings.Trim(harness, "abcdefghijklmnopqrstuvwxyz0123456789-_%") == ""
}

// remoteAddress respells the address of another machine's person, scripts or
// hub, so that it names that machine whatever was sent.
func remoteAddress(kind, sent, peer string) string {
	if kind == ident.Hub {
		return kind + "://" + peer
	}
	user, _, _ := strings.Cut(strings.TrimPrefix(sent, kind+"://"), "@")
	user = strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r) {
			return r
		}
		return '_'
	}, user)
	return fmt.Sprintf("%s://%.*s@%s", kind, maxName, user, peer)
}

// remotePlace is on the machine that sent it, and names no socket here.
func remotePlace(sent place.Place, peer string) place.Place {
	sent.Machine = peer
	return sent.Remote(func(text string) string { return bounded(text, maxPlaceField) })
}

// bounded makes another machine's text short, and safe on one line.
func bounded(text string, longest int) string {
	return fmt.Sprintf("%.*s", longest, Inert(fmt.Sprintf("%.*s", longest, text)))
}

func isRemote(r *record) bool { return r.Peer != "" }

// own returns this machine's agent of an address, or nil. What another machine has claimed gives way to it.
func (h *Hub) own(address string) *record {
	if r := h.agents.ByAddress(address); r != nil && !isRemote(r) {
		return r
	}
	return nil
}

// justExited reports whether an answer of a remote agent's may still be on its way.
func justExited(r *record) bool { return r.Mirror.Dead && !r.Mirror.At.Past(exitGrace) }
