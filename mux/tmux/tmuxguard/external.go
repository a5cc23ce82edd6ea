package tmuxguard

import (
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// An externalState is everything a call depends on beyond its arguments and its input.
type externalState interface {
	server(flags []string) *server
	// read returns a file's text, or nothing if tmux could not open it either.
	read(path string) (string, error)
	glob(pattern string) ([]string, error)
}

// machine is the real externalState: this machine's tmux servers and files.
type machine struct{}

func (machine) server(flags []string) *server { return newServer(client(flags)) }

func (machine) glob(pattern string) ([]string, error) { return filepath.Glob(pattern) }

func (machine) read(path string) (string, error) {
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

// accessRecorder is a fake externalState and input that only records whether it was accessed.
type accessRecorder struct{ wanted bool }

func (a *accessRecorder) want() error {
	a.wanted = true
	return errors.New("not asked")
}

func (a *accessRecorder) server([]string) *server {
	return newServer(func(string, ...[]string) (string, error) { return "", a.want() })
}

func (a *accessRecorder) read(string) (string, error)   { return "", a.want() }
func (a *accessRecorder) glob(string) ([]string, error) { return nil, a.want() }
func (a *accessRecorder) Read([]byte) (int, error)      { return 0, a.want() }
