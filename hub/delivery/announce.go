package delivery

import (
	"cmp"
	"fmt"
	"strings"

	"panetalk/hub/naming"
	"panetalk/hub/notify"
	"panetalk/hub/store"
	"panetalk/hub/store/mailbox"
	"panetalk/internal/textutil"
)

// announce tells the person of a message to them, unless a multiplexer's plugin is there to do it.
func announce(h *store.Store, header *mailbox.Header, body string) {
	if naming.Kind(header.To.Address) != naming.Human || naming.Kind(header.From.Address) == naming.Human || h.HasAnnouncer() {
		return
	}
	from, text := header.From.Label(), cmp.Or(header.Subject, body)
	if naming.Kind(header.From.Address) == naming.Hub { // its subject is only a code
		from = "panetalk"
		text, _, _ = strings.Cut(body, "\n")
	}
	notify.Person(h, fmt.Sprintf("%.40s: %.80s", from, strings.Join(textutil.OpeningWords(text), " ")))
}
