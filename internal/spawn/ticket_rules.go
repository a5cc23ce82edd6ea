package spawn

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"panetalk/hub/errs"
	"panetalk/hub/identity"
	"panetalk/hub/mail"
	"panetalk/hub/policy"
	"panetalk/hub/rules"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/turns"
	"panetalk/internal/textutil"
	"panetalk/place"
)

func (o *Request) check() *errs.Error {
	switch info, err := os.Stat(o.Dir); {
	case o.Name+o.Resumes == "" || len(o.Argv) == 0:
		return errs.Usage.New("a new agent needs a name and a command")
	case err != nil || !info.IsDir() || !filepath.IsAbs(o.Dir):
		return errs.BadDir.New("%s is not a folder: name a project's folder or a worktree that exists", textutil.Escape(o.Dir))
	}
	if problem := cmp.Or(identity.CheckName("name", o.Name), identity.CheckName("role", o.Role)); problem != nil ||
		o.Task.Body == "" {
		return problem
	}
	task := o.Task
	task.To = []string{o.Name}
	return mail.CheckLetter(&task)
}

// maySpawn returns why a caller may not start this agent now, or nil.
func maySpawn(h *store.Store, from *directory.Record, request Request) *errs.Error {
	to := &directory.Record{Address: identity.NewAddress("new", request.Name), Name: request.Name, Role: request.Role}
	if problem := turns.CheckNamedRecipient(h, from, to); problem != nil {
		return problem
	}
	if request.Relay == "" {
		if problem := checkSendRules(h, from, to, request); problem != nil {
			return problem
		}
	}
	if holder := identity.LiveHolder(h, request.Name, &directory.Record{}); holder != nil {
		return errs.NameHeld.New("nothing was started: the name %q is held by %s at %s: choose another, or write to that agent",
			request.Name, holder.Address, textutil.Escape(holder.Place.String()))
	}
	if r := h.Agents.ByAddress(request.Resumes); request.Resumes != "" && (r == nil || r.Life() != place.Dead) {
		return errs.ConversationHeld.New("nothing was started: it is no longer offline")
	}
	spawned := map[string]bool{}
	tokens, _ := disk.Names(h.TicketsDir())
	for _, token := range tokens {
		switch t := readTicket(h, token); {
		case t == nil:
			disk.Discard(h.TicketFile(token))
		case request.Resumes != "" && t.Request.Resumes == request.Resumes:
			return errs.ConversationHeld.New("nothing was started: it is being restored already")
		case request.Name != "" && strings.EqualFold(t.Request.Name, request.Name):
			return errs.NameHeld.New("nothing was started: an agent named %q is being started already", request.Name)
		case t.Spawn.ByAgent:
			spawned[token] = true
		}
	}
	return withinSpawnLimit(h, from, spawned)
}

func withinSpawnLimit(h *store.Store, from *directory.Record, spawned map[string]bool) *errs.Error {
	limit := h.Rules().Limits.Spawned
	if limit == 0 || !from.IsAgent() {
		return nil
	}
	records, err := h.Records()
	for _, r := range records {
		if r.Spawn.ByAgent && r.Spawn.Process.Liveness() != place.Dead {
			spawned[r.Spawn.Token] = true
		}
	}
	if len(spawned) >= limit {
		return errs.SpawnLimit.New("nothing was started: %d agents that agents started are live, which is the limit (%s): "+
			"wait until one has ended, or tell your user",
			len(spawned), h.Cite(rules.Source{Key: "limits.spawned"}))
	}
	return errs.As(err)
}

// checkSendRules checks a spawn as if it were a message to the new agent, but only against agent_send and the deny rules:
// permission to write to an agent is not permission to start one.
func checkSendRules(h *store.Store, from, to *directory.Record, request Request) *errs.Error {
	to.Place = place.Place{Machine: h.Machine(), WindowName: request.Name, Cwd: request.Dir}
	to.Place.Project, to.Place.Branch = place.Project(request.Dir)
	facts, strict := policy.RuleInput(h, from, to), *h.Rules()
	facts.Granted, facts.Hops, strict.Allow = "", h.Activity(from).ChainLength()+1, nil
	facts.Team = policy.WokenByWorker(h, from)
	const instead = "tell your user, who can run panetalk spawn or ask you to"
	switch decision := strict.Decide(facts); {
	case decision.Code != "":
		return errs.Named(errs.Refused, decision.Code).New("nothing was started, since spawning follows the rules for sending: "+
			"%s\n%s", textutil.JoinNotes(textutil.Escape(decision.Reason), h.Cite(decision.Source)), instead)
	case !from.IsAgent():
		return nil
	case strict.FirstContact == "ask" && !facts.InHumanTurn:
		return errs.ApprovalRequired.New("nothing was started: a person must approve each new contact (%s)\n%s",
			h.Cite(rules.Source{Key: "first_contact"}), instead)
	case to.Place.Project == "" && !within(request.Dir, from.Place.Cwd):
		return errs.NotAProject.New("nothing was started: %s is in no git repository, nor below your own folder: "+
			"name a project's folder or a worktree", textutil.Escape(request.Dir))
	}
	return nil
}

func within(dir, top string) bool {
	dir, _ = filepath.EvalSymlinks(dir)
	rest, err := filepath.Rel(top, dir)
	return top != "" && err == nil && filepath.IsLocal(rest)
}
