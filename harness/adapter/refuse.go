package adapter

import (
	"bytes"
	"io"
	"os"
	"os/exec"
	"slices"
	"strings"
	"unicode"

	"panetalk/guard/shell"
	"panetalk/harness/agentenv"
	"panetalk/harness/hook"
	"panetalk/hub"
	"panetalk/internal/shellword"
	"panetalk/mux/muxes"
)

// These limit the files read for one command, since the harness is waiting. Exceeding them counts as a call to a multiplexer.
const (
	maxSources    = 50
	maxSourceSize = 256 << 10
)

// refusal returns why a tool call must be blocked, or "".
func (cfg Config) refusal(h *hub.Hub, kind HookKind, e Event) string {
	if kind != BeforeTool {
		return ""
	}
	if e.Subagent != "" && hook.TakesMail(e.Tool, e.Input) {
		return hook.NotForSubagents
	}
	shims, err := agentenv.GuardDir()
	if err != nil || guarded() || strings.HasPrefix(e.Tool, cfg.ToolPrefix) {
		return ""
	}
	advice := " To write to an agent, use talk_send. Your human can guard this whole session with: panetalk run -- " + cfg.Harness
	if strings.HasPrefix(e.Tool, "mcp_") {
		if hook.MayReachPane(h, e.Tool, e.Input) {
			return "panetalk: this MCP server runs without the guard, so it could type into another agent's pane." + advice
		}
		return ""
	}
	script, _ := e.Input["command"].(string)
	prefix := "export PATH=" + shellword.Quote(shims) + `:"$PATH";`
	named, _ := e.Input[cfg.DirArgument].(string)
	if strings.HasPrefix(script, prefix) || !(search{dir: shell.ResolvePath(e.Cwd, named), seen: map[string]bool{}}).script(script) {
		return ""
	}
	return "panetalk: nothing was run, since this shell may reach the multiplexer without the guard. " +
		"Run the same command again, starting with:\n" + prefix + "\n" + advice[1:]
}

// A search looks for a multiplexer in a script, and in the files that it runs.
type search struct {
	dir  string
	seen map[string]bool
}

// script reports whether a script may run a multiplexer. It ignores a name that is only another program's last argument.
func (s search) script(text string) bool {
	var reader shell.Reader
	for _, driver := range muxes.All {
		reader.Multiplexers = append(reader.Multiplexers, shell.Multiplexer{Name: driver.Spec().Name, Variables: driver.Spec().BinaryVars})
	}
	return slices.ContainsFunc(reader.Script(text), func(c shell.Command) bool {
		if slices.Contains(muxes.All.Names(), c.Program()) {
			return !c.Guessed || len(c.Args) > 1
		}
		if path, err := exec.LookPath(c.Args[0]); err == nil && strings.HasPrefix(s.read(path), "#!") {
			c.Args = append(slices.Clip(c.Args), path)
		}
		return slices.ContainsFunc(c.Sources(s.read), s.source)
	})
}

// source treats any mention of a multiplexer as a call, since the file may be in any language.
func (s search) source(text string) bool {
	if s.seen[text] {
		return false
	}
	s.seen[text] = true
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
	if slices.ContainsFunc(muxes.All.Names(), func(name string) bool { return slices.Contains(words, name) }) {
		return true
	}
	return len(s.seen) > maxSources || len(text) >= maxSourceSize || s.script(text)
}

// read returns the start of a file's text, or "" if the file is binary or not a regular file.
func (s search) read(path string) string {
	path = shell.ResolvePath(s.dir, path)
	if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
		return ""
	}
	file, err := os.Open(path)
	if err != nil {
		return "" // what this process cannot read, the command cannot either
	}
	defer file.Close()
	data, _ := io.ReadAll(io.LimitReader(file, maxSourceSize))
	if bytes.IndexByte(data, 0) >= 0 {
		return ""
	}
	return string(data)
}
