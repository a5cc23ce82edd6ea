package mail

import (
	"path/filepath"

	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
)

// noteOutgoing lists a message for [plugin.Conversation.Outgoing], if a person attends its sender.
func noteOutgoing(h *store.Store, from *directory.Record, id string) {
	for _, r := range []*directory.Record{from, identity.ActsFor(h, from)} {
		if r.HasAbility(profile.CanTurns) {
			_ = disk.Replace(filepath.Join(h.OutgoingDir(r), id), nil) // the message has gone; the log has it in any case
			return
		}
	}
}
