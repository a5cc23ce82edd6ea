package disk

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"time"

	"github.com/fsnotify/fsnotify"
	"golang.org/x/sys/unix"
)

const (
	rescanEvery = 5 * time.Second        // file events can be lost, which delays a listener by this much
	pollEvery   = 200 * time.Millisecond // where a file watch is not available
)

// A Notifier wakes processes that wait for a change: they watch its folder, and a writer touches the one file there.
// The folder stays that small because macOS spends a descriptor on each file in a watched folder.
type Notifier string

func (n Notifier) file() string { return filepath.Join(string(n), "ring") }

// Notify tells listeners to check again, and reports whether there are any.
func (n Notifier) Notify() (heard bool) {
	file, err := create(n.file(), os.O_WRONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	heard = errors.Is(flock(file, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
	if !heard {
		return false // a listener that is starting checks once it holds its lock
	}
	if _, err := file.Write([]byte{'\n'}); err != nil {
		_ = file.Truncate(0) // a full disk: this needs no room, and is an event too
	}
	return true
}

// LastNotified returns when [Notifier.Notify] last found a listener, or the zero time.
func (n Notifier) LastNotified() time.Time { return ModTime(n.file()) }

// Listen returns a channel that yields whenever the caller should check for changes: at once,
// after each Notify, and on a slow timer. It is closed when ctx ends.
func (n Notifier) Listen(ctx context.Context) <-chan struct{} {
	wakeups := make(chan struct{}, 1)
	wakeups <- struct{}{}
	every := pollEvery
	var events <-chan fsnotify.Event
	var watchErrors <-chan error
	present := n.announce()
	watcher := n.watch()
	if watcher != nil && present != nil {
		every, events, watchErrors = rescanEvery, watcher.Events, watcher.Errors
	}
	go func() {
		timer := time.NewTicker(every)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
				continue
			case <-timer.C:
			case <-events:
			case <-watchErrors:
			}
			select {
			case wakeups <- struct{}{}:
			default:
			}
		}
		timer.Stop()
		_ = present.Close()
		close(wakeups)
		if watcher != nil {
			_ = watcher.Close() // last, since it can take tens of milliseconds
		}
	}()
	return wakeups
}

// announce takes the shared lock by which Notify detects a listener. It never blocks for long,
// since a process could be suspended while it tests that lock in Notify.
func (n Notifier) announce() *os.File {
	file, err := create(n.file(), os.O_RDONLY)
	if err != nil {
		return nil
	}
	for range 100 {
		if flock(file, unix.LOCK_SH|unix.LOCK_NB) == nil {
			return file
		}
		time.Sleep(time.Millisecond)
	}
	_ = file.Close()
	return nil
}

func (n Notifier) watch() *fsnotify.Watcher {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	if watcher.Add(string(n)) != nil {
		_ = watcher.Close()
		return nil
	}
	return watcher
}
