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
	rescanEvery = 5 * time.Second        // events are hints: a lost one costs this much
	pollEvery   = 200 * time.Millisecond // where watching is refused
)

// A Notifier wakes processes that wait for a change: they watch its folder, and a writer touches the one file there.
// The folder stays that small because macOS spends a descriptor on each file in a watched folder.
type Notifier string

func (b Notifier) file() string { return filepath.Join(string(b), "ring") }

// Notify tells listeners to look again, and reports whether there are any.
func (b Notifier) Notify() (heard bool) {
	file, err := create(b.file(), os.O_WRONLY)
	if err != nil {
		return false
	}
	defer file.Close()
	heard = errors.Is(flock(file, unix.LOCK_EX|unix.LOCK_NB), unix.EWOULDBLOCK)
	if !heard {
		return false // a listener that is starting looks once it holds its lock
	}
	if _, err := file.Write([]byte{'\n'}); err != nil {
		_ = file.Truncate(0) // a full disk: this needs no room, and is an event too
	}
	return true
}

// LastNotified returns when the bell was last rung and heard, or the zero time.
func (b Notifier) LastNotified() time.Time { return ModTime(b.file()) }

// Listen returns a channel that yields whenever it is worth looking: at once,
// after each ring, and on a slow timer. It is closed when ctx ends.
func (b Notifier) Listen(ctx context.Context) <-chan struct{} {
	hints := make(chan struct{}, 1)
	hints <- struct{}{}
	every := pollEvery
	var events <-chan fsnotify.Event
	var troubles <-chan error
	present := b.announce()
	watcher := b.watch()
	if watcher != nil && present != nil {
		every, events, troubles = rescanEvery, watcher.Events, watcher.Errors
	}
	go func() {
		timer := time.NewTicker(every)
		for ctx.Err() == nil {
			select {
			case <-ctx.Done():
				continue
			case <-timer.C:
			case <-events:
			case <-troubles:
			}
			select {
			case hints <- struct{}{}:
			default:
			}
		}
		timer.Stop()
		_ = present.Close()
		close(hints)
		if watcher != nil {
			_ = watcher.Close() // last, since it can take tens of milliseconds
		}
	}()
	return hints
}

// announce takes the shared lock by which Ring knows of a listener. It never
// blocks for long, since a ringer could be frozen in the moment of its test.
func (b Notifier) announce() *os.File {
	file, err := create(b.file(), os.O_RDONLY)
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

func (b Notifier) watch() *fsnotify.Watcher {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return nil
	}
	if watcher.Add(string(b)) != nil {
		_ = watcher.Close()
		return nil
	}
	return watcher
}
