// Package link carries out the `panetalk link` commands, which connect machines so that their agents reach each other like
// local ones. The machine that ran `link serve` is the admin machine: it alone invites and revokes.
//
// The commands work on files, and leave one process running: see package transport for what it does, and package wire for the protocol.
package link

import (
	"cmp"
	"errors"
	"io/fs"
	"os"

	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/replication"
	"panetalk/internal/link/service"
	"panetalk/internal/link/store"
	"panetalk/internal/link/wire"
)

// A Machine is this machine, as the link's commands see it.
type Machine struct {
	hub     *hub.Hub
	folder  store.Folder
	service service.Service
	release string
	warn    func(string)
}

// Open returns the machine that a hub is on. release is panetalk's version, and warn gets non-fatal errors.
func Open(h *hub.Hub, release string, warn func(string)) *Machine {
	return &Machine{hub: h, folder: store.Of(h), service: service.For(h.Store().Dir()), release: release, warn: warn}
}

// loadSettings returns the settings and key of a machine that must have been linked.
func (m *Machine) loadSettings() (store.Config, wire.Key, error) {
	config, err := m.folder.Config()
	if errors.Is(err, fs.ErrNotExist) {
		return config, wire.Key{}, errs.NotLinked.New("%s is not linked to any other machine: "+
			"start with panetalk link serve, or panetalk link join CODE", m.hub.Store().Machine())
	}
	key, unread := m.folder.Key()
	return config, key, cmp.Or(err, unread)
}

// loadAdminSettings is loadSettings, for a command that only the admin machine may use.
func (m *Machine) loadAdminSettings(command string) (store.Config, error) {
	config, key, err := m.loadSettings()
	if err == nil && key.Public != config.AdminKey {
		err = errs.NotTheServer.New("only the machine that serves can %s: run it on %s", command, m.adminName(config))
	}
	return config, err
}

func (m *Machine) adminName(config store.Config) string {
	membership, _ := m.folder.Membership() // on error, the fallback name is used
	admin, _ := membership.ByID(config.AdminKey.ID())
	return cmp.Or(admin.Name, "the machine that serves")
}

// name returns what this machine will be called, which is the hub's name unless another is asked for.
func (m *Machine) name(asked string) (string, error) {
	if set := os.Getenv("PANETALK_MACHINE"); asked != "" && set != "" && set != asked {
		return "", errs.Usage.New("PANETALK_MACHINE names this machine %q, and would override --name: change or unset it", set)
	}
	name := cmp.Or(asked, m.hub.Store().Machine())
	if err := wire.CheckName(name); err != nil {
		return "", errs.BadName.New("%v", err)
	}
	return name, nil
}

// saveLinked records this machine as linked. The settings are written last, since their existence means that it is linked.
func (m *Machine) saveLinked(config store.Config, members wire.Members) error {
	err := m.folder.UpdateMembership(func(membership *store.Membership) error {
		*membership = store.Membership{Members: members}
		return nil
	})
	if err == nil {
		err = replication.NewLink(m.hub.Store()).Rename(config.Name)
	}
	if err != nil {
		return err
	}
	return m.folder.SetConfig(config)
}
