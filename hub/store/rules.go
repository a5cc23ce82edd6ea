package store

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"sync"
	"syscall"

	"panetalk/hub/rules"
	"panetalk/hub/store/disk"
	"panetalk/internal/textfile"
	"panetalk/internal/textutil"
)

const maxRules = 1 << 20

// A rulebook caches the rules for as long as their file stays the same.
type rulebook struct {
	sync.Mutex
	stamp string
	rules *rules.Rules
}

// Rules returns the active rules: the file's, else the last valid ones, else rules that let only people send.
func (h *Store) Rules() *rules.Rules {
	stamp := "none"
	if info, err := os.Stat(h.RulesFile); err == nil {
		stamp = fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
	}
	h.rulebook.Lock()
	defer h.rulebook.Unlock()
	if h.rulebook.stamp != stamp {
		h.rulebook.stamp, h.rulebook.rules = stamp, h.loadRules()
	}
	return h.rulebook.rules
}

func (h *Store) loadRules() *rules.Rules {
	lastGood := h.file("rules.good")
	current, text, err := ReadRules(h.RulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		disk.Discard(lastGood)
		return rules.Default()
	} else if err == nil {
		if kept, missing := os.ReadFile(lastGood); missing != nil || string(kept) != text {
			_ = disk.Write(lastGood, []byte(text)) // without the copy, a later mistake in the file locks agents out
		}
		return current
	}
	if kept, _, unusable := ReadRules(lastGood); unusable == nil {
		h.Warnf("%v; the last good rules stay in force", err)
		return kept
	}
	h.Warnf("%v; until it is fixed only people may send", err)
	locked := rules.Default()
	locked.Locked = true
	return locked
}

// ReadRules returns the rules in a file, and its text.
func ReadRules(path string) (*rules.Rules, string, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0o600) // else a pipe would hold every command up
	if errors.Is(err, fs.ErrNotExist) && disk.Exists(path) {
		return nil, "", fmt.Errorf("%s is a broken symbolic link: fix it, or remove it to use the defaults", path)
	} else if err != nil {
		return nil, "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeDir|fs.ModeNamedPipe) != 0 {
		return nil, "", fmt.Errorf("%s is a folder or a pipe: put a file there, or remove it to use the defaults", path)
	}
	text, err := textfile.Read(file, maxRules)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	parsed, err := rules.Parse(text)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %s", path, textutil.Escape(err.Error()))
	}
	return parsed, text, nil
}

// Cite names the line of the rules that decided something, or the key whose default did.
func (h *Store) Cite(source rules.Source) string {
	if source.Key == "" {
		return ""
	}
	if line := h.Rules().Line(source); line > 0 {
		return fmt.Sprintf("%s line %d", h.RulesFile, line)
	}
	return "the default of " + source.Key
}
