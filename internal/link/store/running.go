package store

import (
	"errors"
	"time"

	"panetalk/hub/store/disk"
)

// ErrRunning reports that another link process serves this hub.
var ErrRunning = errors.New("the link is running already")

// Claim makes this process the hub's one link, until it ends. It must not call [Folder.Running]: see [disk.NamedLocks].
func (f Folder) Claim() (release func(), err error) {
	locks, err := disk.OpenNamedLocks(f.RunLockFile())
	if err == nil && !locks.Hold("link") {
		locks.Close()
		err = ErrRunning
	}
	return locks.Close, err
}

// Running reports whether a link runs, and its pid: 0 if it is in another pid namespace.
func (f Folder) Running() (pid int, running bool) {
	return disk.NamedHolder(f.RunLockFile(), "link")
}

// A Report is what the running link says of itself, every few seconds.
type Report struct {
	PID      int             `json:"pid"`
	At       time.Time       `json:"at"`
	Up       bool            `json:"up"`
	Trouble  string          `json:"trouble,omitempty"` // why not, once it has tried
	Refused  bool            `json:"refused,omitempty"` // the server will not have this machine's key
	Serial   int             `json:"serial"`            // of the members in force
	RTT      time.Duration   `json:"rtt"`               // to the server
	Machines map[string]Seen `json:"machines"`          // by id
	BytesIn  uint64          `json:"bytes_in"`          // on the network, since it started
	BytesOut uint64          `json:"bytes_out"`
	Transfer string          `json:"transfer,omitempty"` // the large mail that is on its way
}

// Seen is the latest that was heard of another machine.
type Seen struct {
	Online  bool          `json:"online"`
	At      time.Time     `json:"at"`
	RTT     time.Duration `json:"rtt"`
	Release string        `json:"release,omitempty"`
	Problem string        `json:"problem,omitempty"` // why the two cannot work together
	Parts   bool          `json:"parts,omitempty"`   // it takes a batch in parts
}

// Report returns what a link last said, which may since have ended.
func (f Folder) Report() (report Report) {
	_ = load(f.ReportFile(), &report) // it has said nothing yet
	return report
}

// SetReport stores what the link says of itself.
func (f Folder) SetReport(report Report) error {
	return disk.Replace(f.ReportFile(), disk.JSON(report))
}
