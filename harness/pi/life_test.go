package pi_test

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/harnesstest"
	"panetalk/internal/testkit/model"
)

func TestAddressFollowsConversation(t *testing.T) {
	w := newWorld(t)
	w.start("billing", "--session-id", "fixed").steps(crashBeforeThereIsAFile)
	p := w.start("desk")
	p.steps(survivesReload, survivesCrash, secondPiGetsNoMail, newConversationIsNewAgent)
}

// A new conversation is only in memory during its first model call, so its mail is not placed yet.
func crashBeforeThereIsAFile(p *pi) {
	gate := model.NewGate()
	p.Model.Queue(model.Say("never said").After(gate))
	id := p.mail(hub.Steering, "the very first entry")
	p.Wait("the held call", gate.Reached)
	p.Kill()
	if state := p.w.trace(id).State; state != "fetched" || p.File() != "" {
		p.t.Errorf("the mail is %s, and the conversation's file is %q", state, p.File())
	}
	p.Resume()
	p.read(id, "the very first entry")
	p.Kill()
}

func survivesReload(p *pi) {
	p.result("take a name", model.Shell("panetalk join --name ledger --role reviewer"))
	before, bridge := p.entry(), p.bridge()
	info := p.mail(hub.Info, "sent before the reload")
	p.Submit("/reload")
	p.WaitFor("Reloaded")
	p.read(p.mail(hub.Steering, "sent after the reload"), "sent after the reload")
	p.read(info, "sent before the reload")
	if now := p.entry(); now.Address != before.Address || now.Name != "ledger" || p.bridge() == bridge {
		p.t.Errorf("it was %+v, and is %+v", before, now)
	}
	p.w.Join("peer")
	p.lacks("a typed turn after the reload", p.result("tell peer", send("peer", "hello")), refused)
	if path := p.result("show the path", model.Shell("echo $PATH")); !strings.HasPrefix(path, p.w.Shims+":") || strings.Count(path, p.w.Shims) != 1 {
		p.t.Errorf("PATH is %s", path)
	}
}

func survivesCrash(p *pi) {
	address, gate := p.entry().Address, model.NewGate()
	p.Model.Queue(model.Say("never said").After(gate))
	placed := p.mail(hub.Steering, "placed and never read")
	p.Wait("the held call", gate.Reached)
	p.waitTrace(placed, "placed")
	p.Kill()
	p.Resume()
	p.read(placed, "placed and never read")

	p.hold("think for long", model.Say("never said"))
	taken := p.mail(hub.Interrupt, "taken and never placed")
	p.waitTrace(taken, "fetched")
	p.Kill()
	var offline hub.Sent
	p.w.Run("panetalk", "send", "--json", "ledger", "sent while it was dead").OK().JSON(&offline)
	p.Resume()
	p.read(taken, "taken and never placed")
	p.read(offline.Deliveries[0].ID, "sent while it was dead")
	if now := p.entry(); now.Address != address || now.Name != "ledger" || offline.Outcome != hub.Queued {
		p.t.Errorf("%s came back as %+v, and mail to it was %s", address, now, offline.Outcome)
	}
}

// Pi lets two processes open one conversation. The first keeps the address.
func secondPiGetsNoMail(p *pi) {
	second := p.w.launch("twin", "--session", p.File())
	second.WaitFor("panetalk is off")
	p.read(p.mail(hub.Steering, "for the first of the two"), "for the first of the two")
	second.talk("status", "also open in process")
	second.Kill()
}

func newConversationIsNewAgent(p *pi) {
	old := p.entry().Address
	left := p.mail(hub.Info, "for the old conversation")
	p.Submit("/new")
	p.Wait("a new address", func() bool { return p.entry().Address != old })
	p.read(p.mail(hub.Steering, "for the new conversation"), "for the new conversation")
	now := p.entry()
	if now.Name != "ledger" || now.Role != "reviewer" || p.w.trace(left).State != "stuck" {
		p.t.Errorf("it is %+v, and the old conversation's mail is %s", now, p.w.trace(left).State)
	}
	p.has("the shell's mark", p.result("who are you?", model.Shell("echo $PANETALK_AGENT")), now.Address)

	p.Submit("/resume")
	p.WaitFor("take a name")
	p.Press("Down", "Enter")
	p.Wait("the old address", func() bool { return p.entry().Address == old })
	p.has("the old conversation's next turn", fresh(p.Turn("back again")), "for the old conversation")
}

func TestUnderRun(t *testing.T) {
	w := newWorld(t)
	via := []string{"panetalk", "run", "--name", "ledger", "--role", "reviewer", "--"}
	p := (&pi{w.hosts.Launch(harnesstest.Pi, harnesstest.Options{Via: via}), w, t}).joined()
	if entry := p.entry(); entry.Name != "ledger" || entry.Role != "reviewer" {
		t.Errorf("the roster has %+v", entry)
	}
	p.read(p.mail(hub.Steering, "by the name that run gave"), "by the name that run gave")
}

func TestTroubleNeverBreaksPi(t *testing.T) {
	w := newBareWorld(t)
	prefix := w.Mkdir("own prefix")
	w.Run("panetalk", "install", "--yes", "--prefix", prefix).OK()
	p := w.start("desk")
	p.steps(survivesDeadBridge, survivesFrozenBridge, survivesBrokenHub,
		func(p *pi) { survivesUpgrade(p, prefix) },
		func(p *pi) { saysWhenVersionsDiffer(p, prefix) },
		func(p *pi) { survivesUninstall(p, prefix) },
	)
}

func (p *pi) signalBridge(signal syscall.Signal) int {
	p.t.Helper()
	var pid int
	p.Wait("a bridge", func() bool { pid = p.bridge(); return pid != 0 })
	if err := syscall.Kill(pid, signal); err != nil {
		p.t.Fatal(err)
	}
	return pid
}

func survivesDeadBridge(p *pi) {
	peer := p.w.Join("peer")
	second := model.NewGate()
	gate := p.hold("tell peer when you are done", model.Shell("true"), send("peer", "done").After(second))
	placed := p.mail(hub.Steering, "placed as the bridge dies")
	p.signalBridge(syscall.SIGKILL)
	gate.Release()
	p.Wait("the second step", second.Reached)
	p.signalBridge(syscall.SIGKILL)
	waiting := p.mail(hub.Steering, "sent as the bridge dies")
	second.Release()
	p.read(placed, "placed as the bridge dies")
	p.read(waiting, "sent as the bridge dies")
	if mail := inbox(peer.Caller); len(mail) != 1 || mail[0].AskedBy == "" {
		p.t.Errorf("the human turn did not outlast the bridge: the peer got %+v", mail)
	}
	p.lacks("the screen", p.Screen(), "Warning: panetalk")
}

func survivesFrozenBridge(p *pi) {
	p.signalBridge(syscall.SIGSTOP)
	id := p.mail(hub.Steering, "sent to a frozen bridge")
	p.has("a turn", p.result("work on", model.Shell("echo working")), "working")
	p.signalBridge(syscall.SIGCONT)
	p.read(id, "sent to a frozen bridge")
}

func survivesBrokenHub(p *pi) {
	format := p.w.Getenv("PANETALK_HOME") + "/format"
	good := p.w.Read(format)
	p.w.Write(format, "999\n")
	p.signalBridge(syscall.SIGKILL)
	p.WaitFor("panetalk is off")
	p.has("a turn", p.result("work on", model.Shell("tmux display-message -p working")), "working")
	p.has("a tool", p.result("tell peer", send("peer", "lost?")), "Nothing was done", "format 999")
	p.w.Write(format, good)
	p.talk("status", "agent://pi/")
	p.read(p.mail(hub.Steering, "sent after the repair"), "sent after the repair")
}

func survivesUpgrade(p *pi, prefix string) {
	old, program := p.bridge(), prefix+"/bin/panetalk"
	if err := os.WriteFile(program+".new", []byte(p.w.Read(program)), 0o700); err != nil {
		p.t.Fatal(err)
	}
	if err := os.Rename(program+".new", program); err != nil {
		p.t.Fatal(err)
	}
	id := p.mail(hub.Steering, "sent during the upgrade")
	p.Wait("a new bridge", func() bool { return p.bridge() != old && p.bridge() != 0 })
	p.read(id, "sent during the upgrade")
}

func saysWhenVersionsDiffer(p *pi, prefix string) {
	file := prefix + "/libexec/panetalk/pi/protocol.ts"
	current := p.w.Read(file)
	p.w.Write(file, strings.Replace(current, "version = ", "version = 100 + ", 1))
	p.Submit("/reload")
	p.WaitFor("panetalk is off")
	p.talk("roster", "speaks version 102")
	id := p.mail(hub.Steering, "sent while they differed")
	p.w.Write(file, current)
	p.Submit("/reload")
	p.read(id, "sent while they differed")
}

func survivesUninstall(p *pi, prefix string) {
	p.w.Run(prefix+"/bin/panetalk", "uninstall", "--yes").OK()
	p.mail(hub.Info, "rings the bell")
	p.Wait("the bridge to end", func() bool { return p.bridge() == 0 })
	p.talk("roster", "not installed any more")
	p.has("a turn", p.result("work on", model.Shell(`tmux display-message -p working; echo "[$ZDOTDIR]"`)), "working", "[]")
	if _, err := os.Lstat(p.w.Home + "/.pi/agent/extensions"); err == nil {
		p.t.Errorf("the uninstall left Pi's extensions folder")
	}
}
