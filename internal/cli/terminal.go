package cli

import (
	"os"

	"golang.org/x/sys/unix"
)

// IsTerminal reports whether a file is a terminal.
func IsTerminal(file *os.File) bool {
	_, err := unix.IoctlGetWinsize(int(file.Fd()), unix.TIOCGWINSZ)
	return err == nil
}

// CanAsk reports whether someone can see a question and type the answer.
func CanAsk() bool {
	foreground, err := unix.IoctlGetInt(int(os.Stdin.Fd()), unix.TIOCGPGRP)
	return err == nil && foreground == unix.Getpgrp() && IsTerminal(os.Stderr)
}

// A Style is an ANSI text attribute or colour.
type Style string

// The styles. They use the terminal's own palette, so they suit light and dark.
const (
	Bold   Style = "1"
	Dim    Style = "2"
	Red    Style = "31"
	Green  Style = "32"
	Yellow Style = "33"
)

// Paint styles text that is going to stdout, if that is a terminal that wants colour.
func Paint(style Style, text string) string {
	if style == "" || os.Getenv("NO_COLOR") != "" || os.Getenv("TERM") == "dumb" || !IsTerminal(os.Stdout) {
		return text
	}
	return "\x1b[" + string(style) + "m" + text + "\x1b[0m"
}
