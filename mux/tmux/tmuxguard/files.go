package tmuxguard

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/guard/shell"
	"panetalk/guard/typing"
	"panetalk/mux/tmux/layout"
	"panetalk/mux/tmux/syntax"
)

// readFile returns the text of a file that a command names.
func (r *reader) readFile(f frame, path string) (string, error) {
	if isInput(path) {
		return f.input.text()
	}
	path = r.absolute(f, path)
	switch {
	case strings.Contains(path, unknownText):
		return "", errors.New("its path is known only when it runs")
	case r.written[filepath.Clean(path)]:
		return "", errors.New("this same call writes it")
	}
	return r.call.external.read(path)
}

// writes records that the call writes a file, whose current contents therefore say nothing about what will be read.
func (r *reader) writes(f frame, path string) {
	if path != os.DevNull && !f.later {
		r.written[filepath.Clean(r.absolute(f, path))] = true
	}
}

// enter changes to the folder that a command's flag names. A format in it is left unknown rather than
// queried, since few jobs go on to read a file.
func (f frame) enter(dir string) frame {
	if strings.Contains(dir, "#") {
		dir = unknownText
	}
	f.dir = shell.ResolvePath(f.dir, dir)
	return f
}

// absolute resolves a path as tmux does: against the client's folder or, once the client is attached, its session's.
func (r *reader) absolute(f frame, path string) string {
	path = shell.ExpandHome(shell.ResolvePath(f.dir, path))
	if filepath.IsAbs(path) {
		return path
	}
	dir, _ := os.Getwd()
	if r.call.control != nil {
		dir = f.server.value("display-message", "-p", "#{session_path}")
	}
	return dir + "/" + path
}

func (r *reader) sourceFile(f frame, c syntax.Command) {
	if c.Flags.Has("n") {
		return
	}
	before := len(f.history)
	if c.Flags.Has("t") {
		f.history = append(f.history, layout.Step{Uncertainty: layout.AnyTarget})
	}
	for _, pattern := range c.Texts() {
		if c.Flags.Has("F") {
			pattern = r.expand(f, pattern, c.Flags['t'])
		}
		for _, path := range r.glob(f, pattern) {
			r.file(f, path)
		}
	}
	if len(f.history) > before { // a file has a current target of its own
		f.history = append(f.history, layout.Step{Uncertainty: layout.AnyTarget})
	}
}

func (r *reader) glob(f frame, pattern string) []string {
	if !strings.ContainsAny(pattern, `*?[\`) || strings.Contains(shell.ResolvePath(f.dir, pattern), unknownText) {
		return []string{pattern}
	}
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	if !filepath.IsAbs(pattern) {
		quote := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
		pattern = quote.Replace(r.absolute(f, "")) + pattern
	}
	paths, err := r.call.external.glob(pattern)
	if err != nil || strings.Contains(pattern, "[:") {
		return []string{unknownText}
	}
	return paths
}

// file follows the commands in a file.
func (r *reader) file(f frame, path string) {
	if slices.Contains(f.files, path) && f.later { // a configuration that binds a key to reload itself
		return
	}
	text, err := r.readFile(f, path)
	if err != nil {
		r.addUnresolvedInput(f, typing.UnknownText, "the guard cannot read "+strings.ReplaceAll(path, unknownText, "a file")+": "+err.Error())
		return
	}
	f.files = append(slices.Clip(f.files), path)
	r.script(f, text)
}
