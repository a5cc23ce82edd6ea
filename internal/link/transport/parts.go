package transport

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"time"

	"panetalk/internal/link/wire"
)

// sendParts sends a large batch in pieces. An outside server's limits, of size and of time, apply to each message.
func (s *session) sendParts(subject string, batch []byte) error {
	defer s.traffic.partsOut.Store(0)
	parts := wire.Split(batch)
	for i, part := range parts {
		s.traffic.partsOut.Store(int64(len(parts)-i) * wire.PartSize)
		if err := s.publish(subject, part); err != nil {
			return err
		}
	}
	return nil
}

// receivePart stores a part, which the server then forgets, and gives the hub the batch once it is whole.
func (s *session) receivePart(from wire.Machine, part wire.Part, waited time.Duration) error {
	name := "parts-" + from.Key.ID()
	before, err := os.ReadFile(s.folder.File(name))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if len(before) < part.Offset { // a repeat after the end, or the server lost the start and the sender will be asked again
		return nil
	}
	whole := append(before[:part.Offset], part.Data...)
	if len(whole) < part.Total {
		s.traffic.partsIn.Store(int64(len(whole)))
		return s.folder.Write(name, whole)
	}
	if batch, err := part.Join(whole); err != nil {
		s.link.Dropped(from.Name, fmt.Sprintf("a message from the network was dropped: %v", err))
	} else if err := s.link.Receive(from.Name, batch, waited); err != nil {
		return err
	}
	_ = os.Remove(s.folder.File(name)) // a batch of one part has no file, and the next batch replaces one that stays
	return nil
}
