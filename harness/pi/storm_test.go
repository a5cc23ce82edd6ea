package pi_test

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

// Mail of every priority arrives while Esc is pressed, model calls fail, and the bridge and Pi are killed.
func TestStorm(t *testing.T) {
	const messages = 60
	p := newWorld(t).start("billing")
	p.Turn("begin")
	address, random := p.entry().Address, rand.New(rand.NewPCG(1, 2))
	steps := []model.Step{model.Shell("sleep 0.1"), model.Say("ok"), model.Fail(503), model.Shell("true"), model.Say("ok")}
	p.Model.Answer(func(model.Request) model.Step { return steps[p.calls()%len(steps)] })

	var ids []string
	for i := range messages {
		var sent hub.Sent
		priority := []string{hub.Interrupt, hub.Steering, hub.Advisory, hub.Info}[random.IntN(4)]
		p.w.Person().Run("panetalk", "send", "--json", "--priority", priority, address, fmt.Sprintf("storm %d.", i)).OK().JSON(&sent)
		ids = append(ids, sent.Deliveries[0].ID)
		switch fault := random.IntN(8); {
		case i%25 == 24:
			p.Kill()
			p.Resume()
		case fault == 0:
			p.signalBridge(syscall.SIGKILL)
		case fault == 1 && p.Busy():
			p.Esc()
		}
	}
	p.Model.Answer(nil)
	p.read(p.mail(hub.Steering, "the calm"), "the calm")
	// The calm may have steered a turn that was under way, and info waits for a new one.
	p.waitState(hub.Idle)
	p.read(p.mail(hub.Steering, "a new turn"), "a new turn")
	for _, id := range ids {
		p.waitTrace(id, "read")
	}
	p.waitState(hub.Idle)
	conversation, last := p.Conversation(), p.Model.Requests()[p.calls()-1]
	for i := range messages {
		body := fmt.Sprintf("> storm %d.", i)
		if stored, shown := len(conversation.With(harnesstest.Added, body)), last.Count(body); stored != 1 || shown != 1 {
			t.Errorf("%q is stored %d times, and before the model %d times", body, stored, shown)
		}
	}
	if prompts := strings.Join(conversation.Prompts(), "|"); prompts != "begin" {
		t.Errorf("stored as the person's: %s", prompts)
	}
}
