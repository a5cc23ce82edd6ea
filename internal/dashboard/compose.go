package dashboard

import (
	"strings"

	"charm.land/bubbles/v2/textarea"
	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/internal/render"
)

// A composer is a message being written. Its recipients are fixed when it
// opens, whatever moves on the screen meanwhile.
type composer struct {
	title   string
	letter  hub.Letter
	text    textarea.Model
	sending bool
}

// sentMsg is the result of sending a composer's message.
type sentMsg struct {
	hub.Sent
	err error
}

func newComposer(title string, letter hub.Letter, width int) *composer {
	c := &composer{title: plain(title), letter: letter, text: textarea.New()}
	state := textarea.StyleState{Prompt: accent, Selection: chosen}
	c.text.SetStyles(textarea.Styles{Focused: state, Blurred: state})
	c.text.Prompt, c.text.ShowLineNumbers = " │ ", false
	c.text.DynamicHeight, c.text.MinHeight, c.text.MaxHeight, c.text.MaxContentHeight = true, 2, 6, hub.MaxBody
	c.text.KeyMap.InsertNewline.SetKeys("ctrl+j", "alt+enter", "shift+enter")
	c.text.SetWidth(width - 1)
	c.text.Focus()
	c.text.SetValue(letter.Body)
	return c
}

// update takes a key or a paste. Enter sends, and the answer comes as a sentMsg.
func (c *composer) update(msg tea.Msg, caller *hub.Caller) (cmd tea.Cmd) {
	if c.sending {
		return nil
	}
	if key, _ := msg.(tea.KeyPressMsg); key.String() != "enter" {
		c.text, cmd = c.text.Update(unixPaste(msg))
		return cmd
	}
	if strings.TrimSpace(c.text.Value()) == "" {
		return nil
	}
	if c.letter.Body != c.text.Value() {
		c.letter.Body, c.letter.Key = c.text.Value(), ""
	}
	c.sending = true
	letter := c.letter
	return func() tea.Msg {
		sent, err := caller.Send(letter)
		if err == nil && letter.ReplyTo != "" {
			_ = mail.MarkRead(caller.Identity(), letter.ReplyTo) // at worst it still shows as unread
		}
		return sentMsg{sent, err}
	}
}

// unixPaste keeps a pasted CRLF from becoming two line breaks.
func unixPaste(msg tea.Msg) tea.Msg {
	if paste, ok := msg.(tea.PasteMsg); ok {
		paste.Content = strings.ReplaceAll(paste.Content, "\r\n", "\n")
		return paste
	}
	return msg
}

// finish formats the result of a send. After a failure the text stays, with its idempotency key, so that a retry is safe.
func (c *composer) finish(result sentMsg) feedback {
	c.sending, c.letter.Key = false, result.Key
	var outcomes []string
	for _, d := range result.Deliveries {
		if word := " to "; d.ID != "" {
			if d.Outcome == hub.Queued {
				word = " for "
			}
			outcomes = append(outcomes, d.Outcome+word+who(d.Name, d.To))
		}
	}
	return feedbackOf(strings.Join(append([]string{strings.Join(outcomes, ", ")}, render.Notes(result.Sent)...), "\n"), result.err)
}

func (c *composer) lines(width int) []string {
	return append([]string{rule(strong.Render(c.title), "", width)}, strings.Split(c.text.View(), "\n")...)
}

func (c *composer) hints(width int) string {
	if c.sending {
		return quiet.Render(" sending…")
	}
	return hints(width, "enter", "send", "ctrl+j", "new line", "esc", "cancel")
}

// newInput makes a one-line field. Its cursor is steady, since blinking takes a timer.
func newInput(prompt, placeholder, text string) textinput.Model {
	input := textinput.New()
	state := textinput.StyleState{Prompt: accent.Bold(true), Placeholder: quiet}
	input.SetStyles(textinput.Styles{Focused: state, Blurred: state})
	input.Prompt, input.Placeholder = prompt, placeholder
	input.SetValue(text)
	return input
}
