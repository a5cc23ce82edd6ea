// Package gemini configures the hook adapter for Gemini CLI. Only a prompt can wake that harness.
package gemini

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"panetalk/harness/adapter"
	"panetalk/internal/install/setup"
)

// Config describes Gemini CLI. Its PreCompress hook is left out, since it fires before every model call.
func Config() adapter.Config {
	return adapter.Config{
		Harness: "gemini", Title: "Gemini CLI",
		Home: home, Manifest: "gemini-extension.json",
		CommandFile: "talk.toml",
		CommandText: "description = \"Write to another agent through panetalk\"\nprompt = \"/talk {{args}}\"\n",
		Allow:       allow, Check: check,
		Hooks: []adapter.Hook{
			{Name: "SessionStart", Kind: adapter.Start},
			{Name: promptHook, Kind: adapter.Prompt},
			{Name: "BeforeTool", Kind: adapter.BeforeTool},
			{Name: "Notification", Kind: adapter.Dialog},
			{Name: "AfterTool", Kind: adapter.AfterTools},
			{Name: "AfterAgent", Kind: adapter.Stop},
		},
		TimeoutUnit: time.Millisecond, Verbatim: verbatim, ModelShellVar: "GEMINI_CLI",
		// Only ui.errorVerbosity hides that line, and it also turns the retry of an overloaded model into a dialog.
		BlockNote:  `(Gemini CLI may add "This request failed". It says so whenever a hook steps in, also when all went well.)`,
		Headless:   []string{"-p", "--prompt", "--acp", "--experimental-acp"},
		ToolPrefix: "mcp_panetalk_", Editors: []string{"write_file", "replace"}, DirArgument: "dir_path", SubagentTool: "invoke_agent",
		Transcript: transcript, Typed: typed, Outcome: outcome, Cancelled: cancelled,
	}
}

func home(env setup.Env) string {
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), env.Home), ".gemini")
}

// verbatim makes a code span of each line that Gemini CLI could take for Markdown or LaTeX.
func verbatim(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		if strings.ContainsAny(line, "*_~`<[$\\") {
			fence := strings.Repeat("`", strings.Count(line, "`")+1)
			lines[i] = fence + " " + line + " " + fence
		}
	}
	return strings.Join(lines, "\n")
}

// allow writes a user policy, since an extension's own policy cannot approve anything.
// It has the lowest priority there is, so that any rule of theirs wins.
func allow(home string, tools []string) []setup.Edit {
	const heading = "# Added by panetalk: its mail tools need no prompt, since the hub's rules decide what may be sent.\n"
	text := heading
	for _, tool := range tools {
		text += fmt.Sprintf("\n[[rule]]\nmcpName = \"panetalk\"\ntoolName = %q\ndecision = \"allow\"\npriority = 0\n", tool)
	}
	return []setup.Edit{setup.File(filepath.Join(home, "policies/panetalk.toml"), []byte(text)).RecognizedBy("^# Added by panetalk")}
}

func check(home string) []setup.Problem {
	var settings struct {
		HooksConfig struct {
			Enabled  *bool
			Disabled []string
		}
	}
	file := filepath.Join(home, "settings.json")
	adapter.ReadSettings(file, &settings)
	if hooks := settings.HooksConfig; (hooks.Enabled != nil && !*hooks.Enabled) || slices.Contains(hooks.Disabled, "panetalk") {
		return []setup.Problem{{
			What: "panetalk's hooks are turned off in Gemini CLI, so it gets no mail",
			Fix:  `in ` + file + `, remove hooksConfig.enabled, and "panetalk" from hooksConfig.disabled`,
		}}
	}
	return nil
}
