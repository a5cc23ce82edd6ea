package tmuxplugin

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/internal/textutil"
	"panetalk/mux"
	"panetalk/mux/statusbar"
	"panetalk/mux/tmux"
)

// The person's settings.
const (
	pickKeyOption  = "@panetalk-pick-key"
	watchKeyOption = "@panetalk-watch-key"
	markOption     = "@panetalk-mark"
	bordersOption  = "@panetalk-borders"
	notifyOption   = "@panetalk-notify"
)

// choices lists what each setting but the keys may be. The first is the default.
func choices(option string) []string {
	return map[string][]string{markOption: {"on", "off"}, bordersOption: {"off", "on"}, notifyOption: {"on", "off", "desktop"}}[option]
}

// tmux's default values. An option with any other value was set by the person.
const (
	defaultStatus = `#{?window_bigger,[#{window_offset_x}#,#{window_offset_y}] ,}"#{=21:pane_title}" %H:%M %d-%b-%y`
	defaultLength = "40"
	defaultBorder = `#{?pane_active,#[reverse],}#{pane_index}#[default] "#{pane_title}"`
	// From 3.7 the border goes on with buttons.
	borderButtons = `#{?#{mouse},#[align=right]#[range=control|8][#{?#{window_zoomed_flag},u,z}]#[norange]#[range=control|9][x]#[norange],}`
)

const (
	statusMark = "#{?" + statusOption + ",#[reverse] #{" + statusOption + "} #[noreverse] ,}"
	borderMark = "#{?" + paneOption + ", #{" + paneOption + "} ,}"
)

func load(ctx context.Context, h *hub.Hub, in mux.Server) (report []string, err error) {
	options, err := readOptions(ctx, in.Socket, pickKeyOption, watchKeyOption, markOption, bordersOption, notifyOption,
		"status-left", "status-right", "status-right-length", "pane-border-status", "pane-border-format")
	if err != nil {
		return nil, err
	}
	problems := checkSettings(options)
	for _, p := range []popup{
		{"pick", pickKeyOption, cmp.Or(options[pickKeyOption], "a"), "80", "18", "Find an agent, and write or go to it"},
		{"watch", watchKeyOption, cmp.Or(options[watchKeyOption], "A"), "100%", "100%", "Show the agents, and what needs you"},
	} {
		line, err := bind(ctx, h, in.Socket, p)
		report, problems = append(report, line), append(problems, err)
	}
	statusLine, statusChanges := markStatus(options)
	borderLine, borderChanges := markBorders(options)
	indicators, _ := statusbar.IndicatorsFor(h, in)
	problems = append(problems, tmux.RunAll(ctx, in.Socket, slices.Concat(statusChanges, borderChanges)...), show(ctx, in, indicators))
	return append(report, statusLine, borderLine, "notices of your mail: "+cmp.Or(options[notifyOption], "on")), errors.Join(problems...)
}

func badSetting(message string, args ...any) error {
	return errs.BadOption.New("%s", textutil.Escape(fmt.Sprintf(message, args...)))
}

func checkSettings(options map[string]string) (problems []error) {
	for _, name := range []string{markOption, bordersOption, notifyOption} {
		if value := options[name]; value != "" && !slices.Contains(choices(name), value) {
			problems = append(problems, badSetting("%s is %q, which counts as %s: set it to %s", name, value, choices(name)[0], strings.Join(choices(name), " or ")))
		}
	}
	return problems
}

// A popup is a command of panetalk's that a key opens.
type popup struct{ command, option, key, width, height, note string }

func bind(ctx context.Context, h *hub.Hub, socket string, p popup) (report string, err error) {
	if p.key == "off" {
		return p.command + ": no key", nil
	}
	if bound := binding(ctx, socket, p.key); bound != "" && !strings.Contains(bound, statusbar.Popup) {
		return fmt.Sprintf("%s: no key, since prefix %s is taken. Choose another with: set -g %s KEY", p.command, p.key, p.option), nil
	}
	program, err := os.Executable()
	if err != nil {
		return p.command + ": no key", err
	}
	// With -EE a popup stays open after an error, so that it can be read.
	command := []string{"bind-key", "-N", "panetalk: " + p.note, "-T", "prefix", "--", p.key,
		"display-popup", "-EE", "-w", p.width, "-h", p.height, "-d", "#{pane_current_path}"}
	// The server may have been started from an agent's shell, but a key is the person's.
	run := []string{"env", naming.AgentEnvVar + "=", statusbar.Popup + "=1"}
	if os.Getenv("PANETALK_HOME") != "" {
		run = append(run, "PANETALK_HOME="+h.Store().Dir()) // the hub that the indicators show, whatever a session's variables say
	}
	run = append(run, program, p.command)
	// A popup that fills the screen has no border, where tmux knows -B: from 3.3.
	if p.width != "100%" || tmux.RunAll(ctx, socket, slices.Concat(command, []string{"-B"}, run)) != nil {
		err = tmux.RunAll(ctx, socket, slices.Concat(command, run))
	}
	if err != nil {
		return p.command + ": no key", badSetting("prefix %s cannot be bound (%v): check %s, and that tmux is 3.2 or newer", p.key, err, p.option)
	}
	return fmt.Sprintf("%s: prefix %s", p.command, p.key), nil
}

// binding returns what a key does after the prefix, or "". Asked for one key, tmux 3.7
// prints nothing. So the key is bound for a moment in a table of its own, to learn how
// tmux spells it, and then looked for in the whole list.
func binding(ctx context.Context, socket, key string) string {
	const table = "panetalk-probe"
	if tmux.RunAll(ctx, socket, []string{"bind-key", "-T", table, "--", key, "list-keys"}) != nil {
		return ""
	}
	list, _ := tmux.Run(ctx, socket, "list-keys", ";", "unbind-key", "-a", "-T", table)
	bound := map[string]string{}
	for line := range strings.Lines(list) {
		_, rest, _ := strings.Cut(line, " -T ")
		switch fields := strings.Fields(rest); {
		case len(fields) < 2:
		case fields[0] == table:
			key = fields[1]
		case fields[0] == "prefix":
			bound[fields[1]] = line
		}
	}
	return bound[key]
}

func set(name, value string) []string { return []string{"set-option", "-g", name, value} }

func markStatus(options map[string]string) (report string, changes [][]string) {
	switch right := options["status-right"]; {
	case options[markOption] == "off" && right == statusMark+defaultStatus:
		return "status mark: off", [][]string{set("status-right", defaultStatus)}
	case options[markOption] == "off":
		return "status mark: off", nil
	case right == defaultStatus:
		changes = append(changes, set("status-right", statusMark+right))
		if options["status-right-length"] == defaultLength {
			changes = append(changes, set("status-right-length", "100"))
		}
	case !strings.Contains(options["status-left"]+right, "panetalk"):
		return "status mark: not shown, since status-right is your own. Add to it: #{" + statusOption + "}", nil
	}
	return "status mark: on", changes
}

func markBorders(options map[string]string) (report string, changes [][]string) {
	if options[bordersOption] != "on" {
		return "pane borders: off", nil
	}
	switch format := options["pane-border-format"]; {
	case format == defaultBorder, format == defaultBorder+borderButtons:
		changes = append(changes, set("pane-border-format", defaultBorder+borderMark+format[len(defaultBorder):]))
		if options["pane-border-status"] == "off" {
			changes = append(changes, set("pane-border-status", "top"))
		}
	case !strings.Contains(format, "@panetalk-"):
		return "pane borders: not shown, since pane-border-format is your own. Add to it: #{" + paneOption + "}", nil
	}
	return "pane borders: on", changes
}
