package membership

import (
	"cmp"
	"strings"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
)

// Rename stores another name for one of this machine's agents. As in [Join], it takes on the restrictions of that name's last holder.
func Rename(h *store.Store, r *directory.Record, name string) (*directory.Record, error) {
	if name == "" {
		return nil, errs.BadName.New("the new name is empty: give one")
	}
	if problem := identity.CheckName("name", name); problem != nil {
		return nil, problem
	}
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return nil, h.Wrap(err)
	}
	defer lock.Release()
	renamed := *cmp.Or(identity.Local(h, r.Address), r)
	if holder := identity.LiveHolder(h, name, &renamed); holder != nil {
		return nil, identity.NameHeld(name, holder)
	}
	if !strings.EqualFold(name, renamed.Name) {
		if err := resumeNamesake(h, &renamed, name); err != nil {
			return nil, h.Wrap(err)
		}
	}
	renamed.Name = name
	return &renamed, h.Wrap(h.Agents.Save(&renamed, false))
}
