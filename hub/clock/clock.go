// Package clock measures elapsed time in a way that is not affected by changes to the system clock.
package clock

import (
	"time"

	"golang.org/x/sys/unix"

	"panetalk/place"
)

// A Moment is a time on the wall clock and on the clock that counts from boot.
type Moment struct {
	Wall time.Time     `json:"wall"`
	Boot string        `json:"boot,omitempty"`
	Up   time.Duration `json:"up,omitempty"`
}

// Now returns the present moment.
func Now() Moment {
	var up unix.Timespec
	if err := unix.ClockGettime(sinceBoot, &up); err != nil {
		return Moment{Wall: time.Now().UTC()}
	}
	return Moment{Wall: time.Now().UTC(), Boot: place.Boot(), Up: time.Duration(up.Nano())}
}

// Ago returns the moment that was age ago.
func Ago(age time.Duration) Moment {
	now := Now()
	return Moment{Wall: now.Wall.Add(-age), Boot: now.Boot, Up: now.Up - age}
}

// Age returns the time since m. The wall clock decides only across a reboot.
func (m Moment) Age() time.Duration {
	now := Now()
	if m.Boot != "" && m.Boot == now.Boot {
		return now.Up - m.Up
	}
	return max(0, now.Wall.Sub(m.Wall))
}

// OlderThan reports whether more than limit has gone by since m. A limit of 0 never passes.
func (m Moment) OlderThan(limit time.Duration) bool { return limit > 0 && m.Age() > limit }

// Await calls done every few milliseconds, and reports whether it returned true before the timeout.
func Await(timeout time.Duration, done func() bool) bool {
	for start := time.Now(); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Since(start) > timeout {
			return false
		}
	}
	return true
}
