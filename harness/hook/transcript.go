package hook

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"panetalk/hub"
)

const (
	// recent is how much of a transcript's end is searched first, so that a long conversation costs no more than a short one.
	recent = 4 << 20
	// turnTail is how much of its end is searched for what the present turn has done.
	turnTail = 1 << 20
	interval = 20 * time.Millisecond
)

// A Transcript is the file in which a host stores a conversation, an entry a line.
type Transcript struct {
	Path string
	// Counts tells an entry of the conversation from the host's bookkeeping,
	// such as its note of a prompt that is only queued. If nil, every line counts.
	Counts func(line []byte) bool
}

// Confirm looks for the mail that was handed to the host and never confirmed,
// and records as placed what the transcript holds. Hosts write a little late,
// so it waits for that a while. It returns the rest, to be handed over again:
// marked as repeats if the transcript cannot be read.
func (t Transcript) Confirm(c *hub.Conversation, wait time.Duration) []hub.Message {
	missing, _ := c.Unplaced()
	if len(missing) == 0 {
		return nil
	}
	found := func(line []byte) bool {
		missing = slices.DeleteFunc(missing, func(m hub.Message) bool {
			if !HasHeader(line, m.ID) || (t.Counts != nil && !t.Counts(line)) {
				return false
			}
			_ = c.Placed(m.ID) // on failure the next look finds it again
			return true
		})
		return len(missing) == 0
	}
	start := max(0, t.Size()-recent)
	_, err := t.Search(start, wait, found)
	if len(missing) > 0 && start > 0 {
		_, err = t.Search(0, 0, found)
	}
	for i := range missing {
		missing[i].Repeat = t.Path == "" || (err != nil && !errors.Is(err, fs.ErrNotExist))
	}
	return missing
}

// Size is the transcript's length in bytes, or 0 while there is none.
func (t Transcript) Size() int64 {
	if info, err := os.Stat(t.Path); err == nil {
		return info.Size()
	}
	return 0
}

// Search shows each whole line from an offset to done, and waits a while for
// more, until done returns true. It reports whether it did.
func (t Transcript) Search(offset int64, wait time.Duration, done func(line []byte) bool) (found bool, err error) {
	for deadline := time.Now().Add(wait); ; time.Sleep(interval) {
		if found, err = t.scan(&offset, done); found || t.Path == "" || !time.Now().Before(deadline) {
			return found, err
		}
	}
}

// SearchTurn is [Transcript.Search] over the end that the present turn lies in. Its first line may be cut.
func (t Transcript) SearchTurn(wait time.Duration, done func(line []byte) bool) bool {
	found, _ := t.Search(max(0, t.Size()-turnTail), wait, done) // what cannot be read holds nothing
	return found
}

func (t Transcript) scan(offset *int64, done func(line []byte) bool) (bool, error) {
	file, err := os.Open(t.Path)
	if err != nil {
		return false, err
	}
	defer file.Close()
	lines := bufio.NewReaderSize(io.NewSectionReader(file, *offset, 1<<62), 64<<10)
	for {
		line, err := lines.ReadBytes('\n')
		if errors.Is(err, io.EOF) { // a torn last line is one that the host would skip on resume
			return false, nil
		} else if err != nil {
			return false, err
		}
		if *offset += int64(len(line)); done(line) {
			return true, nil
		}
	}
}

// HasHeader reports whether a line of JSON holds a message's header. Its bare
// id is not enough, and nor is a header that another message's body quotes.
func HasHeader(line []byte, id string) bool {
	part := []byte(" · id " + id)
	for at := 0; ; at += len(part) {
		next := bytes.Index(line[at:], part)
		if next < 0 {
			return false
		}
		at += next
		lineBreak := bytes.LastIndex(line[:at], []byte(`\n`))
		if lineBreak < 0 || !isQuoted(line[lineBreak+len(`\n`):at]) {
			return true
		}
	}
}

func isQuoted(text []byte) bool {
	return bytes.HasPrefix(text, []byte("> ")) || bytes.HasPrefix(text, []byte("&gt; "))
}
