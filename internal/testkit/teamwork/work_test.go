package teamwork

import (
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
	"panetalk/internal/testkit/rig"
)

// startUnnamed starts harnesses in one folder, with default settings, and waits until each has joined.
func startUnnamed(t *testing.T, kinds ...harnesstest.Kind) (w *rig.World, agents []*harnesstest.Agent) {
	t.Helper()
	w = rig.New(t, "panetalk-mcp")
	hosts := harnesstest.New(t, w)
	w.Run("panetalk", "install", "--yes").OK()
	for _, kind := range kinds {
		agents = append(agents, hosts.Launch(kind, harnesstest.Options{Window: string(kind)}))
	}
	for _, a := range agents {
		a.WaitReady()
		a.Wait("its plugin to join", func() bool { return len(rosterEntry(w, a).Can) > 0 })
	}
	return w, agents
}

func rosterEntry(w *rig.World, a *harnesstest.Agent) hub.Agent {
	var agents []hub.Agent
	w.Run("panetalk", "roster", "--json").OK().JSON(&agents)
	for _, agent := range agents {
		if agent.Pane == a.Pane {
			return agent
		}
	}
	return hub.Agent{}
}

func TestATitleFindsOneOfThreeUnnamedClaudes(t *testing.T) {
	t.Parallel()
	w, claudes := startUnnamed(t, harnesstest.Claude, harnesstest.Claude, harnesstest.Claude)
	for i, prompt := range []string{"speed up the login page", "fix the quoting in the csv export", "write the release notes"} {
		// Its title is the prompt, until its model has made one.
		claudes[i].Model.AnswerSide(func(r model.Request) (model.Step, bool) {
			return model.Say(`{"title": "` + prompt + `"}`), r.Side == model.Chore
		})
		claudes[i].Turn(prompt)
	}
	claudes[0].Submit("/talk tell the one working on the csv export that main is red")
	claudes[1].WaitRequest("> main is red")
	if calls, mail := len(claudes[2].Model.Requests()), rosterEntry(w, claudes[2]).Mail; calls != 1 || mail != 0 {
		t.Errorf("the third one has made %d model calls, and has %d messages", calls, mail)
	}
}

func TestTwoThatEditOneFileAreBothTold(t *testing.T) {
	t.Parallel()
	w, agents := startUnnamed(t, harnesstest.Claude, harnesstest.Codex)
	claude, codex := agents[0], agents[1]
	file, notice := w.Dir+"/export.go", "have both edited"
	held := model.NewGate()
	claude.Model.Queue(claude.Kind.Variants()[0].Write(file), model.Shell("true").After(held), model.Shell("true"))
	claude.Submit("fix the csv export")
	claude.Wait("its edit", held.Reached)

	write := codex.Kind.Variants()[0].Write
	last := codex.Turn("tidy the export", write("export.go"), model.Shell("true"), write("./export.go"), model.Shell("true"))
	held.Release()
	claude.Wait("its last step", func() bool { return len(claude.Model.Requests()) == 4 })
	for who, request := range map[string]model.Request{"Codex": last, "Claude Code": claude.Model.Requests()[3]} {
		if told := request.Find(notice); len(told) != 1 || !strings.Contains(told[0].Text, file) {
			t.Errorf("within its turn, %s was told %v", who, told)
		}
	}
}
