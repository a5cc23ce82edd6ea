package install_test

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/BurntSushi/toml"
)

func TestTheToolThatStartsAgentsIsNeverPreapproved(t *testing.T) {
	const server = "mcp__plugin_panetalk_panetalk"
	w := withHosts(t)
	unpackFirstRelease(t, w, true)
	settings := w.Write("home/.claude/settings.json", `{"permissions":{"allow":["Read","`+server+`"]}}`)
	installInHome(w)

	var claude struct{ Permissions struct{ Allow []string } }
	if err := json.Unmarshal([]byte(w.Read(settings)), &claude); err != nil {
		t.Fatal(err)
	}
	covers := func(entry string) bool { return entry == server || strings.Contains(entry, "spawn") }
	allow := claude.Permissions.Allow
	if slices.ContainsFunc(allow, covers) || !slices.Contains(allow, server+"__talk_wait") || allow[0] != "Read" {
		t.Errorf("Claude Code allows %q", allow)
	}

	var codex struct {
		Servers map[string]struct {
			Tools map[string]map[string]string
		} `toml:"mcp_servers"`
	}
	if _, err := toml.Decode(w.Read(codexConfig), &codex); err != nil {
		t.Fatal(err)
	}
	if ours := codex.Servers["panetalk"]; ours.Tools["talk_spawn"]["approval_mode"] != "prompt" {
		t.Errorf("Codex has %+v", ours)
	}
	installInHome(w).Says("Codex is up to date.", "Claude Code is up to date.")
}
