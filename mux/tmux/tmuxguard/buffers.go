package tmuxguard

import (
	"slices"
	"strings"

	"panetalk/guard/typing"
	"panetalk/mux/tmux/syntax"
)

// buffers lists the changes that the call has made to a server's paste buffers.
type buffers []change

// A change gives a buffer new text. With no name it is the newest automatic one.
type change struct {
	name string
	text func() string // read only if it is pasted; nil if any buffer may have changed
	// spelt is whether the text is given literally in the call, rather than by a file or a program.
	spelt bool
}

var unknownChange = change{}

// text is what a buffer holds after the changes. tmux has no empty buffers, so
// "" means that there is none.
func (b buffers) text(s *server, name string) (text string, spelt bool) {
	for _, c := range slices.Backward(b) {
		if c.text == nil {
			return unknownText, false
		}
		if c.name == name {
			if text := c.text(); text != "" {
				return text, c.spelt
			}
		}
		if c.name == "" && strings.HasPrefix(name, "buffer") { // the names that tmux gives
			return unknownText, false
		}
	}
	show := []string{"show-buffer"}
	if name != "" {
		show = append(show, "-b", name)
	}
	text, err := s.ask(show)
	if err != nil && !absent(err) {
		return unknownText, false
	}
	return text, false
}

func (r *reader) changeBuffers(f frame, c syntax.Command) {
	name, before := c.Flags['b'], f.buffers
	next := change{name: name}
	switch {
	case c.Name == "capture-pane" && c.Flags.Has("p"):
		return
	case c.Name == "save-buffer":
		r.writes(f, c.Arg(0))
		return
	case f.maybe || strings.Contains(name, unknownText) || strings.HasPrefix(name, "buffer") || c.Flags.Has("n"):
	case c.Name == "capture-pane":
		next.text = func() string { return unknownText }
	case c.Name == "load-buffer":
		stale := r.jobs || len(r.written) > 0 // the call itself may have written the file
		next.text = func() string {
			path := r.expand(f, c.Arg(0), "")
			text, err := r.readFile(f, path)
			if err != nil || stale && !isInput(path) {
				return unknownText
			}
			return text
		}
	case c.Name == "set-buffer":
		next.spelt, next.text = !strings.Contains(c.Arg(0), unknownText), func() (text string) {
			if c.Flags.Has("a") && name != "" {
				text, _ = before.text(f.server, name)
			}
			return text + c.Arg(0)
		}
	}
	f.buffers = append(slices.Clip(f.buffers), next)
}

func (r *reader) paste(f frame, c syntax.Command) {
	name := c.Flags['b']
	text, spelt := f.buffers.text(f.server, name)
	if c.Flags.Has("d") {
		f.buffers = append(f.buffers, unknownChange)
	}
	separator, given := c.Flags['s']
	switch {
	case f.byKey && !spelt && !c.Flags.Has("tbs"): // the person's own paste, of text that they will have copied
		return
	case f.later && !spelt || strings.Contains(name, unknownText):
		text += unknownText
	case text == "" && name != "":
		r.fail(f)
		return
	}
	if !given {
		separator = string(typing.Enter)
	}
	if len(separator)*strings.Count(text, "\n") > textLimit {
		text = unknownText
	}
	r.addInput(f, c.Flags['t'], typing.Keys(strings.ReplaceAll(text, "\n", separator)), false)
}
