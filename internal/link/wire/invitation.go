package wire

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"hash/crc32"
	"slices"
	"strings"
)

// A Server says where a network's NATS servers are, and how to verify them.
type Server struct {
	Addresses []string `json:"at"`            // HOST:PORT; any that answers will do
	Pin       []byte   `json:"pin,omitempty"` // of the embedded server's public key
	CA        []byte   `json:"ca,omitempty"`  // DER certificates, for an outside cluster; with none, the system's
}

// Embedded reports whether the admin machine runs the server.
func (s Server) Embedded() bool { return len(s.Pin) > 0 }

// ErrWrongServer reports a server that is not the one that the invitation pinned.
var ErrWrongServer = errors.New("the server there is not the one that the invitation named")

// Pin returns the fingerprint of a certificate's key.
func Pin(certificate *x509.Certificate) []byte {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return sum[:]
}

// TLS returns a client's settings. A pinned server is known by its key alone,
// so neither a tunnel's host name nor a wrong clock matters.
func (s Server) TLS() (*tls.Config, error) {
	if s.Embedded() {
		return &tls.Config{MinVersion: tls.VersionTLS13, InsecureSkipVerify: true, VerifyConnection: func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !slices.Equal(Pin(state.PeerCertificates[0]), s.Pin) {
				return ErrWrongServer
			}
			return nil
		}}, nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	authorities, err := x509.ParseCertificates(s.CA)
	if len(authorities) > 0 {
		config.RootCAs = x509.NewCertPool()
	}
	for _, authority := range authorities {
		config.RootCAs.AddCert(authority)
	}
	return config, err
}

// An Invitation is all that a machine needs to join. Its seed is a secret until it is used.
type Invitation struct {
	Server
	AdminKey PublicKey `json:"by"`
	Seed     string    `json:"seed"`
}

const codePrefix = "pt1_"

// Code encodes the invitation as one shell word, with a checksum that catches copying mistakes.
func (i Invitation) Code() string {
	data, _ := json.Marshal(i) // it holds nothing that can fail
	return codePrefix + base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(data, crc32.ChecksumIEEE(data)))
}

// ParseCode reads a code, even one that a terminal has wrapped. Its errors never repeat the code.
func ParseCode(code string) (invitation Invitation, err error) {
	code = strings.Trim(strings.Join(strings.Fields(code), ""), "'\"\ufeff")
	text, ok := strings.CutPrefix(code, codePrefix)
	if version, _, found := strings.Cut(code, "_"); !ok && found && len(version) > 2 && strings.TrimRight(version, "0123456789") == "pt" {
		return invitation, errors.New("this invitation is from a newer panetalk: upgrade panetalk on this machine")
	} else if !ok {
		return invitation, errors.New("that is not an invitation: a code starts with " + codePrefix + ", and panetalk link invite prints one on the machine that serves")
	}
	data, err := base64.RawURLEncoding.DecodeString(text)
	end := len(data) - crc32.Size
	if err != nil || end < 0 || crc32.ChecksumIEEE(data[:end]) != binary.BigEndian.Uint32(data[end:]) ||
		json.Unmarshal(data[:end], &invitation) != nil || len(invitation.Addresses) == 0 {
		return Invitation{}, errors.New("the code is cut short or mistyped: copy the whole of it again")
	}
	return invitation, nil
}
