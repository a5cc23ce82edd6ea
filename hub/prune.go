package hub

import (
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/hub/internal/disk"
	"panetalk/place"
)

const pruneEvery = time.Hour

// pruneLeftovers removes the small files that outlive their agents. It lists two folders, so it runs seldom.
func (h *Hub) pruneLeftovers() {
	stamp := h.file("prune.stamp")
	if info, err := os.Stat(stamp); err == nil && time.Since(info.ModTime()).Abs() < pruneEvery {
		return
	}
	if disk.Replace(stamp, nil) != nil {
		return
	}
	h.prunePairs()
	names, _ := disk.Names(h.file("hooks"))
	for _, name := range names {
		lasting := name == "locks" || strings.HasSuffix(name, "-quiet") // a person's setting
		if info, err := os.Lstat(h.file("hooks", name)); err == nil && !lasting && time.Since(info.ModTime()) > keepHistory {
			disk.Discard(h.file("hooks", name))
		}
	}
}

// prunePairs removes approvals and questions that have ended or whose agents are forgotten.
// A deny stays, since a forgotten conversation can be resumed under its address.
func (h *Hub) prunePairs() {
	names, _ := disk.Names(h.file("pairs"))
	for _, name := range names {
		var p pair
		if disk.ReadJSON(h.file("pairs", name), &p) != nil || p.State == pairDenied {
			continue
		}
		ended := slices.ContainsFunc(p.While, func(id place.ID) bool { return id.Life() == place.Dead })
		forgotten := time.Since(p.At) > keepNameless && (h.agents.ByAddress(p.From) == nil || h.agents.ByAddress(p.To) == nil)
		if ended || forgotten {
			disk.Discard(h.file("pairs", name))
			h.flag(flagApproval, strings.TrimSuffix(name, ".json"), false)
		}
	}
}
