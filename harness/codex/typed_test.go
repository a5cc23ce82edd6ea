package codex_test

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/model"
)

func TestAQueuedPromptIsNotThePersons(t *testing.T) {
	for name, own := range map[string]settings{"with history": nil, "without": {"history": settings{"persistence": "none"}}} {
		t.Run(name, func(t *testing.T) {
			l := newLab(t, own)
			a, ops := l.start("billing"), l.Join("ops")
			send := func(text string) model.Step { return model.Tool("talk_send", args{"to": "ops", "text": text}) }
			queue := func(prompt string) {
				ops.Sh(`thread=$(basename "$(find ~/.codex/sessions -name '*.jsonl')" .jsonl | tail -c 37)
					codex queue --thread "$thread" --message '` + prompt + `'`).OK()
			}
			a.Turn("first words", send("as typed"))

			queue("$talk pause ops")
			a.WaitFor("only a person")
			a.Model.Queue(send("as queued"), model.Say("gave up"))
			queue("queued words")
			a.WaitFor("gave up")
			a.rests()

			a.Turn("last words", send("typed again"))
			mail := ops.Run("panetalk", "inbox").OK().Says("as typed", "typed again").Stdout
			if strings.Contains(mail, "as queued") {
				t.Errorf("a queued prompt began a human turn:\n%s", mail)
			}
		})
	}
}
