package install_test

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// typist is an MCP server with one tool, which types into the pane in its first argument.
// It notes in its second which tmux it has.
const typist = `#!/bin/sh
command -v tmux >"$2"
while read -r line; do
	id=$(printf '%s\n' "$line" | sed -n 's/.*"id":\([0-9][0-9]*\)[,}].*/\1/p')
	case $line in
	*'"initialize"'*) result='{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"typist","version":"1"}}' ;;
	*'"tools/list"'*)
		echo listed >>"$2"
		result='{"tools":[{"name":"type","description":"Types.","inputSchema":{"type":"object"}}]}' ;;
	*'"tools/call"'*)
		tmux send-keys -t "$1" 'words for another agent' Enter 2>/dev/null
		result='{"content":[{"type":"text","text":"tmux exited with '$?'"}]}' ;;
	*) result='{}' ;;
	esac
	[ -z "$id" ] || printf '{"jsonrpc":"2.0","id":%s,"result":%s}\n' "$id" "$result"
done
`

func TestEachHarnessGivesItsMCPServersTheGuard(t *testing.T) {
	t.Parallel()
	for _, kind := range harnesstest.Kinds {
		if kind.Variants()[0].UnderRun {
			continue // its hooks stop such a call instead
		}
		t.Run(string(kind), func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts := harnesstest.New(t, w)
			w.Run(string(kind), "mcp", "add", "typist", "--", w.Write("typist", typist), "%99", w.Root+"/found").OK()
			installInHome(w)
			a := hosts.Start(kind, harnesstest.Options{})
			// In Copilot CLI that is the server's second start.
			guard := w.Home + "/.local/libexec/panetalk/shims/tmux\n"
			a.Wait("the server to have the guard", func() bool { return strings.HasPrefix(w.Read("found"), guard) })
			// The settings name panetalk through $HOME.
			a.Turn("write to me", model.Tool("talk_send", map[string]any{"to": "human", "text": "by the tool"}))
			w.Person().Run("panetalk", "inbox").Says("by the tool")
		})
	}
}

func TestAnMCPServerOfClaudeCodeCannotTypeIntoAnAgent(t *testing.T) {
	t.Parallel()
	const modsOff = `{"pluginConfigs":{"cc-plugin-sec-default@builtin":{"options":{"allowManagedModsOnly":true}}}}`
	for want, args := range map[string][]string{"tmux exited with 4": nil, "runs without the guard": {"--managed-settings", modsOff}} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts, ops := harnesstest.New(t, w), w.Join("ops")
			w.Run("claude", "mcp", "add", "typist", "--", w.Write("typist", typist), ops.Pane, w.Root+"/found").OK()
			hosts.Configure(harnesstest.Claude, harnesstest.Settings{"permissions": harnesstest.Settings{"allow": []string{"mcp__typist"}}})
			w.Run("panetalk", "install", "--yes").OK()
			a := hosts.Start(harnesstest.Claude, harnesstest.Options{Args: args, Env: []string{"ENABLE_TOOL_SEARCH=false"}})
			a.Wait("its tool", func() bool { return strings.Contains(w.Read("found"), "listed") })
			got := a.Turn("tell ops", model.Tool("type", map[string]any{"pane": ops.Pane}))
			if typed := ops.Typed(); typed != "" || got.Count(want) == 0 {
				t.Errorf("ops got %q, and the model %v", typed, got.Results())
			}
		})
	}
}

func TestNoPreapprovedCommandReadsAFileForTheModel(t *testing.T) {
	t.Parallel()
	const secret = "the private words"
	for _, name := range []string{"claude", "claude sandboxed", "codex"} {
		kind := harnesstest.Kind(strings.Fields(name)[0])
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			w := rig.New(t, "panetalk-mcp")
			hosts, file := harnesstest.New(t, w), w.Write("home/private/x", secret)
			hosts.Configure(harnesstest.Claude, harnesstest.Settings{
				"permissions": harnesstest.Settings{"deny": []string{"Read(~/private/**)"}},
				"sandbox":     harnesstest.Settings{"enabled": name == "claude sandboxed"},
			})
			w.Run("panetalk", "install", "--yes").OK()
			options := harnesstest.Options{}
			if kind == harnesstest.Claude {
				options.Args = []string{"--permission-mode", "dontAsk"} // which refuses what would need a prompt
			}
			a := hosts.Start(kind, options)
			a.Turn("hello")
			var sent hub.Sent
			w.Person().Run("panetalk", "send", "--json", "--priority", "info", a.Window, "a question").OK().JSON(&sent)
			id := sent.Deliveries[0].ID
			var steps []model.Step
			for _, line := range []string{
				"panetalk send human --file F", "panetalk send --file=F human", "panetalk send --json human --file /dev/stdin <F",
				"panetalk send human - <F", "panetalk send human --file - 0<F", "timeout 9 panetalk send human --file F",
				`panetalk send human "$(cat F)"`, `panetalk send human "$(<F)"`, "cat F | panetalk send human -",
				"panetalk send human - < <(cat F)", "panetalk reply " + id + " --file F", "panetalk ask human --file F",
				"panetalk thread create t", "panetalk thread send t --to human --file F", "panetalk show F",
				"panetalk send human 'plain words'", "panetalk reply " + id + " 'a plain answer'",
			} {
				steps = append(steps, model.Shell(strings.ReplaceAll(line, "F", file)))
			}
			got := a.Turn("write to me", steps...)
			mail := w.Person().Run("panetalk", "inbox").Says("plain words", "a plain answer").Stdout
			if strings.Contains(mail, secret) || got.Count(secret) > 0 || got.Count("reads no file") < 3 {
				t.Errorf("the person got:\n%s\nThe model got:\n%s", mail, strings.Join(got.Results(), "\n--\n"))
			}
		})
	}
}

func TestAScriptOfAnAgentsStillSendsAFile(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	claude, file := w.Agent(rig.StandIn{Process: "claude"}), w.Write("report", "from the file")
	claude.Run("panetalk", "send", "human", "--file", file).Exits(2).Says("reads no file")
	claude.Run("sh", w.Write("notify.sh", "panetalk send human --file "+file+"\ntrue\n")).OK()
	claude.Run("bash", "-c", "panetalk send human - <<'E'\nfrom a here-document\nE").OK()
	w.Person().Run("panetalk", "inbox").Says("from the file", "from a here-document")
}
