package claude

import (
	"os"
	"path/filepath"
	"strconv"
	"time"
)

// modSilence is how long after its last call a mod with no watcher counts as gone.
const modSilence = 30 * time.Second

// modLock is shared by the watchers of one Claude Code's mod.
func modLock() string { return "claude mod " + strconv.Itoa(os.Getppid()) }

// modIsRunning reports whether the mod is running, in which case the command hooks must not deliver. A mod
// keeps running while it restarts its watcher, and a hook would treat the mail that the mod holds as lost.
func (s *session) modIsRunning() bool {
	if s.locks.Held(modLock()) {
		return true
	}
	last, err := os.Stat(s.modFile())
	return err == nil && time.Since(last.ModTime()).Abs() < modSilence
}

// modFile's modification time is that of the mod's last call. The file is empty, so it can be written on a full disk.
func (s *session) modFile() string {
	return s.hub.Store().PluginFile("claude-mod-" + filepath.Base(s.Session))
}

func (s *session) recordMod() { _ = os.WriteFile(s.modFile(), nil, 0o600) } // on failure there is still the lock

func (s *session) forgetMod() { _ = os.Remove(s.modFile()) }
