package adapter

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"time"

	"github.com/tailscale/hujson"

	"panetalk/harness/skills"
	"panetalk/harness/talk"
	"panetalk/internal/install/setup"
)

const hookTimeout = 15 * time.Second

// Integration installs the plugin as an extension, which the harness loads by itself.
func (cfg Config) Integration() setup.Integration {
	return setup.Integration{
		Name: cfg.Title,
		Found: func(env setup.Env) bool {
			return setup.Exists(filepath.Join(cfg.Home(env), "settings.json")) || setup.OnPath(cfg.Harness)
		},
		Edits:   cfg.edits,
		Summary: "add an extension with hooks, /talk and an MCP server, and let the model use the mail tools without a prompt.",
		Check:   func(env setup.Env) []setup.Problem { return cfg.Check(cfg.Home(env)) },
		Next:    "restart it with: panetalk run -- " + cfg.Harness + " (otherwise its shell has no guard)",
	}
}

func (cfg Config) edits(env setup.Env) []setup.Edit {
	type object = map[string]any
	words := "hook " + cfg.Harness
	hooks := object{}
	for _, h := range cfg.Hooks {
		command := object{"type": "command", "name": "panetalk", "command": env.Hook(words), "timeout": hookTimeout / cfg.TimeoutUnit}
		hooks[h.Name] = []object{{"matcher": h.Matcher, "hooks": []object{command}}}
	}
	// An exit status above 128 means that a signal ended it.
	follow := fmt.Sprintf("while %s %s %s; [ $? -gt 128 ]; do sleep 1; done </dev/null >/dev/null 2>&1 &", env.Program(), words, followWord)
	start := fmt.Sprintf("%s exec %s mcp --text-only --limit %d", follow, env.Program(), Limit)
	server := object{"command": "/bin/sh", "args": []string{"-c", start}, "timeout": time.Hour.Milliseconds()} // talk_ask has its own limit
	maps.Copy(server, cfg.Server)
	home := cfg.Home(env)
	file := func(name string, value any) setup.Edit {
		data, _ := json.MarshalIndent(value, "", "  ") // it holds only strings and numbers
		return setup.File(filepath.Join(home, "extensions/panetalk", name), append(data, '\n')).RecognizedBy(`/bin/panetalk'? ` + words)
	}
	all := []setup.Edit{
		file("hooks/hooks.json", object{"hooks": hooks}),
		setup.File(filepath.Join(home, "extensions/panetalk/commands", cfg.CommandFile), []byte(cfg.CommandText)).RecognizedBy("panetalk"),
		file(cfg.Manifest, object{"name": "panetalk", "version": "1.0.0", "mcpServers": object{"panetalk": server}}),
		skills.Relay(filepath.Join(home, "skills")),
	}
	for _, edit := range cfg.Allow(home, talk.Unconfirmed()) {
		all = append(all, setup.Optional(edit))
	}
	return all
}

// ReadSettings decodes a settings file, which may have comments, into a value. The harness itself reports a broken file.
func ReadSettings(path string, into any) {
	text, _ := os.ReadFile(path)
	if data, err := hujson.Standardize(bytes.TrimPrefix(text, []byte("\uFEFF"))); err == nil {
		_ = json.Unmarshal(data, into)
	}
}
