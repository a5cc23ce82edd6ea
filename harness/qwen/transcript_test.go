package qwen

import (
	"os"
	"path/filepath"
	"testing"

	"panetalk/harness/engine"
)

func TestACompactionKeepsOnlyTheInputThatItMakesRoomFor(t *testing.T) {
	const (
		wake   = `{"uuid":"a","type":"user","subtype":"notification","message":{"parts":[{"text":"[panetalk · from x · id m_1]"}]}}` + "\n"
		prompt = `{"uuid":"b","type":"user","message":{"parts":[{"text":"go on"}]}}` + "\n"
		auto   = `{"type":"system","subtype":"chat_compression","systemPayload":{"info":{"triggerReason":"token_limit"}}}` + "\n"
		manual = `{"type":"system","subtype":"chat_compression","systemPayload":{"info":{"triggerReason":"manual"}}}` + "\n"
		answer = `{"uuid":"c","type":"assistant"}` + "\n"
	)
	for lines, want := range map[string]engine.Status{
		wake + auto:                   engine.Stored,
		wake + auto + answer:          engine.Read,
		wake + prompt + answer:        engine.Read,
		wake + prompt + auto + answer: engine.Summarized,
		wake + manual + answer:        engine.Summarized,
	} {
		path := filepath.Join(t.TempDir(), "chat.jsonl")
		if err := os.WriteFile(path, []byte(lines), 0o600); err != nil {
			t.Fatal(err)
		}
		if got := transcript(path).Find([]string{"m_1"}, false)["m_1"]; got != want {
			t.Errorf("it is %s, want %s, in:\n%s", got, want, lines)
		}
	}
}
