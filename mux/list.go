package mux

import (
	"context"
	"os"
	"slices"
	"sync"

	"panetalk/place"
)

// A List is a set of multiplexers to search. Package muxes lists all that panetalk supports.
type List []Driver

// Names returns the multiplexers' names.
func (l List) Names() (names []string) {
	for _, driver := range l {
		names = append(names, driver.Spec().Name)
	}
	return names
}

// Driver returns the driver of that name, or nil.
func (l List) Driver(name string) Driver {
	if i := slices.Index(l.Names(), name); i >= 0 {
		return l[i]
	}
	return nil
}

// ServerOf returns the server of a place's innermost pane, if it names one of a known multiplexer.
func (l List) ServerOf(at place.Place) (Server, bool) {
	driver := l.Driver(at.Mux)
	return Server{driver, at.Server}, driver != nil && at.Server != ""
}

// Servers lists the servers that our environment leads to.
// It asks none of them, so a server may turn out to be gone.
func (l List) Servers() (servers []Server) {
	env := os.Environ()
	for _, driver := range l {
		servers = appendServers(servers, driver, driver.SocketFromEnv(env))
	}
	for _, driver := range l {
		servers = appendServers(servers, driver, driver.Sockets(env)...)
	}
	return servers
}

// appendServersOf adds the servers of some places.
func (l List) appendServersOf(servers []Server, places []place.Place) []Server {
	for _, at := range places {
		for _, position := range at.Positions() {
			if driver := l.Driver(position.Mux); driver != nil && !slices.Contains(servers, Server{driver, position.Server}) {
				servers = appendServers(servers, driver, position.Server)
			}
		}
	}
	return servers
}

// AllPanes lists the panes of all [List.Servers], and of the servers of the places that more returns, each with its outer panes. It
// queries the servers concurrently, so several hung ones cost one timeout, and calls more while the first queries run.
func (l List) AllPanes(ctx context.Context, more func() []place.Place) []Pane {
	var asking sync.WaitGroup
	ask := func(servers []Server) [][]Pane {
		answers := make([][]Pane, len(servers))
		for i, server := range servers {
			asking.Go(func() { answers[i], _ = server.Panes(ctx) }) // a server that is gone has no panes
		}
		return answers
	}
	servers := l.Servers()
	first := ask(servers)
	others := ask(l.appendServersOf(servers, more())[len(servers):])
	asking.Wait()
	panes := slices.Concat(append(first, others...)...)
	found := map[int]Pane{}
	paneOf := func(pid int) Pane {
		if _, known := found[pid]; !known {
			inside, _, _ := l.innermost(place.Ancestry(pid))
			found[pid] = nearest(panes, inside)
		}
		return found[pid]
	}
	for i, pane := range panes {
		panes[i].Outer = outerPanes(pane, paneOf)
	}
	return panes
}

// NestedPanes lists the panes that the clients among some processes show: given the
// processes of a pane, those of the multiplexers that run inside it. Each pane's
// Clients are cut down to those processes. An error means that a server did not
// answer, so that there may be more.
func (l List) NestedPanes(ctx context.Context, processes []place.Process) (panes []Pane, err error) {
	for _, p := range processes {
		driver, role := l.recognize(p)
		if !role.Client {
			continue
		}
		for _, server := range appendServers(nil, driver, role.Sockets...) {
			all, failed := server.Panes(ctx)
			if failed != nil {
				err = failed
			}
			for _, pane := range all {
				pane.Clients = slices.DeleteFunc(slices.Clone(pane.Clients), func(c Client) bool { return c.PID != p.PID })
				if len(role.Sockets) > 1 { // it may be attached to any of them
					pane.Clients = []Client{{PID: p.PID, Focused: true}}
				}
				if len(pane.Clients) > 0 {
					panes = append(panes, pane)
				}
			}
		}
	}
	return panes, err
}

func (l List) recognize(p place.Process) (Driver, Role) {
	for _, driver := range l {
		if role := driver.Recognize(p); role.Server || role.Client {
			return driver, role
		}
	}
	return nil, Role{}
}
