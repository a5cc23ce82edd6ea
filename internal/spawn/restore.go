package spawn

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"strings"
	"sync"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/roster"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/internal/textutil"
	"panetalk/mux"
	"panetalk/mux/muxes"
	"panetalk/place"
)

// restoresAtOnce limits how many harnesses start together, so that they do not make each other time out.
const restoresAtOnce = 4

// The outcomes of a restore.
const (
	Restored = "restored"
	Running  = "running" // it was not offline
	Offline  = "offline" // it can be restored, and only the list was asked for
	Skipped  = "skipped" // it was not named, and it cannot be restored or should be only by name
	Failed   = "failed"
)

// A Restoration is what became of one agent in a restore.
type Restoration struct {
	hub.Agent
	Outcome string `json:"outcome"`
	Why     string `json:"why"` // safe to show; for one that was restored, what it lacks
}

// Restore resumes the conversations of the named agents, or of every offline agent if all is set, each in a new window.
// With neither, it only lists what all would do. Of the options it uses Mux, Session, Timeout and Warn.
//
// A resumed conversation has its old address, and with that its name, its role, its mail and whatever restricts it.
func Restore(caller *hub.Caller, names []string, all bool, o Options) ([]Restoration, error) {
	h := caller.Hub().Store()
	if err := caller.Identity().RequirePerson("restore"); err != nil {
		return nil, err
	}
	if all && len(names) > 0 {
		return nil, errs.Usage.New("name the agents or give --all, not both")
	}
	records, err := toRestore(caller.Identity(), names)
	if err != nil {
		return nil, err
	}
	results := plan(h, records, len(names) > 0)
	if !all && len(names) == 0 {
		return results, nil
	}
	finder := siteFinder{here: caller.Where().Place, options: o, found: map[place.Position]site{}}
	var starting sync.WaitGroup
	slots := make(chan struct{}, restoresAtOnce)
	for i, r := range records {
		if results[i].Outcome != Offline {
			continue
		}
		where, err := finder.siteFor(r.Place)
		if err != nil {
			results[i].Outcome, results[i].Why = Failed, err.Error()
			continue
		}
		slots <- struct{}{}
		starting.Go(func() {
			results[i] = resume(caller, r, where, o)
			<-slots
		})
	}
	starting.Wait()
	if failed := slices.DeleteFunc(slices.Clone(results), func(r Restoration) bool { return r.Outcome != Failed }); len(failed) > 0 {
		return results, errs.NotRestored.New("%d of %d could not be restored; their mail is kept", len(failed), len(results))
	}
	return results, nil
}

// toRestore returns the agents that are named, each once, or else this machine's that may be offline.
func toRestore(c *identity.Caller, names []string) (records []*directory.Record, err error) {
	if len(names) == 0 {
		records, err = c.Store.Records()
		records = slices.DeleteFunc(records, func(r *directory.Record) bool {
			return r.IsRemote() || r.Life() == place.Alive && !identity.IsSharedDaemon(r.Process) || r.Conversation+r.Name == ""
		})
		slices.SortStableFunc(records, func(a, b *directory.Record) int { return a.Joined.Wall.Compare(b.Joined.Wall) })
		return records, err
	}
	for _, words := range names {
		r, err := roster.Recipient(c, words)
		if err != nil {
			return nil, err
		}
		records = append(records, r)
	}
	return directory.Distinct(records), nil
}

// plan gives the outcome Offline to each agent that is to be resumed, and to each other the reason why not.
func plan(h *store.Store, records []*directory.Record, named bool) []Restoration {
	results, open := []Restoration{}, openConversations(h)
	latest := map[string]*directory.Record{}
	for _, r := range records {
		latest[strings.ToLower(r.Name)] = r
	}
	for _, r := range records {
		result := Restoration{Agent: roster.Entry(h, r), Outcome: Offline}
		unwanted := ""
		if !named {
			unwanted = whyNotUnasked(r, latest[strings.ToLower(r.Name)])
		}
		switch impossible := whyNot(h, r); {
		case r.IsAgent() && r.Life() == place.Alive:
			result.Outcome, result.Why = Running, "it is not offline"
		case r.Conversation != "" && open[r.Conversation] != 0:
			result.Outcome = Running
			result.Why = fmt.Sprintf("process %d was started with its conversation, and has not joined", open[r.Conversation])
		case unwanted != "":
			result.Outcome, result.Why = Skipped, cmp.Or(impossible, unwanted+": to resume it, run panetalk restore "+r.Address)
		case impossible != "" && !named && r.Conversation == "":
			result.Outcome, result.Why = Skipped, impossible
		case impossible != "":
			result.Outcome, result.Why = Failed, impossible
		}
		results = append(results, result)
	}
	return results
}

// openConversations maps each argument of a harness process that has not joined to that process's pid. Such a process may
// have been resumed by hand, and be waiting at a dialog or have no plugin.
func openConversations(h *store.Store) map[string]int {
	pids := map[string]int{}
	joined := func(p place.Process) bool {
		r := h.Agents.ByProcess(p.ID)
		return r != nil && r.Conversation != ""
	}
	for _, process := range place.Processes() {
		if harness.Of(process) == "" || harness.IsSharedDaemon(process) || slices.ContainsFunc(place.Ancestry(process.PID), joined) ||
			slices.ContainsFunc(harness.Below(process.PID), joined) {
			continue
		}
		for _, arg := range process.Args() {
			pids[arg[strings.LastIndex(arg, "=")+1:]] = process.PID
		}
	}
	return pids
}

// whyNot says why an agent that is not alive cannot be resumed, or "".
func whyNot(h *store.Store, r *directory.Record) string {
	holder := identity.LiveHolder(h, r.Name, r)
	switch info, err := os.Stat(r.Place.Cwd); {
	case !r.IsAgent():
		return "it is not an agent"
	case r.IsRemote():
		return "it is on " + r.Peer + ": run panetalk restore there"
	case r.Life() == place.Unknown:
		return "it may still be running, where this cannot see it: if it has ended, run panetalk takeover " + r.Address
	case r.Conversation == "" || len(harness.Lookup(r.Harness).Resume) == 0:
		return "it has no conversation that can be resumed: start its program again under its name"
	case strings.HasPrefix(r.Conversation, "-"):
		return "its conversation's id would be read as a flag: resume it by hand"
	case err != nil || !info.IsDir():
		return "its folder " + textutil.Escape(r.Place.Cwd) + " is gone: make it again, then repeat this"
	case holder != nil:
		return "its name is held by " + holder.Address + ": give one of them another with panetalk rename"
	}
	return ""
}

// whyNotUnasked says why an offline agent is resumed only if it is named, or "". latest is the last to have had its name.
func whyNotUnasked(r, latest *directory.Record) string {
	switch {
	case r.Stopped:
		return "it was ended with panetalk stop"
	case r.ReplacedBy != "":
		return "its harness went on to a new conversation"
	case r.Name != "" && latest != r:
		return "a later agent took its name"
	case !r.HasAbility(hub.CanTurns):
		return "it ran unattended"
	}
	return ""
}

func resume(caller *hub.Caller, r *directory.Record, where site, o Options) Restoration {
	h, spec := caller.Hub().Store(), harness.Lookup(r.Harness)
	limits, others := spec.Flags(r.Flags)
	argv := slices.Concat(spec.Commands[:1], spec.Resume, []string{r.Conversation}, limits)
	o.site, o.Request = &where, Request{Name: r.Name, Dir: r.Place.Cwd, Resumes: r.Address, Argv: argv}
	o.windowName = cmp.Or(r.Name, r.Place.WindowName, r.Harness)
	result := Restoration{Outcome: Restored}
	if others != nil {
		result.Why = "it runs without " + strings.Join(others, ", ") + ", which it was started with"
	}
	if _, err := Start(caller, o); err != nil {
		result.Outcome, result.Why = Failed, err.Error()
	}
	result.Agent = roster.Entry(h, cmp.Or(h.Agents.ByAddress(r.Address), r))
	return result
}

// A siteFinder picks where restored agents' windows open. It asks about each session once.
type siteFinder struct {
	here    place.Place
	options Options
	found   map[place.Position]site
}

// siteFor picks the first that is available: what the options say, the agent's own session, the caller's session, the
// agent's own session restarted, and the only multiplexer that is running.
func (f siteFinder) siteFor(was place.Place) (found site, err error) {
	key := place.Position{Mux: was.Mux, Server: was.Server, Session: was.Session}
	if known, ok := f.found[key]; ok {
		return known, nil
	}
	own, hadOne := muxes.All.ServerOf(was)
	hadOne = hadOne && was.Session != "" && f.options.Mux+f.options.Session == ""
	starter, canStart := own.Driver.(mux.SessionStarter)
	switch {
	case hadOne && hasSession(own, was.Session):
		found = site{server: own, session: was.Session}
	case hadOne && canStart && f.here.Pane == "":
		ctx, cancel := context.WithTimeout(context.Background(), openTimeout)
		defer cancel()
		attach, err := starter.StartSession(ctx, own.Socket, was.Session)
		if err != nil {
			return site{}, errs.NoSession.New("its session could not be started (%s): start a multiplexer, and run this inside it",
				textutil.Escape(err.Error()))
		}
		f.options.Warn(textutil.Escape(fmt.Sprintf("started the session %q; to see it: %s", was.Session, attach)))
		found = site{server: own, session: was.Session}
	default:
		if found, err = f.options.findSite(f.here); err != nil {
			return site{}, err
		}
	}
	f.found[key] = found
	return found, nil
}
