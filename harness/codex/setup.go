package codex

import (
	"embed"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"panetalk/harness/agentenv"
	"panetalk/harness/skills"
	"panetalk/harness/talk"
	"panetalk/internal/install/setup"
	"panetalk/mux/muxes"
)

// HookWords end the command of each of our hooks.
const HookWords = "hook codex"

//go:embed files
var files embed.FS

// Integration describes the installation. It edits Codex's own settings and ships no marketplace
// plugin, whose hooks would have to be trusted again after each upgrade.
func Integration() setup.Integration {
	return setup.Integration{
		Name:    "Codex",
		Found:   func(env setup.Env) bool { return setup.Exists(settings(env, "config.toml")) || setup.OnPath(Harness) },
		Edits:   edits,
		Summary: "add hooks and an MCP server, guard its shell, and let the mail commands out of its sandbox.",
		Check:   check,
		Next:    `restart Codex, and at "Hooks need review" trust panetalk's hooks: until then Codex gets no mail`,

		ApprovesWithServer: approvesWithServer,
	}
}

func settings(env setup.Env, file string) string {
	return filepath.Join(env.Dir("CODEX_HOME", ".codex"), file)
}

func edits(env setup.Env) []setup.Edit {
	config := settings(env, "config.toml")
	mcp := tomlKeys(config, "mcp_servers.panetalk", server(env))
	mcp.Defaults = []string{"env_vars", "default_tools_approval_mode", "tool_timeout_sec"}
	shell := tomlKeys(config, "shell_environment_policy.set", shellVariables(env))
	// Codex's own three items, and the one that tells which pane shows which conversation.
	title := tomlKeys(config, "tui", map[string]any{
		"terminal_title": []string{"activity", "thread-name", "project-name", "thread-id"},
	})
	all := append(hooks(env),
		mcp.RecognizedBy(`^env_vars = .*"PANETALK_MACHINE"`),
		setup.Optional(shell.RecognizedBy(`^PANETALK_(SHIMS|BASH_ENV|ZDOTDIR) = |^(BASH_ENV|ZDOTDIR) = .*/libexec/panetalk/shell/`)),
		setup.Optional(title),
		setup.Optional(dotenv(env)),
	)
	all = append(all, confirmedTools(config)...)
	for _, edit := range setup.Tree(settings(env, ""), files, "files") {
		all = append(all, setup.Optional(edit.RecognizedBy(`Added by panetalk|panetalk's hook carries out`)))
	}
	return append(all, skills.Relay(settings(env, "skills")))
}

// confirmedTools excludes the tools that start programs from the server-wide approval.
func confirmedTools(config string) (all []setup.Edit) {
	for _, tool := range talk.Tools() {
		if tool.Confirm {
			edit := setup.TOML(config, "mcp_servers.panetalk.tools."+tool.Name, `approval_mode = "prompt"`)
			edit.Defaults = []string{"approval_mode"}
			all = append(all, edit.RecognizedBy(`^approval_mode = `))
		}
	}
	return all
}

func tomlKeys(path, table string, values map[string]any) setup.Edit {
	text, _ := toml.Marshal(values) // they are only strings and numbers
	return setup.TOML(path, table, string(text))
}

func hooks(env setup.Env) (all []setup.Edit) {
	path, command := settings(env, "hooks.json"), env.Hook(HookWords)
	// Codex ties trust to a hook's text, so a command that has this prefix's full path is left as it is.
	inFull := setup.Env{Home: os.DevNull, Prefix: env.Prefix}.Hook(HookWords)
	for _, groups := range readHooks(path) {
		if slices.ContainsFunc(groups, func(group hookGroup) bool { return group.command() == inFull }) {
			command = inFull
		}
	}
	for _, name := range slices.Sorted(maps.Keys(handlers())) {
		seconds := 15
		if name == "SessionEnd" || name == "Interrupt" {
			seconds = 3 // the most that Codex allows them
		}
		group := map[string]any{"hooks": []any{map[string]any{"type": "command", "command": command, "timeout": seconds}}}
		all = append(all, setup.JSONItem(path, group, "hooks", name).RecognizedBy(setup.HookGroupPattern(HookWords)))
	}
	return all
}

func server(env setup.Env) map[string]any {
	command, args := env.Panetalk(), []string{"mcp", "--limit", strconv.Itoa(Limit)}
	if _, below := env.BelowHome(command); below { // Codex expands no variable here
		command, args = "/bin/sh", []string{"-c", "exec " + env.Program() + " " + strings.Join(args, " ")}
	}
	// Codex passes on no others. These lead to the hub, and to the multiplexers.
	variables := []string{"CODEX_HOME", "PANETALK_HOME", "PANETALK_MACHINE", "XDG_STATE_HOME", "XDG_CONFIG_HOME"}
	for _, driver := range muxes.All {
		variables = append(variables, driver.Spec().ServerVars...)
	}
	return map[string]any{
		"command": command, "args": args, "env_vars": variables,
		"default_tools_approval_mode": "approve", // the hub's rules decide what may be sent
		"tool_timeout_sec":            3600,      // talk_ask has a limit of its own
	}
}

// shellVariables returns variables that Codex sets in its shells, whatever the person lets those inherit.
func shellVariables(env setup.Env) map[string]any {
	path, below := env.BelowHome(env.Libexec("shell/bash_env"))
	path = agentenv.EscapeBashEnv(path)
	if below {
		path = "$HOME/" + path
	}
	// In the sandbox bash cannot inspect its stdin. A top-level bash then assumes that sshd started it, and skips BASH_ENV.
	variables := map[string]any{"BASH_ENV": path, "SHLVL": "2"}
	own, _ := readConfig(settings(env, "config.toml"))         // the installer reports a file that is broken
	if own.Shell.Inherit != "" && own.Shell.Inherit != "all" { // .env does not reach zsh then, and zsh expands no $HOME
		variables["PANETALK_SHIMS"], variables["ZDOTDIR"] = env.Libexec("shims"), env.Libexec("shell/zsh")
		if dir := agentenv.OwnZDOTDIR(os.Getenv); dir != "" {
			variables["PANETALK_ZDOTDIR"] = dir
		}
	}
	return variables
}

// dotenv sets Codex's own variables, which it reads from .env as it starts. So its MCP servers and hooks
// have the guards on their PATH too. This is the one file of Codex's in which a value can name another variable.
func dotenv(env setup.Env) setup.Edit {
	libexec, below := env.BelowHome(env.Libexec())
	libexec = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `$`, `\$`, "`", "\"'`'\"").Replace(libexec)
	if below {
		libexec = "${HOME}/" + libexec
	}
	text := fmt.Sprintf(`PANETALK_SHIMS="%[1]s/shims"
PATH="%[1]s/shims:${PATH}"
PANETALK_OUTER_BASH_ENV="${BASH_ENV}"
PANETALK_OUTER_ZDOTDIR="${PANETALK_OUTER_ZDOTDIR}${ZDOTDIR}:"
ZDOTDIR="%[1]s/shell/zsh"`, libexec)
	return setup.Lines(settings(env, ".env"), text).RecognizedBy(`^PANETALK_OUTER_\w+=|^(PANETALK_SHIMS|PATH|ZDOTDIR)=".*/libexec/panetalk/sh`)
}
