// Package notify tells the person of their mail where no multiplexer shows it: on the desktop, or else in a terminal.
//
// Call [Person]. Notifications are best effort, so nothing here fails: the mail stays unread until the person reads it.
package notify

import (
	"context"
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"time"

	"panetalk/hub/clock"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
	"panetalk/internal/textutil"
	"panetalk/place"
)

const (
	// timeout bounds the wait for the desktop, since a sender waits too.
	timeout = 2 * time.Second
	// A flood of mail, as when a link comes back, raises only its first few notices.
	burstLength = 30 * time.Second
	maxInBurst  = 5
)

// Person shows one line, unless the rules turn notices off.
func Person(h *store.Store, text string) {
	text = textutil.Escape(text)
	if h.Rules().Notices && withinBurst(h) && !Desktop(context.Background(), text) {
		terminal(h, text)
	}
}

// withinBurst counts a notice, and reports whether it may be raised.
func withinBurst(h *store.Store) bool {
	lock, err := h.LockNotices()
	if err != nil {
		return true
	}
	defer lock.Release()
	var burst struct {
		Began clock.Moment
		Count int
	}
	if json.Unmarshal(lock.Data(), &burst) != nil || burst.Began.OlderThan(burstLength) {
		burst.Began, burst.Count = clock.Now(), 0
	}
	burst.Count++
	_ = lock.SetData(disk.JSON(burst)) // else there are more notices
	return burst.Count <= maxInBurst
}

// Desktop raises the system's own notification, and reports whether it could. The text is an argument, never part of a script.
func Desktop(ctx context.Context, text string) bool {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	// notify-send reads its body as markup, with C's escapes.
	argv := []string{"notify-send", "--", "panetalk", strings.NewReplacer("&", "&amp;", "<", "&lt;", ">", "&gt;", `\`, `\\`).Replace(text)}
	if runtime.GOOS == "darwin" {
		argv = []string{"osascript", "-e", "on run argv", "-e", "display notification (item 2 of argv) with title (item 1 of argv)",
			"-e", "end run", "panetalk", text}
	}
	return exec.CommandContext(ctx, argv[0], argv[1:]...).Run() == nil
}

// sequence returns the escape sequence for a terminal notification (OSC 9) and bell. It draws nothing, and types nothing.
func sequence(text string) string { return "\x1b]9;panetalk: " + textutil.Escape(text) + "\a\a" }

// terminal writes to the terminal of one live agent that is in no multiplexer: the one whose state changed last.
func terminal(h *store.Store, text string) {
	var device uint64
	var latest time.Time
	records, _ := h.Records()
	for _, r := range records {
		if r.IsRemote() || r.Place.Mux != "" || r.Life() != place.Alive {
			continue
		}
		process, err := place.Find(r.Process.PID)
		if since := h.Activity(r).Since; err == nil && process.ID == r.Process && process.TTY != 0 && !since.Before(latest) {
			device, latest = process.TTY, since
		}
	}
	// Without O_NONBLOCK, a terminal that is stopped would stop the sender.
	if fd, err := syscall.Open(devicePath(device), syscall.O_WRONLY|syscall.O_NOCTTY|syscall.O_NONBLOCK|syscall.O_CLOEXEC, 0); err == nil {
		_, _ = syscall.Write(fd, []byte(sequence(text)))
		_ = syscall.Close(fd)
	}
}

// devicePath returns the path of the pseudo-terminal that has a device number, or "".
func devicePath(device uint64) string {
	if device == 0 {
		return ""
	}
	linux, _ := filepath.Glob("/dev/pts/[0-9]*")
	darwin, _ := filepath.Glob("/dev/ttys[0-9][0-9][0-9]")
	for _, path := range append(linux, darwin...) {
		info, err := os.Stat(path)
		if err != nil {
			continue
		}
		if stat, ok := info.Sys().(*syscall.Stat_t); ok && uint64(stat.Rdev) == device { //nolint:unconvert // its type differs on macOS
			return path
		}
	}
	return ""
}
