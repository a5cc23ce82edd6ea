package spawn_test

import (
	"fmt"
	"path/filepath"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub/naming"
	"panetalk/internal/spawn"
	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
	"panetalk/place"
)

func TestMain(m *testing.M) { rig.SlowMain(m, "it opens agents in windows") }

// reader notes its environment and its mail in its folder, and stays.
const reader = `env >env; exec panetalk inbox --follow --json >mail`

func windows(w *rig.World) string {
	return strings.Join(strings.Fields(w.Tmux().Run("list-windows", "-a", "-F", "#{window_name}")), " ")
}

func waitForWindows(t *testing.T, w *rig.World, want string) {
	t.Helper()
	rig.Wait(t, "the windows to be "+want, func() bool { return windows(w) == want })
}

func waitForText(t *testing.T, w *rig.World, path, text string) string {
	t.Helper()
	rig.Wait(t, text+" in "+path, func() bool { return strings.Contains(w.Read(path), text) })
	return w.Read(path)
}

func sleeper(name string, flags ...string) []string {
	return append(append([]string{"panetalk", "spawn", "--json", "--name", name}, flags...), "--", "sleep", "600")
}

func TestTheNewAgentHasItsOwnWindowFolderAndTask(t *testing.T) {
	t.Parallel()
	rig.EachTmux(t, func(t *testing.T, w *rig.World) {
		boss := w.Join("boss")
		w.Tmux().Run("new-session", "-d", "-s", "later")
		w.Tmux().Run("set-environment", "-g", "PANETALK_HOME", "/not/this/hub")
		w.Tmux().Run("set-environment", "-g", "CLAUDECODE", "1")
		dir := w.Mkdir(filepath.Join(w.Dir, "odd #{dir} 'name';"))
		var got spawn.Result
		boss.Env("TOKEN=s3cret;", "UNASKED=1").Run("panetalk", "spawn", "--json", "--name", "helper", "--dir", dir, "--env", "TOKEN",
			"--task", "count the rows", "--", "sh", "-c", reader, ";").OK().JSON(&got)
		if got.Session != "lab" || got.WindowName != "helper" || got.Cwd != dir || !got.Guarded {
			t.Errorf("%+v", got)
		}
		if mail := waitForText(t, w, dir+"/mail", got.Task.ID); !strings.Contains(mail, `"from_name":"boss"`) || !strings.Contains(mail, `"asked_by":""`) {
			t.Error(mail)
		}
		env := w.Read(dir + "/env")
		for text, want := range map[string]bool{"TOKEN=s3cret;\n": true, naming.AgentEnvVar + "=" + got.Address: true, "UNASKED": false, "CLAUDECODE": false} {
			if strings.Contains(env, text) != want {
				t.Errorf("%q there is %v:\n%s", text, !want, env)
			}
		}
		boss.Run(sleeper("Helper")...).Exits(4).Says("name-held")
	})
}

func TestAFailureLeavesNoWindowAndNoName(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Run(sleeper("x")...).Exits(1).Says("no multiplexer (tmux, herdr", "is running")
	w.TmuxNamed("another")
	w.Tmux().Run("set-option", "-g", "remain-on-exit", "on")
	w.Write(w.Bin+"/pi", "#!/bin/sh\n[ $# = 0 ] || { echo \"unknown option $1\"; exit 2; }\ntrap '' HUP; echo 'Trust this folder?'; sleep 600")
	w.Run(sleeper("x", "--dir", "missing")...).Exits(2).Says("bad-dir")
	w.Run(sleeper("x", "--task", " ")...).Exits(2).Says("empty")
	w.Run(sleeper("x", "--session", "la")...).Exits(1)
	w.Run(sleeper("human")...).Exits(4)
	w.Run(sleeper("x", "--task", "t", "--thread", "t_000000000000")...).Exits(1).Says("no-such-thread")
	w.Run("panetalk", "spawn", "x", "--", "no-such-program").Exits(2).Says("not a program")
	w.Run("panetalk", "spawn", "x", "the task", "--", "pi").Exits(2).Says("--task")
	w.Run("panetalk", "spawn", "--name", "x", "--task", "t", "--", "pi", "--bogus").Exits(1).Says("> unknown option --bogus")
	w.Run("panetalk", "spawn", "--name", "x", "--task", "t", "--timeout", "1s", "--", "pi").Exits(1).Says("did not join")
	if got := windows(w); got != "shell" {
		t.Errorf("windows: %s", got)
	}
	w.Run("panetalk", "send", "x", "anyone there?").Exits(1)
	w.Run("panetalk", "roster", "--json").OK().Says("[]")
}

func TestAProgramIsFoundThoughALoginShellHasResetPATH(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write(w.Bin+"/tool", "#!/bin/sh\nexec sleep 600")
	w.Join("boss").Sh("PATH=/usr/bin:/bin " + w.Prefix + "/bin/panetalk spawn --name x -- tool").OK()
}

func TestAKilledSpawnerLeavesNoWindow(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Tmux()
	w.Write(w.Bin+"/pi", "#!/bin/sh\ntrap '' HUP; echo $$ up >pid; sleep 600")
	job := w.Start("panetalk", "spawn", "--name", "x", "--task", "t", "--", "pi")
	var pid int
	if _, err := fmt.Sscan(waitForText(t, w, w.Dir+"/pid", "up"), &pid); err != nil {
		t.Fatal(err)
	}
	w.Run(sleeper("x")...).Exits(4).Says("name-held")
	job.Signal(syscall.SIGKILL)
	waitForWindows(t, w, "shell")
	if _, err := place.Find(pid); err == nil {
		t.Error("the program lives on")
	}
	w.Run(sleeper("x")...).OK()
}

func TestOnlyAPersonsSpawnGivesARoleItsGrants(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Write(w.Hub+"/rules.toml", `
		[[allow]]
		from = "supervisor"
		to = "*"
		max = "interrupt"
		[[deny]]
		from = "intern"
		to = "vault"`)
	intern := w.Join("ivy", "--role", "intern")
	w.Join("safe", "--role", "vault")
	w.Person().Run(sleeper("given", "--role", "supervisor")...).OK()
	w.Run(sleeper("scripted", "--role", "supervisor")...).OK()
	intern.Run(sleeper("taken", "--role", "supervisor")...).OK()
	w.Run("panetalk", "rules", "explain", "--json", "given", "ivy").Says(`"max":"interrupt"`)
	w.Run("panetalk", "rules", "explain", "--json", "scripted", "ivy").Says(`"max":"steering"`)
	w.Run("panetalk", "rules", "explain", "--json", "taken", "ivy").Says(`"max":"steering"`)
	w.Run("panetalk", "rules", "explain", "--json", "taken", "safe").Says(`"allowed":false`)
	intern.Run(sleeper("another", "--role", "vault")...).Exits(4).Says("denied")

	// Its pane has a terminal, and that makes it no person.
	intern.Run("panetalk", "spawn", "--name", "sly", "--", "sh", "-c",
		`sleep 600 & panetalk inbox --wait; panetalk leave; env -u PANETALK_AGENT panetalk pause --all; echo "exit $?" >sly; wait`).OK()
	w.Run("panetalk", "send", "sly", "now").OK()
	if got := waitForText(t, w, w.Dir+"/sly", "exit"); got != "exit 4\n" {
		t.Error(got)
	}
}

func TestTheRulesSayWhoMaySpawnAndHowMany(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	boss := w.Join("boss")
	w.Write(w.Hub+"/rules.toml", "agent_send = 'never'\n[[allow]]\nfrom = '*'\nto = '*'")
	boss.Run(sleeper("x")...).Exits(4).Says("not-asked")
	w.Write(w.Hub+"/rules.toml", "first_contact = 'ask'")
	boss.Run(sleeper("x")...).Exits(4).Says("approval-required")
	w.Write(w.Hub+"/rules.toml", "[limits]\nspawned = 2")
	boss.Run(sleeper("x", "--dir", w.Mkdir("elsewhere"))...).Exits(4).Says("not-a-project")
	w.Write("elsewhere/.git/HEAD", "ref: refs/heads/main\n")

	var jobs []*rig.Job
	for i := range 5 {
		jobs = append(jobs, boss.Start(sleeper(fmt.Sprint("lane-", i), "--dir", w.Root+"/elsewhere")...))
	}
	var lanes []spawn.Result
	for _, job := range jobs {
		if result := job.Wait(); result.Code == 0 {
			lanes = append(lanes, spawn.Result{})
			result.JSON(&lanes[len(lanes)-1])
		} else {
			result.Exits(4).Says("spawn-limit")
		}
	}
	if len(lanes) != 2 {
		t.Fatalf("%d were started", len(lanes))
	}
	w.Person().Run(sleeper("mine")...).OK()
	w.Tmux().Run("kill-pane", "-t", lanes[0].Pane)
	rig.Wait(t, "a place to be free", func() bool { return boss.Run(sleeper("next")...).Code == 0 })
}

func TestInHerdrItIsANewTabOfTheCallersWorkspace(t *testing.T) {
	t.Parallel()
	w := rig.New(t)
	w.Tmux()
	server := herdrfake.Start(t, w, "default")
	boss := server.Agent(herdrfake.Pane{ID: "w2:p1"}, rig.StandIn{})
	w.Run(sleeper("x")...).Exits(3).Says("--mux")
	var got spawn.Result
	boss.Run("panetalk", "spawn", "--json", "--name", "helper", "--task", "count the rows", "--", "sh", "-c", reader).OK().JSON(&got)
	waitForText(t, w, w.Dir+"/mail", "count the rows")
	if got.Mux != "herdr" || !strings.HasPrefix(got.Pane, "w2:") || windows(w) != "shell" {
		t.Errorf("%+v", got)
	}
	if strings.Contains(w.Read(w.Dir+"/env"), "HERDR_AGENT") {
		t.Error("herdr was told the kind of a program that it can see")
	}
	boss.Run("panetalk", "spawn", "--name", "held", "--nudge", "--", w.Write(w.Bin+"/qwen", "#!/bin/sh\nenv >held; exec sleep 600\n")).OK()
	waitForText(t, w, w.Dir+"/held", "HERDR_AGENT=qwen\n")
}
