package wire

import (
	"bytes"
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
)

// A Part is a piece of a compressed batch. Parts are sent in order, and only to a machine whose heartbeat says that it takes them.
type Part struct {
	Sum           []byte // SHA-256 of the whole
	Offset, Total int
	Data          []byte
}

// Split cuts a batch into the payloads of its parts.
func Split(batch []byte) (payloads [][]byte) {
	whole := compress(batch)
	sum := sha256.Sum256(whole)
	for data := range slices.Chunk(whole, PartSize) {
		payloads = append(payloads, append(fmt.Appendf(nil, partHeader, sum, len(payloads)*PartSize, len(whole)), data...))
	}
	return payloads
}

// ParsePart reads a payload, if it is a part.
func ParsePart(payload []byte) (part Part, ok bool) {
	header, data, _ := bytes.Cut(payload, []byte("\n"))
	part.Data = data
	_, err := fmt.Sscanf(string(header)+"\n", partHeader, &part.Sum, &part.Offset, &part.Total)
	return part, err == nil && 0 <= part.Offset && part.Offset < part.Total && part.Total <= MaxPayload
}

// Join returns the batch that the data of all parts make up.
func (p Part) Join(whole []byte) ([]byte, error) {
	if sum := sha256.Sum256(whole); !bytes.Equal(sum[:], p.Sum) {
		return nil, errors.New("its parts do not belong together")
	}
	return decompress(whole)
}
