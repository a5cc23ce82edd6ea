package dashboard

import (
	"context"
	"os"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/mux/statusbar"
)

// Watch runs the dashboard until the user quits. It is read-only for any caller that is not a person.
func Watch(ctx context.Context, filter string) error {
	t, err := open("watch", "panetalk roster, log or status")
	if err != nil {
		return err
	}
	w := newWatch(t.caller, filter)
	w.popup = os.Getenv(statusbar.Popup) != ""
	return t.run(ctx, w, func(ctx context.Context, send func(tea.Msg)) {
		r := reader{caller: t.caller}
		send(r.read(false)) // the first screen waits for no multiplexer
		statusbar.Follow(ctx, t.caller.Hub(), statusbar.Follower{MinInterval: frameTime, RescanPanes: w.scan, Refresh: func(scan bool) []hub.Agent {
			s := r.read(scan)
			send(s)
			return s.agents
		}})
	})
}

// watch is the dashboard's model.
type watch struct {
	frame
	caller *hub.Caller
	person bool
	popup  bool // a popup covers the pane that it jumps to, so it quits after a jump

	now       snapshot
	loaded    bool
	needs     int // how many things need the person, whatever the filter
	scan      chan struct{}
	scannedAt time.Time
	lists     lists
	offline   bool // offline agents are listed
	question  question
	done      string // the row that the person has dealt with; when it disappears, the cursor moves on

	filter   textinput.Model
	thread   *thread
	composer *composer
	help     bool
	feedback feedback
}

func newWatch(caller *hub.Caller, filter string) *watch {
	return &watch{
		caller: caller, person: isHuman(caller.Address()), scan: make(chan struct{}, 1), scannedAt: time.Now(),
		lists: newLists(), filter: newInput(" / ", "words to look for", filter),
	}
}

func (w *watch) Init() tea.Cmd { return nil }

func (w *watch) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		w.frame = frame{msg.Width, msg.Height}
		w.filter.SetWidth(max(1, w.width-5))
		if w.composer != nil {
			w.composer.text.SetWidth(w.width - 1)
		}
	case snapshot:
		w.now, w.loaded = msg, true
		w.rebuildLists()
		return w, w.loadThread()
	case threadMsg:
		msg.of.show(msg, w.width)
	case feedback:
		w.feedback = msg
		if msg.bad {
			w.question.answered = ""
		}
	case sentMsg:
		w.feedback = w.composer.finish(msg)
		if msg.err == nil {
			w.composer = nil
		}
	case arrivedMsg:
		if w.popup {
			return w, tea.Quit
		}
	case tea.FocusMsg:
		w.requestScan()
	case tea.KeyPressMsg:
		w.feedback = feedback{}
		w.requestScan()
		return w, w.press(msg)
	default:
		return w, w.edit(msg)
	}
	return w, nil
}

// requestScan requests a scan of the panes when the person is active, since multiplexers do not report changes.
func (w *watch) requestScan() {
	const often = 5 * time.Second
	if time.Since(w.scannedAt) > often {
		w.scannedAt = time.Now()
		select {
		case w.scan <- struct{}{}:
		default:
		}
	}
}

func (w *watch) rebuildLists() {
	filter := w.filter.Value()
	needs := w.now.attentionRows()
	w.needs = len(needs) + w.now.moreUnread
	agents := agentRows(w.now.agents, w.now.details, w.offline)
	w.lists.set(matching(needs, filter), matching(agents, filter), matching(w.now.messageRows(), filter))
	if _, held := w.lists.selected(); !held && w.lists.key == w.done {
		w.lists.move(0)
	}
	w.pickQuestion()
}

// edit gives a key or a paste to the field that is being typed in.
func (w *watch) edit(msg tea.Msg) (cmd tea.Cmd) {
	switch {
	case w.composer != nil:
		return w.composer.update(msg, w.caller)
	case w.filter.Focused():
		w.filter, cmd = w.filter.Update(msg)
		w.lists.touched = false
		w.rebuildLists()
	}
	return cmd
}

func (w *watch) loadThread() tea.Cmd {
	t := w.thread
	if t == nil || t.event != nil {
		return nil
	}
	if t.opened == "" {
		t.profile, t.details = w.now.agent(t.agent), w.now.details[t.agent]
	}
	startIDs := t.startIDs(&w.now)
	return func() tea.Msg { return gather(w.caller, t, startIDs) }
}
