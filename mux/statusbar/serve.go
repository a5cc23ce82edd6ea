package statusbar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"strconv"
	"strings"
	"syscall"
	"time"

	"panetalk/hub"
	"panetalk/hub/notify"
	"panetalk/hub/roster"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
	"panetalk/mux"
	"panetalk/place"
)

// Indicators are the hub's state as a multiplexer shows it. Their text is escaped for a terminal, but a multiplexer with its own
// markup must also escape it for that.
type Indicators struct {
	Status string               // what needs the person's attention; empty if nothing does
	Panes  map[string]PaneLabel // by pane
}

// A PaneLabel describes the agent in a pane.
type PaneLabel struct{ Name, Role, Mail string }

// An Instance is a plugin in one server.
type Instance struct {
	plugin Plugin
	server mux.Server
	hub    *hub.Hub
}

// Start loads the plugin, and leaves `panetalk MUX --follow PID` running, which
// calls [Instance.Serve]. That is not a job of the server's, so that it can neither
// keep the server from exiting nor print into a pane.
func (in Instance) Start(ctx context.Context) (report []string, err error) {
	if in.plugin.Load != nil {
		report, err = in.plugin.Load(ctx, in.hub, in.server)
		if report == nil {
			return nil, err
		}
	}
	pid, _ := in.server.PID(ctx) // without it, only the socket shows that the server runs
	if in.hub.Store().PluginLocks().Held(in.lock(pid)) {
		return report, err
	}
	program, failed := os.Executable()
	cmd := exec.Command(program, in.server.Name(), "--follow", strconv.Itoa(pid))
	cmd.Dir, cmd.Env, cmd.SysProcAttr = "/", os.Environ(), &syscall.SysProcAttr{Setsid: true}
	if os.Getenv("PANETALK_HOME") != "" {
		cmd.Env = append(cmd.Env, "PANETALK_HOME="+in.hub.Store().Dir())
	}
	return report, errors.Join(err, cmp.Or(failed, cmd.Start()))
}

func (in Instance) lock(pid int) string { return fmt.Sprint("statusbar ", in.server.Socket, " ", pid) }

func (in Instance) show(ctx context.Context, indicators Indicators) error {
	if in.plugin.Show == nil {
		return nil
	}
	return in.plugin.Show(ctx, in.server, indicators)
}

// Serve refreshes the indicators and announces the person's mail for as long as the server with this pid (0
// if unknown) runs, unless another process already does. After an upgrade it restarts from the installed
// path, and after an uninstall it removes the indicators.
func (in Instance) Serve(ctx context.Context, pid int) error {
	h, socket := in.hub, in.server.Socket
	if !h.Store().PluginLocks().Hold(in.lock(pid)) {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	if announcing, err := h.Store().LockAnnouncer(socket); err == nil { // else senders announce mail too
		defer announcing.Release()
	}
	server, _ := place.Find(pid)
	alive := func() bool { return exists(socket) && (pid == 0 || server.Liveness() == place.Alive) }
	sameProgram, sameHub := unchanged(program), unchanged(h.Store().HomeFile())
	mail, shown, failed := announcer{hub: h, socket: socket}, Indicators{}, true
	Follow(ctx, h, Follower{
		MinInterval: 250 * time.Millisecond,
		KeepGoing:   func() bool { return alive() && sameProgram() && sameHub() },
		Refresh: func(bool) []hub.Agent {
			notice := mail.next()
			quiet := exists(in.plugin.quietFile(h))
			indicators, agents := IndicatorsFor(h, in.server)
			if failed || notice != "" || indicators.Status != shown.Status || !maps.Equal(indicators.Panes, shown.Panes) {
				shown, failed = indicators, in.show(ctx, indicators) != nil
			}
			if notice != "" && !quiet {
				go in.announce(ctx, notice) // it may have to wait its turn
			}
			return agents
		},
	})
	if !alive() {
		return nil
	}
	if err := in.show(context.WithoutCancel(ctx), Indicators{}); ctx.Err() != nil || !exists(program) {
		return err
	}
	return syscall.Exec(program, os.Args, os.Environ())
}

// announce shows a notice in the multiplexer, or outside it if that cannot, as when no client is attached.
func (in Instance) announce(ctx context.Context, text string) {
	if in.plugin.Notify != nil && in.plugin.Notify(ctx, in.server.Socket, text) == nil {
		return
	}
	notify.Person(in.hub.Store(), text)
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

// unchanged returns a test of whether a path still names the file that it does now.
func unchanged(path string) func() bool {
	then, _ := os.Stat(path)
	return func() bool {
		now, _ := os.Stat(path)
		return then == nil || now != nil && os.SameFile(then, now) && then.ModTime().Equal(now.ModTime())
	}
}

// IndicatorsFor returns the indicators for a server, and the agents that they describe.
func IndicatorsFor(h *hub.Hub, server mux.Server) (indicators Indicators, agents []hub.Agent) {
	indicators = Indicators{Status: render.Status(h.Status()), Panes: map[string]PaneLabel{}}
	all, _ := roster.Recorded(h.Store(), false) // if the hub cannot be read, there are no panes to label
	for _, a := range all {
		if a.PID == 0 || a.Machine != h.Store().Machine() || a.Server != server.Socket || a.Pane == "" {
			continue
		}
		var mail []string
		if a.Mail > 0 {
			mail = append(mail, fmt.Sprint(a.Mail, " mail"))
		}
		if a.Paused {
			mail = append(mail, "paused")
		}
		indicators.Panes[a.Pane] = PaneLabel{Name: short(a.Name), Role: short(a.Role), Mail: strings.Join(mail, ", ")}
		agents = append(agents, a)
	}
	return indicators, agents
}

func short(text string) string { return fmt.Sprintf("%.40s", textutil.Escape(text)) }
