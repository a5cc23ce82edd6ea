package store

import (
	"errors"
	"time"

	"panetalk/hub/store/disk"
)

// ErrRunning reports that another link process serves this hub.
var ErrRunning = errors.New("the link is running already")

// Claim makes this process the hub's only link process, until it ends. It must not then call [Folder.Running]: see [disk.NamedLocks].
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

// A Report is the status that the running link writes every few seconds.
type Report struct {
	PID      int             `json:"pid"`
	At       time.Time       `json:"at"`
	Up       bool            `json:"up"`
	Trouble  string          `json:"trouble,omitempty"` // why it is not up, once it has tried
	Refused  bool            `json:"refused,omitempty"` // the server rejects this machine's key
	Serial   int             `json:"serial"`            // of the active member list
	RTT      time.Duration   `json:"rtt"`               // to the server
	Machines map[string]Seen `json:"machines"`          // by id
	BytesIn  uint64          `json:"bytes_in"`          // on the network, since it started
	BytesOut uint64          `json:"bytes_out"`
	Transfer string          `json:"transfer,omitempty"` // the large mail that is on its way
}

// Seen is the last known state of another machine.
type Seen struct {
	Online  bool          `json:"online"`
	At      time.Time     `json:"at"`
	RTT     time.Duration `json:"rtt"`
	Release string        `json:"release,omitempty"`
	Problem string        `json:"problem,omitempty"` // why the two cannot work together
	Parts   bool          `json:"parts,omitempty"`   // it accepts a batch in parts
}

// Report returns the link's last report. The link may have ended since.
func (f Folder) Report() (report Report) {
	_ = load(f.ReportFile(), &report) // there may be no report yet
	return report
}

// SetReport stores the link's report.
func (f Folder) SetReport(report Report) error {
	return disk.Replace(f.ReportFile(), disk.JSON(report))
}
