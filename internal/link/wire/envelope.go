package wire

import (
	"bytes"
	"compress/gzip"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"strconv"

	"github.com/nats-io/nats.go"
)

// A Version says which others a machine can work with. New fields, and new
// kinds of item, are skipped by those who do not know them, and change neither number.
type Version struct {
	Protocol    int `json:"speaks"`
	MinProtocol int `json:"needs"` // the oldest protocol that a peer may use
}

// Current is this build's version.
var Current = Version{Protocol: 1, MinProtocol: 1}

// Mismatch says which of two machines must be upgraded, or "" if they work together.
func (v Version) Mismatch(name string, other Version, otherName string) string {
	switch {
	case other.MinProtocol > v.Protocol:
		return fmt.Sprintf("upgrade panetalk on %s, which is too old for %s", name, otherName)
	case v.MinProtocol > other.Protocol:
		return fmt.Sprintf("upgrade panetalk on %s, which is too old for %s", otherName, name)
	}
	return ""
}

const (
	headerSpeaks    = "Panetalk-Speaks"
	headerNeeds     = "Panetalk-Needs"
	headerEncoding  = "Panetalk-Encoding"
	headerSignature = "Panetalk-Signature"

	// MaxPayload fits the longest body in JSON's worst case, where escaping turns one byte into six.
	MaxPayload = 8 << 20
	// Large payloads are compressed, which lets a whole body through NATS's usual limit of 1 MiB.
	packAbove = 256 << 10
)

// ErrUnsigned reports a message that the machine it claims to be from did not sign.
var ErrUnsigned = errors.New("it is not signed by the machine that it claims to be from")

// Seal makes a signed message. The signature covers the subject, so a message
// cannot be passed off as one for another machine, network or purpose.
func (k Key) Seal(version Version, subject string, payload []byte) *nats.Msg {
	message := nats.NewMsg(subject)
	message.Data = payload
	if len(payload) > packAbove {
		message.Data = compress(payload)
		message.Header.Set(headerEncoding, "gzip")
	}
	message.Header.Set(headerSpeaks, strconv.Itoa(version.Protocol))
	message.Header.Set(headerNeeds, strconv.Itoa(version.MinProtocol))
	signature, _ := k.Sign(signedPart(subject, message.Header, message.Data)) // ed25519 cannot fail
	message.Header.Set(headerSignature, base64.RawStdEncoding.EncodeToString(signature))
	return message
}

// Open checks that the key's holder sealed a message, and returns what it holds.
func (k PublicKey) Open(subject string, header nats.Header, data []byte) ([]byte, Version, error) {
	signature, err := base64.RawStdEncoding.DecodeString(header.Get(headerSignature))
	if err != nil || !k.Signed(signedPart(subject, header, data), signature) {
		return nil, Version{}, ErrUnsigned
	}
	var version Version
	version.Protocol, _ = strconv.Atoi(header.Get(headerSpeaks)) // 0 is older than any
	version.MinProtocol, _ = strconv.Atoi(header.Get(headerNeeds))
	if header.Get(headerEncoding) == "" {
		return data, version, nil
	}
	data, err = decompress(data)
	return data, version, err
}

func compress(data []byte) []byte {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	_, _ = packer.Write(data) // writing to a buffer cannot fail
	_ = packer.Close()
	return packed.Bytes()
}

func decompress(data []byte) ([]byte, error) {
	unpacker, err := gzip.NewReader(bytes.NewReader(data))
	if err == nil {
		data, err = io.ReadAll(io.LimitReader(unpacker, MaxPayload+1))
	}
	if err != nil || len(data) > MaxPayload {
		return nil, errors.New("it cannot be unpacked, or is too large")
	}
	return data, nil
}

func signedPart(subject string, header nats.Header, data []byte) []byte {
	return append(fmt.Appendf(nil, "panetalk link\n%q %q %q %q\n",
		subject, header.Get(headerSpeaks), header.Get(headerNeeds), header.Get(headerEncoding)), data...)
}

// PartSize is what a slow network carries well within a NATS server's usual write deadline of ten seconds.
const PartSize = 15 << 10

// partHeader begins a part. A whole batch begins with JSON instead.
const partHeader = "part %x %d %d\n"
