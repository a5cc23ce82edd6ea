package syntax

import "strings"

// A Role says how a command can affect what is typed into panes.
type Role int

// The roles. A command with none cannot type, nor change where later keys go.
const (
	Types         Role = iota + 1 // puts keys in a pane
	NestsCommands                 // holds other commands, or values that they use
	Buffers                       // changes what a later paste holds
	Spawns                        // starts a program in a pane
	Moves                         // changes what a later target means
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
	Name, Alias    string
	Role           Role
	ValueFlags     string // the flags that take a value
	Switches       string // the other flags; listed only for commands that type, or commonly hold those that do
	RequiredTarget Kind   // what -t must find, or the command fails
	Recent         bool   // older servers lack it, and resolve its prefixes differently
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
	{Name: "attach-session", Alias: "attach", Role: Moves, ValueFlags: "cft"},
	{Name: "bind-key", Alias: "bind", Role: NestsCommands, ValueFlags: "NT", Switches: "nr"},
	{Name: "break-pane", Alias: "breakp", Role: Moves, ValueFlags: "FnstxXyY"},
	{Name: "capture-pane", Alias: "capturep", Role: Buffers, ValueFlags: "bESt", RequiredTarget: Pane},
	{Name: "choose-buffer", Role: NestsCommands, ValueFlags: "FfKOt", RequiredTarget: Pane},
	{Name: "choose-client", Role: NestsCommands, ValueFlags: "FfKOt", RequiredTarget: Pane},
	{Name: "choose-tree", Role: NestsCommands, ValueFlags: "FfKOt", RequiredTarget: Pane},
	{Name: "clear-history", Alias: "clearhist", ValueFlags: "t", RequiredTarget: Pane},
	{Name: "clear-prompt-history", Alias: "clearphist", ValueFlags: "T"},
	{Name: "clock-mode", ValueFlags: "t", RequiredTarget: Pane},
	{Name: "command-prompt", Role: NestsCommands, ValueFlags: "IptT"},
	{Name: "confirm-before", Alias: "confirm", Role: NestsCommands, ValueFlags: "cpt"},
	{Name: "copy-mode", ValueFlags: "st", RequiredTarget: Pane},
	{Name: "customize-mode", ValueFlags: "Fft", RequiredTarget: Pane},
	{Name: "delete-buffer", Alias: "deleteb", Role: Buffers, ValueFlags: "b"},
	{Name: "detach-client", Alias: "detach", Role: NestsCommands, ValueFlags: "Est"},
	{Name: "display-menu", Alias: "menu", Role: NestsCommands, ValueFlags: "bcCHsStTxy", RequiredTarget: Pane},
	{Name: "display-message", Alias: "display", ValueFlags: "cdtF"},
	{Name: "display-panes", Alias: "displayp", Role: NestsCommands, ValueFlags: "dst", RequiredTarget: Pane},
	{Name: "display-popup", Alias: "popup", Role: NestsCommands, ValueFlags: "bcdehsStTwxy", Switches: "BCEkN", RequiredTarget: Pane},
	{Name: "find-window", Alias: "findw", ValueFlags: "t", RequiredTarget: Pane},
	{Name: "has-session", Alias: "has", ValueFlags: "t", RequiredTarget: Session},
	{Name: "if-shell", Alias: "if", Role: NestsCommands, ValueFlags: "t", Switches: "bF"},
	{Name: "join-pane", Alias: "joinp", Role: Moves, ValueFlags: "plst", RequiredTarget: Pane},
	{Name: "kill-pane", Alias: "killp", Role: Moves, ValueFlags: "ft", RequiredTarget: Pane},
	{Name: "kill-server"},
	{Name: "kill-session", Role: Moves, ValueFlags: "ft", RequiredTarget: Session},
	{Name: "kill-window", Alias: "killw", Role: Moves, ValueFlags: "ft", RequiredTarget: Window},
	{Name: "last-pane", Alias: "lastp", Role: Moves, ValueFlags: "t", RequiredTarget: Window},
	{Name: "last-window", Alias: "last", Role: Moves, ValueFlags: "t", RequiredTarget: Session},
	{Name: "link-window", Alias: "linkw", Role: Moves, ValueFlags: "st"},
	{Name: "list-buffers", Alias: "lsb", ValueFlags: "FfO"},
	{Name: "list-clients", Alias: "lsc", ValueFlags: "FfOt", RequiredTarget: Session},
	{Name: "list-commands", Alias: "lscm", ValueFlags: "F"},
	{Name: "list-keys", Alias: "lsk", ValueFlags: "FOPT"},
	{Name: "list-panes", Alias: "lsp", ValueFlags: "FfOt", RequiredTarget: Window},
	{Name: "list-sessions", Alias: "ls", ValueFlags: "FfO"},
	{Name: "list-windows", Alias: "lsw", ValueFlags: "FfOt", RequiredTarget: Session},
	{Name: "load-buffer", Alias: "loadb", Role: Buffers, ValueFlags: "bt"},
	{Name: "lock-client", Alias: "lockc", ValueFlags: "t"},
	{Name: "lock-server", Alias: "lock"},
	{Name: "lock-session", Alias: "locks", ValueFlags: "t", RequiredTarget: Session},
	{Name: "move-pane", Alias: "movep", Role: Moves, ValueFlags: "lPstXYz", RequiredTarget: Pane},
	{Name: "move-window", Alias: "movew", Role: Moves, ValueFlags: "st"},
	{Name: "new-pane", Alias: "newp", Role: Spawns, ValueFlags: "BceFlmpRsStTxXyY", RequiredTarget: Pane, Recent: true},
	{Name: "new-session", Alias: "new", Role: Spawns, ValueFlags: "ceFfnstxy", Switches: "AdDEPX"},
	{Name: "new-window", Alias: "neww", Role: Spawns, ValueFlags: "ceFnt", Switches: "abdkPS"},
	{Name: "next-layout", Alias: "nextl", Role: Moves, ValueFlags: "t", RequiredTarget: Window},
	{Name: "next-window", Alias: "next", Role: Moves, ValueFlags: "t", RequiredTarget: Session},
	{Name: "paste-buffer", Alias: "pasteb", Role: Types, ValueFlags: "bst", Switches: "dprS", RequiredTarget: Pane},
	{Name: "pipe-pane", Alias: "pipep", Role: Types, ValueFlags: "t", Switches: "IOo", RequiredTarget: Pane},
	{Name: "previous-layout", Alias: "prevl", Role: Moves, ValueFlags: "t", RequiredTarget: Window},
	{Name: "previous-window", Alias: "prev", Role: Moves, ValueFlags: "t", RequiredTarget: Session},
	{Name: "refresh-client", Alias: "refresh", ValueFlags: "ABCfrFt"},
	{Name: "rename-session", Alias: "rename", Role: Moves, ValueFlags: "t", RequiredTarget: Session},
	{Name: "rename-window", Alias: "renamew", Role: Moves, ValueFlags: "t", RequiredTarget: Window},
	{Name: "resize-pane", Alias: "resizep", Role: Moves, ValueFlags: "txy", RequiredTarget: Pane},
	{Name: "resize-window", Alias: "resizew", Role: Moves, ValueFlags: "txy", RequiredTarget: Window},
	{Name: "respawn-pane", Alias: "respawnp", Role: Spawns, ValueFlags: "cet", Switches: "k", RequiredTarget: Pane},
	{Name: "respawn-window", Alias: "respawnw", Role: Spawns, ValueFlags: "cet", Switches: "k", RequiredTarget: Window},
	{Name: "rotate-window", Alias: "rotatew", Role: Moves, ValueFlags: "t", RequiredTarget: Window},
	{Name: "run-shell", Alias: "run", Role: NestsCommands, ValueFlags: "dtsc", Switches: "bCE"},
	{Name: "save-buffer", Alias: "saveb", Role: Buffers, ValueFlags: "b"},
	{Name: "select-layout", Alias: "selectl", Role: Moves, ValueFlags: "t", RequiredTarget: Pane},
	{Name: "select-pane", Alias: "selectp", Role: Moves, ValueFlags: "PTt", RequiredTarget: Pane},
	{Name: "select-window", Alias: "selectw", Role: Moves, ValueFlags: "t", RequiredTarget: Window},
	{Name: "send-keys", Alias: "send", Role: Types, ValueFlags: "cNt", Switches: "FHKlMRX", RequiredTarget: Pane},
	{Name: "send-prefix", Role: Types, ValueFlags: "t", Switches: "2", RequiredTarget: Pane},
	{Name: "server-access"},
	{Name: "set-buffer", Alias: "setb", Role: Buffers, ValueFlags: "btn"},
	{Name: "set-environment", Alias: "setenv", Role: NestsCommands, ValueFlags: "t"},
	{Name: "set-hook", Role: NestsCommands, ValueFlags: "tB", Switches: "agpRuw"},
	{Name: "set-option", Alias: "set", Role: NestsCommands, ValueFlags: "t"},
	{Name: "set-window-option", Alias: "setw", Role: NestsCommands, ValueFlags: "t"},
	{Name: "show-buffer", Alias: "showb", ValueFlags: "b"},
	{Name: "show-environment", Alias: "showenv", ValueFlags: "t"},
	{Name: "show-hooks", ValueFlags: "Ft"},
	{Name: "show-messages", Alias: "showmsgs", ValueFlags: "t"},
	{Name: "show-options", Alias: "show", ValueFlags: "Ft"},
	{Name: "show-prompt-history", Alias: "showphist", ValueFlags: "T"},
	{Name: "show-window-options", Alias: "showw", ValueFlags: "Ft"},
	{Name: "source-file", Alias: "source", Role: NestsCommands, ValueFlags: "t", Switches: "Fnqv"},
	{Name: "split-window", Alias: "splitw", Role: Spawns, ValueFlags: "BceFlmpRsStT", Switches: "bdfhIPvZ", RequiredTarget: Pane},
	{Name: "start-server", Alias: "start"},
	{Name: "suspend-client", Alias: "suspendc", ValueFlags: "t"},
	{Name: "swap-pane", Alias: "swapp", Role: Moves, ValueFlags: "st", RequiredTarget: Pane},
	{Name: "swap-window", Alias: "swapw", Role: Moves, ValueFlags: "st", RequiredTarget: Window},
	{Name: "switch-client", Alias: "switchc", Role: Moves, ValueFlags: "cOtT"},
	{Name: "switch-mode", Role: NestsCommands, ValueFlags: "Ft", RequiredTarget: Pane, Recent: true},
	{Name: "unbind-key", Alias: "unbind", ValueFlags: "T"},
	{Name: "unlink-window", Alias: "unlinkw", Role: Moves, ValueFlags: "t", RequiredTarget: Window},
	{Name: "wait-for", Alias: "wait", ValueFlags: "Fw"},
}
