package chaos

import (
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// mostStories bounds the stories that are told of each kind of violation.
const mostStories = 4

// A tally counts things by kind.
type tally map[string]int

func (t tally) String() string {
	var parts []string
	for _, kind := range slices.Sorted(maps.Keys(t)) {
		parts = append(parts, fmt.Sprintf("%d %s", t[kind], kind))
	}
	return strings.Join(parts, ", ")
}

func (r *run) report(out io.Writer, violations []violation) {
	defer r.ledger.lock()()
	kinds := tally{}
	for _, v := range violations {
		if kinds[v.kind]++; kinds[v.kind] <= mostStories {
			fmt.Fprintf(out, "\nVIOLATION, %s: %s\n%s", v.kind, v.what, r.story(v.message))
		}
	}
	fmt.Fprintf(out, "\nseed %d, %v of faults, at rest after %v\n", r.Seed, r.For, time.Since(r.ledger.start).Round(time.Second))
	r.reportMessages(out)
	r.reportResponses(out)
	faults := tally{}
	for _, f := range r.ledger.faults {
		faults[f.name]++
	}
	fmt.Fprintf(out, "faults: %d\n  %v\n", len(r.ledger.faults), faults)
	if !r.canFill {
		fmt.Fprintf(out, "  NOT RUN: %s, which needs a private mount namespace\n", diskFull)
	}
	fmt.Fprintf(out, "model calls: %d, with %d compactions\nviolations: %d\n", r.ledger.calls, r.ledger.compactions, len(violations))
	for _, kind := range violationKinds {
		fmt.Fprintf(out, "  %d %s\n", kinds[kind], kind)
	}
}

func (r *run) reportMessages(out io.Writer) {
	ways, priorities, readers := tally{}, tally{}, tally{}
	var arrived, crossed, notices, restored int
	for _, m := range r.ledger.messages {
		switch {
		case m.stored == 0:
		case m.letter == nil:
			notices++
		default:
			arrived++
			ways[m.letter.way]++
			priorities[m.letter.priority]++
			readers["to "+m.letter.to.name]++
			if m.letter.crosses {
				crossed++
			}
			if m.stored > 1 && m.summed > 0 {
				restored++
			}
		}
	}
	fmt.Fprintf(out, "messages in the conversations: %d, of which %d crossed the link\n  %v\n  %v\n  %v\n", arrived, crossed, ways, priorities, readers)
	fmt.Fprintf(out, "  %d were stored again, since a compaction had summed them up unread\n", restored)
	fmt.Fprintf(out, "  beside them: %d closing words, and notices from a hub\n", notices)
	fmt.Fprintf(out, "  %d sends were tried; the person was refused %d\n", len(r.ledger.tried), len(r.ledger.refused))
	for _, way := range []string{byPerson, byRelay, byReply} {
		if ways[way] == 0 {
			r.t.Errorf("the run shows too little: no message was %s", way)
		}
	}
}

// story tells what was seen of a message, the faults around it, and what each hub says.
func (r *run) story(m *message) string {
	if m == nil {
		return ""
	}
	lines := []string{m.id}
	if m.letter != nil {
		lines[0] += " is " + m.letter.String()
	}
	lines = append(lines, m.story...)
	const near = 20 * time.Second
	for _, f := range r.ledger.faults {
		if f.to.After(m.since.Add(-near)) && f.from.Before(m.since.Add(near)) {
			lines = append(lines, fmt.Sprintf("%s to %s %s: %s", clock(f.from), clock(f.to), f.target, f.name))
		}
	}
	for _, site := range r.sites {
		if trace := site.Person().Run("panetalk", "trace", m.id); trace.Code == 0 {
			lines = append(lines, "the hub on "+site.Name+" says: "+strings.ReplaceAll(strings.TrimSpace(trace.Stdout), "\n", "\n    "))
		}
	}
	return "  " + strings.Join(lines, "\n  ") + "\n"
}

// keepEvidence copies what the worlds would take with them into a new folder, and returns it.
func (r *run) keepEvidence() string {
	dir, err := os.MkdirTemp("", "chaos-")
	if err != nil {
		return "no folder: " + err.Error()
	}
	keep := func(name, text string) { _ = os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600) }
	for _, s := range r.seats {
		keep(s.name+".screen", s.Screen())
		for _, file := range s.files {
			keep(s.name+"-"+filepath.Base(file), s.site.Read(file))
		}
	}
	for _, m := range r.sites {
		keep(m.Name+".log", m.Person().Run("panetalk", "log").Stdout)
		keep(m.Name+"-link.log", m.Read(m.Hub+"/link/log"))
	}
	var faults strings.Builder
	for _, f := range r.ledger.faults {
		fmt.Fprintln(&faults, clock(f.from), clock(f.to), f.target, f.name)
	}
	keep("faults", faults.String())
	return dir
}
