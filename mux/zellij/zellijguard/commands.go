package zellijguard

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux/zellij"
	"panetalk/mux/zellij/kdl"
)

// The commands and actions, up to 0.45, that neither type nor open a pane. Any that is
// listed nowhere counts as typing words. A plugin types only if a person has let it.
const (
	harmlessCommands = ` help setup web subscribe watch w list-sessions ls list-aliases la kill-session k delete-session d
		kill-all-sessions ka delete-all-sessions da convert-config convert-layout convert-theme edit e plugin p pipe `
	harmlessActions = ` help resize focus-next-pane focus-previous-pane focus-pane-id focus-last-pane move-focus move-focus-or-tab
		move-pane move-pane-backwards clear dump-screen dump-layout save-session edit edit-scrollback scroll-up scroll-down
		scroll-to-bottom scroll-to-top page-scroll-up page-scroll-down half-page-scroll-up half-page-scroll-down toggle-fullscreen
		toggle-no-ui-fullscreen toggle-pane-frames set-pane-frame-style toggle-active-sync-tab switch-mode
		toggle-pane-embed-or-floating toggle-floating-panes show-floating-panes hide-floating-panes are-floating-panes-visible
		close-pane rename-pane undo-rename-pane go-to-next-tab go-to-previous-tab close-tab go-to-tab go-to-tab-name rename-tab
		undo-rename-tab go-to-tab-by-id close-tab-by-id rename-tab-by-id move-tab previous-swap-layout next-swap-layout
		query-tab-names start-or-reload-plugin launch-or-focus-plugin launch-plugin rename-session pipe list-clients list-panes
		list-tabs current-tab-info toggle-pane-pinned stack-panes change-floating-pane-coordinates toggle-pane-borderless
		set-pane-borderless detach set-dark-theme set-light-theme toggle-theme set-pane-color `
)

// typingActions has, for each action that types, what one of its arguments sends.
var typingActions = map[string]func(string) typing.Keys{"write": byteKey, "write-chars": text, "paste": text, "send-keys": namedKey}

// paneOptions are those of the commands that open panes. Only they tell where a program's words begin.
var paneOptions = []zellij.Option{
	{Long: "--layout", Short: 'l', Valued: true}, {Long: "--layout-string", Valued: true}, {Long: "--layout-dir", Valued: true},
	{Long: "--name", Short: 'n', Valued: true}, {Long: "--cwd", Valued: true}, {Long: "--direction", Short: 'd', Valued: true},
	{Long: "--close-on-exit", Short: 'c'}, {Long: "--floating", Short: 'f'}, {Long: "--in-place", Short: 'i'},
	{Long: "--start-suspended", Short: 's'}, {Long: "--stacked"}, {Long: "--no-focus"},
}

// A request is what a command line asks for.
type request struct {
	session string
	keys    typing.Keys
	pane    string // that the keys are for; "" if that is the one with the focus, or is not known

	opens   bool // it opens panes
	program []string
	layouts []string // the words that may name a layout, or be one
}

// read parses a command line. It does no I/O.
func read(argv []string) request {
	line := zellij.ReadLine(argv)
	r, command := request{session: line.Session()}, line.Command()
	switch attach := line.Attach(); {
	case line.Has("--help") || line.Has("--version") || line.Has("--server"):
	case line.Unknown:
		r.session, r.keys = "", typing.UnknownText
	case command == "" || attach.Has("--create-background"):
		r.opens = true
		r.layouts = []string{line.Options["--layout"], line.Options["--layout-string"], line.Options["--new-session-with-layout"]}
	case len(line.Words) > 1 && isHelp(line.Words[1]), listed(harmlessCommands, command):
	case command == "run" || command == "r":
		r.open(line.Words[1:])
	case command == "action" || command == "ac":
		r.action(line.Words[1:])
	default: // a client, whose keys come from its terminal
		r.keys = typing.UnknownText
		if attach.Unknown || attach.Has("--index") {
			r.session = unknownText
		}
	}
	return r
}

func listed(list, word string) bool { return slices.Contains(strings.Fields(list), word) }

func isHelp(arg string) bool { return arg == "--help" || arg == "-h" }

func (r *request) action(words []string) {
	if len(words) == 0 || len(words) > 1 && isHelp(words[1]) || listed(harmlessActions, words[0]) {
		return
	}
	switch send := typingActions[words[0]]; {
	case send != nil:
		r.types(words[1:], send)
	case listed("new-pane new-tab override-layout switch-session", words[0]):
		r.open(words[1:])
	default:
		r.keys = typing.UnknownText
	}
}

// types reads the arguments of an action that types. Its options may stand anywhere before "--".
func (r *request) types(args []string, send func(string) typing.Keys) {
	sure := true
	for len(args) > 0 {
		line := zellij.ReadOptions(args, []zellij.Option{{Long: "--pane-id", Short: 'p', Valued: true}})
		r.pane, sure, args = cmp.Or(line.Options["--pane-id"], r.pane), sure && !line.Unknown, nil
		words := line.Words
		if line.Command() == "--" {
			words = words[1:]
		} else if len(words) > 0 {
			words, args = words[:1], words[1:]
		}
		for _, word := range words {
			r.keys += send(word)
		}
	}
	// Zellij reads the id as a number, so that 03 and +3 are 3. Any other form may be any pane.
	id, err := strconv.ParseUint(strings.TrimPrefix(strings.TrimPrefix(r.pane, "terminal_"), "+"), 10, 32)
	switch {
	case !sure:
		r.pane, r.keys = "", r.keys+typing.UnknownText
	case err == nil:
		r.pane = strconv.FormatUint(id, 10)
	case !strings.HasPrefix(r.pane, "plugin_"):
		r.pane = ""
	}
}

func text(arg string) typing.Keys { return typing.Keys(arg) }

func byteKey(arg string) typing.Keys {
	value, err := strconv.ParseUint(strings.TrimPrefix(arg, "+"), 10, 8)
	if err != nil {
		return typing.UnknownText
	}
	return typing.Keys([]byte{byte(value)})
}

// namedKey reads a key such as "a", "Enter" or "Ctrl c".
func namedKey(arg string) typing.Keys {
	const silent = "pagedown pageup left down up right home end backspace delete del insert tab esc " +
		"f1 f2 f3 f4 f5 f6 f7 f8 f9 f10 f11 f12 capslock scrolllock numlock printscreen pause menu"
	parts := strings.Fields(arg)
	if len(parts) == 0 {
		return ""
	}
	key, modifiers := parts[len(parts)-1], strings.ToLower(strings.Join(parts[:len(parts)-1], " "))
	lower := strings.ToLower(key)
	control := listed(modifiers, "ctrl") && len(lower) == 1 && 'a' <= lower[0] && lower[0] <= 'z'
	switch {
	case lower == "enter":
		return typing.Enter
	case control:
		return typing.Keys([]byte{lower[0] & 0x1f})
	case listed(silent, lower):
		return typing.NonPrinting
	case lower == "space":
		return " "
	case len([]rune(key)) == 1:
		return typing.Keys(key)
	}
	return typing.UnknownText
}

// open reads the arguments of a command that opens panes.
func (r *request) open(args []string) {
	line := zellij.ReadOptions(args, paneOptions)
	r.opens, r.program, r.layouts = true, line.Words, []string{line.Options["--layout"], line.Options["--layout-string"]}
	if at := slices.Index(args, "--"); at >= 0 {
		args, r.program = args[:at], args[at+1:]
	}
	for _, arg := range args { // where an option has another meaning, any word may be the layout
		if strings.HasSuffix(arg, ".kdl") && !slices.Contains(r.layouts, arg) {
			r.layouts = append(r.layouts, arg)
		}
	}
}

// layoutPrograms lists the commands of the request's layouts, as far as those can be read.
func (r request) layoutPrograms(dir string) (programs [][]string) {
	const mostBytes = 1 << 20
	config := filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), os.Getenv("HOME")+"/.config"), "zellij")
	config = cmp.Or(os.Getenv("ZELLIJ_CONFIG_DIR"), config)
	for _, layout := range r.layouts {
		for _, path := range []string{shell.ExpandHome(shell.ResolvePath(dir, layout)), filepath.Join(config, "layouts", layout+".kdl")} {
			if info, err := os.Stat(path); err == nil && info.Mode().IsRegular() && info.Size() < mostBytes {
				content, _ := os.ReadFile(path) // Zellij reports a layout that cannot be read
				layout = string(content)
				break
			}
		}
		programs = append(programs, commandsIn(kdl.Parse(layout))...)
	}
	return programs
}

func commandsIn(node kdl.Node) (commands [][]string) {
	if command := node.Value("command"); command != "" {
		commands = append(commands, append([]string{command}, node.Child("args").Args...))
	}
	for _, child := range node.Children {
		commands = append(commands, commandsIn(child)...)
	}
	return commands
}
