package dashboard

import (
	"cmp"
	"math"
	"slices"

	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/hub/mail"
)

func (w *watch) press(msg tea.KeyPressMsg) tea.Cmd {
	switch key := msg.String(); {
	case w.composer != nil && (key == "esc" || key == "ctrl+c") && !w.composer.sending:
		w.composer = nil
	case key == "ctrl+c":
		return tea.Quit
	case w.filter.Focused() && slices.Contains([]string{"enter", "esc", "tab", "up", "down"}, key):
		w.filter.Blur()
		if key == "esc" {
			return w.back()
		}
	case w.composer != nil || w.filter.Focused():
		return w.edit(msg)
	case w.help:
		w.help = false
	case w.steps(key) != 0 && w.thread != nil:
		w.thread.scroll(w.steps(key))
	case w.steps(key) != 0:
		w.lists.move(w.steps(key))
		w.pickQuestion()
	default:
		return w.command(key)
	}
	return nil
}

// steps returns how far a key moves the cursor, or 0.
func (w *watch) steps(key string) int {
	page := max(2, w.height-5)
	return map[string]int{
		"up": -1, "k": -1, "down": 1, "j": 1, "pgup": -page, "pgdown": page, "space": page,
		"home": -math.MaxInt32, "end": math.MaxInt32,
	}[key]
}

// command carries out the keys that anyone may press.
func (w *watch) command(key string) tea.Cmd {
	switch key {
	case "q":
		if w.thread == nil {
			return tea.Quit
		}
		return w.back()
	case "esc":
		return w.back()
	case "?":
		w.help = true
	case "/":
		w.thread = nil
		return w.filter.Focus()
	case "tab", "shift+tab":
		w.thread = nil
		w.lists.nextSection(map[string]int{"tab": 1, "shift+tab": -1}[key])
		w.pickQuestion()
	case "o":
		w.offline = !w.offline
		w.rebuildLists()
	case "enter":
		return w.open()
	default:
		return w.control(key)
	}
	return nil
}

func (w *watch) back() tea.Cmd {
	switch {
	case w.thread != nil:
		w.thread = nil
	case w.filter.Value() != "":
		w.filter.Reset()
		w.rebuildLists()
	case w.popup:
		return tea.Quit
	}
	return nil
}

// control handles the keys that only a person may use.
func (w *watch) control(key string) tea.Cmd {
	act := map[string]func() tea.Cmd{
		"y": func() tea.Cmd { return w.answer("approve", false) },
		"Y": func() tea.Cmd { return w.answer("approve", true) },
		"n": func() tea.Cmd { return w.answer("deny", false) },
		"r": w.reply, "m": w.write, "x": w.dismiss, "p": w.pause, "P": w.pauseAll, "g": w.jump,
	}[key]
	switch {
	case act == nil:
		return nil
	case !w.person:
		return w.refuse("only a person may use that key, and this is " + w.caller.Address())
	}
	w.lists.touched = true
	return act()
}

func (w *watch) refuse(why string) tea.Cmd {
	w.feedback = feedback{text: why, bad: true}
	return nil
}

// targetRow returns the row that a key is about: the open thread, or else the cursor's.
func (w *watch) targetRow() row {
	if t := w.thread; t != nil {
		return row{agent: t.agent, message: t.opened}
	}
	r, _ := w.lists.selected()
	return r
}

func (w *watch) open() tea.Cmd {
	r, held := w.lists.selected()
	if !held || w.thread != nil {
		return nil
	}
	w.lists.touched = true
	w.thread = &thread{opened: r.message, agent: r.agent, event: r.event}
	if a := w.now.agent(r.agent); r.event != nil {
		w.thread.title = r.cells[1].text
	} else if r.message == "" {
		w.thread.title = nameOf(a) + " · " + a.Where
	}
	if w.person && isHuman(w.now.notes[r.message].To) {
		return tea.Sequence(w.loadThread(), w.dismiss())
	}
	if r.message == "" && r.event == nil {
		return tea.Batch(w.loadThread(), w.markSeen(r.agent))
	}
	return w.loadThread()
}

func (w *watch) dismiss() tea.Cmd {
	id := w.targetRow().message
	if seen := w.markSeen(w.targetRow().agent); id == "" && seen != nil {
		return seen
	}
	if !isHuman(w.now.notes[id].To) {
		return w.refuse("select a message to you, or an agent that is done, first")
	}
	w.done = w.lists.key
	return func() tea.Msg { return feedbackOf("", mail.MarkRead(w.caller.Identity(), id)) }
}

func (w *watch) reply() tea.Cmd {
	subject := w.targetRow()
	m := w.now.notes[subject.message].Trace
	if w.thread != nil {
		m = w.thread.replyTarget()
	}
	if m.ID == "" || m.From != subject.agent || isHub(m.From) {
		return w.write()
	}
	w.done = w.lists.key
	title := "Reply to " + who(m.FromName, m.From) + " · " + cmp.Or(w.now.notes[m.ID].gist, gist(m.Message))
	w.composer = newComposer(title, hub.Letter{ReplyTo: m.ID}, w.width)
	return nil
}

// onAgent calls do with the agent of the target row.
func (w *watch) onAgent(do func(hub.Agent) tea.Cmd) tea.Cmd {
	a := w.now.agent(w.targetRow().agent)
	if a.Address == "" {
		return w.refuse("select an agent, or one of its messages, first")
	}
	return do(a)
}

func (w *watch) write() tea.Cmd {
	return w.onAgent(func(a hub.Agent) tea.Cmd {
		w.composer = newComposer("To "+nameOf(a)+" · "+a.Where, hub.Letter{To: []string{a.Address}}, w.width)
		return nil
	})
}

func (w *watch) jump() tea.Cmd {
	return w.onAgent(func(a hub.Agent) tea.Cmd {
		return tea.Sequence(w.markSeen(a.Address), jump(w.caller.Hub(), a.Address))
	})
}

func (w *watch) pause() tea.Cmd {
	return w.onAgent(func(a hub.Agent) tea.Cmd {
		return w.applyControl(hub.Control{Verb: pauseVerb(a.Paused), Agents: []string{a.Address}})
	})
}

func (w *watch) pauseAll() tea.Cmd {
	return w.applyControl(hub.Control{Verb: pauseVerb(w.allPaused()), All: true})
}

func (w *watch) allPaused() bool {
	return len(w.now.agents) > 0 && !slices.ContainsFunc(w.now.agents, func(a hub.Agent) bool { return !a.Paused })
}

func pauseVerb(paused bool) string {
	if paused {
		return "resume"
	}
	return "pause"
}

// applyControl carries out a control, and marks the notices that it answers as read.
func (w *watch) applyControl(control hub.Control, notices ...string) tea.Cmd {
	return func() tea.Msg {
		done, err := w.caller.Steer(control)
		if err == nil {
			_ = mail.MarkRead(w.caller.Identity(), notices...) // at worst they show as mail
		}
		return feedbackOf(done, err)
	}
}
