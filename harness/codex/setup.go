package codex

import (
	"embed"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/BurntSushi/toml"

	"panetalk/harness/agentenv"
	"panetalk/harness/skills"
	"panetalk/internal/install/setup"
)

// HookWords end the command of each of our hooks.
const HookWords = "hook codex"

//go:embed files
var files embed.FS

// Host says what installing takes. It edits Codex's own settings and ships no
// marketplace plugin, whose hooks would have to be trusted anew after each upgrade.
func Host() setup.Host {
	return setup.Host{
		Name: "Codex",
		Found: func(env setup.Env) bool {
			_, err := os.Stat(settings(env, "config.toml"))
			return err == nil || setup.OnPath("codex")
		},
		Edits: edits,
		Check: check,
		Next:  `start codex anew, and at "Hooks need review" trust panetalk's hooks: until then Codex gets no mail`,
	}
}

func settings(env setup.Env, file string) string {
	return filepath.Join(env.Dir("CODEX_HOME", ".codex"), file)
}

func edits(env setup.Env) ([]setup.Edit, error) {
	var all []setup.Edit
	for _, name := range slices.Sorted(maps.Keys(handlers())) {
		seconds := 15
		if name == "SessionEnd" || name == "Interrupt" {
			seconds = 3 // the most that Codex allows them
		}
		handler := map[string]any{"type": "command", "command": env.Hook(HookWords), "timeout": seconds}
		all = append(all, setup.JSONItem(settings(env, "hooks.json"), map[string]any{"hooks": []any{handler}}, "hooks", name))
	}
	for _, table := range []struct {
		name     string
		values   map[string]any
		optional bool
	}{
		{"mcp_servers.panetalk", server(env), false},
		{"shell_environment_policy.set", shellVariables(env), true},
		// Codex's own three items, and the one that tells which pane shows which conversation.
		{"tui", map[string]any{"terminal_title": []string{"activity", "thread-name", "project-name", "thread-id"}}, true},
	} {
		text, err := toml.Marshal(table.values)
		if err != nil {
			return nil, fmt.Errorf("spelling [%s]: %w", table.name, err)
		}
		edit := setup.TOML(settings(env, "config.toml"), table.name, string(text))
		edit.Optional = table.optional
		all = append(all, edit)
	}
	tree, _ := fs.Sub(files, "files") // the name is a valid one
	extras, err := setup.Tree(settings(env, ""), tree)
	for _, edit := range extras {
		all = append(all, setup.Optional(edit))
	}
	return append(all, skills.Relay(settings(env, "skills"))), err
}

func server(env setup.Env) map[string]any {
	return map[string]any{
		"command": env.Panetalk(),
		"args":    []string{"mcp", "--limit", strconv.Itoa(Limit)},
		// Codex passes on no others. These lead to the hub, and to the multiplexers.
		"env_vars": []string{
			"CODEX_HOME", "PANETALK_HOME", "PANETALK_MACHINE", "XDG_STATE_HOME", "XDG_CONFIG_HOME",
			"TMUX", "TMUX_TMPDIR", "HERDR_SOCKET_PATH",
		},
		"default_tools_approval_mode": "approve", // the hub's rules decide what may be sent
		"tool_timeout_sec":            3600,      // talk_ask has a limit of its own
	}
}

// shellVariables are those that hold for every pane. PATH is not one: the start-up files see to it.
func shellVariables(env setup.Env) map[string]any {
	// In the sandbox bash cannot inspect its stdin. An outermost one then takes itself for sshd's, and skips BASH_ENV.
	variables := map[string]any{"SHLVL": "2"}
	for name, value := range agentenv.StartUp(env.Libexec("shims"), os.Getenv) {
		variables[name] = value
	}
	return variables
}
