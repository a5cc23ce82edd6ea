package hub

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"
	"sync"
	"syscall"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/rules"
)

const maxRules = 1 << 20

// A rulebook keeps the rules for as long as their file stays the same.
type rulebook struct {
	sync.Mutex
	stamp string
	rules *rules.Rules
}

// rules returns the rules in force: the file's, else the last good ones, else a lock-out.
func (h *Hub) rules() *rules.Rules {
	stamp := "none"
	if info, err := os.Stat(h.rulesFile); err == nil {
		stamp = fmt.Sprint(info.Size(), info.ModTime().UnixNano(), info.Mode())
	}
	h.rulebook.Lock()
	defer h.rulebook.Unlock()
	if h.rulebook.stamp != stamp {
		h.rulebook.stamp, h.rulebook.rules = stamp, h.loadRules()
	}
	return h.rulebook.rules
}

func (h *Hub) loadRules() *rules.Rules {
	lastGood := h.file("rules.good")
	current, text, err := readRules(h.rulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		disk.Discard(lastGood)
		return rules.Default()
	} else if err == nil {
		if kept, missing := disk.Read(lastGood); missing != nil || string(kept) != text {
			_ = disk.Write(lastGood, []byte(text)) // without the copy, a later slip locks agents out
		}
		return current
	}
	if kept, _, unusable := readRules(lastGood); unusable == nil {
		h.warnf("%v; the last good rules stay in force", err)
		return kept
	}
	h.warnf("%v; until it is fixed only people may send", err)
	locked := rules.Default()
	locked.Locked = true
	return locked
}

func readRules(path string) (*rules.Rules, string, error) {
	file, err := disk.Open(path, os.O_RDONLY|syscall.O_NONBLOCK) // else a pipe would hold every command up
	if errors.Is(err, fs.ErrNotExist) && disk.Exists(path) {
		return nil, "", fmt.Errorf("%s is a link to nothing: mend it, or remove it to have the defaults", path)
	} else if err != nil {
		return nil, "", err
	}
	defer file.Close()
	if info, err := file.Stat(); err == nil && info.Mode()&(fs.ModeDir|fs.ModeNamedPipe) != 0 {
		return nil, "", fmt.Errorf("%s is a folder or a pipe: put a file there, or remove it to have the defaults", path)
	}
	text, err := ReadText(file, maxRules)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %w", path, err)
	}
	parsed, err := rules.Parse(text)
	if err != nil {
		return nil, "", fmt.Errorf("%s: %s", path, Inert(err.Error()))
	}
	return parsed, text, nil
}

// CheckRules returns the path of the rules file, whether there is one, and what is wrong with it.
// It warns of a rule that seems to cover nobody.
func (h *Hub) CheckRules() (path string, exists bool, err error) {
	_, _, err = readRules(h.rulesFile)
	if errors.Is(err, fs.ErrNotExist) {
		return h.rulesFile, false, nil
	} else if err != nil {
		return h.rulesFile, true, failure(BadInput, rules.CodeBroken, "%v", err)
	}
	if doubt := h.rules().Doubt(h.isNameAlone); doubt != nil { // rules also keeps it as the last good one
		h.warnf("%s: %s", h.rulesFile, Inert(doubt.Error()))
	}
	return h.rulesFile, true, nil
}

// isNameAlone reports whether a word is an agent's name, and no agent's role.
func (h *Hub) isNameAlone(word string) bool {
	if len(h.agents.ByName(word)) == 0 {
		return false
	}
	records, _ := h.records()
	return !slices.ContainsFunc(records, func(r *record) bool { return h.hasRole(r, word) })
}

// cite names the line of the rules that decided something, or the key whose default did.
func (h *Hub) cite(source rules.Source) string {
	if source.Key == "" {
		return ""
	}
	if line := h.rules().Line(source); line > 0 {
		return fmt.Sprintf("%s line %d", h.rulesFile, line)
	}
	return "the default of " + source.Key
}
