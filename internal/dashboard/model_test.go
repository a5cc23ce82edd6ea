package dashboard

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"panetalk/hub"
	"panetalk/hub/policy"
	"panetalk/internal/testkit/rig"
	"panetalk/internal/textutil"
)

// model returns a person's dashboard of a size, to be fed by hand.
func model(t *testing.T, width, height int) *watch {
	rig.New(t).Enter()
	h, err := hub.Open(hub.Options{})
	if err != nil {
		t.Fatal(err)
	}
	w := newWatch(h.Caller(), "")
	w.person = true
	w.Update(tea.WindowSizeMsg{Width: width, Height: height})
	return w
}

func team(names ...string) (s snapshot) {
	for i, name := range names {
		var a hub.Agent
		a.Address, a.Name, a.Role, a.Harness, a.State = fmt.Sprint("agent://pi/", i), name, "supervisor", "claude", hub.Busy
		a.Machine, a.Project, a.Mux, a.Session, a.Window = []string{"server", "desk"}[i/8%2], "billing-api", "tmux", "lab", fmt.Sprint(i)
		s.agents = append(s.agents, a)
	}
	return s
}

func (s snapshot) withMail(texts ...string) snapshot {
	s.notes = map[string]messageSummary{}
	for i, text := range texts {
		from := s.agents[i%len(s.agents)]
		n := messageSummary{gist: text}
		n.ID, n.From, n.FromName, n.To, n.State, n.Body = fmt.Sprint("m_", i), from.Address, from.Name, "human://me", "accepted", text
		s.notes[n.ID], s.unread = n, append(s.unread, n)
		s.flow = append(s.flow, hub.Event{Kind: "accepted", ID: n.ID, From: n.From, FromName: n.FromName, To: n.To},
			hub.Event{Kind: "refused", At: time.Unix(int64(i), 0), From: n.From, ToName: text, To: text, Detail: text})
	}
	return s
}

func key(name string) tea.KeyPressMsg {
	if code, named := map[string]rune{"up": tea.KeyUp, "down": tea.KeyDown, "enter": tea.KeyEnter, "esc": tea.KeyEscape, "tab": tea.KeyTab, "end": tea.KeyEnd}[name]; named {
		return tea.KeyPressMsg{Code: code}
	}
	return tea.KeyPressMsg{Code: rune(name[0]), Text: name}
}

func drawn(m tea.Model) string { return ansi.Strip(m.View().Content) }

func TestTwelveAgentsAndFiveNeedsFitTheSmallScreen(t *testing.T) {
	names := strings.Fields("lead billing-review lane-1 lane-2 checkout-tests 請求書レビュー migrate docs ops-desk terraform-upgrade scout release")
	s := team(names...).withMail("one", "two", "three", "four")
	s.agents[3].State, s.agents[7].Mail = hub.Waiting, 2
	w := model(t, 80, 24)
	w.Update(s)
	text := drawn(w)
	for i, name := range names {
		if lineWith(text, " "+name+" ", stateBadges[s.agents[i].State].text, fmt.Sprint("lab:", i)) == "" {
			t.Errorf("%s is not listed whole", name)
		}
	}
	for _, want := range [][]string{{"5 need you"}, {"waiting", "lane-2", "dialog"}, {"unread", "four"}, {"server · billing"}, {"desk · billing"}, {"Messages", "4 refused"}} {
		if lineWith(text, want...) == "" {
			t.Errorf("no line holds %q", want)
		}
	}
	if t.Failed() {
		t.Log("\n" + text)
	}
}

func TestAKeyNeverFallsOnARowThatSlidUnderIt(t *testing.T) {
	w, s := model(t, 80, 24), team("a", "b", "c")
	w.Update(s)
	w.Update(key("down"))
	w.Update(snapshot{agents: s.agents[1:]}.withMail("news"))
	if r, _ := w.lists.selected(); r.agent != s.agents[1].Address || r.message != "" {
		t.Fatalf("as rows came and went, the cursor left b for %+v", r)
	}
	w.Update(snapshot{agents: s.agents[2:]})
	if _, cmd := w.Update(key("p")); cmd != nil || !w.feedback.bad {
		t.Fatal("b has gone, and its key fell on c")
	}

	first, second := policy.Approval{From: s.agents[0], To: s.agents[1]}, policy.Approval{From: s.agents[0], To: s.agents[2]}
	s.approvals = []policy.Approval{first, second}
	w.Update(s)
	s.approvals = s.approvals[1:]
	w.Update(s)
	if w.question.swapped.IsZero() {
		t.Fatal("the change of question went unnoticed")
	}
	w.question.swapped = time.Now().Add(time.Hour) // however slowly the test runs
	if _, cmd := w.Update(key("y")); cmd != nil {
		t.Fatal("the first was settled elsewhere, and its key approved the second")
	}
	w.question.swapped = time.Time{}
	_, approve := w.Update(key("y"))
	if _, deny := w.Update(key("n")); approve == nil || deny != nil {
		t.Fatal("of two keys in haste, the first alone should count")
	}
}

func TestAnyTextFitsAnyScreen(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pieces := []string{"a", " ", "請求書", "👩‍💻", "❤️", "e\u0301", "\x1b[31m", "\x1b]2;x\a", "\n", "\r", "\t", "\u202e", "\xff", "\u009b", strings.Repeat("long", 30)}
	texts := func(n int) (all []string) {
		for range n {
			text := ""
			for range random.IntN(8) {
				text += pieces[random.IntN(len(pieces))]
			}
			all = append(all, text)
		}
		return all
	}
	keys := strings.Fields("up down down tab end enter enter esc esc r m / ? o y a")
	w := model(t, 80, 24)
	p := newPick(w.caller, "")
	for step := range 1200 {
		var msg tea.Msg = key(keys[random.IntN(len(keys))])
		switch step % 10 {
		case 0:
			s := team(texts(1 + random.IntN(20))...).withMail(texts(random.IntN(8))...)
			s.agents[0].Project, s.agents[0].WindowName, s.agents[0].Where = texts(1)[0], texts(1)[0], texts(1)[0]
			msg = s
			p.Update(directory{agents: s.agents})
		case 5:
			msg = tea.WindowSizeMsg{Width: 1 + random.IntN(130), Height: 1 + random.IntN(40)}
		}
		w.Update(msg)
		p.Update(msg)
		if c := w.composer; c != nil && c.sending {
			w.Update(sentMsg{})
		}
		if c := p.composer; c != nil && c.sending {
			p.Update(sentMsg{})
			p.composer = nil
		}
		if w.thread != nil && w.thread.opened != "" {
			w.Update(threadMsg{of: w.thread, messages: []hub.Trace{w.now.notes[w.thread.opened].Trace}})
		}
		checkFits(t, w.frame, w.View().Content)
		checkFits(t, p.frame, p.View().Content)
	}
}

// checkFits fails on a line that is too wide, or that holds anything active but a style of ours.
func checkFits(t *testing.T, f frame, content string) {
	t.Helper()
	lines := strings.Split(content, "\n")
	if f.height > 0 && len(lines) != f.height {
		t.Fatalf("%d lines on a screen of %d", len(lines), f.height)
	}
	for _, line := range lines {
		text := ansi.Strip(line)
		if cells(line) > f.width || textutil.Escape(text) != text || strings.Contains(line, "\x1b[31m") || strings.Contains(line, "\x1b]") {
			t.Fatalf("on a screen %d wide: %q", f.width, line)
		}
	}
}
