package edit

import (
	"cmp"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// Replace writes a file by rename. A reader sees the old or the new one whole,
// and a program that is running keeps the file that it started from.
func Replace(path string, data []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".panetalk-*")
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
	temporary := filepath.Join(filepath.Dir(path), fmt.Sprintf(".panetalk-%d", os.Getpid()))
	if err := os.Symlink(target, temporary); err != nil {
		return err
	}
	defer os.Remove(temporary)
	return os.Rename(temporary, path)
}
