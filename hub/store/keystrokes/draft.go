package keystrokes

import (
	"encoding/binary"
	"math/rand/v2"
	"os"
	"strings"
	"syscall"
	"time"

	"panetalk/hub/clock"
)

const (
	keepDraft    = time.Minute
	longestDraft = 4 << 10
	draftPrefix  = "draft:" // shows that the key was the right one
)

// A Draft is what programs have typed into a pane since its last Enter, which the guard checks together with the next keys.
//
// It is scrambled with a key that the hub does not hold: the inode and creation time of the server's socket. So a copy
// of the hub does not show it, and it ends with the server. That keeps nothing from a program that runs as the same user.
type Draft struct {
	At    clock.Moment `json:"at"`
	Nonce uint64       `json:"nonce"`
	Text  []byte       `json:"text"`
}

// SetDraft replaces the pane's draft.
func (p *Pane) SetDraft(text string) {
	p.Draft = Draft{}
	if text != "" {
		p.Draft = Draft{At: clock.Now(), Nonce: rand.Uint64()}
		p.Draft.Text = p.scramble([]byte(draftPrefix + text[max(0, len(text)-longestDraft):]))
	}
}

// DraftText returns the pane's draft, or "".
func (p *Pane) DraftText() string {
	if text, ok := strings.CutPrefix(string(p.scramble(p.Draft.Text)), draftPrefix); ok {
		return text
	}
	return ""
}

// scramble is its own inverse.
func (p *Pane) scramble(text []byte) []byte {
	if len(text) == 0 {
		return nil
	}
	var key [32]byte
	binary.LittleEndian.PutUint64(key[0:], p.Draft.Nonce)
	if socket, err := os.Stat(p.Server); err == nil {
		binary.LittleEndian.PutUint64(key[8:], uint64(socket.ModTime().UnixNano()))
		if stat, ok := socket.Sys().(*syscall.Stat_t); ok {
			binary.LittleEndian.PutUint64(key[16:], stat.Ino)
		}
	}
	stream := make([]byte, len(text))
	_, _ = rand.NewChaCha8(key).Read(stream) // it never fails
	for i := range stream {
		stream[i] ^= text[i]
	}
	return stream
}
