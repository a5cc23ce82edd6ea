package pi_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/conformance"
	"panetalk/internal/testkit/model"
)

func TestTroubleWithTheBridge(t *testing.T) {
	start := func(s *session) {
		s.Prefix = s.W.Mkdir("own prefix")
		s.Start()
	}
	run(t, start, survivesDeadBridge, survivesFrozenBridge, saysWhyItIsOff, survivesUpgrade, saysWhenVersionsDiffer, endsAtUninstall)
}

func survivesDeadBridge(s *session) {
	second := model.NewGate()
	gate := s.Hold("tell peer when you are done", model.Shell("true"), conformance.Send("peer", "done").After(second))
	placed := s.Mail(hub.Steering, "placed as the bridge dies")
	signalBridge(s, syscall.SIGKILL)
	gate.Release()
	s.Wait("the second step", second.Reached)
	signalBridge(s, syscall.SIGKILL)
	waiting := s.Mail(hub.Steering, "sent as the bridge dies")
	second.Release()
	s.ReadOnce(placed, waiting)
	if mail := conformance.Inbox(s.Peer); len(mail) != 1 || mail[0].AskedBy == "" {
		s.T.Errorf("the human turn did not outlast the bridge: the peer got %+v", mail)
	}
	s.Lacks("the screen", s.Screen(), "Warning: panetalk")
}

// unaided plays a turn of one step, without waiting for the hub to hear of its end.
func unaided(s *session, step model.Step) string {
	return conformance.Results(s.Agent.Turn("work on", step))
}

func survivesFrozenBridge(s *session) {
	signalBridge(s, syscall.SIGSTOP)
	id := s.Mail(hub.Steering, "sent to a frozen bridge")
	s.Has("a turn", unaided(s, model.Shell("echo working")), "working")
	signalBridge(s, syscall.SIGCONT)
	s.ReadOnce(id)
}

func saysWhyItIsOff(s *session) {
	good := s.W.Read("hub/format")
	s.W.Write("hub/format", "999\n")
	signalBridge(s, syscall.SIGKILL)
	s.WaitFor("panetalk is off")
	s.Has("a turn", unaided(s, model.Shell("tmux display-message -p working")), "working")
	s.Has("a tool", unaided(s, conformance.Send("peer", "lost?")), "Nothing was done", "format 999")
	s.W.Write("hub/format", good)
	talk(s, "status", s.Address)
	s.ReadOnce(s.Mail(hub.Steering, "sent after the repair"))
}

func survivesUpgrade(s *session) {
	old, program := bridge(s), s.Prefix+"/bin/panetalk"
	s.W.Run("sh", "-c", `cp "$0" "$0.new" && mv "$0.new" "$0"`, program).OK()
	id := s.Mail(hub.Steering, "sent during the upgrade")
	s.Wait("a new bridge", func() bool { return bridge(s) != old && bridge(s) != 0 })
	s.ReadOnce(id)
}

func saysWhenVersionsDiffer(s *session) {
	file := s.Prefix + "/libexec/panetalk/pi/client/protocol.ts"
	current := s.W.Read(file)
	s.W.Write(file, strings.Replace(current, "version = ", "version = 100 + ", 1))
	s.Submit("/reload")
	s.WaitFor("Reloaded") // until then Pi drops keys
	s.WaitFor("panetalk is off")
	talk(s, "roster", "speaks version 102")
	id := s.Mail(hub.Steering, "sent while they differed")
	s.W.Write(file, current)
	s.Submit("/reload")
	s.ReadOnce(id)
}

func endsAtUninstall(s *session) {
	old := bridge(s)
	s.W.Run(s.Prefix+"/bin/panetalk", "uninstall", "--yes").OK()
	s.Mail(hub.Info, "makes the bridge look")
	// A process loses its arguments before it has ended. Until Pi has reaped it, /talk could still go to it.
	s.Wait("Pi to reap the bridge", func() bool { return bridge(s) == 0 && syscall.Kill(old, 0) != nil })
	talk(s, "roster", "not installed any more")
	s.Has("a turn", unaided(s, model.Shell(`tmux display-message -p working; echo "[$ZDOTDIR]"`)), "working", "[]")
	if _, err := os.Lstat(s.W.Home + "/.pi/agent/extensions"); err == nil {
		s.T.Error("the uninstall left Pi's extensions folder")
	}
}
