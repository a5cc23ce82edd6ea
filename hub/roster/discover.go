package roster

import (
	"context"
	"runtime"
	"slices"
	"sync"

	"panetalk/harness"
	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// Discover returns every record with its current place, and the harnesses in panes that have no record.
func Discover(h *store.Store) (records []*directory.Record, err error) {
	live := map[place.ID][]*directory.Record{}
	panes := muxes.All.AllPanes(context.Background(), func() (places []place.Place) {
		records, err = h.Records()
		for i, life := range inParallel(records, (*directory.Record).Life) {
			if r := records[i]; life == place.Alive || identity.Contained(r) {
				live[r.Process] = append(live[r.Process], r)
				places = append(places, r.Place)
			}
		}
		return places
	})
	if err != nil {
		return nil, err
	}
	s := paneScan{
		joined: live, leaves: leavesOf(live), anyContained: slices.ContainsFunc(records, identity.Contained),
		moreHarnesses: h.Rules().Guard.Agents, seen: map[place.ID]sighting{}, projects: map[string][2]string{},
	}
	for _, sightings := range inParallel(panes, s.agentsIn) {
		for _, seen := range sightings {
			if other, twice := s.seen[seen.id]; !twice || seen.depth < other.depth {
				s.seen[seen.id] = seen
			}
		}
	}
	for id, sighting := range s.seen {
		where := s.placeOf(h, sighting)
		for _, r := range live[id] {
			refresh(h, r, where)
		}
		if len(live[id]) > 0 || identity.MayBeClientOfAny(records, sighting.process) {
			continue
		}
		if r, _ := identity.NearestAgent(h, place.Ancestry(id.PID)); r != nil && r.Process == id && !r.Stored() {
			r.Place, r.Guarded = where, identity.GuardsFirst(sighting.process.Env("PATH"))
			records = append(records, r)
		}
	}
	return records, nil
}

// inParallel maps a list on all cores, since a roster makes some dozens of system calls for each agent.
func inParallel[T, R any](items []T, do func(T) R) []R {
	const worthACore = 8 // items
	results, workers := make([]R, len(items)), min(runtime.GOMAXPROCS(0), 1+len(items)/worthACore)
	share := func(first int) {
		for i := first; i < len(items); i += workers {
			results[i] = do(items[i])
		}
	}
	var others sync.WaitGroup
	for first := 1; first < workers; first++ {
		others.Go(func() { share(first) })
	}
	share(0)
	others.Wait()
	return results
}

type sighting struct {
	id      place.ID // as the process knows itself, if it is in a container
	cwd     string
	process place.Process
	pane    mux.Pane
	depth   int // how many processes its pane has; the innermost of nested panes has fewest
}

// A paneScan is one scan of all panes.
type paneScan struct {
	joined        map[place.ID][]*directory.Record
	leaves        map[int]place.ID
	anyContained  bool
	moreHarnesses []string
	seen          map[place.ID]sighting
	projects      map[string][2]string // the project and branch of each folder, which agents often share
}

// leavesOf returns the joined harnesses in whose shells no other agent has joined.
// Nothing below them matters, and listing the children of their many threads would cost more than all the rest.
func leavesOf(joined map[place.ID][]*directory.Record) map[int]place.ID {
	parents, leaves := map[string]bool{}, map[int]place.ID{}
	for _, records := range joined {
		for _, r := range records {
			parents[r.Parent] = true
		}
	}
	for id, records := range joined {
		r := records[0]
		if r.Conversation != "" && !r.StartedByRun && !slices.ContainsFunc(r.Addresses(), func(a string) bool { return parents[a] }) {
			leaves[id.PID] = id
		}
	}
	return leaves
}

// processesIn lists a pane's processes as [harness.Below] does, down to the leaves.
func (s *paneScan) processesIn(pane mux.Pane) []place.Process {
	if s.leaves[pane.PID] != (place.ID{}) {
		if root, err := place.Find(pane.PID); err == nil && root.ID == s.leaves[root.PID] {
			return []place.Process{root}
		}
	}
	var below []place.Process
	tree := place.ProcessTree(pane.PID, harness.IsSharedDaemon, func(p place.Process) bool {
		below = append(below, p)
		return s.leaves[p.PID] == p.ID
	})
	return slices.Concat(tree[:min(1, len(tree))], below)
}

// agentsIn returns the joined agents in a pane, and its first harness. Any further harness that
// has not joined is that one's helper, and not a separate agent.
func (s *paneScan) agentsIn(pane mux.Pane) (sightings []sighting) {
	if pane.PID == 0 {
		return nil
	}
	processes, joined := s.processesIn(pane), s.joined
	harnesses := harness.Agents(processes, s.moreHarnesses...)
	for _, process := range processes {
		id, first := process.ID, len(harnesses) > 0 && harnesses[0].ID == process.ID
		if s.anyContained && joined[id] == nil && joined[process.IDInContainer()] != nil {
			id = process.IDInContainer()
		}
		if (first || joined[id] != nil) && !harness.IsSharedDaemon(process) {
			sightings = append(sightings, sighting{id, process.Cwd(), process, pane, len(processes)})
		}
	}
	return sightings
}

func (s *paneScan) placeOf(h *store.Store, seen sighting) place.Place {
	where := seen.pane.Place
	where.Machine, where.Cwd = h.Machine(), seen.cwd
	project, known := s.projects[where.Cwd]
	if !known {
		project[0], project[1] = place.Project(where.Cwd)
		s.projects[where.Cwd] = project
	}
	where.Project, where.Branch = project[0], project[1]
	return where
}

// refresh records a place that has changed, for the commands that query no multiplexer.
func refresh(h *store.Store, r *directory.Record, where place.Place) {
	where.Machine = r.Place.Machine
	if r.Place == where {
		return
	}
	r.Place = where
	lock, err := h.Agents.Lock(disk.Timeout{})
	if err != nil {
		return // the next scan will do it
	}
	defer lock.Release()
	if now := h.Agents.ByAddress(r.Address); now != nil && now.Process == r.Process {
		now.Place = where
		_ = h.Agents.Save(now, false)
	}
}
