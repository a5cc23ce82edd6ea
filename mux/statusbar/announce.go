package statusbar

import (
	"fmt"
	"hash/fnv"
	"os"
	"slices"
	"strings"

	"panetalk/hub"
	"panetalk/hub/mail"
	"panetalk/hub/overview"
	"panetalk/internal/render"
)

// An announcer writes the notification of the person's new mail for one server. It saves the ids to disk first, so a restart or a
// crash never announces a message again.
type announcer struct {
	hub    *hub.Hub
	socket string
	told   []string // the unread ids as last seen; nil until they are loaded
}

// next returns one line for all the mail that is new since the last call, or "".
func (a *announcer) next() string {
	if a.told == nil {
		stored, _ := os.ReadFile(a.file())
		a.told = strings.Fields(string(stored))
	}
	unread, _ := overview.Outstanding(a.hub.Store())
	known := make(map[string]bool, len(a.told))
	for _, id := range a.told {
		known[id] = true
	}
	fresh := slices.DeleteFunc(slices.Clone(unread), func(id string) bool { return known[id] })
	if len(fresh) == 0 {
		return ""
	}
	a.told = unread
	if draft := a.file() + ".new"; os.WriteFile(draft, []byte(strings.Join(unread, "\n")), 0o600) == nil {
		_ = os.Rename(draft, a.file()) // on a full disk, the ids are kept only in memory
	}
	first, found := mail.ForPerson(a.hub.Store(), fresh[0])
	if !found {
		return fmt.Sprintf("%d unread", len(unread))
	}
	return notice(first, len(fresh)-1)
}

func notice(m hub.Message, others int) string {
	if strings.HasPrefix(m.From, "hub://") {
		m.FromName, m.Subject = "panetalk", "" // its subject is only a code
		m.Body, _, _ = strings.Cut(m.Body, "\n")
	}
	text := short(m.FromName)
	if others > 0 {
		text += fmt.Sprintf(" (and %d more)", others)
	}
	return text + ": " + render.Gist(m)
}

func (a *announcer) file() string {
	name := fnv.New64a()
	name.Write([]byte(a.socket))
	return a.hub.Store().PluginFile(fmt.Sprintf("announced-%x", name.Sum64()))
}
