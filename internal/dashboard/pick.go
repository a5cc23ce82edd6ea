package dashboard

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/internal/render"
	"panetalk/mux/statusbar"
	"panetalk/resolve"
)

// Pick runs the agent picker: a phrase is resolved as it is typed, and then the person writes to the agent that it names,
// or goes to its pane. It has no controls, such as approve or pause.
func Pick(ctx context.Context, phrase string) error {
	t, err := open("pick", "panetalk talk, or resolve")
	if err != nil {
		return err
	}
	p := newPick(t.caller, phrase)
	err = t.run(ctx, p, func(ctx context.Context, send func(tea.Msg)) {
		r, from := reader{caller: t.caller}, t.caller.Where().Agent
		statusbar.Follow(ctx, t.caller.Hub(), statusbar.Follower{MinInterval: frameTime, Refresh: func(scan bool) []hub.Agent {
			agents, err := r.agents(scan)
			if send(directory{agents, from}); err != nil {
				send(feedbackOf("", err))
			}
			return agents
		}})
	})
	fmt.Print(render.Sent(p.sent))
	return err
}

// A directory is the agent list that phrases are resolved against.
type directory struct {
	agents []hub.Agent
	from   resolve.Agent
}

// everyone is the key of the row that stands for a whole group.
const everyone = "everyone"

// pick is the picker's model.
type pick struct {
	frame
	caller    *hub.Caller
	directory *directory // nil until it has been read
	early     []tea.Msg  // what was typed before then

	phrase   textinput.Model
	result   resolve.Result
	rows     []row
	key      string // of the selected row; empty while the person has yet to choose
	moved    bool   // the person chose that row
	top      int
	composer *composer
	sent     hub.Sent
	feedback feedback
}

func newPick(caller *hub.Caller, phrase string) *pick {
	p := &pick{caller: caller, phrase: newInput(" › ", "who? such as: the reviewer on server", phrase)}
	p.phrase.Focus()
	return p
}

func (p *pick) Init() tea.Cmd { return nil }

func (p *pick) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	switch msg := msg.(type) {
	case tea.WindowSizeMsg:
		p.frame = frame{msg.Width, msg.Height}
		p.phrase.SetWidth(max(1, p.width-5))
		if p.composer != nil {
			p.composer.text.SetWidth(p.width - 1)
		}
	case directory:
		p.directory = &msg
		p.read()
		return p, p.replay()
	case feedback:
		p.feedback = msg
	case arrivedMsg:
		return p, tea.Quit
	case sentMsg:
		return p, p.finish(msg)
	case tea.KeyPressMsg:
		return p, p.press(msg)
	default:
		return p, p.edit(msg)
	}
	return p, nil
}

// replay handles the keys that were typed before the agent list had loaded.
func (p *pick) replay() tea.Cmd {
	var cmds []tea.Cmd
	for _, msg := range p.early {
		_, cmd := p.Update(msg)
		cmds = append(cmds, cmd)
	}
	p.early = nil
	return tea.Batch(cmds...)
}

func (p *pick) press(msg tea.KeyPressMsg) tea.Cmd {
	p.feedback = feedback{}
	switch key := msg.String(); {
	case key == "ctrl+c", key == "esc" && p.composer == nil, p.sent.Outcome != "":
		return tea.Quit
	case key == "esc" && !p.composer.sending:
		p.composer = nil
	case p.composer != nil || p.directory == nil:
		return p.edit(msg)
	case key == "up", key == "ctrl+p", key == "shift+tab":
		p.move(-1)
	case key == "down", key == "ctrl+n", key == "tab":
		p.move(1)
	case key == "enter":
		p.write()
	case key == "ctrl+g", key == "ctrl+l": // Zellij keeps Ctrl+G for itself
		if to := p.recipients(); len(to) == 1 {
			return jump(p.caller.Hub(), to[0].Address)
		}
		p.feedback = feedback{text: "choose one agent first, with ↓", bad: true}
	default:
		return p.edit(msg)
	}
	return nil
}

func (p *pick) edit(msg tea.Msg) (cmd tea.Cmd) {
	if p.directory == nil {
		p.early = append(p.early, msg)
		return nil
	}
	if p.composer != nil {
		return p.composer.update(msg, p.caller)
	}
	before := p.phrase.Value()
	p.phrase, cmd = p.phrase.Update(msg)
	if p.phrase.Value() != before {
		p.moved = false
		p.read()
	}
	return cmd
}

// read resolves the phrase. Only a match or a group is selected automatically, never one of a tie or a near miss.
func (p *pick) read() {
	agents, words := p.directory.agents, strings.TrimSpace(p.phrase.Value())
	entries := make([]resolve.Agent, len(agents))
	for i, a := range agents {
		entries[i] = a.Agent
	}
	var err error
	if p.result, err = resolve.Phrase(words, entries, p.directory.from); err != nil && words != "" {
		p.feedback = feedbackOf("", err)
	}
	among := func(listed []resolve.Agent) []row {
		return slices.DeleteFunc(agentRows(agents, nil, true), func(r row) bool {
			return !slices.ContainsFunc(listed, func(a resolve.Agent) bool { return a.Address == r.agent })
		})
	}
	p.rows = among(p.result.Candidates)
	if len(p.rows) == 0 {
		p.rows = matching(agentRows(agents, nil, false), words) // a word may be half typed
	}
	if len(p.rows) == 0 {
		p.rows = among(p.result.Nearest)
	}
	if p.moved {
		return
	}
	p.key = ""
	switch p.result.Outcome {
	case resolve.Match:
		p.key = p.rows[0].key
	case resolve.Group:
		p.key = everyone
	}
}

// at returns the selected row, or -1.
func (p *pick) at() int { return slices.IndexFunc(p.rows, func(r row) bool { return r.key == p.key }) }

func (p *pick) move(by int) {
	switch at := p.at() + by; {
	case at < 0 && p.result.Outcome == resolve.Group:
		p.key, p.moved = everyone, false
	case len(p.rows) > 0:
		p.key, p.moved = p.rows[max(0, min(at, len(p.rows)-1))].key, true
	}
}

func (p *pick) recipients() (to []hub.Agent) {
	for _, a := range p.directory.agents {
		if slices.ContainsFunc(p.rows, func(r row) bool { return r.agent == a.Address && (r.key == p.key || p.key == everyone) }) {
			to = append(to, a)
		}
	}
	return to
}

// write opens the composer, with the message from the sentence filled in. Nothing is sent until a second Enter.
func (p *pick) write() {
	to := p.recipients()
	if len(to) == 0 {
		p.feedback = feedback{text: "choose an agent first, with ↓", bad: true}
		return
	}
	var letter hub.Letter
	var names []string
	for _, a := range to {
		letter.To, names = append(letter.To, a.Address), append(names, nameOf(a))
	}
	if len(p.result.Candidates) > 0 {
		letter.Body = p.result.Message
	}
	title := fmt.Sprintf("To all %d: %s", len(to), strings.Join(names, ", "))
	if len(to) == 1 {
		title = "To " + names[0] + " · " + to[0].Where
	}
	p.composer = newComposer(title, letter, p.width)
}

// finish quits after a moment, unless there is an error or a note to read.
func (p *pick) finish(result sentMsg) tea.Cmd {
	const moment = 700 * time.Millisecond
	p.feedback = p.composer.finish(result)
	if result.err != nil {
		return nil
	}
	p.sent = result.Sent
	if len(render.Notes(p.sent)) > 0 {
		return nil
	}
	return tea.Tick(moment, func(time.Time) tea.Msg { return tea.QuitMsg{} })
}

func (p *pick) View() tea.View {
	foot := append(p.feedback.lines(p.width), p.hints())
	if p.composer != nil {
		return p.view(p.composer.lines(p.width), foot)
	}
	if p.directory == nil {
		return p.view([]string{p.phrase.View()}, foot)
	}
	if p.result.Message != "" && len(p.result.Candidates) > 0 {
		foot = slices.Concat([]string{quiet.Render(" message: ") + plain(p.result.Message)}, foot)
	}
	if to := p.recipients(); len(to) == 1 {
		foot = slices.Concat([]string{quiet.Render(" to: ") + plain(nameOf(to[0])+" · "+to[0].Where)}, foot)
	}
	room := max(0, min(len(p.rows), p.height-2-len(foot)))
	p.top = scroll(p.top, p.at(), len(p.rows), room)
	body := []string{p.phrase.View(), rule(p.verdict(), extent(p.top, room, len(p.rows)), p.width)}
	rows := slices.Clone(p.rows[p.top:][:room])
	for i := range rows {
		if p.key == everyone {
			rows[i].key = everyone
		}
	}
	return p.view(append(body, newTable(agentColumns, p.rows, p.width).lines(rows, p.key)...), foot)
}

// verdict says how the phrase was read.
func (p *pick) verdict() string {
	switch count := len(p.rows); {
	case len(p.directory.agents) == 0:
		return quiet.Render("No agents yet. Start a coding agent in a pane.")
	case strings.TrimSpace(p.phrase.Value()) == "":
		return strong.Render(plural(count, "agent"))
	case p.result.Outcome == resolve.Match:
		return good.Bold(true).Render("✓ match")
	case p.result.Outcome == resolve.Group:
		return good.Bold(true).Render(fmt.Sprintf("✓ a group of %d", count))
	case p.result.Outcome == resolve.Tie:
		return urgent.Render(fmt.Sprintf("? %d fit: say more, or choose one", count))
	case p.result.UnknownMachine != "":
		return bad.Render("✗ no machine is called " + plain(p.result.UnknownMachine))
	case count > 0:
		return strong.Render("no match yet") + quiet.Render(" · the nearest")
	}
	return bad.Render("✗ no match")
}

func (p *pick) hints() string {
	switch {
	case p.sent.Outcome != "":
		return hints(p.width, "any key", "close")
	case p.composer != nil:
		return p.composer.hints(p.width)
	case p.key == everyone:
		return hints(p.width, "enter", "write to all", "↓", "choose one", "esc", "close")
	case p.at() < 0:
		return hints(p.width, "↑↓", "choose", "esc", "close")
	}
	return hints(p.width, "enter", "write", "ctrl+l", "go to pane", "↑↓", "choose", "esc", "close")
}
