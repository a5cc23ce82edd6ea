package install_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"

	"github.com/tailscale/hujson"

	"panetalk/internal/testkit/rig"
)

// OpenCode and Copilot CLI allow comments and trailing commas in their settings.

// roundTrip installs over each spelling of a settings file, wants the value at the keys, and uninstalls.
func roundTrip(w *rig.World, t *testing.T, host, file string, keys []string, want any, spellings ...string) {
	t.Helper()
	for _, before := range spellings {
		w.Write(file, before)
		installInHome(w).Says(host + " is set up.")
		var got any
		plain, err := hujson.Standardize([]byte(strings.TrimPrefix(w.Read(file), "\uFEFF")))
		if err != nil || json.Unmarshal(plain, &got) != nil {
			t.Fatalf("%q became %q: %v", before, w.Read(file), err)
		}
		for _, key := range keys {
			object, _ := got.(map[string]any)
			got = object[key]
		}
		if list, isList := got.([]any); isList {
			got = list[len(list)-1]
		}
		if !reflect.DeepEqual(got, want) {
			t.Errorf("%q became %q", before, w.Read(file))
		}
		installInHome(w).Says(host + " is up to date.")
		installed(w, "uninstall").OK()
		if after := w.Read(file); after != before {
			t.Errorf("%q came back as %q", before, after)
		}
	}
}

func TestOpenCodesSettingsInEverySpelling(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Setenv("XDG_CONFIG_HOME", w.Mkdir("my config"))
	const jsonc = "// mine\n{\"plugin\": [\"other\",],}\n"
	w.Write("my config/opencode/opencode.jsonc", jsonc)
	w.Write("my config/opencode/tui.jsonc", jsonc)
	roundTrip(w, t, "OpenCode", "my config/opencode/tui.json", []string{"plugin"}, "./panetalk/screen.ts",
		"", "{}", jsonc, "{ /* none */ }", "{\n  \"theme\": \"dark\", // mine\n}\n", "{\n  \"theme\": \"dark\" // mine\n}\n",
		"\uFEFF{\r\n\t\"plugin\": [\r\n\t\t[\"other\", {\"a\": 1}], // mine\r\n\t\t// \"off\",\r\n\t]\r\n}", "{\"plugin\": [\n// none\n]}")
	if left := w.Sh("cd '" + w.Root + "/my config' && find . ! -type d | sort | xargs").Stdout; strings.TrimSpace(left) !=
		"./opencode/opencode.jsonc ./opencode/tui.json ./opencode/tui.jsonc" {
		t.Errorf("the uninstall left %s", left)
	}
}

func TestCopilotsSettingsInEverySpelling(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	const file = "my copilot/settings.json"
	w.Setenv("COPILOT_HOME", w.Mkdir("my copilot"))
	roundTrip(w, t, "Copilot CLI", file, []string{"enabledFeatureFlags", "EXTENSIONS"}, true,
		"", "{}\n", "// mine\n{\"theme\": \"dark\",}", `{"enabledFeatureFlags": {}}`, `{"enabledFeatureFlags":{"EXTENSIONS":true}}`,
		"\uFEFF{\r\n\t\"enabledFeatureFlags\": {\r\n\t\t\"OTHER\": false, // mine\r\n\t}\r\n}")

	const off = `{"enabledFeatureFlags": {"EXTENSIONS": false}}`
	w.Write(file, off)
	w.Run("panetalk", "install", "--yes", "--prefix", w.Home+"/.local").Says("enabledFeatureFlags.EXTENSIONS to a value other")
	if w.Read(file) != off || w.Read("my copilot/extensions/panetalk/extension.mjs") != "" {
		t.Errorf("it was set up against the person's setting: %s", w.Read(file))
	}

	w.Write(file, "{}")
	installInHome(w)
	w.Write(file, "{}")
	installed(w, "doctor").Says("its plugin is outdated or was changed")
}
