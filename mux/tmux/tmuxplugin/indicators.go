package tmuxplugin

import (
	"context"
	"slices"
	"strings"

	desktop "panetalk/hub/notify"
	"panetalk/mux"
	"panetalk/mux/statusbar"
	"panetalk/mux/tmux"
)

// The tmux options that hold the indicators, for any format to use.
const (
	statusOption = "@panetalk-status"
	paneOption   = "@panetalk-pane"
)

// show sets only the indicators that differ, since tmux redraws every client after any option is set.
func show(ctx context.Context, in mux.Server, indicators statusbar.Indicators) error {
	options, err := readOptions(ctx, in.Socket, statusOption, bordersOption)
	if err != nil {
		return err
	}
	changes := change(statusOption, options[statusOption], indicators.Status, "-g")
	if options[bordersOption] != "on" {
		indicators.Panes = nil
	}
	panes, _ := tmux.Run(ctx, in.Socket, "list-panes", "-a", "-F", "#{pane_id} #{"+paneOption+"}") // while tmux.conf loads there are none
	for line := range strings.Lines(panes) {
		pane, was, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		label := indicators.Panes[pane]
		parts := slices.DeleteFunc([]string{label.Name, label.Role, label.Mail}, func(part string) bool { return part == "" })
		changes = append(changes, change(paneOption, was, strings.Join(parts, " · "), "-p", "-t", pane)...)
	}
	return tmux.RunAll(ctx, in.Socket, changes...)
}

// notify announces mail as the person's setting says.
func notify(ctx context.Context, socket, text string) error {
	options, err := readOptions(ctx, socket, notifyOption)
	switch {
	case err != nil || options[notifyOption] == "off":
		return err
	case options[notifyOption] == "desktop":
		go desktop.Desktop(ctx, text)
		_ = tmux.Driver{}.Notify(ctx, socket, text) // with no client, the desktop has it already
		return nil
	}
	return tmux.Driver{}.Notify(ctx, socket, text)
}

// change returns the command, if one is needed, that makes an option show a text.
func change(option, was, text string, scope ...string) [][]string {
	switch command := append([]string{"set-option", "-q"}, scope...); {
	case was == tmux.Literal(text):
		return nil
	case text == "":
		return [][]string{append(command, "-u", option)}
	default:
		return [][]string{append(command, option, tmux.Literal(text))}
	}
}
