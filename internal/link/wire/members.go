package wire

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Machine is a member of a network, or was one.
type Machine struct {
	Name    string    `json:"name"`
	Key     PublicKey `json:"key"`
	Revoked bool      `json:"revoked,omitempty"`
}

// Members is the admin machine's list of machines. Each machine keeps the copy with the highest serial.
type Members struct {
	Serial   int       `json:"serial"`
	Machines []Machine `json:"machines"`
}

// ByID returns the machine whose key has an id, revoked or not.
func (m Members) ByID(id string) (Machine, bool) {
	return m.find(func(machine Machine) bool { return machine.Key.ID() == id })
}

// ByName returns the member with a name, ignoring case.
func (m Members) ByName(name string) (Machine, bool) {
	return m.find(func(machine Machine) bool { return !machine.Revoked && strings.EqualFold(machine.Name, name) })
}

func (m Members) find(test func(Machine) bool) (Machine, bool) {
	if i := slices.IndexFunc(m.Machines, test); i >= 0 {
		return m.Machines[i], true
	}
	return Machine{}, false
}

// Others returns the members other than self.
func (m Members) Others(self PublicKey) []Machine {
	return slices.DeleteFunc(slices.Clone(m.Machines), func(machine Machine) bool {
		return machine.Revoked || machine.Key == self || CheckName(machine.Name) != nil
	})
}

// Add makes a machine a member.
func (m *Members) Add(machine Machine) {
	m.Serial, m.Machines = m.Serial+1, append(m.Machines, machine)
}

// Revoke ends a key's membership for good. Its name is free again.
func (m *Members) Revoke(key PublicKey) {
	m.Serial++
	for i := range m.Machines {
		m.Machines[i].Revoked = m.Machines[i].Revoked || m.Machines[i].Key == key
	}
}

// CheckName keeps a machine's name to what is safe in an address and a header.
func CheckName(name string) error {
	const longest = 64
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.", r)
	}
	if name == "" || len(name) > longest || name[0] == '-' || strings.ContainsFunc(name, odd) {
		return fmt.Errorf("invalid machine name %.80q: use up to %d letters, digits and - _ . with --name", name, longest)
	}
	return nil
}

// A Request is sent to the admin machine. It is signed with an invitation's key to join, or with a member's key to leave.
type Request struct {
	Leave bool      `json:"leave,omitempty"`
	Name  string    `json:"name,omitempty"`
	Key   PublicKey `json:"key,omitempty"`
	Proof []byte    `json:"proof,omitempty"` // that key's signature of the request's subject
}

// An Answer is the admin machine's response to a [Request].
type Answer struct {
	Code    string  `json:"code,omitempty"` // why it was refused
	Message string  `json:"message,omitempty"`
	Members Members `json:"members,omitzero"`
}

// The reasons for which a request is refused.
const (
	CodeInvitation = "invitation-spent"
	CodeNameTaken  = "name-held"
	CodeRevoked    = "revoked"
	CodeVersion    = "version"
	CodeBadRequest = "bad-request"
	CodeFailed     = "link-failed"
)
