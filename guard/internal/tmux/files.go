package tmux

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"panetalk/guard/internal/tmux/layout"
	"panetalk/guard/internal/tmux/syntax"
	"panetalk/guard/internal/typing"
)

func withinLimit(size int) error {
	if size > textLimit {
		return errors.New("it is larger than the limit of 1 MiB")
	}
	return nil
}

func isInput(path string) bool {
	return path == "-" || path == "/dev/stdin" || path == "/dev/fd/0" || path == "/proc/self/fd/0"
}

// readFile returns a file's text, or nothing if tmux could not open it either.
func (r *reader) readFile(f frame, path string) (string, error) {
	switch {
	case r.call.offline:
		r.call.curious = true
		return "", nil
	case isInput(path):
		return f.input.text()
	case strings.Contains(path, unseen):
		return "", errors.New("its name is not spelt out")
	}
	path = r.absolute(f, path)
	info, err := os.Stat(path)
	switch {
	case errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission), path == os.DevNull, err == nil && info.IsDir():
		return "", nil
	case err != nil:
		return "", err
	case !info.Mode().IsRegular():
		return "", errors.New("it can be read only once; use a plain file, or - for standard input")
	}
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	text, err := io.ReadAll(io.LimitReader(file, textLimit+1))
	return string(text), errors.Join(err, withinLimit(len(text)))
}

// absolute finds a path from where tmux does: the client's folder, or once it
// is attached, its session's.
func (r *reader) absolute(f frame, path string) string {
	if rest, found := strings.CutPrefix(path, "~/"); found {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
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
		f.history = append(f.history, layout.Step{Turn: layout.Adrift})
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
		f.history = append(f.history, layout.Step{Turn: layout.Adrift})
	}
}

func (r *reader) glob(f frame, pattern string) []string {
	if r.call.offline || !strings.ContainsAny(pattern, `*?[\`) || strings.Contains(pattern, unseen) {
		return []string{pattern}
	}
	pattern = strings.ReplaceAll(pattern, "[!", "[^")
	if !filepath.IsAbs(pattern) {
		quote := strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`)
		pattern = quote.Replace(r.absolute(f, "")) + pattern
	}
	paths, err := filepath.Glob(pattern)
	if err != nil || strings.Contains(pattern, "[:") {
		return []string{unseen}
	}
	return paths
}

// file follows the commands in a file.
func (r *reader) file(f frame, path string) {
	if slices.Contains(f.files, path) && f.later { // a configuration that binds a key to reload itself
		return
	}
	text, err := r.readFile(f, path)
	if slices.Contains(r.saved, path) {
		err = errors.New("this same call writes it")
	}
	if err != nil {
		r.doubt(f, typing.Unseen, "the guard cannot read "+strings.ReplaceAll(path, unseen, "a file")+": "+err.Error())
		return
	}
	f.files = append(slices.Clip(f.files), path)
	r.script(f, text)
}
