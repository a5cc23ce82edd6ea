package identity

import (
	"cmp"
	"os"
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"panetalk/harness"
	"panetalk/hub/clock"
	"panetalk/hub/errs"
	"panetalk/hub/naming"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// MaxName is the length of the longest name or role.
const MaxName = 64

// NameHeld returns the error for a name that another agent has.
func NameHeld(name string, holder *directory.Record) *errs.Error {
	next := "choose another, or end that agent first"
	if holder.Life() == place.Unknown {
		next = "choose another. It cannot be checked from here; if it has ended, a person can run: panetalk takeover " + holder.Address
	}
	return errs.NameHeld.New("the name %q is held by %s at %s: %s",
		name, holder.Address, textutil.Escape(holder.Place.String()), next)
}

// LiveHolder returns whoever else on this machine has a name and is not known to be gone.
func LiveHolder(h *store.Store, name string, claimant *directory.Record) *directory.Record {
	if name == "" {
		return nil
	}
	for _, r := range h.Agents.ByName(name) {
		if r.Address != claimant.Address && !r.IsRemote() && r.Life() != place.Dead {
			return r
		}
	}
	return nil
}

// LastJoined returns the record that joined last, or nil.
func LastJoined(records []*directory.Record) *directory.Record {
	if len(records) == 0 {
		return nil
	}
	return slices.MaxFunc(records, func(a, b *directory.Record) int {
		if a.IsRemote() {
			return a.Joined.Wall.Compare(b.Joined.Wall) // by that machine's clock
		}
		return cmp.Compare(b.Joined.Age(), a.Joined.Age())
	})
}

// IsShared reports whether a process is a daemon that holds many conversations.
func IsShared(id place.ID) bool {
	process, err := place.Find(id.PID)
	return err == nil && process.ID == id && harness.Shared(process)
}

// CheckName keeps names to what cannot be mistaken for an address, a flag or a part of a header.
func CheckName(what, name string) *errs.Error {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !unicode.IsMark(r) && !strings.ContainsRune("-_.+/ ", r)
	}
	switch {
	case naming.Reserved(name):
		return errs.Reserved.New("the %s %q is reserved: choose another", what, name)
	case len([]rune(name)) > MaxName, strings.ContainsFunc(name, odd), strings.HasPrefix(name, "-"), name != strings.TrimSpace(name):
		return errs.BadName.New("%.80q is not a valid %s: use up to %d letters, digits and - _ . + /, "+
			"and start with a letter or digit", name, what, MaxName)
	}
	return nil
}

// Update changes an agent's record under the directory's lock, and stores it if it was only seen in a pane.
func Update(h *store.Store, r *directory.Record, change func(*directory.Record)) (*directory.Record, error) {
	lock, err := h.Agents.Lock(h.Timeout)
	if err != nil {
		return nil, h.Wrap(err)
	}
	defer lock.Release()
	amended := *cmp.Or(Local(h, r.Address), joinedSince(h, r), r)
	first := !amended.Stored()
	if first {
		amended.Joined = clock.Now()
	}
	change(&amended)
	claim := first && amended.Life() == place.Alive && !IsShared(amended.Process) && h.Agents.ByProcess(amended.Process) == nil
	return &amended, h.Wrap(h.Agents.Save(&amended, claim))
}

// joinedSince returns the record of an agent that has joined since it was seen in a pane as r. Nothing would read r's own mailbox.
func joinedSince(h *store.Store, r *directory.Record) *directory.Record {
	if r.Address != ProcessAddress(r.Harness, r.Process) {
		return nil
	}
	if joined := h.Agents.ByProcess(r.Process); joined != nil && joined.Stored() {
		return joined
	}
	return nil
}

// Persist stores an agent that was only seen in a pane, so that mail and rules have a record to go by.
func Persist(h *store.Store, r *directory.Record) (*directory.Record, error) {
	if !r.IsAgent() || r.Stored() || r.IsRemote() {
		return r, nil
	}
	where := r.Place
	if where.Cwd == "" && r.Life() == place.Alive && !IsShared(r.Process) {
		where = Locate(h, place.Ancestry(r.Process.PID))
	}
	return Update(h, r, func(current *directory.Record) {
		if current.Address == r.Address {
			current.Place = where
		}
	})
}

// Locate returns the place of the first process of an ancestry.
func Locate(h *store.Store, ancestry []place.Process) place.Place {
	where := muxes.All.Locate(ancestry)
	where.Machine = h.Machine()
	return where
}

// GuardsFirst reports whether a PATH leads to the guards before any multiplexer.
func GuardsFirst(path string) bool {
	for dir := range strings.SplitSeq(path, ":") {
		for _, name := range muxes.All.Names() {
			if _, err := os.Stat(dir + "/" + name); err == nil {
				return isGuardsFolder(dir)
			}
		}
	}
	return false
}

func isGuardsFolder(dir string) bool {
	return strings.HasSuffix(strings.TrimRight(dir, "/"), "/panetalk/shims")
}

// guardsFolder returns the guards' folder, wherever on a PATH it is, or "".
func guardsFolder(path string) string {
	for dir := range strings.SplitSeq(path, ":") {
		if isGuardsFolder(dir) {
			return dir
		}
	}
	return ""
}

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
	return "agent://" + naming.FileName(strings.ToLower(harness)) + "/" + naming.Derived(identity...)
}

// NonAgent returns this machine's person, scripts, tester or hub.
func NonAgent(h *store.Store, kind string) *directory.Record {
	who := UserName() + "@"
	if kind == naming.Hub {
		who = ""
	}
	return &directory.Record{Address: kind + "://" + who + h.Machine(), Place: place.Place{Machine: h.Machine()}}
}

// UserName goes by the user id, so that no variable changes an address.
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
