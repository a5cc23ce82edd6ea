package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"panetalk/internal/install/setup"
)

// A settings file belongs to another program. Its byte-order mark, line ends
// and mode are kept, and a link to it, as into a folder of dotfiles, stays a link.
type settings struct {
	path       string
	mark, text string
	mode       fs.FileMode
	missing    bool
}

const byteOrderMark = "\uFEFF"

func readSettings(path string) (settings, error) {
	if _, err := os.Lstat(path); errors.Is(err, os.ErrNotExist) {
		return settings{path: path, mode: 0o600, missing: true}, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return settings{}, err
	}
	info, err := os.Stat(target)
	if err != nil || !info.Mode().IsRegular() {
		return settings{}, errors.Join(err, errors.New("it is not a plain file"))
	}
	data, err := os.ReadFile(target)
	if err != nil {
		return settings{}, err
	}
	s := settings{path: target, text: string(data), mode: info.Mode().Perm()}
	if !utf8.ValidString(s.text) || strings.Contains(s.text, "\x00") {
		return settings{}, errors.New("it is not UTF-8 text (is it UTF-16, or Latin-1?)")
	}
	if rest, found := strings.CutPrefix(s.text, byteOrderMark); found {
		s.mark, s.text = byteOrderMark, rest
	}
	return s, nil
}

var errReadOnly = errors.New("it is read-only")

func (s settings) write(text string) error {
	if s.mode&0o200 == 0 {
		return errReadOnly
	}
	return Replace(s.path, []byte(s.mark+text), s.mode)
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

// planSetting returns a function that writes the edited file, or nil if the edit is in place.
func planSetting(e setup.Edit) (record Record, write func() error, err error) {
	record = Record{Edit: e}
	file, err := readSettings(e.Path)
	text := file.text
	record.Created = file.missing
	switch {
	case err != nil:
	case e.Kind == setup.KindLines:
		text, err = record.addLines(text)
	default:
		text, err = record.addJSON(text)
	}
	if err == nil && text != file.text && file.mode&0o200 == 0 {
		err = errReadOnly
	}
	if err != nil {
		return record, nil, fmt.Errorf("%s was left alone: %w", e.Path, err)
	}
	if text == file.text {
		return record, nil, nil
	}
	return record, func() error { return file.write(text) }, nil
}

func applySetting(e setup.Edit) (Record, error) {
	record, write, err := planSetting(e)
	if write != nil {
		err = write()
	}
	return record, err
}

func revertSetting(r Record) error {
	file, err := readSettings(r.Path)
	if file.missing {
		return nil
	}
	text := file.text
	switch {
	case err != nil:
	case r.Kind == setup.KindLines:
		text = r.removeLines(text)
	default:
		text, err = r.removeJSON(text)
	}
	switch {
	case err != nil || text == file.text:
	case r.Created && text == "":
		err = os.Remove(r.Path)
	default:
		err = file.write(text)
	}
	if err != nil {
		return fmt.Errorf("%s was left alone: %w", r.Path, err)
	}
	return nil
}
