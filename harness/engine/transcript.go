package engine

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"
	"time"

	"panetalk/hub/mail"
)

const (
	// tailSize is how much of a transcript's end is searched first, so that a long conversation costs no more than a short one.
	tailSize     = 1 << 20
	pollInterval = 20 * time.Millisecond
)

// An Entry says what one line of a transcript is. The zero value is the harness's
// bookkeeping, such as a display-only line, or its record of a prompt that is only queued.
type Entry struct {
	// Input is an entry in which a plugin's mail reaches the model, also after a resume.
	Input bool
	// Answer is output of the agent's own model call. A compaction's summary is not.
	Answer bool
	// Compaction replaces the entries before it by a summary, except those whose ID is in Keeps.
	Compaction bool
	ID         string
	Keeps      []string
}

// A Transcript is the [Evidence] of a harness that stores its conversation in a file, with one JSON value a line.
type Transcript struct {
	Path  string
	Parse func(line []byte) Entry
	// Lag is how late the harness may be in storing what it was handed.
	Lag time.Duration
	// Unordered says that mail can be stored during a model call, so an answer after it does not prove it read.
	Unordered bool
}

// Find implements [Evidence].
func (t Transcript) Find(ids []string, wait bool) map[string]Status {
	lag := time.Duration(0)
	if wait {
		lag = t.Lag
	}
	start := max(0, t.Size()-tailSize)
	found, err := t.findFrom(start, ids, lag)
	if start > 0 && len(found) < len(ids) {
		found, err = t.findFrom(0, ids, 0)
	}
	missing := Absent
	if errors.Is(err, fs.ErrNotExist) && t.Path != "" {
		missing = Unsaved
	} else if err != nil {
		missing = Unknown
	}
	for _, id := range ids {
		if found[id] == "" {
			found[id] = missing
		} else if found[id] == Read && t.Unordered {
			found[id] = Stored
		}
	}
	return found
}

func (t Transcript) findFrom(offset int64, ids []string, wait time.Duration) (map[string]Status, error) {
	found, holders := map[string]Status{}, map[string]string{} // by message id; a holder is the entry that has it
	visit := func(line []byte) bool {
		named := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return !bytes.Contains(line, []byte(id)) })
		if len(named)+len(holders) == 0 {
			return false
		}
		entry := t.Parse(line)
		for id, holder := range holders {
			if entry.Answer {
				found[id] = Read
				delete(holders, id)
			} else if entry.Compaction && !slices.Contains(entry.Keeps, holder) {
				found[id] = Summarized
				delete(holders, id)
			}
		}
		for _, id := range named {
			if entry.Input && found[id] != Read && holds(line, id) {
				found[id], holders[id] = Stored, entry.ID
			}
		}
		return false
	}
	_, err := t.poll(wait, func() (bool, error) {
		_, err := t.scan(&offset, visit)
		return !slices.ContainsFunc(ids, func(id string) bool { return found[id] == "" || found[id] == Summarized }), err
	})
	return found, err
}

// holds reports whether any string in a line of JSON holds a message.
func holds(line []byte, id string) bool {
	for decoder := json.NewDecoder(bytes.NewReader(line)); ; {
		token, err := decoder.Token()
		if text, _ := token.(string); err != nil || mail.HoldsMessage(text, id) {
			return err == nil
		}
	}
}

// Size is the transcript's length in bytes, or 0 while there is none.
func (t Transcript) Size() int64 {
	if info, err := os.Stat(t.Path); err == nil {
		return info.Size()
	}
	return 0
}

// Search passes each complete line from an offset to done, and waits a while for more, until done
// returns true. It reports whether it did. An unreadable file counts as empty.
func (t Transcript) Search(offset int64, wait time.Duration, done func(line []byte) bool) bool {
	found, _ := t.poll(wait, func() (bool, error) { return t.scan(&offset, done) })
	return found
}

// SearchTail is [Transcript.Search] over the end of the file, where the current turn is. Its first line may be incomplete.
func (t Transcript) SearchTail(wait time.Duration, done func(line []byte) bool) bool {
	return t.Search(max(0, t.Size()-tailSize), wait, done)
}

// SearchNewest is [Transcript.SearchTail] for one line that is most likely among the last. It may pass done a line twice.
func (t Transcript) SearchNewest(wait time.Duration, done func(line []byte) bool) bool {
	const lastLines = 8 << 10 // bytes
	return t.Search(max(0, t.Size()-lastLines), 0, done) || t.SearchTail(wait, done)
}

func (t Transcript) poll(wait time.Duration, try func() (bool, error)) (bool, error) {
	for deadline := time.Now().Add(wait); ; time.Sleep(pollInterval) {
		if done, err := try(); done || t.Path == "" || !time.Now().Before(deadline) {
			return done, err
		}
	}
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
		if errors.Is(err, io.EOF) { // the harness would skip a partly written last line on resume
			return false, nil
		} else if err != nil {
			return false, err
		}
		*offset += int64(len(line))
		if done(line) {
			return true, nil
		}
	}
}
