package identity

import (
	"os"
	"slices"
	"time"

	"panetalk/hub/errs"
	"panetalk/hub/store"
	"panetalk/place"
)

// terminalRelays are programs that give a command its own terminal, and forward the person's keys to it.
var terminalRelays = []string{"sudo", "su", "doas", "run0", "script", "asciinema", "expect"}

// userAtTerminal reports whether a person is at the terminal of ancestry[0].
//
// Having a terminal is not proof, since an unknown harness shares its terminal with its commands, or creates one for them. Such a
// harness is recognised because it keeps reading the keyboard itself, and keeps the command's output off the screen.
func userAtTerminal(ancestry []place.Process) bool {
	if len(ancestry) == 0 || !ancestry[0].Terminal {
		return false
	}
	onScreen := place.IsTerminal(1) || place.IsTerminal(2)
	for i, p := range ancestry[1:] {
		switch {
		case !p.Terminal, TypedAtShell(ancestry[i:]):
			return true
		case p.TTY == ancestry[0].TTY && onScreen, p.Shell(), slices.Contains(terminalRelays, p.Name):
		case p.RawTerminal():
			return false
		}
	}
	return true
}

// TypedAtShell reports whether ancestry[0] is a job of an interactive shell.
func TypedAtShell(ancestry []place.Process) bool {
	return len(ancestry) > 1 && ancestry[0].Terminal && ancestry[0].Group != ancestry[1].Group && ancestry[1].InteractiveShell()
}

// outlivedHub reports whether the caller has an agent's PATH, in a terminal that is older than the
// hub. The hub that recorded the terminal's owner has then been removed.
func outlivedHub(h *store.Store, ancestry []place.Process) bool {
	if len(ancestry) < 2 || guardsFolder(os.Getenv("PATH")) == "" {
		return false
	}
	const slack = time.Second // the two clocks are coarse
	made, err := os.Stat(h.HomeFile())
	return err == nil && slices.ContainsFunc(ancestry[1:], func(p place.Process) bool {
		environ := p.Environ() // macOS may hide it
		return p.TTY == ancestry[0].TTY && (len(environ) == 0 || guardsFolder(place.Getenv(environ, "PATH")) != "") &&
			place.Since(p.Start, place.Now()) > time.Since(made.ModTime())+slack
	})
}

// RequirePerson returns an error, and logs the attempt, unless the caller is a person.
func (c *Caller) RequirePerson(what string) error {
	if c.Self.IsPerson() {
		return nil
	}
	LogAccessDenied(c.Store, c.Self.Address, "", what+" is a person's control")
	next := "ask your user to run it in a terminal of their own"
	switch {
	case c.reclaimable && TypedAtShell(c.Ancestry):
		next = "if you are the user, type: panetalk takeover"
	case !c.Self.IsAgent():
		next = "run it at a shell's prompt in a terminal (with ssh, pass -t)"
	}
	return errs.NotAPerson.New("only a person may use %s, and this is %s: %s", what, c.Self.Address, next)
}
