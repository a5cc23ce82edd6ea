// Package work records who is doing what: each agent's title, edited files and last answer.
//
// The delivery engine calls [Record]. Titles and files are in the roster, for all to see. Answers,
// and titles that are made from mail, are private. Nothing here grows with a conversation's length.
package work

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"time"

	"panetalk/hub/identity"
	"panetalk/hub/profile"
	"panetalk/hub/store"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/hub/turns"
	"panetalk/internal/textutil"
)

const (
	maxFiles  = 20
	maxAnswer = 64 << 10
	// taskMark begins a title that was made from mail, so that it stays out of the roster when the harness reports it back.
	taskMark = "✉ "
)

// Facts are what a plugin has just learnt of an agent. An empty field changes nothing.
type Facts struct {
	Name, Title, Prompt string
	Files               []string // as the model wrote them
	Cwd                 string   // that relative paths start from, if it is not the agent's folder
}

// Record stores facts, and tells the agents that have edited one file.
func Record(h *store.Store, r *directory.Record, facts Facts) error {
	var name, title, prompt string
	if facts.Name+facts.Title+facts.Prompt != "" && h.Rules().Titles {
		name, title, prompt = textutil.OneLine(unlessTask(facts.Name), maxTitle), RedactedTitle(unlessTask(facts.Title)), promptTitle(facts.Prompt)
	}
	files := realPaths(cmp.Or(facts.Cwd, r.Place.Cwd), facts.Files)
	if name+title+prompt == "" && len(files) == 0 {
		return nil
	}
	err := h.UpdateWork(r, func(w *store.Work) {
		w.Name = cmp.Or(name, w.Name)
		if !w.MailFirst {
			w.Title = cmp.Or(title, w.Title)
		}
		if w.Prompt == "" || saysEnough(prompt) {
			w.Prompt = prompt
		}
		older := slices.DeleteFunc(w.Files, func(path string) bool { return slices.Contains(files, path) })
		w.Files = slices.Concat(files, older)
		w.Files = w.Files[:min(len(w.Files), maxFiles)]
	})
	return cmp.Or(err, reportConflicts(h, r, files))
}

func unlessTask(title string) string {
	if strings.HasPrefix(title, taskMark) {
		return ""
	}
	return title
}

// RecordTask records the first mail that drives an agent, and returns a title for the harness's
// own list of conversations. It returns "" if the person's words already tell the conversation apart.
func RecordTask(h *store.Store, r *directory.Record, from, text string) (title string) {
	if w := h.Work(r); w.Name+w.Prompt+w.Task != "" {
		return ""
	}
	if redacted := RedactedTitle(text); redacted != "" && h.Rules().Titles && turns.TesterThread(h, r) == "" {
		title = taskMark + textutil.OneLine(from, maxTitle) + ": " + redacted
	}
	if h.UpdateWork(r, func(w *store.Work) { w.Task, w.MailFirst = title, true }) != nil {
		return "" // or it would come again with each message
	}
	return title
}

// RecordAnswer stores what the model said at the end of its turn. A turn that the tester drove leaves no trace.
func RecordAnswer(h *store.Store, r *directory.Record, text string) error {
	if strings.TrimSpace(text) == "" || turns.TesterTookPart(h, r) {
		return nil
	}
	if len(text) > maxAnswer {
		text = strings.ToValidUTF8(text[:maxAnswer], "") + "\n[cut at 64 KiB]"
	}
	return h.SetAnswer(r, store.Answer{Text: text, At: time.Now().UTC()})
}

// MarkSeen records that the person has seen an agent's answer.
func MarkSeen(h *store.Store, address string, answer store.Answer) error {
	defer h.Notifier().Notify()
	return h.Wrap(disk.WriteSymlink(h.SeenFile(&directory.Record{Address: address}), answer.At.Format(time.RFC3339Nano)))
}

func unseen(h *store.Store, r *directory.Record, answer store.Answer) bool {
	seen, _ := os.Readlink(h.SeenFile(r))
	return answer.Text != "" && seen != answer.At.Format(time.RFC3339Nano)
}

// Details are what the person, and nobody else, is shown of an agent beside its roster entry.
type Details struct {
	Task     string // a title made from its first mail, where the roster has none
	Asks     string // the question of its dialog
	Answer   store.Answer
	Finished bool // it is idle, with an answer that the person has not seen
}

// DetailsFor returns the details of one of this machine's agents. They are empty unless the caller is the person.
func DetailsFor(c *identity.Caller, agent profile.Agent) (details Details) {
	h, r := c.Store, &directory.Record{Address: agent.Address}
	if !c.Self.IsPerson() {
		return details
	}
	details.Answer = h.Answer(r)
	details.Finished = agent.State == profile.Idle && unseen(h, r, details.Answer)
	if agent.Title == "" && h.Rules().Titles {
		details.Task = h.Work(r).Task
	}
	if agent.State == profile.Waiting {
		if local := identity.Local(h, agent.Address); local != nil {
			details.Asks = h.Activity(local).DialogQuestion
		}
	}
	return details
}
