package tmux

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
)

const noticeOption = "@panetalk-notice"

// Notify implements [mux.Notifier], in the status line of each client. The text goes
// by way of an option, whose value tmux reads neither as a format nor as a time.
func (Driver) Notify(ctx context.Context, socket, text string) error {
	out, err := Run(ctx, socket, "show-options", "-gv", "display-time", ";", "list-clients", "-F", "#{?client_control_mode,,#{client_name}}")
	displayTime, clients, _ := strings.Cut(out, "\n")
	if err == nil && strings.TrimSpace(clients) == "" {
		return errors.New("no client is attached")
	}
	display := func(flags ...string) error {
		return RunAll(ctx, socket, []string{"set-option", "-g", noticeOption, Literal("✉ " + text)},
			slices.Concat([]string{"display-message"}, flags, []string{"#{" + noticeOption + "}"}),
			[]string{"set-option", "-gu", noticeOption})
	}
	// Before 3.6 there is no -C, and panes freeze while a message shows, so the message is briefer there.
	long, brief := delay(displayTime, 6000), delay(displayTime, 3000)
	for _, client := range strings.Fields(clients) {
		if display("-c", client, "-C", "-d", long) != nil && display("-c", client, "-d", brief) != nil {
			return display("-d", brief) // 3.2a cannot be given a client, and picks the one that was last used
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
