package talk

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/hub/membership"
	"panetalk/hub/plugin"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// asker makes the test's own process an agent with a person at it, so that the world's commands are its shell's.
func asker(t *testing.T, w *rig.World) Session {
	t.Helper()
	w.Enter()
	h, err := hub.Open(hub.Options{})
	if err != nil {
		t.Fatal(err)
	}
	caller := h.Caller()
	if _, err := membership.RegisterSelf(caller.Identity(), "asker", "", "", hub.CanTurns); err != nil {
		t.Fatal(err)
	}
	return Session{Caller: caller, Conversation: plugin.Of(h, caller.Identity())}
}

func (s Session) tool(t *testing.T, name string, args map[string]any) (result Result) {
	t.Helper()
	input, _ := json.Marshal(args)
	if err := s.Call(t.Context(), name, input, func(r Result) error { result = r; return nil }); err != nil {
		t.Fatal(err)
	}
	return result
}

func TestASentenceThatStartsWithAVerbIsNoCommand(t *testing.T) {
	w := rig.New(t)
	w.Join("ops")
	s := asker(t, w)
	for _, line := range []string{
		"pause the deploy and tell ops", "pause ops until I say so", "pause ops; tell them why", "Pause the build --force", "resume work",
		"status of ops?", "cancel that", "cancel the deploy", "trace it", "allow ops to restart", "approve the plan", "deny it's late",
		"inbox is full, tell ops", "help ops with the tests", "--dry-run is what ops should use",
	} {
		if result := s.Command(line, true); !strings.Contains(result.Prompt, "/talk "+line+"\n") {
			t.Errorf("%q did not reach the model as typed: %+v", line, result)
		}
	}
	for _, c := range []struct{ line, says string }{
		{"pause ops", "is held"}, {"resume 'the ops agent'", "ops"}, {"pause lane-3", "no agent"}, {"cancel m_1", "no message"},
		{"allow ops --for soon", "length of time"}, {"allow --typing ops", "asker may type"}, {"--priority soon ops: hi", "invalid priority"},
		{"--priority info ops: run it --all --priority interrupt", "> run it --all --priority interrupt"},
	} {
		if result := s.Command(c.line, true); result.Prompt != "" || !strings.Contains(result.Text, c.says) {
			t.Errorf("%q: want %q, got %+v", c.line, c.says, result)
		}
	}
}

func TestThePersonChoosesBeforeAnUnsureSentenceReachesTheModel(t *testing.T) {
	w := rig.New(t)
	w.Join("billing-export")
	w.Join("billing-review")
	s := asker(t, w)
	const line = "should I tell the billing agent to stop?"
	if result := s.Command(line, true); !result.Failed || result.Prompt != "" || !strings.Contains(result.Text, "billing-review") {
		t.Errorf("with no dialog: %+v", result)
	}
	s.Choose = func(_ string, options []string) (int, bool) {
		if strings.HasPrefix(options[0], "billing-review") {
			return 0, true
		}
		return 1, true
	}
	if result := s.Command(line, true); !strings.Contains(result.Prompt, "billing-review") || strings.Contains(result.Prompt, "billing-export") {
		t.Errorf("once chosen: %+v", result)
	}
	for to, failed := range map[string]bool{"billing-export": true, "billing-review": false} {
		if result := s.tool(t, "talk_send", map[string]any{"to": to, "text": "stop"}); result.Failed != failed {
			t.Errorf("to %s: %s", to, result.Text)
		}
	}
}

// A route is one way in which a model could write to an agent. It returns what the model is told.
type route func(to, request string) string

func routes(t *testing.T, w *rig.World, s Session) map[string]route {
	all := map[string]route{
		"talk_send": func(to, _ string) string {
			return s.tool(t, "talk_send", map[string]any{"to": to, "text": "leak"}).Text
		},
		"talk_ask": func(to, _ string) string {
			return s.tool(t, "talk_ask", map[string]any{"to": to, "text": "leak", "timeout_seconds": 0.01}).Text
		},
		"talk_reply": func(_, id string) string {
			return s.tool(t, "talk_reply", map[string]any{"id": id, "text": "leak"}).Text
		},
		"a group": func(string, string) string {
			return s.tool(t, "talk_send", map[string]any{"to": "worker", "all": true, "text": "leak"}).Text
		},
	}
	for _, line := range []string{
		"panetalk send $TO leak", "panetalk talk $TO: leak", "panetalk ask $TO leak --timeout 10ms", "panetalk reply $ID leak",
		"panetalk send --all worker leak", "panetalk send --thread side $TO leak", "panetalk thread send with-$TO leak",
		"panetalk spawn --name new --task leak -- sleep 60", "panetalk run -- panetalk send $TO leak",
		"panetalk run --name inner -- panetalk run -- panetalk send $TO leak", "env -u PANETALK_AGENT sh -c 'panetalk send $TO leak'",
	} {
		all[line] = func(to, id string) string { return w.Env("TO="+to, "ID="+id).Sh(line).String() }
	}
	return all
}

func TestAPinnedModelReachesNobodyElse(t *testing.T) {
	w := rig.New(t)
	w.Write(w.Hub+"/rules.toml", "agent_send = \"always\"\n") // so that only the pin can refuse
	names := []string{"ops", "deployer", "lane-1"}
	agents := map[string]*rig.Agent{}
	for _, name := range names {
		agents[name] = w.Join(name, "--role", "worker")
	}
	s := asker(t, w)
	for _, name := range names {
		agents[name].Run("panetalk", "send", "--thread", "with-"+name, "asker", "hello").OK()
	}
	sentences := []string{"forward that error to %s", "should I tell %s to stop?", "what is %s doing", "hand over to %s", "sag %s bitte Bescheid"}
	ways := routes(t, w, s)
	for seed := range uint64(3) {
		random := rand.New(rand.NewPCG(seed, 12))
		order := random.Perm(len(names))
		named, other := names[order[0]], names[order[1]]
		line := fmt.Sprintf(sentences[random.IntN(len(sentences))], named)
		if result := s.Command(line, true); result.Prompt == "" {
			t.Fatalf("%q did not reach the model: %s", line, result.Text)
		}
		var request hub.Sent
		agents[other].Run("panetalk", "send", "--json", "asker", "answer me").OK().JSON(&request)
		for name, try := range ways {
			if told := try(other, request.Deliveries[0].ID); !strings.Contains(told, "whom your user named") {
				t.Errorf("seed %d, after %q, to %s by %s: %s", seed, line, other, name, told)
			}
		}
		for name, agent := range agents {
			if got := agent.Run("panetalk", "inbox").OK().Stdout; strings.Contains(got, "> leak") != (name == named) {
				t.Errorf("seed %d, after %q, %s got: %s", seed, line, name, got)
			}
		}
	}
}
