package harnesstest_test

import (
	"flag"
	"os"
	"testing"

	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/rig"
)

var keepModTypes = flag.String("keep-mod-types", "", "copy Claude Code's type declarations for mods to this new folder")

// Claude Code publishes the types of its mod API only beside a mod that a running UI has loaded.
// .ci/lint-ts gets them from here.
func TestClaudeWritesModTypes(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write("mod/.claude-plugin/plugin.json", `{"name": "mod"}`)
	w.Write("mod/hooks/hooks.json", `{"modules": ["./mod.js"]}`)
	w.Write("mod/hooks/mod.js", `export function register(on) { on("session.start", ($, e, next) => next(e)) }`)
	a := harnesstest.New(t, w).Start(harnesstest.Claude, harnesstest.Options{Args: []string{"--plugin-dir", w.Root + "/mod"}})
	const types = "/mod/.claude-plugin/types"
	a.Wait("the types", func() bool {
		for _, file := range []string{"claude-code/index.d.ts", "claude-code-tools/index.d.ts", "tsconfig.json"} {
			if w.Read(w.Root+types+"/"+file) == "" {
				return false
			}
		}
		return true
	})
	if *keepModTypes == "" {
		return
	}
	if err := os.CopyFS(*keepModTypes, os.DirFS(w.Root+types)); err != nil {
		t.Fatal(err)
	}
}
