// Package disk has the hub's file operations: atomic writes, appended lines, locks and wake-up files. Everything
// that it creates is private to the user, and missing folders are created as needed.
package disk

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"time"

	"panetalk/hub/naming"
)

const stagePrefix = ".new-"

// Stage writes data to a new hidden file in dir, syncs it if it is to be durable, and
// returns its path, ready to be renamed into place. A failure leaves nothing behind.
func Stage(dir string, data []byte, durable bool) (string, error) {
	file, err := create(filepath.Join(dir, stagePrefix+naming.Random()), os.O_WRONLY|os.O_EXCL)
	if err != nil {
		return "", err
	}
	if _, err = file.Write(data); err == nil && durable {
		err = file.Sync()
	}
	if err = errors.Join(err, file.Close()); err != nil {
		Discard(file.Name())
		return "", err
	}
	return file.Name(), nil
}

// Staged returns the paths of the files that [Stage] has put in dir, and of no others.
func Staged(dir string) (paths []string) {
	files, _ := os.ReadDir(dir)
	for _, file := range files {
		if naming.IsID(stagePrefix, file.Name()) {
			paths = append(paths, filepath.Join(dir, file.Name()))
		}
	}
	return paths
}

// Write replaces a file in one step, so that it survives a power cut.
func Write(path string, data []byte) error {
	if err := replace(path, data, true); err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// Replace is [Write] without the syncs, for data that is useless once its process ends.
func Replace(path string, data []byte) error { return replace(path, data, false) }

func replace(path string, data []byte, durable bool) error {
	staged, err := Stage(filepath.Dir(path), data, durable)
	if err != nil {
		return err
	}
	if err = os.Rename(staged, path); err != nil {
		Discard(staged)
	}
	return err
}

// Swap is [Replace] for a file that means nothing after a reboot, when it may be
// empty. ext4 starts to write a file out as it is renamed over another, which
// costs more than all the rest of a hook; exchanging the two names does not.
func Swap(path string, data []byte) error {
	staged, err := Stage(filepath.Dir(path), data, false)
	if err != nil {
		return err
	}
	if exchange(staged, path) != nil { // there is no such file yet, or no such call
		if err = os.Rename(staged, path); err == nil {
			return nil
		}
	}
	Discard(staged)
	return err
}

// Append adds one line to a file in a single write. It starts with a line break, so that a
// line left partly written by a full disk cannot merge with this one.
func Append(path string, line []byte) error {
	file, err := create(path, os.O_APPEND|os.O_WRONLY)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte{'\n'}, line...))
	return errors.Join(err, file.Close())
}

// WriteSymlink makes path a symbolic link that holds a short text: the cheapest
// index entry there is, since it is written and read in one call.
func WriteSymlink(path, text string) error {
	return InFolder(filepath.Dir(path), func() error {
		err := os.Symlink(text, path)
		if !errors.Is(err, fs.ErrExist) {
			return err
		}
		staged := filepath.Join(filepath.Dir(path), stagePrefix+filepath.Base(path))
		Discard(staged)
		if err := os.Symlink(text, staged); err != nil {
			return err
		}
		return os.Rename(staged, path)
	})
}

// Names lists a folder in no order, without hidden files. A missing folder is empty.
func Names(dir string) ([]string, error) {
	folder, err := os.Open(dir)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	defer folder.Close()
	names, err := folder.Readdirnames(-1)
	return slices.DeleteFunc(names, func(name string) bool { return name[0] == '.' }), err
}

// Paths is [Names] with the folder before each name. One that cannot be listed is empty.
func Paths(dir string) []string {
	paths, _ := Names(dir)
	for i, name := range paths {
		paths[i] = filepath.Join(dir, name)
	}
	return paths
}

// JSON encodes one of the hub's own records, none of which can fail to encode.
func JSON(value any) []byte {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return data
}

// Backward yields a file's lines from last to first, and reads no further than
// the caller goes. A file that cannot be read has none.
func Backward(path string) iter.Seq[[]byte] {
	const chunk = 32 << 10
	return func(yield func([]byte) bool) {
		file, err := os.Open(path)
		if err != nil {
			return
		}
		defer file.Close()
		info, err := file.Stat()
		if err != nil {
			return
		}
		var partial []byte
		for end := info.Size(); end > 0; end -= chunk {
			data := make([]byte, min(end, chunk))
			if _, err := file.ReadAt(data, end-int64(len(data))); err != nil {
				return
			}
			lines := bytes.Split(append(data, partial...), []byte{'\n'})
			if end > chunk {
				partial, lines = lines[0], lines[1:]
			}
			for _, line := range slices.Backward(lines) {
				if len(line) > 0 && !yield(line) {
					return
				}
			}
		}
	}
}

// create opens a file, and makes it and its folder if need be.
func create(path string, flags int) (file *os.File, err error) {
	err = InFolder(filepath.Dir(path), func() (err error) {
		file, err = os.OpenFile(path, flags|os.O_CREATE, 0o600)
		return err
	})
	return file, err
}

// ReadJSON fills value from a file.
func ReadJSON(path string, value any) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}

// Exists reports whether anything is at path.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// ModTime returns when a file was last written, or the zero time if there is none.
func ModTime(path string) time.Time {
	info, err := os.Lstat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

// Discard removes files and ignores errors, for files that do no harm if they stay.
func Discard(paths ...string) {
	for _, path := range paths {
		_ = os.Remove(path)
	}
}

// DiscardOld is [Discard] for those of the files that have not been written for some time.
func DiscardOld(age time.Duration, paths ...string) {
	for _, path := range paths {
		if at := ModTime(path); !at.IsZero() && time.Since(at) > age {
			Discard(path)
		}
	}
}

// Remove removes a file for good. One that is not there is no error.
func Remove(path string) error {
	if err := os.Remove(path); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	return SyncFolder(filepath.Dir(path))
}

// SyncFolder makes the names in a folder durable.
func SyncFolder(dir string) error {
	folder, err := os.Open(dir)
	if err != nil {
		return err
	}
	return errors.Join(folder.Sync(), folder.Close())
}

// InFolder runs do, and if it fails because dir is missing, creates dir and runs it again.
func InFolder(dir string, do func() error) error {
	if err := do(); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := makeFolder(dir); err != nil {
		return err
	}
	return do()
}

// makeFolder makes dir and its parents, durably.
func makeFolder(dir string) error {
	parent := filepath.Dir(dir)
	err := os.Mkdir(dir, 0o700)
	if errors.Is(err, fs.ErrNotExist) && parent != dir {
		if err = makeFolder(parent); err == nil {
			err = os.Mkdir(dir, 0o700)
		}
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	} else if err != nil {
		return err
	}
	return SyncFolder(parent)
}
