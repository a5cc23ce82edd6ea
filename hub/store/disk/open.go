package disk

import (
	"encoding/json"
	"os"
	"path/filepath"
)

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
