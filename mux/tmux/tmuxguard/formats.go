package tmuxguard

import (
	"path/filepath"
	"slices"
	"strings"

	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
)

// expand expands the formats in a command's text, as tmux will before it runs it. What cannot be known now becomes unknownText.
func (r *reader) expand(f frame, text, target string) string {
	var out strings.Builder
	for {
		at := strings.IndexByte(text, '#')
		if at < 0 || at == len(text)-1 || !r.spend(f, 1) {
			return out.String() + text
		}
		out.WriteString(text[:at])
		length := 2
		switch c := text[at+1]; {
		case c == '#' || c == ',' || c == '}':
			out.WriteByte(c)
		case c == '(':
			length += len(jobText(text[at+2:]))
			length = min(length+1, len(text)-at)
			out.WriteString(unknownText)
		case c == '{':
			length = syntax.FormatLength(text[at:])
			fallthrough
		case strings.IndexByte("DFHIPSTWh", c) >= 0:
			out.WriteString(r.format(f, text[at:at+length], target))
		default:
			out.WriteString(text[at : at+length])
		}
		text = text[at+length:]
	}
}

// format is the value of one format.
func (r *reader) format(f frame, format, target string) string {
	const unitsPerAsk = 2500
	name := strings.TrimSuffix(strings.TrimPrefix(format, "#{"), "}")
	if strings.Contains(name, "current_file") && len(f.files) > 0 { // only the file itself can ask tmux for this
		return ofFile(name, r.absolute(f, f.files[len(f.files)-1]))
	}
	if value, set := f.options[name]; set {
		r.work += len(value)
		return value
	}
	for option := range f.options {
		if strings.Contains(name, option) {
			return unknownText
		}
	}
	// An option, or a pane that is named by its id, stays as it is when the layout changes.
	steady := strings.HasPrefix(name, "@") || strings.HasPrefix(name, "prefix") || strings.HasPrefix(target, "%")
	moved := slices.ContainsFunc(f.history, func(step layout.Step) bool { return step.Uncertainty != layout.OtherClient })
	// Asking would run a job in it, or in an option that it expands again.
	runsJobs := strings.Contains(name, "#(") || strings.Contains(name, "E:") || strings.Contains(name, "T:")
	if moved && !steady || runsJobs || strings.Contains(target+name, unknownText) || f.unresolvedReason != "" {
		return unknownText
	}
	question := []string{"display-message", "-p", "-t", target, strings.ReplaceAll(format, "%", "%%")}
	if _, asked := f.server.answers[syntax.Quote(question)]; !asked {
		r.work += unitsPerAsk
	}
	return f.server.value(question...)
}

// ofFile is the value of a format about the file that is being sourced.
func ofFile(name, path string) string {
	switch name {
	case "current_file":
		return path
	case "d:current_file":
		return filepath.Dir(path)
	}
	return unknownText
}

// jobText is the shell command with which s starts, up to its closing bracket.
func jobText(s string) string {
	open := 1
	for i := range len(s) {
		switch s[i] {
		case '(':
			open++
		case ')':
			if open--; open == 0 {
				return s[:i]
			}
		}
	}
	return s
}

// formatJobs follows each #(…) in a command. Nearly any argument may be read as
// a format, now or whenever the status line is drawn.
func (r *reader) formatJobs(f frame, c syntax.Command) {
	var texts []string
	for _, value := range c.Flags {
		texts = append(texts, value)
	}
	literal := c.Name == "send-keys" && !c.Flags.Has("X") || c.Name == "set-buffer" || c.Name == "display-message" && c.Flags.Has("l")
	if !literal {
		texts = append(texts, c.Texts()...)
	}
	for _, text := range texts {
		for {
			_, after, found := strings.Cut(strings.ReplaceAll(text, "##", "\x00"), "#(")
			if !found {
				break
			}
			command := jobText(after)
			text = after[len(command):]
			r.postponed(f, false, func(f frame) {
				r.followShellCommands(f, r.call.shell.Script(r.expand(f, strings.ReplaceAll(command, "\x00", "##"), "")))
			})
		}
	}
}
