package dashboard

import (
	"testing"

	"panetalk/internal/testkit/rig"
)

func TestPickSettlesATieBeforeItSends(t *testing.T) {
	eachTmux(t, func(t *testing.T, w *rig.World) {
		billing, export := w.Join("billing", "--role", "reviewer"), w.Join("export", "--role", "reviewer")
		w.Join("ops-desk")
		s := openScreen(t, w, "sh", "-c", "panetalk pick; exec cat")
		s.shows("3 agents")
		s.press("tell the reviewer that it is ready")
		s.shows("message: it is ready")
		s.shows("2 fit")
		s.lacks("ops-desk")
		s.press("Enter", "Enter", "Enter")
		s.shows("choose an agent first")
		s.press("Down", "Down", "Enter")
		s.shows("To export")
		s.press(" now", "Enter")
		s.shows("for export")
		if got := inbox(export.Caller); len(got) != 1 || got[0].Body != "it is ready now" || len(inbox(billing.Caller)) != 0 {
			t.Fatalf("export alone should have the message, and has %+v", got)
		}
		s.press("Space")
		s.shows("queued for export", "id m_")
	})
}

func TestPickWritesToAGroupAndKeepsWhatIsRefused(t *testing.T) {
	t.Parallel()
	w := rig.New(t, "panetalk-watch")
	w.Write(w.Hub+"/rules.toml", "[limits]\nmailbox = 1\n")
	one, two := w.Join("lane-1", "--role", "worker"), w.Join("lane-2", "--role", "worker")
	w.Run("panetalk", "send", "lane-2", "which fills its mailbox").OK()
	s := openScreen(t, w, "panetalk", "pick", "tell all the workers that main is frozen")
	s.shows("a group of 2")
	s.press("Enter")
	s.shows("To all 2: lane-1, lane-2")
	s.press("Enter")
	s.shows("lane-2 has 1 messages waiting")
	s.shows("│ main is frozen")
	inbox(two.Caller)
	s.press("Enter")
	s.shows("for lane-2")
	for _, agent := range []*rig.Agent{one, two} {
		if got := inbox(agent.Caller); len(got) != 1 || got[0].Body != "main is frozen" {
			t.Errorf("each should have it once, and one has %+v", got)
		}
	}
}
