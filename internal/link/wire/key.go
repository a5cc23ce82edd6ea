// Package wire defines the protocol between linked machines: keys, signatures, NATS subjects, permissions, the list of
// members, and invitations. It does no I/O.
package wire

import (
	"crypto/ed25519"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strings"

	"github.com/nats-io/nkeys"
)

// A PublicKey identifies a machine. It is a NATS user key.
type PublicKey string

// ID is the short form of a key, as used in subjects and consumers' names.
func (k PublicKey) ID() string {
	sum := sha256.Sum256([]byte(k))
	return strings.ToLower(base32.StdEncoding.EncodeToString(sum[:10]))
}

// Signed reports whether the key's holder signed data.
func (k PublicKey) Signed(data, signature []byte) bool {
	pair, err := nkeys.FromPublicKey(string(k))
	return err == nil && nkeys.IsValidPublicUserKey(string(k)) && pair.Verify(data, signature) == nil
}

// A Key is a private key. Printing it shows only the public part.
type Key struct {
	Public PublicKey
	Sign   func(data []byte) ([]byte, error) // in the form that a NATS client wants
}

// NewSeed returns the secret from which [KeyOf] makes a new key.
func NewSeed() ([]byte, error) {
	pair, err := nkeys.CreateUser()
	if err != nil {
		return nil, err
	}
	return pair.Seed()
}

// KeyOf returns the key of a seed.
func KeyOf(seed []byte) (Key, error) {
	pair, err := nkeys.FromSeed([]byte(strings.TrimSpace(string(seed))))
	if err != nil {
		return Key{}, fmt.Errorf("not a key: %w", err)
	}
	public, err := pair.PublicKey()
	if err != nil {
		return Key{}, err
	}
	private, err := pair.PrivateKey()
	if err != nil {
		return Key{}, err
	}
	// The pair would derive this again for each signature, which doubles its cost.
	raw, err := nkeys.Decode(nkeys.PrefixBytePrivate, private)
	return Key{PublicKey(public), func(data []byte) ([]byte, error) { return ed25519.Sign(raw, data), nil }}, err
}
