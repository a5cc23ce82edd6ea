package hub

import (
	"os"
	"slices"

	"panetalk/hub/internal/disk"
	"panetalk/hub/internal/ident"
)

// everyone stands in the folder of paused mailboxes for all of them.
const everyone = "all"

func (h *Hub) paused(r *record) bool {
	return isAgent(r) && (disk.Exists(h.file("paused", everyone)) || h.pausedByName(r))
}

func (h *Hub) pausedByName(r *record) bool {
	return slices.ContainsFunc(r.Addresses(), func(address string) bool { return disk.Exists(h.file("paused", ident.Box(address))) })
}

func (h *Hub) pause(agents []*record) (string, error) {
	if len(agents) == 0 {
		return "every agent's mail is held until: panetalk resume --all", disk.Write(h.file("paused", everyone), nil)
	}
	return "the mail of " + h.label(agents[0]) + " is held until you resume it", disk.Write(h.file("paused", ident.Box(agents[0].Address)), nil)
}

func (h *Hub) resume(agents []*record) (string, error) {
	records, err := h.records()
	if err != nil {
		return "", err
	}
	done := "every agent's mail is released"
	if len(agents) == 0 {
		err, agents = os.RemoveAll(h.file("paused")), records
	} else {
		done, err = "the mail of "+h.label(agents[0])+" is released", h.resumeOne(agents[0], records)
	}
	for _, r := range agents {
		h.mail.Bell(ident.Box(r.Address)).Ring()
	}
	return done, err
}

// resumeOne releases one agent. After a pause of all, the others stay paused, each on its own.
func (h *Hub) resumeOne(r *record, records []*record) error {
	if disk.Exists(h.file("paused", everyone)) {
		for _, other := range records {
			if _, err := h.pause([]*record{other}); err != nil {
				return err
			}
		}
		disk.Discard(h.file("paused", everyone))
	}
	for _, address := range r.Addresses() {
		disk.Discard(h.file("paused", ident.Box(address)))
	}
	if h.paused(r) {
		return os.Remove(h.file("paused", ident.Box(r.Address))) // for the reason
	}
	return nil
}
