package store

import (
	"runtime"
	"sync"

	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/store/mailbox"
)

var warmedUp sync.Once

// WarmUp spares a short process some of the runtime's first-use costs, which are much of a hook's time. The first use
// of a type in JSON is slow, so another core does that while this one finds out who is calling.
// [Open] calls it. Call it earlier if there is other work to do first.
func WarmUp() {
	growStack(false)
	warmedUp.Do(func() {
		go func() {
			growStack(false)
			disk.JSON([]any{directory.Record{}, Activity{}, mailbox.Header{}, Event{}})
		}()
	})
}

// growStack grows the goroutine's stack in one step, while there are few frames to move. Otherwise it doubles several
// times deep inside JSON, and each time pages in the tables of every function on it. The frame is reserved on entry,
// so the caller passes false, and its pages stay untouched.
//
//go:noinline
func growStack(touch bool) {
	if touch {
		var frame [24 << 10]byte
		runtime.KeepAlive(&frame)
	}
}
