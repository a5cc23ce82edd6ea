package syntax

import "strings"

// A Role is what a command has to do with typing.
type Role int

// The roles. A command with none cannot type, nor change where later keys go.
const (
	Types   Role = iota + 1 // puts keys in a pane
	Carries                 // holds other commands, or values that they use
	Buffers                 // changes what a later paste holds
	Spawns                  // starts a program in a pane
	Moves                   // changes what a later target means
)

// A Kind is what a target names.
type Kind int

// The kinds of target.
const (
	Pane Kind = iota + 1
	Window
	Session
)

// A Spec describes one of tmux's commands, across the versions that have it.
type Spec struct {
	Name, Alias string
	Role        Role
	Valued      string // the flags that take a value
	Switches    string // the other flags; listed only for commands that type, or commonly hold those that do
	Needs       Kind   // what -t must find, or the command fails
	Recent      bool   // older servers lack it, and read its prefixes otherwise
}

// Lookup finds a command as tmux does: by name, by alias or by unique prefix.
func Lookup(name string) *Spec {
	var old, recent []*Spec
	for i := range Table {
		switch spec := &Table[i]; {
		case name == "":
		case spec.Name == name || spec.Alias == name:
			return spec
		case !strings.HasPrefix(spec.Name, name):
		case spec.Recent:
			recent = append(recent, spec)
		default:
			old = append(old, spec)
		}
	}
	if len(old) == 0 {
		old = recent
	}
	if len(old) != 1 {
		return nil
	}
	return old[0]
}

// Table lists tmux's commands. A test compares it with list-commands.
var Table = [...]Spec{
	{Name: "attach-session", Alias: "attach", Role: Moves, Valued: "cft"},
	{Name: "bind-key", Alias: "bind", Role: Carries, Valued: "NT", Switches: "nr"},
	{Name: "break-pane", Alias: "breakp", Role: Moves, Valued: "FnstxXyY"},
	{Name: "capture-pane", Alias: "capturep", Role: Buffers, Valued: "bESt", Needs: Pane},
	{Name: "choose-buffer", Role: Carries, Valued: "FfKOt", Needs: Pane},
	{Name: "choose-client", Role: Carries, Valued: "FfKOt", Needs: Pane},
	{Name: "choose-tree", Role: Carries, Valued: "FfKOt", Needs: Pane},
	{Name: "clear-history", Alias: "clearhist", Valued: "t", Needs: Pane},
	{Name: "clear-prompt-history", Alias: "clearphist", Valued: "T"},
	{Name: "clock-mode", Valued: "t", Needs: Pane},
	{Name: "command-prompt", Role: Carries, Valued: "IptT"},
	{Name: "confirm-before", Alias: "confirm", Role: Carries, Valued: "cpt"},
	{Name: "copy-mode", Valued: "st", Needs: Pane},
	{Name: "customize-mode", Valued: "Fft", Needs: Pane},
	{Name: "delete-buffer", Alias: "deleteb", Role: Buffers, Valued: "b"},
	{Name: "detach-client", Alias: "detach", Role: Carries, Valued: "Est"},
	{Name: "display-menu", Alias: "menu", Role: Carries, Valued: "bcCHsStTxy", Needs: Pane},
	{Name: "display-message", Alias: "display", Valued: "cdtF"},
	{Name: "display-panes", Alias: "displayp", Role: Carries, Valued: "dst", Needs: Pane},
	{Name: "display-popup", Alias: "popup", Role: Carries, Valued: "bcdehsStTwxy", Switches: "BCEkN", Needs: Pane},
	{Name: "find-window", Alias: "findw", Valued: "t", Needs: Pane},
	{Name: "has-session", Alias: "has", Valued: "t", Needs: Session},
	{Name: "if-shell", Alias: "if", Role: Carries, Valued: "t", Switches: "bF"},
	{Name: "join-pane", Alias: "joinp", Role: Moves, Valued: "plst", Needs: Pane},
	{Name: "kill-pane", Alias: "killp", Role: Moves, Valued: "ft", Needs: Pane},
	{Name: "kill-server"},
	{Name: "kill-session", Role: Moves, Valued: "ft", Needs: Session},
	{Name: "kill-window", Alias: "killw", Role: Moves, Valued: "ft", Needs: Window},
	{Name: "last-pane", Alias: "lastp", Role: Moves, Valued: "t", Needs: Window},
	{Name: "last-window", Alias: "last", Role: Moves, Valued: "t", Needs: Session},
	{Name: "link-window", Alias: "linkw", Role: Moves, Valued: "st"},
	{Name: "list-buffers", Alias: "lsb", Valued: "FfO"},
	{Name: "list-clients", Alias: "lsc", Valued: "FfOt", Needs: Session},
	{Name: "list-commands", Alias: "lscm", Valued: "F"},
	{Name: "list-keys", Alias: "lsk", Valued: "FOPT"},
	{Name: "list-panes", Alias: "lsp", Valued: "FfOt", Needs: Window},
	{Name: "list-sessions", Alias: "ls", Valued: "FfO"},
	{Name: "list-windows", Alias: "lsw", Valued: "FfOt", Needs: Session},
	{Name: "load-buffer", Alias: "loadb", Role: Buffers, Valued: "bt"},
	{Name: "lock-client", Alias: "lockc", Valued: "t"},
	{Name: "lock-server", Alias: "lock"},
	{Name: "lock-session", Alias: "locks", Valued: "t", Needs: Session},
	{Name: "move-pane", Alias: "movep", Role: Moves, Valued: "lPstXYz", Needs: Pane},
	{Name: "move-window", Alias: "movew", Role: Moves, Valued: "st"},
	{Name: "new-pane", Alias: "newp", Role: Spawns, Valued: "BceFlmpRsStTxXyY", Needs: Pane, Recent: true},
	{Name: "new-session", Alias: "new", Role: Spawns, Valued: "ceFfnstxy", Switches: "AdDEPX"},
	{Name: "new-window", Alias: "neww", Role: Spawns, Valued: "ceFnt", Switches: "abdkPS"},
	{Name: "next-layout", Alias: "nextl", Role: Moves, Valued: "t", Needs: Window},
	{Name: "next-window", Alias: "next", Role: Moves, Valued: "t", Needs: Session},
	{Name: "paste-buffer", Alias: "pasteb", Role: Types, Valued: "bst", Switches: "dprS", Needs: Pane},
	{Name: "pipe-pane", Alias: "pipep", Role: Types, Valued: "t", Switches: "IOo", Needs: Pane},
	{Name: "previous-layout", Alias: "prevl", Role: Moves, Valued: "t", Needs: Window},
	{Name: "previous-window", Alias: "prev", Role: Moves, Valued: "t", Needs: Session},
	{Name: "refresh-client", Alias: "refresh", Valued: "ABCfrFt"},
	{Name: "rename-session", Alias: "rename", Role: Moves, Valued: "t", Needs: Session},
	{Name: "rename-window", Alias: "renamew", Role: Moves, Valued: "t", Needs: Window},
	{Name: "resize-pane", Alias: "resizep", Role: Moves, Valued: "txy", Needs: Pane},
	{Name: "resize-window", Alias: "resizew", Role: Moves, Valued: "txy", Needs: Window},
	{Name: "respawn-pane", Alias: "respawnp", Role: Spawns, Valued: "cet", Switches: "k", Needs: Pane},
	{Name: "respawn-window", Alias: "respawnw", Role: Spawns, Valued: "cet", Switches: "k", Needs: Window},
	{Name: "rotate-window", Alias: "rotatew", Role: Moves, Valued: "t", Needs: Window},
	{Name: "run-shell", Alias: "run", Role: Carries, Valued: "dtsc", Switches: "bCE"},
	{Name: "save-buffer", Alias: "saveb", Role: Buffers, Valued: "b"},
	{Name: "select-layout", Alias: "selectl", Role: Moves, Valued: "t", Needs: Pane},
	{Name: "select-pane", Alias: "selectp", Role: Moves, Valued: "PTt", Needs: Pane},
	{Name: "select-window", Alias: "selectw", Role: Moves, Valued: "t", Needs: Window},
	{Name: "send-keys", Alias: "send", Role: Types, Valued: "cNt", Switches: "FHKlMRX", Needs: Pane},
	{Name: "send-prefix", Role: Types, Valued: "t", Switches: "2", Needs: Pane},
	{Name: "server-access"},
	{Name: "set-buffer", Alias: "setb", Role: Buffers, Valued: "btn"},
	{Name: "set-environment", Alias: "setenv", Role: Carries, Valued: "t"},
	{Name: "set-hook", Role: Carries, Valued: "tB", Switches: "agpRuw"},
	{Name: "set-option", Alias: "set", Role: Carries, Valued: "t"},
	{Name: "set-window-option", Alias: "setw", Role: Carries, Valued: "t"},
	{Name: "show-buffer", Alias: "showb", Valued: "b"},
	{Name: "show-environment", Alias: "showenv", Valued: "t"},
	{Name: "show-hooks", Valued: "Ft"},
	{Name: "show-messages", Alias: "showmsgs", Valued: "t"},
	{Name: "show-options", Alias: "show", Valued: "Ft"},
	{Name: "show-prompt-history", Alias: "showphist", Valued: "T"},
	{Name: "show-window-options", Alias: "showw", Valued: "Ft"},
	{Name: "source-file", Alias: "source", Role: Carries, Valued: "t", Switches: "Fnqv"},
	{Name: "split-window", Alias: "splitw", Role: Spawns, Valued: "BceFlmpRsStT", Switches: "bdfhIPvZ", Needs: Pane},
	{Name: "start-server", Alias: "start"},
	{Name: "suspend-client", Alias: "suspendc", Valued: "t"},
	{Name: "swap-pane", Alias: "swapp", Role: Moves, Valued: "st", Needs: Pane},
	{Name: "swap-window", Alias: "swapw", Role: Moves, Valued: "st", Needs: Window},
	{Name: "switch-client", Alias: "switchc", Role: Moves, Valued: "cOtT"},
	{Name: "switch-mode", Role: Carries, Valued: "Ft", Needs: Pane, Recent: true},
	{Name: "unbind-key", Alias: "unbind", Valued: "T"},
	{Name: "unlink-window", Alias: "unlinkw", Role: Moves, Valued: "t", Needs: Window},
	{Name: "wait-for", Alias: "wait", Valued: "Fw"},
}
