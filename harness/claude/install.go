package claude

import (
	"embed"
	"path/filepath"
	"strings"

	"panetalk/harness/agentenv"
	"panetalk/harness/skills"
	"panetalk/harness/talk"
	"panetalk/internal/install/setup"
)

//go:embed all:plugin
var pluginFiles embed.FS

// Integration installs the plugin as a folder that Claude Code loads by itself, and lets its model use panetalk without approval.
func Integration() setup.Integration {
	return setup.Integration{
		Name:    "Claude Code",
		Found:   func(env setup.Env) bool { return setup.Exists(configDir(env)) || setup.OnPath(harnessName) },
		Edits:   edits,
		Summary: "add a plugin and its hooks, and let the model use panetalk's mail tools and commands without a prompt.",
		Check:   check,
		Next:    "restart any Claude Code that is running (claude --continue keeps its conversation)",

		ApprovesWithServer: approvesWithServer,
	}
}

func configDir(env setup.Env) string { return env.Dir("CLAUDE_CONFIG_DIR", ".claude") }

func settingsFile(env setup.Env) string { return filepath.Join(configDir(env), "settings.json") }

// pattern is how Claude Code's settings name one of panetalk's commands.
func pattern(command string) string { return "panetalk " + command + " *" }

func edits(env setup.Env) []setup.Edit {
	dir := filepath.Join(configDir(env), "skills", "panetalk")
	all := setup.Tree(dir, pluginFiles, "plugin", pluginTexts(env)...)
	if setup.Exists(filepath.Join(dir, "hooks/hub.ts")) {
		for i := range all { // panetalk installed this folder, though perhaps on another machine
			all[i] = all[i].RecognizedBy(".")
		}
	}
	all = append(all, skills.Relay(filepath.Join(configDir(env), "skills")))
	settings := settingsFile(env)
	all = append(all, commandHooks(env, settings)...)
	for _, tool := range talk.Unconfirmed() { // each replaces an entry for the whole server
		allow := setup.JSONItem(settings, toolPrefix+"__"+tool, "permissions", "allow")
		all = append(all, setup.Optional(allow.RecognizedBy(`^"`+toolPrefix+`(__`+tool+`)?"$`)))
	}
	// Not all of panetalk: run and spawn would let any command escape the sandbox. These commands read no file for the model.
	for _, command := range [...]string{"send", "reply", "inbox", "show", "trace", "roster", "wait", "peek", "search"} {
		all = append(all,
			setup.Optional(setup.JSONItem(settings, "Bash("+pattern(command)+")", "permissions", "allow")),
			setup.Optional(setup.JSONItem(settings, pattern(command), "sandbox", "excludedCommands")))
	}
	return all
}

// pluginTexts pairs each placeholder in the plugin's files with its text.
func pluginTexts(env setup.Env) []string {
	program := env.Panetalk()
	if relative, below := env.BelowHome(program); below {
		program = "${HOME}/" + relative // which Claude Code expands in .mcp.json, and the mod for itself
	}
	const setter = `    if (env?.["@NAME@"]) await $.env.set("@NAME@", env["@NAME@"]);` + "\n"
	var setters strings.Builder
	for _, name := range agentenv.Names() {
		setters.WriteString(strings.ReplaceAll(setter, "@NAME@", name))
	}
	return []string{`"@PANETALK@"`, setup.JSON(program), setter, setters.String()}
}

type commandHook struct {
	Type    string `json:"type"`
	Command string `json:"command"`
	Seconds int    `json:"timeout"`
	Wakes   bool   `json:"asyncRewake,omitempty"`
	// Without these two, a wake is worded as a hook's error.
	Message string `json:"rewakeMessage,omitempty"`
	Summary string `json:"rewakeSummary,omitempty"`
}

// commandHooks go in the settings, not in the plugin's folder: a running Claude
// Code reports an error at every step for a hook whose folder has been removed.
func commandHooks(env setup.Env, settings string) (edits []setup.Edit) {
	const longestTimer = 2_000_000 // seconds, just under what a JavaScript timer can hold
	short := func(word string) commandHook {
		return commandHook{Type: "command", Command: env.Hook("hook claude " + word), Seconds: 20}
	}
	waiter := short("wait")
	waiter.Seconds, waiter.Wakes = longestTimer, true
	waiter.Message, waiter.Summary = "From the panetalk plugin, not from the user:", "panetalk: mail has come"
	ours := setup.HookGroupPattern(`hook claude \w+`)
	add := func(event string, hooks ...commandHook) {
		edits = append(edits, setup.JSONItem(settings, map[string]any{"hooks": hooks}, "hooks", event).RecognizedBy(ours))
	}
	add("SessionStart", short("start"), waiter)
	add("UserPromptSubmit", short("event"), waiter)
	add("Stop", short("event"), waiter)
	for _, event := range [...]string{
		"UserPromptExpansion", "PreToolUse", "PermissionRequest", "PostToolBatch", "PreCompact", "StopFailure", "SessionEnd",
	} {
		add(event, short("event"))
	}
	return edits
}
