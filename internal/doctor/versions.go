package doctor

import (
	"slices"

	"panetalk/hub"
	"panetalk/internal/versions"
)

// versions checks each program on PATH, and any other version of one that a live agent runs.
func (e *checker) versions(h *hub.Hub, found []versions.Installed) {
	if h != nil {
		agents, _ := e.roster() // the check of agents reports a failure
		for _, used := range versions.InUse(h, agents) {
			same := func(i versions.Installed) bool {
				return i.Name == used.Name && (i.Version == used.Version || used.Version == "")
			}
			if !slices.ContainsFunc(found, same) {
				found = append(found, used)
			}
		}
	}
	for _, installed := range found {
		if what, fix := installed.Verdict(); fix != "" {
			e.add(Finding{"versions", Warning, what, fix})
		} else {
			e.ok("versions", "%s", what)
		}
	}
}
