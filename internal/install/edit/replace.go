package edit

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// temporary starts the name of a file that has yet to be renamed.
const temporary = ".panetalk-new-"

// RemoveUnfinished removes from a folder the unfinished files of an installer that was killed.
func RemoveUnfinished(dir string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), temporary) {
			_ = os.Remove(filepath.Join(dir, entry.Name()))
		}
	}
}

// Replace writes a file atomically, by rename. A reader sees all of the old file or all of the new one, and a running
// program keeps the file that it started from.
func Replace(path string, data []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), temporary+"*")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(data)
	if err := cmp.Or(err, file.Chmod(mode), file.Sync(), file.Close()); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return os.Rename(file.Name(), path)
}

func replaceLink(path, target string) error {
	link := filepath.Join(filepath.Dir(path), fmt.Sprint(temporary, os.Getpid()))
	if err := os.Symlink(target, link); err != nil {
		return err
	}
	defer os.Remove(link)
	return os.Rename(link, path)
}
