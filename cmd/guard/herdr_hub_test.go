package main

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/herdrfake"
	"panetalk/internal/testkit/rig"
)

func TestARefusalInHerdrLeadsToADeliveredMessage(t *testing.T) {
	rig.SkipIfShort(t, "it starts a great many processes")
	s := newHerdrScene(t)
	bo := s.own.Agent(herdrfake.Pane{ID: "w1:p5"}, rig.StandIn{Process: "script"})
	s.allows("herdr pane run w1:p5 not an agent yet")
	bo.Run("panetalk", "join", "--name", "bo").OK()
	bo.Run("panetalk", "where").OK().Says("server · herdr shop (w1:p5)")
	s.Run("panetalk", "roster").OK().Says("herdr shop (w1:p2)", "herdr home (w2:p1)")

	refusal := s.caller.Run("herdr", "pane", "run", "w1:p5", "the export is ready").Exits(refused).Says("bo (").Stderr
	s.caller.Sh(refusal[strings.LastIndex(refusal, "panetalk send"):]).OK()
	bo.Run("panetalk", "inbox").OK().Says("your message")
	s.Run("panetalk", "log").OK().Says("refused")
}

func TestHerdrsWordForADialogIsBelieved(t *testing.T) {
	s := newHerdrScene(t)
	s.own.Agent(herdrfake.Pane{ID: "w1:p5", Agent: "claude", Status: "blocked"}, rig.StandIn{Process: "claude"})
	s.allows("herdr pane send-keys w1:p5 y")
	s.Write(s.Hub+"/rules.toml", "[guard]\nanswers = false\n")
	s.refuses("herdr pane send-keys w1:p5 y", "herdr pane send-keys w1:p5 enter")
	s.allows("herdr pane send-keys w1:p5 esc", "herdr pane send-keys w1:p2 y")
}

func TestWhatAnAgentRunsInAPaneOfHerdrIsThatAgent(t *testing.T) {
	s := newHerdrScene(t)
	s.caller.Run("panetalk", "join", "--name", "builder").OK()
	shell := s.own.Agent(herdrfake.Pane{ID: "w1:p5"}, rig.StandIn{Process: "script", Unguarded: true})
	shell.Run("panetalk", "where", "--json").OK().Says(`"address":"script://`)
	s.allows("herdr pane run w1:p5 sh build.sh")
	shell.Run("panetalk", "where", "--json").OK().Says(`"name":"builder"`)
}
