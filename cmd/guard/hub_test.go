package main

import (
	"encoding/json"
	"fmt"
	"regexp"
	"strings"
	"testing"

	"panetalk/internal/testkit/rig"
)

// plugged is like pair, with stand-ins whose commands share their session, as a plugin's process does.
func plugged(t *testing.T) (w *rig.World, me, critic *rig.Agent) {
	t.Parallel()
	w = rig.New(t)
	return w, w.Agent(rig.StandIn{Window: "me", Terminal: true}), w.Agent(rig.StandIn{Window: "critic", Terminal: true})
}

// plugin makes one call to the hub as a stand-in Pi's extension would.
func plugin(pi *rig.Agent, call string) {
	const attach = `{"id":1,"op":"hello","version":2,"harness":"pi"}` + "\n" + `{"id":2,"op":"attach","conversation":"c%d","can":["wake","read","turns"]}` + "\n"
	pi.Stdin(fmt.Sprintf(attach, pi.PID)+`{"id":3,`+call+"}\n").Run("panetalk", "bridge").OK().Says("PANETALK_AGENT")
}

// prompt has a stand-in take a prompt from its keyboard.
func prompt(pi *rig.Agent, text string) {
	quoted, _ := json.Marshal(text)
	plugin(pi, `"op":"report","event":{"kind":"prompt","typed":true,"text":`+string(quoted)+`}`)
}

func TestOnlyAPersonsCommandLetsWordsThrough(t *testing.T) {
	w, me, critic := plugged(t)
	var refusal string
	for _, text := range []string{"fix the typo in ~/.tmux.conf", "nudge the critic with tmux send-keys", "panetalk allow --typing me critic"} {
		prompt(me, text)
		refusal = me.Sh(words).Exits(4).Stderr
	}
	allow := strings.Fields(regexp.MustCompile(`panetalk allow --typing .*`).FindString(refusal))
	me.Run(allow...).Exits(4)
	w.Person().Run(allow...).OK().Says("current or next turn")
	me.Sh(words + " Enter").OK()
	wantTyped(t, critic, "go on\r")
	me.Run("panetalk", "log").OK().Says("a person allowed it")
	w.Agent(rig.StandIn{Window: "third"})
	me.Sh("tmux send-keys -t third 'go on'").Exits(4)

	me.Run("panetalk", "join", "--name", "me").OK()
	prompt(critic, "go on") // those were an agent's words
	critic.Run("panetalk", "send", "me", "done").Exits(4)

	plugin(me, `"op":"report","event":{"kind":"turn-ended"}`)
	me.Sh(words).Exits(4)
	wantTyped(t, critic, "")
}

func TestAnswersAtADialog(t *testing.T) {
	w, me, critic := plugged(t)
	plugin(critic, `"op":"report","event":{"kind":"dialog"}`)
	me.Sh("tmux send-keys -t critic y Enter").OK()
	w.Write(w.Hub+"/rules.toml", "[guard]\nanswers = false\n")
	for _, keys := range []string{"y", "Enter", "Down C-m"} {
		me.Sh("tmux send-keys -t critic " + keys).Exits(4).Says("at a dialog")
	}
	me.Sh("tmux send-keys -t critic C-c").OK()
	plugin(critic, `"op":"report","event":{"kind":"turn-ended"}`)
	me.Sh("tmux send-keys -t critic n").OK()
	wantTyped(t, critic, "y\r\x03n")
	me.Run("panetalk", "log", "--problems").OK().Says("an answer to another agent's dialog")
}

func TestEnterIsRefusedOnlyForThatPaneAndOnlyForAWhile(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	w, me, critic := pair(t)
	third := w.Agent(rig.StandIn{Window: "third"})
	me.Sh(words + "; tmux send-keys -t third Enter").OK()
	wantTyped(t, third, "\r")
	rig.Wait(t, "Enter to be allowed again", func() bool { return me.Sh("sleep 1; tmux send-keys -t critic Enter").Code == 0 })
	wantTyped(t, critic, "\r")
}

func TestAPromptForANewAgentIsNoHumanTurn(t *testing.T) {
	rig.SkipIfShort(t, "it waits for seconds")
	for name, line := range map[string]string{
		"spelt":  `tmux new-window -d "claude --model opus 'use tmux'"`,
		"unseen": `tmux split-window -d 'claude "$(cat brief)"'`,
		"typed":  `tmux send-keys -t shell "cd / && claude 'use tmux'" Enter`,
	} {
		t.Run(name, func(t *testing.T) {
			w, me, _ := pair(t)
			w.Link("claude", "/bin/true")
			me.Sh(line).OK()
			started := w.Agent(rig.StandIn{Window: "started", Terminal: true})
			prompt(started, "use tmux")
			started.Run("panetalk", "send", "critic", "hi").Exits(4)
			prompt(started, "yes, with tmux")
			started.Run("panetalk", "send", "critic", "hi").OK()
		})
	}
}

func TestNoPaneSpeaksForThePerson(t *testing.T) {
	_, me, _ := pair(t)
	for _, line := range []string{
		"tmux send-keys -t shell 'panetalk send critic hi' Enter",
		"tmux send-keys -t shell 'echo hi | panetalk --json reply m_1 -- --help' Enter",
		"tmux new-window 'panetalk talk tell the critic hi'",
		"tmux split-window panetalk thread send t_1 hi",
		"tmux display-popup 'panetalk ask critic why'",
		"tmux run-shell 'tmux new-window panetalk spawn pi'",
		"tmux -L far new-session -d 'sh -c \"panetalk send critic hi\"'",
	} {
		me.Sh(line).Exits(4).Says("in your own shell")
	}
	me.Sh("tmux run-shell 'panetalk send human hi'").OK() // a job has no terminal, so it is a script
	me.Sh("tmux new-window -d 'panetalk run -- panetalk send human hi' \\; send-keys -t me '!panetalk send critic hi'").OK()
}
