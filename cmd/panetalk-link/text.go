package main

import (
	"cmp"
	"fmt"
	"net"
	"strings"
	"time"

	"panetalk/internal/link"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
)

func fixedText(text string) func(link.Status) string { return func(link.Status) string { return text } }

func headline(status link.Status) string {
	how := "through " + strings.Join(status.Addresses, ", ")
	if status.Serves && status.Embedded {
		how = "serving on " + status.Addresses[0]
	}
	line := fmt.Sprintf("%s: the link is %s, %s", status.Machine, status.State, how)
	if status.Service != "" {
		line += "; it starts at login"
	}
	return textutil.Escape(line)
}

func serveText(status link.Status) string {
	return headline(status) + "\nto add a machine: panetalk link invite"
}

func joinText(status link.Status) string {
	var others []string
	for _, machine := range status.Machines {
		if !machine.Self {
			others = append(others, machine.Name)
		}
	}
	return headline(status) + "\nlinked to " + cmp.Or(strings.Join(others, ", "), "no other machine yet") + "; see the agents with: panetalk roster"
}

func inviteText(invite link.Invite, lasts time.Duration) string {
	text := fmt.Sprintf("This code works once, for %s. On the other machine: panetalk link join CODE", lasts)
	if _, port, _ := net.SplitHostPort(invite.Addresses[0]); invite.Loopback {
		text += fmt.Sprintf("\nThe server listens on loopback only. First open a tunnel there (ssh -NL %s:%s THIS-HOST),\n"+
			"or serve again with --listen 0.0.0.0", port, invite.Addresses[0])
	}
	return text
}

func stopText(status link.Status, was bool) string {
	text := "the link was not running"
	if was {
		text = "the link is stopped; mail for other machines waits until: panetalk link start"
	}
	if status.Service != "" {
		text += "\nit will start at the next login, unless you run: panetalk link stop --service"
	}
	return text
}

func statusText(status link.Status) string {
	if status.State == link.Unlinked {
		return textutil.Escape(status.Machine) + " is not linked to any other machine: start with panetalk link serve, or panetalk link join CODE"
	}
	text := headline(status) + "\n"
	for _, line := range []string{status.Trouble, status.Transfer} {
		if line != "" {
			text += textutil.Escape(line) + "\n"
		}
	}
	rows := [][]string{{"MACHINE", "STATE", "LAG", "BACKLOG", "NOTE"}}
	for _, machine := range status.Machines {
		lag, backlog := "-", "-"
		if !machine.Self && machine.State == link.Online {
			lag = fmt.Sprintf("%.1f ms", machine.LagMS)
		}
		if !machine.Self {
			backlog = fmt.Sprint(machine.Backlog)
		}
		rows = append(rows, []string{machine.Name, machine.State, lag, backlog, note(machine)})
	}
	return text + strings.TrimSuffix(render.Table(rows), "\n")
}

func note(machine link.Peer) string {
	var notes []string
	add := func(applies bool, text string) {
		if applies {
			notes = append(notes, text)
		}
	}
	seen, err := time.Parse(time.RFC3339, machine.LastSeen)
	add(machine.Self, "this machine")
	add(machine.Serves, "serves")
	add(machine.Trouble != "", machine.Trouble)
	add(err == nil && machine.State != link.Online, fmt.Sprintf("last seen %s ago", time.Since(seen).Round(time.Second)))
	add(machine.Backlog > 0, fmt.Sprintf("the oldest has waited %s", time.Duration(machine.OldestSec)*time.Second))
	return strings.Join(notes, "; ")
}
