package tmuxplugin

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"

	"panetalk/mux/statusbar"
)

// The options that hold the marks, for any format to use.
const (
	statusOption = "@panetalk-status"
	paneOption   = "@panetalk-pane"
	noticeOption = "@panetalk-notice"
)

// show sets only the marks that differ, since tmux redraws every client after any option is set.
func (s server) show(ctx context.Context, marks statusbar.Marks) error {
	options, err := s.options(ctx, statusOption, bordersOption, notifyOption, "display-time")
	if err != nil {
		return err
	}
	changes := change(statusOption, options[statusOption], marks.Status, "-g")
	if options[bordersOption] != "on" {
		marks.Panes = nil
	}
	panes, _ := s.Tmux(ctx, "list-panes", "-a", "-F", "#{pane_id} #{"+paneOption+"}") // while tmux.conf loads there are none
	for line := range strings.Lines(panes) {
		pane, was, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		mark := marks.Panes[pane]
		parts := slices.DeleteFunc([]string{mark.Name, mark.Role, mark.Mail}, func(part string) bool { return part == "" })
		changes = append(changes, change(paneOption, was, strings.Join(parts, " · "), "-p", "-t", pane)...)
	}
	err = s.run(ctx, changes...)
	if marks.Notice == "" || options[notifyOption] == "off" {
		return err
	}
	if options[notifyOption] == "desktop" {
		go notifyDesktop(ctx, marks.Notice)
	}
	return errors.Join(err, s.announce(ctx, "✉ "+marks.Notice, options["display-time"]))
}

// change returns the command, if one is needed, that makes an option show a text.
func change(option, was, text string, scope ...string) [][]string {
	switch command := append([]string{"set-option", "-q"}, scope...); {
	case was == literal(text):
		return nil
	case text == "":
		return [][]string{append(command, "-u", option)}
	default:
		return [][]string{append(command, option, literal(text))}
	}
}

// announce shows a text in the status line of each client. It goes by way of an
// option, whose value tmux reads neither as a format nor as a time.
func (s server) announce(ctx context.Context, text, displayTime string) error {
	clients, err := s.Tmux(ctx, "list-clients", "-F", "#{?client_control_mode,,#{client_name}}")
	for _, client := range strings.Fields(clients) {
		display := func(flags ...string) error {
			return s.run(ctx, set(noticeOption, literal(text)),
				slices.Concat([]string{"display-message", "-c", client}, flags, []string{"#{" + noticeOption + "}"}),
				[]string{"set-option", "-gu", noticeOption})
		}
		// Before 3.6 there is no -C, and panes stand still under a message. So it is briefer there.
		if display("-C", "-d", delay(displayTime, 6000)) != nil {
			err = errors.Join(err, display("-d", delay(displayTime, 3000)))
		}
	}
	return err
}

// delay returns the person's display-time, if that is long enough to read a notice. 0 is until a key is pressed.
func delay(displayTime string, least int) string {
	if milliseconds, err := strconv.Atoi(displayTime); err != nil || (milliseconds > 0 && milliseconds < least) {
		return strconv.Itoa(least)
	}
	return displayTime
}
