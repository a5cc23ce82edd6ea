package install

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/harness/agentenv"
	"panetalk/internal/install/setup"
	"panetalk/internal/shellword"
	"panetalk/place"
)

// passThrough takes a guard's place for agents that outlive an uninstall. Their
// shells remember where tmux was, and would fail if nothing were there.
const passThrough = `#!/bin/sh
# panetalk was uninstalled while agents ran. This only starts the real program.
rest=$PATH: PATH=
while [ -n "$rest" ]; do
	dir=${rest%%:*} rest=${rest#*:}
	[ "$dir" -ef "${0%/*}" ] || PATH=${PATH:+$PATH:}$dir
done
exec "${0##*/}" "$@"
`

// Uninstall undoes the edits to harnesses and multiplexers, and empties the prefix. joined says that the hub knows of a
// live agent, whose shell may have the guards on its PATH even if its process's environment does not show it.
func (in *Installer) Uninstall(joined bool) error {
	defer in.lock()()
	prefix, err := prefixManifest(in.Env)
	if err != nil {
		return err
	}
	user, err := userManifest(in.Env)
	if err != nil {
		return err
	}
	var changes []*change
	for _, p := range slices.Backward(user.Parts) {
		moved := p.Prefix != "" && p.Prefix == prefix.origin && !exists(p.Prefix+"/bin/panetalk")
		if len(p.Records) > 0 && (p.Prefix == in.Env.Prefix || moved) {
			changes = append(changes, user.change(p.Name, nil))
		}
	}
	var kept []setup.Edit
	if exists(prefix.path) {
		if err := in.returnZshLines(prefix); err != nil {
			in.warn(err)
		}
		if joined || in.guardsInUse() {
			kept = in.keptForAgents(prefix.part(prefixPart))
		}
		changes = append(changes, prefix.change(prefixPart, kept))
	}
	if in.packaged(prefix) {
		defer in.say("The programs in %s came in a package: remove them with your package manager.", in.Env.Prefix)
	} else if len(changes) == 0 {
		in.say("panetalk is not installed in %s.", in.Env.Prefix)
	}
	if len(changes) == 0 || !in.confirmUninstall(changes) {
		return nil
	}
	isCopy := prefix.origin != "" && exists(prefix.origin+"/bin/panetalk") // the link is then the original's
	if !isCopy {
		in.stopLink()
	}
	if !isCopy && len(kept) == 0 && !joined {
		agentenv.RemoveZshFolders(in.Env.Home)
	}
	if err := in.undo(changes); err != nil {
		return err
	}
	in.say("Uninstalled panetalk from %s. Your mail and rules are kept.", in.Env.Prefix)
	for _, integration := range in.Integrations {
		if integration.UninstallNote != "" && slices.ContainsFunc(changes, func(c *change) bool { return c.part.Name == integration.Name }) {
			in.say("%s", integration.UninstallNote)
		}
	}
	if len(kept) > 0 {
		in.say("Agents are running, so a few small files stay to keep their multiplexer and their shells working.\n"+
			"When they have ended: rm -r %s", shellword.Quote(in.Env.Libexec()))
	}
	return nil
}

// stopLink stops the link and removes its login service, while the link's program still exists to do that.
func (in *Installer) stopLink() {
	if program := in.Env.Libexec("panetalk-link"); exists(program) {
		if out, err := exec.Command(program, "link", "retire").CombinedOutput(); err != nil {
			in.warn(fmt.Errorf("the link to other machines may still be set to start at login: %w: %s", err, out))
		}
	}
}

// confirmUninstall goes ahead where nobody can be asked: the edits to undo are
// the installer's own, and hooks left without their program would help no one.
func (in *Installer) confirmUninstall(changes []*change) bool {
	if !in.DryRun && (in.Yes || in.Ask == nil) {
		return true
	}
	for _, c := range changes {
		if heading := "To uninstall, for " + c.part.Name + ":"; in.DryRun {
			in.show(heading, c)
		} else {
			in.say("%s", heading)
			in.summarize(c)
		}
	}
	if !in.DryRun && in.Ask("Go ahead?") {
		return true
	}
	in.say("Nothing was changed.")
	return false
}

// undo keeps the programs if an integration could not be undone, so that the uninstall can be retried.
func (in *Installer) undo(changes []*change) (failed error) {
	for _, c := range changes {
		if c.part.Name != prefixPart || failed == nil {
			failed = errors.Join(failed, c.apply(in.warn))
		}
	}
	if failed != nil {
		return fmt.Errorf("the uninstall is not finished: %w\nFix that, and run it again", failed)
	}
	return nil
}

// keptForAgents is what running agents reach by path: the guards' names, and the files that their shells read at start.
func (in *Installer) keptForAgents(installed *part) (kept []setup.Edit) {
	for _, r := range installed.Records {
		switch {
		case filepath.Dir(r.Path) == in.Env.Libexec(shims):
			kept = append(kept, setup.File(r.Path, []byte(passThrough)))
		case strings.HasPrefix(r.Path, in.Env.Libexec("shell")+"/") && r.StillApplied():
			if data, err := os.ReadFile(r.Path); err == nil {
				kept = append(kept, setup.File(r.Path, data))
			}
		}
	}
	return kept
}

// guardsInUse reports whether any process was started with this prefix's guards on its PATH.
func (in *Installer) guardsInUse() bool {
	ours := func(dir string) bool {
		return filepath.Base(dir) == shims && filepath.IsAbs(dir) && setup.RealPath(dir) == in.Env.Libexec(shims)
	}
	return slices.ContainsFunc(place.ProcessTree(1), func(p place.Process) bool {
		return slices.ContainsFunc(filepath.SplitList(p.Env("PATH")), ours)
	})
}
