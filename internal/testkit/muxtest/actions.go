package muxtest

import (
	"strings"
	"syscall"

	"panetalk/hub"
	"panetalk/mux"
)

// received waits until a text has been typed, and returns all that has. A real multiplexer's keys are found by read.
func (s *scene) received(text string, read func() string) (all string) {
	s.t.Helper()
	if s.Typed != nil {
		read = s.Typed
	}
	s.wait("the keys "+text, func() bool { all = read(); return strings.Contains(all, text) })
	return all
}

func (s *scene) guard() {
	s.attach()
	ops, file := s.join("ops"), s.Root+"/typed"
	plain, _ := s.open("plain", "sh", "-c", `stty raw; exec dd bs=1 of="$0"`, file)
	s.wait("the plain program", func() bool { return s.Run("test", "-e", file).Code == 0 })
	ops.Run(s.Type(plain, "while alone")...).OK()
	s.received("while alone", func() string { return s.Read(file) })

	billing := s.join("billing")
	ops.Run(s.Type(billing.Pane, "from an agent")...).Exits(4).Says("panetalk send")
	ops.Run(s.Interrupt(billing.Pane)...).OK()
	s.Person().Env("PATH=" + s.Shims + ":" + s.Getenv("PATH")).Run(append([]string{"env"}, s.Type(billing.Pane, "from a person")...)...).OK()
	if got := s.received("from a person", billing.Received); strings.Contains(got, "from an agent") || s.Typed == nil && got[0] != '\x03' {
		s.t.Errorf("want Ctrl-C and the person's words; the agent got %q", got)
	}

	if result := ops.Run(s.Type(plain, "in company")...); s.Can.AnyPane {
		result.OK()
		s.received("in company", func() string { return s.Read(file) })
	} else {
		result.Exits(4)
	}
}

func (s *scene) spawn() {
	s.attach()
	boss := s.join("boss")
	front, before := s.Front(), len(s.list())
	boss.Run("panetalk", "spawn", "--name", "x", "--", "false").Exits(1).Says("ended as it started")
	s.Write(s.Bin+"/pi", "#!/bin/sh\nexec sleep 600")
	boss.Run("panetalk", "spawn", "--name", "x", "--timeout", "3s", "--", "pi").Exits(1).Says("did not join")
	s.wait("the failed windows to close", func() bool { return len(s.list()) == before })

	var got hub.Agent
	dir := s.Mkdir(s.Dir + "/odd #{dir} 'name';")
	boss.Run("panetalk", "spawn", "--json", "--name", "helper", "--dir", dir, "--task", "count the rows", "--",
		"sh", "-c", "exec panetalk inbox --follow --json >mail").OK().JSON(&got)
	if got.Server != s.Socket || got.Session != "lab" || got.WindowName != "helper" || got.Cwd != dir || !got.Guarded {
		s.t.Errorf("it is at %#v, guarded: %v", got.Place, got.Guarded)
	}
	s.wait("its task", func() bool { return strings.Contains(s.Read(dir+"/mail"), "count the rows") })
	if s.BorrowsFocus {
		s.wait("the focus to be on pane "+front+", as before", func() bool { return s.Front() == front })
	} else if now := s.Front(); now != front {
		s.t.Errorf("the focus went from %s to %s", front, now)
	}
	s.must(syscall.Kill(got.PID, syscall.SIGKILL))
	s.wait("its window to close with it", func() bool { return len(s.list()) == before })
}

func (s *scene) screen() {
	s.attach()
	pane, _ := s.open("report", "sh", "-c", `printf 'tests: \033[1m41 passed\033[m 請求書\n'; exec sleep 600`)
	reader := s.Driver.(mux.ScreenReader)
	if !s.Can.AnyPane {
		if text, err := reader.Screen(s.ctx(), s.Socket, pane); err == nil {
			s.t.Errorf("for a pane that it cannot read, it gave %q", text)
		}
		s.focus(pane)
	}
	s.wait("the pane's text", func() bool {
		text, err := reader.Screen(s.ctx(), s.Socket, pane)
		s.must(err)
		return strings.Contains(text, "tests: 41 passed 請求書")
	})
}

func (s *scene) focus(pane string) {
	s.t.Helper()
	_, err := s.Driver.(mux.Focuser).Focus(s.ctx(), s.Socket, pane)
	s.must(err)
	s.wait(pane+" to be in front", func() bool { return s.Front() == pane })
}

func (s *scene) jump() {
	s.attach()
	first, _ := s.open("first", "sleep", "600")
	second, _ := s.open("second", "sleep", "600")
	s.focus(second)
	s.focus(first)
	focuser := s.Driver.(mux.Focuser)
	if hint, err := focuser.Focus(s.ctx(), s.Socket, second); hint == "" || err != nil {
		s.t.Errorf("from outside the server, want a hint; got %q, %v", hint, err)
	}
	if _, err := focuser.Focus(s.ctx(), s.Socket, first+"99"); err == nil {
		s.t.Error("it went to a pane that does not exist")
	}
}

func (s *scene) notice() {
	const text = "May I deploy #{x} %H?"
	terminal := s.attach()
	shown := terminal.Stdout
	if s.Shown != nil {
		shown = s.Shown
	}
	s.Run("panetalk", s.server.Name()).Exits(2).Says("not inside " + s.server.Name())
	ops := s.join("ops")
	ops.Run("panetalk", s.server.Name()).OK()
	front := s.Front()
	ops.Run("panetalk", "send", "human", text).OK()
	s.wait("the notice", func() bool { return strings.Contains(shown(), "ops: "+text) })
	if now := s.Front(); now != front || ops.Received() != "" {
		s.t.Errorf("the focus went from %s to %s, and the agent got %q", front, now, ops.Received())
	}
}

func (s *scene) names() {
	var got hub.Agent
	program := s.Write(s.Bin+"/amp", "#!/bin/sh\nsleep 600")
	s.Run("panetalk", "spawn", "--json", "--name", "Helper", "--", program).OK().JSON(&got)
	s.wait("the multiplexer to have its name", func() bool { return s.list()[got.Pane].Alias == "helper" })

	agent := s.agent("plain")
	s.must(s.Driver.(mux.Namer).NameAgent(s.ctx(), s.Socket, agent.Pane, "kestrel"))
	s.Run("panetalk", "send", "kestrel", "by its other name").OK()
	agent.Run("panetalk", "inbox").OK().Says("by its other name")
}
