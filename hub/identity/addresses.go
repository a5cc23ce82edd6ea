package identity

import (
	"cmp"
	"os"
	"strconv"
	"strings"
	"sync"

	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/place"
)

// ProcessAddress returns the address of an agent that is known by its process alone.
func ProcessAddress(harness string, id place.ID) string {
	return NewAddress(harness, id.Boot, id.Namespace, strconv.Itoa(id.PID), strconv.FormatUint(id.Start, 10))
}

// ConversationAddress returns the address of a harness's conversation.
func ConversationAddress(h *store.Store, harness, conversation string) string {
	return NewAddress(harness, h.ID(), conversation)
}

// NewAddress returns the same address for the same harness and identity.
func NewAddress(harness string, identity ...string) string {
	return "agent://" + naming.FileName(strings.ToLower(harness)) + "/" + naming.HashID(identity...)
}

// NonAgent returns this machine's person, scripts, tester or hub.
func NonAgent(h *store.Store, kind string) *directory.Record {
	who := UserName() + "@"
	if kind == naming.Hub {
		who = ""
	}
	return &directory.Record{Address: kind + "://" + who + h.Machine(), Place: place.Place{Machine: h.Machine()}}
}

// UserName looks the name up by user id, so that no environment variable changes an address.
var UserName = sync.OnceValue(func() string {
	uid := strconv.Itoa(os.Getuid())
	users, _ := os.ReadFile("/etc/passwd")
	for line := range strings.Lines(string(users)) {
		if fields := strings.Split(line, ":"); len(fields) > 2 && fields[2] == uid {
			return fields[0]
		}
	}
	return cmp.Or(os.Getenv("USER"), os.Getenv("LOGNAME"), uid) // macOS keeps its users elsewhere
})
