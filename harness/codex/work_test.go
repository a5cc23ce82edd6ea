package codex

import (
	"encoding/json"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"panetalk/harness/engine"
)

func TestAPatchNamesItsFiles(t *testing.T) {
	const patch = "*** Begin Patch\n*** Update File: a b.go\n*** Move to: c.go\n@@\n+*** Add File: only text\n" +
		"*** Delete File: /d.go\r\n*** End Patch"
	for response, want := range map[string][]string{
		"Success. Updated the following files:\nM c.go": {"a b.go", "c.go", "/d.go"},
		"apply_patch verification failed":               nil,
	} {
		var e event
		text := fmt.Sprintf(`{"tool_name": "apply_patch", "tool_input": {"command": %q}, "tool_response": %q}`, patch, response)
		if err := json.Unmarshal([]byte(text), &e); err != nil || !slices.Equal(e.patchedFiles(), want) {
			t.Errorf("after %q the files are %q (%v)", response, e.patchedFiles(), err)
		}
	}
	if err := json.Unmarshal([]byte(`{"tool_input": "plain text"}`), new(event)); err != nil {
		t.Errorf("a tool with no arguments fails its event: %v", err)
	}
}

func TestCodexsOwnTitleIsNoName(t *testing.T) {
	t.Setenv("CODEX_HOME", t.TempDir())
	transcript := Home("rollout.jsonl")
	prompt := `{"payload":{"item":{"type":"UserMessage","content":[{"text":"deploy\nthe  parser today"}]}}}` + "\n"
	if err := os.WriteFile(transcript, []byte(prompt), 0o600); err != nil {
		t.Fatal(err)
	}
	for names, want := range map[string][2]string{
		"Fix CSV export":          {"", "Fix CSV export"},
		"deploy":                  {"", ""},
		"deploy the pars…":        {"", ""},
		"deploy the pars…|deploy": {"deploy", ""},
		"exporter":                {"exporter", ""},
		"Fix CSV export|My Work":  {"My Work", ""},
	} {
		index := ""
		for name := range strings.SplitSeq(names, "|") {
			index += fmt.Sprintf(`{"id": "one", "thread_name": %q}`+"\n"+`{"id": "two", "thread_name": "one"}`+"\n", name)
		}
		if err := os.WriteFile(Home("session_index.jsonl"), []byte(index), 0o600); err != nil {
			t.Fatal(err)
		}
		if e := WithThreadName(engine.Event{}, "one", transcript); [2]string{e.Name, e.Title} != want {
			t.Errorf("%q gives the name %q and the title %q", names, e.Name, e.Title)
		}
	}
}
