package disk

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"golang.org/x/sys/unix"
)

// Open is os.OpenFile without its attempt to poll the file, which for a file on
// disk is five system calls that come to nothing. A command opens dozens.
func Open(path string, flags int) (*os.File, error) {
	fd, err := descriptor(path, flags)
	if err != nil {
		return nil, err
	}
	return os.NewFile(uintptr(fd), path), nil
}

func descriptor(path string, flags int) (int, error) {
	for {
		fd, err := unix.Open(path, flags|unix.O_CLOEXEC, 0o600)
		if err == nil {
			return fd, nil
		} else if !errors.Is(err, unix.EINTR) {
			return 0, &fs.PathError{Op: "open", Path: path, Err: err}
		}
	}
}

// create opens a file, and makes it and its folder if need be.
func create(path string, flags int) (file *os.File, err error) {
	err = InFolder(filepath.Dir(path), func() (err error) {
		file, err = Open(path, flags|os.O_CREATE)
		return err
	})
	return file, err
}

// Read is os.ReadFile in three system calls, for a small file.
func Read(path string) ([]byte, error) {
	fd, err := descriptor(path, unix.O_RDONLY|unix.O_NONBLOCK)
	if err != nil {
		return nil, err
	}
	defer func() { _ = unix.Close(fd) }()
	for data := make([]byte, 0, 1024); ; data = slices.Grow(data, 3*len(data)) {
		n, err := unix.Read(fd, data[len(data):cap(data)])
		if err != nil {
			return os.ReadFile(path) // which tries again, or names the failure
		}
		if data = data[:len(data)+n]; len(data) < cap(data) {
			return data, nil
		}
	}
}

// ReadJSON fills value from a file.
func ReadJSON(path string, value any) error {
	data, err := Read(path)
	if err != nil {
		return err
	}
	return json.Unmarshal(data, value)
}
