package herdr

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/mux"
)

// Open implements [mux.Opener]. A herdr workspace counts as a session.
func (d Driver) Open(ctx context.Context, socket string, w mux.Window) (pane string, pid int, err error) {
	root := map[string]any{"type": "pane", "command": w.Argv}
	if w.Agent != "" {
		root["env"] = map[string]string{"HERDR_AGENT": w.Agent} // herdr ignores a kind that it does not know
	}
	request := map[string]any{"tab_label": w.Name, "root": root}
	if w.Session != "" {
		panes, err := d.Panes(ctx, socket)
		i := slices.IndexFunc(panes, func(pane mux.Pane) bool { return pane.Session == w.Session })
		if i < 0 {
			return "", 0, cmp.Or(err, fmt.Errorf("there is no workspace %q", w.Session))
		}
		w.Beside = panes[i].Pane
	}
	if workspace, _, known := strings.Cut(w.Beside, ":"); known {
		request["workspace_id"] = workspace
	}
	var reply struct{ Layout struct{ Root paneInfo } }
	if err := Request(ctx, socket, "layout.apply", request, &reply); err != nil {
		return "", 0, err
	}
	_ = askPID(ctx, socket, reply.Layout.Root.ID, &pid) // it may have closed already
	return reply.Layout.Root.ID, pid, nil
}

// Close implements [mux.Opener].
func (Driver) Close(ctx context.Context, socket, pane string) error {
	return Request(ctx, socket, "pane.close", map[string]string{"pane_id": pane}, nil)
}

// Screen implements [mux.ScreenReader].
func (Driver) Screen(ctx context.Context, socket, pane string) (string, error) {
	var reply struct{ Read struct{ Text string } }
	err := Request(ctx, socket, "pane.read", map[string]string{"pane_id": pane, "source": "visible"}, &reply)
	return reply.Read.Text, err
}

// Focus implements [mux.Focuser].
func (d Driver) Focus(ctx context.Context, socket, pane string) (hint string, err error) {
	if err := Request(ctx, socket, "pane.focus", map[string]string{"pane_id": pane}, nil); err != nil {
		return "", err
	}
	if !mux.SameSocket(d.SocketFromEnv(os.Environ()), socket) {
		hint = "it is now in front in its own herdr session"
	}
	return hint, nil
}

// Notify implements [mux.Notifier]. It retries, since herdr drops a notification that comes while another is showing.
func (Driver) Notify(ctx context.Context, socket, text string) error {
	const tries = 20
	params := map[string]string{"title": "panetalk", "body": text, "sound": "request"}
	for range tries {
		var result struct{ Reason string }
		err := Request(ctx, socket, "notification.show", params, &result)
		if err != nil || (result.Reason != "busy" && result.Reason != "rate_limited") {
			return err
		}
		time.Sleep(time.Second)
	}
	return fmt.Errorf("herdr was busy with other notifications for %d seconds", tries)
}

// NameAgent implements [mux.Namer]. herdr looks for agents about twice a second,
// and takes a name only for one that it has seen, and only in lower case.
func (Driver) NameAgent(ctx context.Context, socket, pane, name string) error {
	ctx, cancel := mux.WithDefaultTimeout(ctx)
	defer cancel()
	for {
		err := Request(ctx, socket, "agent.rename", map[string]string{"target": pane, "name": strings.ToLower(name)}, nil)
		if !IsError(err, "agent_not_found") {
			return err
		}
		time.Sleep(100 * time.Millisecond)
	}
}
