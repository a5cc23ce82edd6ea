package teamwork

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// An office is three real harnesses under the default rules: ann is Pi, bob is Claude Code, and cat is Codex.
type office struct {
	*rig.World
	t             *testing.T
	ann, bob, cat *harnesstest.Agent
}

func newOffice(t *testing.T) *office {
	t.Helper()
	o := &office{World: rig.New(t, "panetalk-mcp"), t: t}
	hosts := harnesstest.New(t, o.World)
	o.Run("panetalk", "install", "--yes").OK()
	o.ann = hosts.Start(harnesstest.Pi, harnesstest.Options{Window: "ann"})
	o.bob = hosts.Start(harnesstest.Claude, harnesstest.Options{Window: "bob"})
	o.cat = hosts.Start(harnesstest.Codex, harnesstest.Options{Window: "cat"})
	o.waitForRest()
	return o
}

// waitForRest waits until all three have joined and are at rest, and no mail that would wake one is unread.
func (o *office) waitForRest() {
	o.t.Helper()
	rig.Wait(o.t, "all three to rest", func() bool {
		before := o.log()
		var roster []hub.Agent
		o.Run("panetalk", "roster", "--json").OK().JSON(&roster)
		roster = slices.DeleteFunc(roster, func(a hub.Agent) bool { return a.State != hub.Idle || !slices.Contains(a.Can, hub.CanWake) })
		return len(roster) == 3 && !slices.ContainsFunc(before, func(sent hub.Event) bool {
			read := func(e hub.Event) bool { return e.ID == sent.ID && e.Kind == "read" }
			return sent.Kind == "accepted" && strings.HasPrefix(sent.Detail, hub.Steering) && !slices.ContainsFunc(before, read)
		}) && len(o.log()) == len(before)
	})
}

func (o *office) log() (events []hub.Event) {
	o.Person().Run("panetalk", "log", "--json", "--limit", "0").OK().JSON(&events)
	return events
}

// mailOf types a line into an agent, waits for so many messages and for rest, and returns all that were sent.
func (o *office) mailOf(a *harnesstest.Agent, line string, count int) (mail []hub.Message) {
	o.t.Helper()
	first := len(o.log())
	accepted := func() []hub.Event {
		return slices.DeleteFunc(o.log()[first:], func(e hub.Event) bool { return e.Kind != "accepted" })
	}
	a.Submit(line)
	for n := 1; n <= count; n++ {
		a.Wait(fmt.Sprint("message ", n), func() bool { return len(accepted()) >= n })
	}
	o.waitForRest()
	for _, event := range accepted() {
		var message hub.Message
		o.Person().Run("panetalk", "show", "--json", event.ID).OK().JSON(&message)
		mail = append(mail, message)
	}
	return mail
}

func (o *office) wantBodies(mail []hub.Message, want ...string) {
	o.t.Helper()
	var got []string
	for _, message := range mail {
		if message.Auto {
			message.Body += " (auto)"
		}
		got = append(got, message.Body)
	}
	if !slices.Equal(got, want) {
		o.t.Fatalf("the mail was %q, want %q", got, want)
	}
}

// wantStalls checks the codes of the refusals that need the person.
func (o *office) wantStalls(codes ...string) {
	o.t.Helper()
	var status struct {
		Stalled int
		Stalls  []hub.Stall
	}
	o.Person().Run("panetalk", "status", "--json").OK().JSON(&status)
	if status.Stalled != len(codes) || !slices.EqualFunc(status.Stalls, codes, func(s hub.Stall, code string) bool { return s.Code == code }) {
		o.t.Fatalf("the status is %+v, want the stalls %q", status, codes)
	}
}

var mailPattern = regexp.MustCompile(`\[panetalk · from [^\n]*? · id (m_\w+)[^\n]*\]\n.*\n> (.*)`)

// onMail has a model take one step for each message whose body has a prefix, and otherwise come to rest.
func onMail(a *harnesstest.Agent, prefix string, act func(id, body string) model.Step) {
	var handled sync.Map
	a.Model.Answer(func(request model.Request) model.Step {
		for _, message := range request.Find("[panetalk · from") {
			for _, match := range mailPattern.FindAllStringSubmatch(message.Text, -1) {
				if _, again := handled.LoadOrStore(match[1], true); !again && strings.HasPrefix(match[2], prefix) {
					return act(match[1], match[2])
				}
			}
		}
		return model.Say(a.Window + " rests.")
	})
}

func replyWith(id, text string) model.Step {
	return model.Tool("talk_reply", map[string]any{"id": id, "text": text})
}

func TestOneTalkStartsAReviewOfThreeRounds(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	onMail(o.bob, "round", func(id, body string) model.Step { return replyWith(id, "fixed "+body) })
	onMail(o.cat, "", func(id, body string) model.Step {
		next := map[string]string{"review the parser": "round 1", "fixed round 1": "round 2", "fixed round 2": "round 3"}[body]
		if next == "" {
			return model.Tool("talk_reply", map[string]any{"id": id, "text": "approved", "report": hub.Complete})
		}
		return replyWith(id, next)
	})
	mail := o.mailOf(o.bob, "/talk cat: review the parser", 8)
	o.wantBodies(mail, "review the parser", "round 1", "fixed round 1", "round 2", "fixed round 2", "round 3", "fixed round 3", "approved")
	o.wantStalls()
	if status := o.Person().Run("panetalk", "status").OK().Stdout; strings.TrimSpace(status) != "" {
		t.Errorf("the person is needed: %s", status)
	}
}

func TestLoopsComeToAStop(t *testing.T) {
	t.Parallel()
	o := newOffice(t)
	all := []*harnesstest.Agent{o.ann, o.bob, o.cat}

	t.Log("two that only rest")
	for _, a := range all {
		a.Model.Answer(model.Always(model.Say(a.Window + " rests.")))
	}
	o.wantBodies(o.mailOf(o.ann, "/talk ask cat which batch is first", 2), "which batch is first", "cat rests. (auto)")
	o.ann.WaitRequest("> cat rests.")
	o.cat.WaitFor("sent to ann")
	o.Person().Run("panetalk", "log").OK().Says("closing words")
	o.wantStalls()

	t.Log("two that thank each other for ever")
	for _, a := range all {
		onMail(a, "thanks", func(id, _ string) model.Step { return replyWith(id, "thanks") })
	}
	o.wantBodies(o.mailOf(o.ann, "/talk cat: thanks", 8), slices.Repeat([]string{"thanks"}, 8)...)
	o.wantStalls("hop-limit")
	o.ann.Submit("/talk status")
	o.ann.WaitFor("8 messages in a row")
	o.ann.Turn("that will do")
	o.wantStalls()

	t.Log("a ring of three")
	for i, a := range all {
		onMail(a, "pass it on", func(_, body string) model.Step {
			return model.Tool("talk_send", map[string]any{"to": all[(i+1)%3].Window, "text": body})
		})
	}
	o.wantBodies(o.mailOf(o.ann, "/talk bob: pass it on", 2), "pass it on", "bob rests. (auto)")
	o.wantStalls("not-asked")
	o.ann.Submit("/talk status")
	o.ann.WaitFor("bob could not write to cat")
}
