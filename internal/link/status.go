package link

import (
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/replication"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

// The states of a link, and of the machines on it.
const (
	Unlinked = "unlinked"
	Stopped  = "stopped"
	Down     = "down" // it runs, and cannot use the server
	Refused  = "refused"
	Up       = "up"

	Online       = "online"
	Offline      = "offline"
	Unknown      = "unknown" // this machine's own link is not up
	Incompatible = "incompatible"
)

// A Status is the state of this machine's link.
type Status struct {
	State     string   `json:"state"`
	Trouble   string   `json:"trouble"` // what is wrong, and what to do
	Machine   string   `json:"machine"`
	Serves    bool     `json:"serves"`   // it invites and revokes
	Embedded  bool     `json:"embedded"` // the server is panetalk's own
	Addresses []string `json:"addresses"`
	PID       int      `json:"pid"`
	Service   string   `json:"service"` // the file that starts it at login
	Log       string   `json:"log"`
	BytesIn   uint64   `json:"bytes_in"` // on this link's own connections to a server elsewhere
	BytesOut  uint64   `json:"bytes_out"`
	Transfer  string   `json:"transfer"` // the large mail that is on its way, in words
	Machines  []Peer   `json:"machines"` // this one first
}

// A Peer is one linked machine.
type Peer struct {
	Name      string         `json:"name"`
	Key       wire.PublicKey `json:"key"`
	Self      bool           `json:"self"`
	Serves    bool           `json:"serves"`
	State     string         `json:"state"`
	Trouble   string         `json:"trouble"`
	Release   string         `json:"release"`
	LastSeen  string         `json:"last_seen"`
	LagMS     float64        `json:"lag_ms"`   // round trip through the server
	Backlog   int            `json:"backlog"`  // messages that it is not known to have received
	OldestSec float64        `json:"oldest_s"` // the age of the first of them
}

// Status works from files alone, so it answers even when the link is frozen.
func (m *Machine) Status() (Status, error) {
	status := Status{State: Unlinked, Machine: m.hub.Store().Machine(), Addresses: []string{}, Machines: []Peer{}}
	config, key, err := m.loadSettings()
	if errs.NotLinked.Matches(err) {
		return status, nil
	} else if err != nil {
		return status, err
	}
	membership, err := m.folder.Membership()
	if err != nil {
		return status, err
	}
	status.Machine, status.Serves, status.Log = config.Name, key.Public == config.AdminKey, m.folder.LogFile()
	status.Embedded, status.Addresses = config.Server.Embedded(), config.Server.Addresses
	if m.service.Installed() {
		status.Service = m.service.Path
	}
	report := m.folder.Report()
	m.setState(&status, report)
	self := Peer{Name: config.Name, Key: key.Public, Self: true, Serves: status.Serves, State: Offline, Release: m.release}
	if status.State == Up {
		self.State = Online
	}
	status.Machines = append(status.Machines, self)
	for _, machine := range membership.Others(key.Public) {
		peer := m.peer(machine, report, status.State == Up)
		peer.Serves = machine.Key == config.AdminKey
		status.Machines = append(status.Machines, peer)
	}
	return status, nil
}

func (m *Machine) setState(status *Status, report store.Report) {
	const stale = 30 * time.Second
	var running bool
	status.PID, running = m.folder.Running()
	switch {
	case !running:
		status.State, status.Trouble = Stopped, "it is not running; start it with panetalk link start"
		return
	case status.PID != 0 && report.PID != status.PID, !report.Up && report.Trouble == "":
		status.State, status.Trouble = Down, "it is connecting"
	case time.Since(report.At) > stale:
		status.State, status.Trouble = Down, "it does not respond; restart it with panetalk link stop, then start"
	case report.Refused:
		status.State, status.Trouble = Refused, report.Trouble
	case !report.Up:
		status.State, status.Trouble = Down, report.Trouble
	default:
		status.State = Up
	}
	status.BytesIn, status.BytesOut, status.Transfer = report.BytesIn, report.BytesOut, report.Transfer
}

func (m *Machine) peer(machine wire.Machine, report store.Report, up bool) Peer {
	seen := report.Machines[machine.Key.ID()]
	peer := Peer{Name: machine.Name, Key: machine.Key, Trouble: seen.Problem, Release: seen.Release}
	if !seen.At.IsZero() {
		peer.LastSeen = seen.At.Format(time.RFC3339)
	}
	switch {
	case !up:
		peer.State = Unknown
	case !seen.Online:
		peer.State = Offline
	case seen.Problem != "":
		peer.State = Incompatible
	default:
		peer.State, peer.LagMS = Online, float64((report.RTT+seen.RTT).Microseconds())/1000
	}
	var oldest time.Duration
	peer.Backlog, oldest = replication.NewLink(m.hub.Store()).Backlog(machine.Name)
	peer.OldestSec = oldest.Round(time.Millisecond).Seconds()
	return peer
}
