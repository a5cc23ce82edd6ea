package agentenv

import (
	"bytes"
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"strings"
)

// Only ZDOTDIR makes zsh read a file of ours, and installers append to the files in ZDOTDIR. So an
// agent's ZDOTDIR is a folder of links to the person's own files. Its one real file is .zshenv, which
// sources panetalk's installed start-up files. The script shell/zdotdir finds the folder too.
const (
	zshFolders = ".local/share/panetalk/zsh"
	zshenv     = `# panetalk: an agent's zsh starts here. Lines added below are moved to your own .zshenv.
ZDOTDIR=${PANETALK_SHIMS-}/../shell/zsh
if [ ! -r "$ZDOTDIR/.zshenv" ]; then ZDOTDIR=${PANETALK_ZDOTDIR:-$HOME}; fi
if [ -r "$ZDOTDIR/.zshenv" ]; then . "$ZDOTDIR/.zshenv"; fi
`
)

var zshLinks = []string{".zshrc", ".zprofile", ".zlogin", ".zlogout"}

// OwnZDOTDIR returns the person's own ZDOTDIR, or "", from their environment or an agent's.
// PANETALK_OUTER_ZDOTDIR has the value that a harness replaced with ours.
func OwnZDOTDIR(getenv func(string) string) string {
	outer, _, _ := strings.Cut(getenv("PANETALK_OUTER_ZDOTDIR"), ":")
	for _, dir := range []string{getenv("ZDOTDIR"), getenv("PANETALK_ZDOTDIR"), outer} {
		ours := strings.Contains(dir, zshFolders) || dir == filepath.Join(getenv("PANETALK_SHIMS"), "../shell/zsh")
		if dir != "" && !ours {
			return dir
		}
	}
	return ""
}

// ZshFolder makes the folder that an agent's ZDOTDIR names, and returns it, or "" if it cannot be made.
func ZshFolder(getenv func(string) string) string {
	home := getenv("HOME")
	own := cmp.Or(OwnZDOTDIR(getenv), home)
	dir := filepath.Join(home, zshFolders, strings.ReplaceAll(own, "/", "%"))
	if _, err := os.Stat(dir); err == nil {
		_ = returnZshFiles(dir) // what cannot be moved stays, and the installer reports it
		return dir
	}
	if !filepath.IsAbs(home) || os.MkdirAll(filepath.Dir(dir), 0o755) != nil {
		return ""
	}
	fresh, err := os.MkdirTemp(filepath.Dir(dir), "new") // another agent's zsh must never see half of it
	if err != nil {
		return ""
	}
	defer os.RemoveAll(fresh)
	err = os.WriteFile(filepath.Join(fresh, ".zshenv"), []byte(zshenv), 0o644)
	for _, name := range zshLinks {
		err = errors.Join(err, os.Symlink(filepath.Join(own, name), filepath.Join(fresh, name)))
	}
	if err == nil {
		err = os.Rename(fresh, dir)
	}
	if err != nil && !errors.Is(err, os.ErrExist) {
		return ""
	}
	return dir
}

// ReturnZshFiles moves to the person's own folder what programs have written to any agent's ZDOTDIR.
func ReturnZshFiles(home string) (err error) {
	folders, _ := os.ReadDir(filepath.Join(home, zshFolders))
	for _, folder := range folders {
		err = errors.Join(err, returnZshFiles(filepath.Join(home, zshFolders, folder.Name())))
	}
	return err
}

func returnZshFiles(dir string) (err error) {
	link, noLink := os.Readlink(filepath.Join(dir, ".zlogout"))
	entries, _ := os.ReadDir(dir)
	if noLink != nil {
		return noLink
	}
	for _, entry := range entries {
		path, own := filepath.Join(dir, entry.Name()), filepath.Join(filepath.Dir(link), entry.Name())
		_, absent := os.Lstat(own)
		switch {
		case entry.Type() == os.ModeSymlink:
		case entry.Name() == ".zshenv":
			text, _ := os.ReadFile(path)
			if added, intact := bytes.CutPrefix(text, []byte(zshenv)); intact && len(added) > 0 {
				err = errors.Join(err, moveAppended(path, own, added))
			}
		case absent == nil:
			err = errors.Join(err, returnCopy(path, own))
		case os.Rename(path, own) == nil:
			_ = os.Symlink(own, path) // for the program that put it there
		}
	}
	for _, name := range zshLinks {
		_ = os.Symlink(filepath.Join(filepath.Dir(link), name), filepath.Join(dir, name)) // restores a link that was removed
	}
	return err
}

// returnCopy deals with a file that a program has put in place of a link, as sed -i does. It moves only lines that were added at the end.
func returnCopy(path, own string) error {
	text, readErr := os.ReadFile(path)
	old, ownErr := os.ReadFile(own)
	added, extends := bytes.CutPrefix(text, old)
	if readErr != nil || ownErr != nil || !extends {
		return errors.New("a program wrote " + path + " in place of " + own + ": merge it into that, and remove it")
	}
	if len(added) > 0 {
		if err := AppendTo(own, added); err != nil {
			return err
		}
	}
	return errors.Join(os.Remove(path), os.Symlink(own, path))
}

func moveAppended(path, own string, added []byte) error {
	if err := AppendTo(own, added); err != nil {
		return err
	}
	return os.Truncate(path, int64(len(zshenv)))
}

// AppendTo adds lines to one of the person's start-up files, unless it has them already.
func AppendTo(path string, lines []byte) error {
	old, _ := os.ReadFile(path)
	if len(old) > 0 && !bytes.HasSuffix(old, []byte("\n")) {
		lines = append([]byte("\n"), lines...)
	}
	if bytes.HasSuffix(append([]byte("\n"), old...), append([]byte("\n"), lines...)) {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o644)
	if err != nil {
		return err
	}
	_, err = file.Write(lines)
	return errors.Join(err, file.Close())
}

// RemoveZshFolders removes the folders that [ZshFolder] made, but nothing that another program has left in them.
func RemoveZshFolders(home string) {
	root := filepath.Join(home, zshFolders)
	folders, _ := os.ReadDir(root)
	for _, folder := range folders {
		dir := filepath.Join(root, folder.Name())
		entries, _ := os.ReadDir(dir)
		for _, entry := range entries {
			path := filepath.Join(dir, entry.Name())
			if entry.Type() == os.ModeSymlink {
				_ = os.Remove(path)
			} else if text, _ := os.ReadFile(path); string(text) == zshenv {
				_ = os.Remove(path)
			}
		}
		_ = os.Remove(dir)
	}
	if os.Remove(root) == nil {
		_ = os.Remove(filepath.Dir(root))
	}
}
