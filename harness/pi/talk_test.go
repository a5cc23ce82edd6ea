package pi_test

import (
	"regexp"
	"slices"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

// replyToMail answers each request that reaches the model.
func replyToMail(text string) func(model.Request) model.Step {
	request := regexp.MustCompile(`To answer: panetalk reply (m_\w+)`)
	return func(r model.Request) model.Step {
		if found := request.FindStringSubmatch(fresh(r)); found != nil {
			return model.Tool("talk_reply", map[string]any{"id": found[1], "text": text})
		}
		return model.Say("ok")
	}
}

func TestTwoPisTalk(t *testing.T) {
	w := newWorld(t)
	desk, billing := w.launch("desk", extension("herdr")...), w.launch("billing-review")
	desk.joined()
	billing.joined().Model.Answer(replyToMail("starting with batch 7"))
	desk.steps(func(p *pi) { roundTrip(p, billing) }, asksAndWaits, readsInboxByTool, completes, choosesOnTie, runsCommands, handsOver, onlyDrafts)
}

func roundTrip(p, billing *pi) {
	p.Submit("/talk tell the billing review agent on server that the export is ready")
	p.has("the recipient's input", fresh(billing.WaitRequest("> the export is ready")), "tmux lab:", "'desk'", "asked by")
	p.has("the sender's first model call", fresh(p.WaitRequest("> starting with batch 7")), "reply to m_")
	p.WaitFor("✓ answered")
	billing.WaitFor("✓ read")
	p.waitState(hub.Idle)
	p.Turn("and now?")
	billing.waitState(hub.Idle)
	billing.Turn("and now?")
	p.shows("→ ", "│ the export is ready", "← ", "│ starting with batch 7")
	p.Press("C-o")
	p.WaitFor("These are another agent's words")
	p.Press("C-o")
	for _, side := range []*pi{p, billing} {
		if prompts := side.Conversation().Prompts(); !slices.Equal(prompts, []string{"and now?"}) {
			p.t.Errorf("%s stores as its person's: %q", side.Window, prompts)
		}
		for _, request := range side.Model.Requests() {
			p.lacks(side.Window+"'s model input", string(request.Raw), "✓", "/talk tell", `\"state\"`)
		}
	}
	tools := p.Model.Requests()[0]
	p.has("the tools", strings.Join(tools.Tools, " "), "talk_find", "talk_send", "talk_reply", "talk_ask", "talk_trace", "talk_inbox")
	p.has("their descriptions", string(tools.Raw), "Permitted only when your human asked")
	if n := strings.Count(tools.Messages[0].Text, "Other agents may write to you"); n != 1 {
		p.t.Errorf("the system prompt has the guidance %d times", n)
	}
}

func asksAndWaits(p *pi) {
	answer := p.result("ask billing", model.Tool("talk_ask", map[string]any{"to": "billing-review", "text": "which batch?"}))
	p.has("the answer", answer, "[panetalk", "> starting with batch 7")
	id := regexp.MustCompile(`id (m_\w+)`).FindStringSubmatch(answer)[1]
	p.waitTrace(id, "read")
	if n := len(p.Conversation().With(harnesstest.Added, id)); n > 0 {
		p.t.Errorf("the answer came as mail too")
	}
}

func readsInboxByTool(p *pi) {
	first := p.calls()
	gate := p.hold("look for mail", model.Tool("talk_inbox", map[string]any{}))
	id := p.mail(hub.Info, "fetched by the model")
	gate.Release()
	p.has("the tool's result", p.resultAt(first+1), "> fetched by the model")
	p.waitTrace(id, "read")
	if n := p.Turn("once more").Count("> fetched by the model"); n != 1 {
		p.t.Errorf("the model has it %d times", n)
	}
}

func completes(p *pi) {
	lane := p.w.Join("lane-one", "--role", "worker")
	p.Type("/talk lan")
	p.WaitFor("'lane-one'")
	p.Press("Tab")
	p.WaitDraft("/talk lane-one:")
	p.Submit("rebase now")
	lane.Run("panetalk", "inbox", "--wait", "30s").Says("> rebase now")
	if screen := p.WaitFor("✓ placed · lane-one"); strings.Index(screen, "✓ placed · lane-one") < strings.Index(screen, "│ rebase now") {
		p.t.Errorf("the receipt stands above its message")
	}
}

func choosesOnTie(p *pi) {
	one, two := p.w.Join("builder-a", "--role", "builder"), p.w.Join("builder-b", "--role", "builder")
	before := p.calls()
	p.Submit("/talk tell the builder to run it all")
	p.WaitFor("Which agent?")
	p.waitState(hub.Waiting)
	p.WaitFor("herdr sees a dialog")
	p.Esc()
	p.WaitFor("Nothing was sent.")
	p.WaitFor("herdr sees none")
	p.Submit("/talk tell the builder to run the suite")
	p.has("the chooser", p.WaitFor("Which agent?"), "builder-a", "builder-b")
	p.Press("Down", "Enter")
	two.Run("panetalk", "inbox", "--wait", "30s").Says("> run the suite")
	p.waitState(hub.Idle)
	if mail := inbox(one.Caller); len(mail) > 0 || p.calls() != before {
		p.t.Errorf("the other builder got %v, and the model was called %d times", mail, p.calls()-before)
	}
}

func runsCommands(p *pi) {
	before := p.calls()
	p.talk("roster", "billing-review")
	p.talk("status", p.entry().Address)
	p.talk("tell nobody-at-all that it works", "no agent")
	p.talk("pause", "is held")
	id := p.mail(hub.Steering, "held by a pause")
	p.talk("trace "+id, "accepted")
	p.talk("approve lane-one", "lane-one")
	p.talk("revoke lane-one", "lane-one")
	if p.calls() != before {
		p.t.Errorf("a command called the model")
	}
	p.Submit("/talk resume")
	p.read(id, "held by a pause")
}

func handsOver(p *pi) {
	reader := p.w.Join("successor")
	first := p.calls()
	p.Model.Queue(send("builder-a", "to the wrong one"), send("successor", "Done: parser. Your turn: tests. Where: main."))
	p.Submit("/talk hand over to successor")
	p.has("the handover's result", p.resultAt(first+2), "successor")
	p.shows("Writing a handover for successor")
	p.has("the model's task", fresh(p.Model.Requests()[first]), "Done", "Your turn", "Where")
	p.has("a send to another", p.resultAt(first+1), "not-delivered")
	if mail := inbox(reader.Caller); len(mail) != 1 || mail[0].AskedBy == "" {
		p.t.Errorf("the successor got %+v", mail)
	}
}

func onlyDrafts(p *pi) {
	reader := p.w.Join("schema-owner")
	first := p.calls()
	p.Model.Queue(send("schema-owner", "too early"))
	p.Submit("/talk draft a note to schema-owner about the new columns")
	p.has("a send while drafting", p.resultAt(first+1), "not-delivered")
	p.result("good, send it", send("schema-owner", "the new columns"))
	if mail := inbox(reader.Caller); len(mail) != 1 || mail[0].Body != "the new columns" {
		p.t.Errorf("the reader got %+v", mail)
	}
}
