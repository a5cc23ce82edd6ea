package work_test

import (
	"encoding/json"
	"os"
	"regexp"
	"strings"
	"testing"

	"panetalk/harness/engine"
	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

func TestMain(m *testing.M) { rig.Main(m) }

// report has a stand-in report events, and returns what its model would be given.
func report(t *testing.T, a *rig.Agent, events ...engine.Event) string {
	t.Helper()
	argv := []string{rig.Program(t, "./internal/testkit/state"), "pi"}
	for _, event := range events {
		text, _ := json.Marshal(event)
		argv = append(argv, string(text))
	}
	return a.Run(argv...).OK().Stdout
}

func agent(t *testing.T, w *rig.World, name, dir string) *rig.Agent {
	a := w.Agent(rig.StandIn{Dir: w.Mkdir(dir)})
	report(t, a, engine.Event{Kind: engine.TurnEnded})
	a.Run("panetalk", "join", "--name", name).OK()
	return a
}

func entry(w *rig.World, name string) (found hub.Agent) {
	var agents []hub.Agent
	w.Run("panetalk", "roster", "--json").OK().JSON(&agents)
	for _, a := range agents {
		if a.Name == name {
			found = a
		}
	}
	return found
}

func edit(paths ...string) engine.Event {
	return engine.Event{Kind: engine.ToolsFinished, Files: paths}
}

func TestBothEditorsOfOneFileAreToldOnce(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	anna, bert, other := agent(t, w, "anna", "shop"), agent(t, w, "bert", "shop/src"), agent(t, w, "other", "shop-2")
	file := w.Write("shop/src/export.go", "")
	if err := os.Symlink(w.Root+"/shop/src", w.Root+"/alias"); err != nil {
		t.Fatal(err)
	}
	if got := report(t, anna, edit("src/export.go"), edit(file), engine.Event{Kind: engine.TurnEnded}) +
		report(t, other, edit("src/export.go")); got != "" {
		t.Fatalf("one editor, and one in another worktree, were told: %s", got)
	}
	w.Person().Run("panetalk", "send", "--priority", "info", "bert", "a footnote").OK()
	got := report(t, bert, edit("../../alias/../src/export.go"), edit("export.go"), edit())
	if strings.Count(got, file) != 1 || !strings.Contains(got, "anna") || strings.Contains(got, "footnote") {
		t.Errorf("between its steps, bert got: %s", got)
	}
	if got := report(t, anna, engine.Event{Kind: engine.CanWake}); got != "" {
		t.Errorf("anna was woken: %s", got)
	}
	if got := report(t, anna, engine.Event{Kind: engine.TurnStart}, edit(file), edit(file)); strings.Count(got, file) != 1 {
		t.Errorf("in her next turn, anna got: %s", got)
	}
	if got := report(t, bert, edit(file)) + report(t, other, edit()); got != "" {
		t.Errorf("told again: %s", got)
	}
}

func TestOldEditsAndDeadEditorsAreNoConflict(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	anna, bert := agent(t, w, "anna", "shop"), agent(t, w, "bert", "shop")
	report(t, anna, edit("old.go"))
	lists, _ := os.ReadDir(w.Hub + "/edits")
	list := w.Hub + "/edits/" + lists[0].Name()
	w.Write(list, regexp.MustCompile(`"at":\{.*?\}`).ReplaceAllString(w.Read(list), `"at":{"wall":"2020-01-01T00:00:00Z"}`))
	got := report(t, bert, edit("old.go"))
	report(t, anna, edit("left.go"))
	anna.Kill()
	if got += report(t, bert, edit("left.go")); got != "" {
		t.Errorf("bert was told: %s", got)
	}
}

func TestTheRostersTitle(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	a := agent(t, w, "anna", "shop")
	for _, step := range []struct {
		event engine.Event
		want  string
	}{
		{engine.Event{Kind: engine.Prompt, Text: "a scheduled job begins"}, ""},
		{engine.Event{Kind: engine.Prompt, Text: "fix the csv export", Typed: true}, "fix the csv export"},
		{engine.Event{Kind: engine.Prompt, Text: "now the invoice layout", Typed: true}, "now the invoice layout"},
		{engine.Event{Kind: engine.Update, Title: "Invoice layout"}, "Invoice layout"},
		{engine.Event{Kind: engine.Update, Name: "layout-2"}, "layout-2"},
		{engine.Event{Kind: engine.Update, Title: "Another"}, "layout-2"},
	} {
		if report(t, a, step.event); entry(w, "anna").Title != step.want {
			t.Errorf("after %+v the title is %q, want %q", step.event, entry(w, "anna").Title, step.want)
		}
	}
	w.Write(w.Hub+"/rules.toml", "titles = false\n")
	if got := w.Run("panetalk", "roster", "--json").OK().Stdout; strings.Contains(got, "layout") {
		t.Errorf("with titles off, the roster is %s", got)
	}
}

func TestMailAndTheTestersTurnsStayPrivate(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write(w.Hub+"/rules.toml", "tester = true\n")
	a := agent(t, w, "anna", "shop")
	w.Run("panetalk", "send", "--tester", "--thread", "trial", "anna", "probe the login").OK()
	got := report(t, a, engine.Event{Kind: engine.CanWake}, engine.Event{Kind: engine.Working},
		engine.Event{Kind: engine.TurnEnded, Text: "the probe failed", Title: "Probe the login"})
	if kept := w.Sh("cat " + w.Hub + "/*/*/answer " + w.Hub + "/*/*/work").Stdout; strings.Contains(got, "✉") || strings.Contains(kept, "robe") ||
		!strings.Contains(kept, "mail_first") {
		t.Errorf("of the tester's turn, %q is kept, and the harness got %s", kept, got)
	}
	w.Person().Run("panetalk", "send", "anna", "review the payroll").OK()
	if got := report(t, a, engine.Event{Kind: engine.CanWake}); !strings.Contains(got, ": review the payroll[panetalk") {
		t.Errorf("the harness got no title: %s", got)
	}
	report(t, a, engine.Event{Kind: engine.Update, Name: "✉ human: review the payroll", Title: "Payroll review"})
	if title := entry(w, "anna").Title; title != "" {
		t.Errorf("the roster shows mail: %q", title)
	}
}
