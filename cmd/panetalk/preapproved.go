package main

import (
	"os"
	"slices"
	"strings"
	"syscall"

	"panetalk/harness"
	"panetalk/hub/errs"
	"panetalk/place"
)

// refuseFile keeps a model from reading a file through a mail command. Some harnesses run those commands without asking
// and outside their sandbox, under rules that match only the first words. So the command opens no file for those
// harnesses, whichever flag or redirection names it.
func refuseFile(args []string, path string) error {
	fromStdin := path == "-" || slices.Equal(args, []string{"-"})
	fromFile := path != "" && path != "-" || fromStdin && stdinIsFile()
	if !fromFile || !mayBePreapproved() {
		return nil
	}
	return errs.Usage.New("nothing was sent: panetalk reads no file for this agent, since that would bypass its permissions\n" +
		"give the text itself as the argument or to the tool talk_send, or send the file's path")
}

// stdinIsFile is false for a pipe, whose writer the harness has checked, and for a here-document, which has no name.
func stdinIsFile() bool {
	info, err := os.Stdin.Stat()
	if err != nil {
		return true
	}
	stat, _ := info.Sys().(*syscall.Stat_t)
	unnamed := info.Mode().IsRegular() && stat != nil && stat.Nlink == 0
	return !unnamed && info.Mode()&(os.ModeNamedPipe|os.ModeSocket) == 0
}

// mayBePreapproved reports whether the model of a harness that preapproves mail commands may have run this process
// directly. A process that a script starts does not count: the harness has checked the script.
func mayBePreapproved() bool {
	for i, p := range place.Ancestry(os.Getppid()) {
		if harness.Lookup(harness.Of(p)).Preapproved {
			return true
		}
		wrapsUs := func(arg string) bool { return strings.Contains(arg, "panetalk ") || arg == "panetalk" }
		if i == 0 && runsScript(p.Args()) && !slices.ContainsFunc(p.Args(), wrapsUs) {
			return false
		}
	}
	return false
}

func runsScript(args []string) bool {
	return len(args) > 0 && place.IsInterpreter(args[0]) && place.ScriptIn(args) != ""
}
