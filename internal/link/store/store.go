// Package store keeps the link's own files, in a private folder inside the hub's.
package store

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"time"

	"panetalk/hub"
	"panetalk/hub/store"
	"panetalk/hub/store/disk"
	"panetalk/internal/link/wire"
)

// A Folder holds the link's files.
type Folder struct{ store.LinkDir }

// Of returns a hub's link folder, which need not exist.
func Of(h *hub.Hub) Folder { return Folder{h.Store().LinkDir()} }

func save(path string, value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	return disk.Write(path, append(data, '\n'))
}

func load(path string, value any) error {
	data, err := os.ReadFile(path)
	if err == nil && json.Unmarshal(data, value) != nil {
		return damaged(path)
	}
	return err
}

func damaged(path string) error {
	return fmt.Errorf("%s is damaged: restore it, or run panetalk link leave and link this machine again", path)
}

// Key returns this machine's key.
func (f Folder) Key() (wire.Key, error) {
	seed, err := os.ReadFile(f.KeyFile())
	if err != nil {
		return wire.Key{}, err
	}
	key, err := wire.KeyOf(seed)
	if err != nil {
		return key, damaged(f.KeyFile())
	}
	return key, nil
}

// EnsureKey is [Folder.Key], and makes one if there is none.
func (f Folder) EnsureKey() (wire.Key, error) {
	key, err := f.Key()
	if !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	seed, err := wire.NewSeed()
	if err == nil {
		err = disk.Write(f.KeyFile(), seed)
	}
	if err != nil {
		return key, err
	}
	return f.Key()
}

// A Config holds the settings that `serve` or `join` wrote. A machine that has one is linked.
type Config struct {
	Name     string         `json:"name"`
	AdminKey wire.PublicKey `json:"founder"`
	Server   wire.Server    `json:"server"`
	Listen   string         `json:"listen,omitempty"`   // on the machine that runs the embedded server
	Creds    string         `json:"creds,omitempty"`    // the path of an outside cluster's credentials
	Copies   int            `json:"replicas,omitempty"` // of each stream; 0 is three in a cluster
}

// Network returns the network that the machine is in.
func (c Config) Network() wire.Network { return wire.Network{AdminKey: c.AdminKey} }

// Config returns the settings, or fs.ErrNotExist on a machine that is not linked.
func (f Folder) Config() (config Config, err error) {
	if err = load(f.ConfigFile(), &config); err == nil && (config.Name == "" || config.AdminKey == "") {
		err = damaged(f.ConfigFile())
	}
	return config, err
}

// SetConfig stores the settings.
func (f Folder) SetConfig(config Config) error { return save(f.ConfigFile(), config) }

// An Invited is the admin machine's record of an invitation. It holds no secret.
type Invited struct {
	Key     wire.PublicKey `json:"key"`
	Expires time.Time      `json:"expires"`
	UsedBy  wire.PublicKey `json:"used_by,omitempty"`
}

// A Membership lists the linked machines. The admin machine's copy is authoritative, and holds the invitations too, by id.
type Membership struct {
	wire.Members
	Invited map[string]Invited `json:"invited,omitempty"`
}

// Membership returns the stored list, without the invitations that have expired.
func (f Folder) Membership() (Membership, error) {
	membership := Membership{Invited: map[string]Invited{}}
	err := load(f.MembersFile(), &membership)
	maps.DeleteFunc(membership.Invited, func(_ string, i Invited) bool { return time.Now().After(i.Expires) })
	return membership, err
}

// UpdateMembership changes the membership under a lock. If change fails, nothing is stored.
func (f Folder) UpdateMembership(change func(*Membership) error) error {
	return withLock(f.MembersLockFile(), func() error {
		membership, err := f.Membership()
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if err := change(&membership); err != nil {
			return err
		}
		return save(f.MembersFile(), membership)
	})
}

// WithCommandLock runs do while no other link command holds the lock.
func (f Folder) WithCommandLock(do func() error) error { return withLock(f.CommandLockFile(), do) }

func withLock(path string, do func() error) error {
	const timeout = 30 * time.Second
	lock, err := disk.Acquire(path, disk.AtMost(timeout))
	if busy, is := errors.AsType[*disk.Busy](err); is {
		return fmt.Errorf("%w: %s", err, busy.Advice())
	} else if err != nil {
		return err
	}
	defer lock.Release()
	return do()
}

// Published is what the server has been told of this machine's agents: a checksum of each one's description, by address.
type Published struct {
	Stream    time.Time         `json:"stream"` // when the stream that holds them was made
	Checksums map[string]uint64 `json:"cards"`
}

// Published returns what was last recorded, which may be out of date.
func (f Folder) Published() (published Published) {
	if load(f.PublishedFile(), &published) != nil || published.Checksums == nil {
		return Published{Checksums: map[string]uint64{}}
	}
	return published
}

// SetPublished records what the server has been told. That is cheap to rebuild, so it is not synced to disk.
func (f Folder) SetPublished(published Published) error {
	return disk.Replace(f.PublishedFile(), disk.JSON(published))
}
