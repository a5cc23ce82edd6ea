package doctor

import (
	"fmt"
	"os"
	"runtime"
	"time"

	"github.com/fsnotify/fsnotify"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
)

// folder reports whether the hub can be written from here.
func (e *checker) folder(h *hub.Hub, err error) bool {
	if err != nil {
		e.add(Finding{"hub", Failure, err.Error(), "follow that advice, or set PANETALK_HOME to another folder"})
		return false
	}
	probe, err := os.CreateTemp(h.Store().Dir(), ".doctor-")
	if err != nil {
		e.add(Finding{"hub", Failure, fmt.Sprintf("%s cannot be written from here (%v): a sandbox hides it, or the disk is full or read-only", h.Store().Dir(), err),
			"run panetalk doctor outside any sandbox; if it fails there too, free some space or make the folder writable"})
		return false
	}
	_, _ = probe.Close(), os.Remove(probe.Name())
	if info, err := os.Stat(h.Store().Dir()); err == nil && info.Mode().Perm()&0o077 != 0 {
		e.add(Finding{"hub", Warning, h.Store().Dir() + " can be listed by other users", "chmod 700 " + h.Store().Dir()})
	} else {
		e.ok("hub", "%s; this is %s", h.Store().Dir(), h.Caller().Address())
	}
	if summary, at, path := h.Store().LastPanic(); summary != "" {
		e.add(Finding{"hub", Warning, fmt.Sprintf("panetalk recovered from a crash on %s (%s)", at.Format(time.DateTime), textutil.Escape(summary)),
			"report it as a bug with the file " + path + ", then remove that file"})
	}
	return true
}

func (e *checker) rules(h *hub.Hub) {
	switch path, exists, err := h.CheckRules(); {
	case err != nil:
		e.add(Finding{"rules", Failure, err.Error(), "fix that line, then run: panetalk rules check"})
	case exists:
		e.ok("rules", "%s is valid", path)
	default:
		e.ok("rules", "there is no %s, so the defaults apply", path)
	}
}

func (e *checker) agents(h *hub.Hub) {
	agents, err := e.roster()
	if err != nil {
		e.add(Finding{"agents", Failure, err.Error(), "follow that advice"})
		return
	}
	before := len(e.findings)
	for _, agent := range agents {
		if agent.PID == 0 {
			continue // another machine's
		}
		who, plugin := render.Candidate(agent), len(agent.Can) > 0
		switch {
		case harness.Lookup(agent.Harness).Plugin && !plugin:
			e.add(Finding{"agents", Warning, who + " runs without the plugin, so mail does not wake it",
				"run panetalk install, then start it again; some harnesses join only with their first prompt"})
		case !agent.Guarded:
			e.add(Finding{"agents", Warning, who + " does not have the guards first on its PATH",
				`start it with panetalk run -- CMD, or in a script run eval "$(panetalk env)" before panetalk join`})
		case agent.Paused:
			e.add(Finding{"agents", Warning, who + " is paused", "panetalk resume " + agent.Address})
		}
	}
	if stuck := h.Status().Stuck; stuck > 0 {
		e.add(Finding{"agents", Warning, fmt.Sprintf("%d messages are stuck", stuck), "list them with: panetalk log --problems"})
	}
	if len(e.findings) == before {
		e.ok("agents", "%d live", len(agents))
	}
}

func (e *checker) watches(h *hub.Hub) {
	watcher, err := fsnotify.NewWatcher()
	if err == nil {
		defer watcher.Close()
		err = watcher.Add(h.Store().Dir())
	}
	if err == nil {
		e.ok("watches", "file events work")
		return
	}
	fix := "raise the limit on open files: ulimit -n 4096"
	if runtime.GOOS == "linux" {
		fix = "sudo sysctl fs.inotify.max_user_instances=1024 fs.inotify.max_user_watches=524288"
	}
	e.add(Finding{"watches", Warning, fmt.Sprintf("no more files can be watched (%v), so readers poll and wake late", err), fix})
}
