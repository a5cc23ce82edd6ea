package disk

import (
	"bytes"
	"iter"
	"os"
	"slices"
)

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
