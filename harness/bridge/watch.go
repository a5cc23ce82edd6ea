package bridge

import (
	"os"
	"time"
)

// watch tells the plugin of mail, of receipts and of an upgrade, until hints is closed.
func (b *bridge) watch(hints <-chan struct{}, sent *outbox) {
	var soon <-chan time.Time
	for {
		select {
		case _, open := <-hints:
			if !open {
				return
			}
			b.tellUrgency()
			if b.program.changed() {
				b.emit(event{Event: "outdated"})
			}
		case <-b.active:
		case <-soon:
		}
		for _, news := range sent.news() {
			b.emit(event{Event: "receipt", Receipt: &news})
		}
		if soon = nil; sent.lively() {
			soon = time.After(receiptPoll)
		}
	}
}

// tellUrgency looks and writes as one, so that an older answer never follows a newer.
func (b *bridge) tellUrgency() {
	b.looking.Lock()
	defer b.looking.Unlock()
	urgency := b.conversation.Urgency()
	if urgency != "" || b.urgency != "" {
		b.emit(event{Event: "mail", Urgency: urgency})
	}
	b.urgency = urgency
}

func (b *bridge) poke() {
	select {
	case b.active <- struct{}{}:
	default:
	}
}

// A program is the file that this process was started from.
type program struct {
	path string
	file os.FileInfo // nil if unknown
}

func installed() program {
	path, _ := os.Executable()
	file, _ := os.Stat(path)
	return program{path, file}
}

// changed reports whether an upgrade has replaced the file, or an uninstall removed it.
func (p program) changed() bool {
	now, _ := os.Stat(p.path)
	return p.file != nil && (now == nil || !os.SameFile(p.file, now))
}
