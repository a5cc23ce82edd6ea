package directory

import (
	"path/filepath"
	"sync/atomic"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

const (
	presenceLasts = 20 * time.Second      // a link that is silent for longer is frozen, or has slept
	presenceCache = 20 * time.Millisecond // so that one roster reads it once
)

// A Mirror is what another machine last said of one of its agents.
type Mirror struct {
	State string       `json:"state"`
	Dead  bool         `json:"dead,omitempty"`
	Gone  bool         `json:"gone,omitempty"` // that machine does not list it, so it may be forgotten
	At    clock.Moment `json:"at"`

	Since       time.Time `json:"since,omitzero"` // by that machine's clock
	Title       string    `json:"title,omitempty"`
	HarnessName string    `json:"harness_name,omitempty"`

	reach place.Liveness // whether its machine is reachable, so that this is current; set on reading
}

// life is unknown while this machine is disconnected, and dead while the other one is.
func (m Mirror) life() place.Liveness {
	if m.Dead {
		return place.Dead
	}
	return m.reach
}

// A Presence is the link's report of which machines are reachable. It counts only while the link's process lives.
type Presence struct {
	Process place.ID          `json:"process"`
	At      clock.Moment      `json:"at"`
	Problem string            `json:"trouble,omitempty"` // why no machine can be reached
	Away    map[string]string `json:"away,omitempty"`    // why each of these cannot
}

type cachedPresence struct {
	Presence
	dir  string
	read time.Time
}

var lastPresence atomic.Pointer[cachedPresence]

func (d Directory) presenceFile() string { return filepath.Join(d.Dir, "peers", "presence.json") }

// SetPresence stores the link's report.
func (d Directory) SetPresence(presence Presence) error {
	defer lastPresence.Store(nil)
	return disk.Replace(d.presenceFile(), disk.JSON(presence))
}

// Presence returns the link's report, or why there is none.
func (d Directory) Presence() Presence {
	if last := lastPresence.Load(); last != nil && last.dir == d.Dir && time.Since(last.read) < presenceCache {
		return last.Presence
	}
	var presence Presence
	if disk.ReadJSON(d.presenceFile(), &presence) != nil || d.Life(presence.Process) == place.Dead {
		presence = Presence{Problem: "it is not running; start it with panetalk link start"}
	} else if presence.At.OlderThan(presenceLasts) {
		presence = Presence{Problem: "it does not respond; see panetalk link status"}
	}
	lastPresence.Store(&cachedPresence{presence, d.Dir, time.Now()})
	return presence
}

// Reach says whether a linked machine is reachable.
func (d Directory) Reach(peer string) place.Liveness {
	switch presence := d.Presence(); {
	case presence.Problem != "":
		return place.Unknown
	case presence.Away[peer] != "":
		return place.Dead
	}
	return place.Alive
}

// JustExited reports whether an answer that the agent gave before its exit may still be on its way.
func (r *Record) JustExited() bool { return r.Mirror.Dead && !r.Mirror.At.OlderThan(2*time.Second) }
