package statusbar

import (
	"context"
	"fmt"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"time"

	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/internal/render"
	"panetalk/mux"
	"panetalk/place"
)

// Popup is the variable that a plugin sets for a program that it opens above the panes.
const Popup = "PANETALK_POPUP"

// Marks are what a multiplexer shows of the hub. Their text is inert on a
// terminal, but a multiplexer that has a markup of its own must escape it.
type Marks struct {
	Status string              // what needs the person; empty if nothing does
	Panes  map[string]PaneMark // by pane
	Notice string              // new mail for the person, to be announced this once
}

// A PaneMark describes the agent in a pane.
type PaneMark struct{ Name, Role, Mail string }

// A Plugin is one multiplexer's server, and how to show marks on it.
type Plugin struct {
	mux.Server
	PID  int // the server's; 0 if unknown
	Show func(context.Context, Marks) error
}

// Start runs `panetalk MUX --follow PID`, which is to call [Plugin.Serve], and
// leaves it running. It is no job of the server's, so that it can neither keep
// the server from exiting nor print into a pane.
func (p Plugin) Start(h *hub.Hub) error {
	if hook.OpenLocks(h).Held(p.lock()) {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	cmd := exec.Command(program, p.Name(), "--follow", strconv.Itoa(p.PID))
	cmd.Dir, cmd.SysProcAttr = "/", &syscall.SysProcAttr{Setsid: true}
	if cmd.Env = os.Environ(); os.Getenv("PANETALK_HOME") != "" {
		cmd.Env = append(cmd.Env, "PANETALK_HOME="+h.Dir())
	}
	return cmd.Start()
}

func (p Plugin) lock() string { return fmt.Sprint("lookout ", p.Socket, " ", p.PID) }

// Serve keeps the marks fresh for as long as the server runs, unless another
// process does so already. After an upgrade it starts again from the installed
// path, and after an uninstall it takes the marks away.
func (p Plugin) Serve(ctx context.Context, h *hub.Hub) error {
	if !hook.OpenLocks(h).Hold(p.lock()) {
		return nil
	}
	program, err := os.Executable()
	if err != nil {
		return err
	}
	server, _ := place.Find(p.PID)
	alive := func() bool { return exists(p.Socket) && (p.PID == 0 || server.Life() == place.Alive) }
	sameProgram, sameHub := unchanged(program), unchanged(filepath.Join(h.Dir(), "home.json"))
	news, shown, failed := announcer{hub: h, socket: p.Socket}, Marks{}, true
	Follow(ctx, h, Follower{
		Rest:  250 * time.Millisecond,
		Going: func() bool { return alive() && sameProgram() && sameHub() },
		Look: func(bool) []hub.Agent {
			marks, agents := MarksOf(h, p.Server)
			if marks.Notice = news.next(); failed || marks.Notice != "" || marks.Status != shown.Status || !maps.Equal(marks.Panes, shown.Panes) {
				shown, failed = marks, p.Show(ctx, marks) != nil
			}
			return agents
		},
	})
	if !alive() {
		return nil
	}
	if err := p.Show(context.WithoutCancel(ctx), Marks{}); ctx.Err() != nil || !exists(program) {
		return err
	}
	return syscall.Exec(program, os.Args, os.Environ())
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

// MarksOf returns the marks for a server, with no notice, and the agents that they describe.
func MarksOf(h *hub.Hub, server mux.Server) (marks Marks, agents []hub.Agent) {
	marks = Marks{Status: render.Status(h.Status()), Panes: map[string]PaneMark{}}
	all, _ := h.Recorded(false) // a hub that cannot be read has nobody to mark
	for _, a := range all {
		if a.PID == 0 || a.Machine != h.Machine() || a.Server != server.Socket || a.Pane == "" {
			continue
		}
		var mail []string
		if a.Mail > 0 {
			mail = append(mail, fmt.Sprint(a.Mail, " mail"))
		}
		if a.Paused {
			mail = append(mail, "paused")
		}
		marks.Panes[a.Pane] = PaneMark{Name: short(a.Name), Role: short(a.Role), Mail: strings.Join(mail, ", ")}
		agents = append(agents, a)
	}
	return marks, agents
}

func short(text string) string { return fmt.Sprintf("%.40s", hub.Inert(text)) }
