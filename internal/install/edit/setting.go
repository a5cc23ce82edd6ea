package edit

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"golang.org/x/sys/unix"

	"panetalk/internal/install/setup"
)

// A settings file belongs to another program. Its byte-order mark, line ends
// and mode are kept, and a link to it, as into a folder of dotfiles, stays a link.
type settings struct {
	path       string
	mark, text string
	mode       fs.FileMode
	missing    bool
	readOnly   bool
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
	s.readOnly = s.mode&0o200 == 0 || unix.Access(filepath.Dir(target), unix.W_OK) != nil
	if !utf8.ValidString(s.text) || strings.Contains(s.text, "\x00") {
		return settings{}, errors.New("it is not UTF-8 text (is it UTF-16, or Latin-1?)")
	}
	if rest, found := strings.CutPrefix(s.text, byteOrderMark); found {
		s.mark, s.text = byteOrderMark, rest
	}
	return s, nil
}

// ErrReadOnly reports a settings file that another tool manages, such as home-manager.
var ErrReadOnly = errors.New("it is read-only")

func (s settings) write(text string) error {
	if s.readOnly {
		return ErrReadOnly
	}
	return Replace(s.path, []byte(s.mark+text), s.mode)
}

func lineEnd(text string) string {
	if strings.Contains(text, "\r\n") {
		return "\r\n"
	}
	return "\n"
}

func isTOML(e setup.Edit) bool {
	return strings.HasSuffix(e.Path, ".toml") || e.Kind == setup.KindLines && len(e.Keys) > 0
}

// isEntry reports whether an edit's lines are one entry of a TOML array of tables.
func isEntry(e setup.Edit) bool { return e.Kind == setup.KindLines && strings.HasPrefix(e.Text, "[[") }

func (r *Record) add(text string) (string, error) {
	switch {
	case r.Kind == setup.KindJSONItem, r.Kind == setup.KindJSONValue:
		return r.addJSON(text)
	case len(r.Keys) > 0:
		return r.addTOML(text)
	case isEntry(r.Edit):
		return r.addEntry(text)
	}
	return r.addLines(text), nil
}

func (r *Record) remove(text string) (string, error) {
	switch {
	case r.Kind == setup.KindJSONItem, r.Kind == setup.KindJSONValue:
		return r.removeJSON(text)
	case len(r.Keys) > 0:
		return r.removeTOML(text)
	case isEntry(r.Edit):
		return r.removeEntry(text)
	}
	return r.removeLines(text), nil
}

// repaired undoes the harm that release 0.1.0 did to a settings file.
func repaired(e setup.Edit, text string) string {
	if e.Kind != setup.KindLines {
		return text
	}
	text = strings.ReplaceAll(text, unsafeMarker, marker)
	if isTOML(e) {
		return repairTOML(text)
	}
	return text
}

// Repair undoes the harm that release 0.1.0 did with this edit, if any, and changes no setting.
func (r Record) Repair() error {
	if r.Kind != setup.KindLines {
		return nil
	}
	file, _ := readSettings(r.Path) // the next edit of the file reports that
	if text := repaired(r.Edit, file.text); text != file.text {
		return leftAlone(r.Path, file.write(text))
	}
	return nil
}

// A SettingsError says why a settings file was not changed.
type SettingsError struct {
	Path string
	Err  error
}

func (e *SettingsError) Error() string { return fmt.Sprintf("%s was left alone: %v", e.Path, e.Err) }

func (e *SettingsError) Unwrap() error { return e.Err }

func leftAlone(path string, err error) error {
	if err == nil {
		return nil
	}
	return &SettingsError{path, err}
}

// ManualSnippet returns the edits to one settings file as they would look in an empty one, for a person to make by hand.
func ManualSnippet(path string, edits []setup.Edit) (text string) {
	for _, e := range edits {
		if e.Path == path {
			text, _ = (&Record{Edit: e}).add(text) // one integration's edits do not clash
		}
	}
	return indented(text)
}

// planSetting returns a function that writes the edited file, or nil if the edit is in place.
func planSetting(e setup.Edit) (record Record, write func() error, err error) {
	record = Record{Edit: e}
	file, err := readSettings(e.Path)
	if err != nil {
		return record, nil, leftAlone(e.Path, err)
	}
	text, err := record.add(repaired(e, file.text))
	record.Created = file.missing
	record.Theirs = record.Found && (file.readOnly || e.Match == "" && !record.marked)
	switch {
	case err != nil || text == file.text:
		return record, nil, leftAlone(e.Path, err)
	case file.readOnly:
		return record, nil, leftAlone(e.Path, ErrReadOnly)
	}
	return record, func() error { return leftAlone(e.Path, file.write(text)) }, nil
}

func revertSetting(r Record) error {
	file, err := readSettings(r.Path)
	if err != nil || file.missing {
		return leftAlone(r.Path, err)
	}
	text, err := r.remove(repaired(r.Edit, file.text))
	switch {
	case err != nil || text == file.text:
	case r.Created && text == "" && !isLink(r.Path):
		err = os.Remove(r.Path)
	default:
		err = file.write(text)
	}
	return leftAlone(r.Path, err)
}

func isLink(path string) bool {
	_, err := os.Readlink(path)
	return err == nil
}
