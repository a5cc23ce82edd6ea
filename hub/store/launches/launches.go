// Package launches remembers what agents had a multiplexer start, and finds that again among a process's ancestors.
//
// A multiplexer's server starts panes, popups and jobs as its own children, so
// the process tree does not lead back to the agent that asked for them. The guard
// leaves a [Launch] before each such call, and [Store.Starter] matches it with the
// server's child by start time, command and PATH. Neither the call nor its
// environment is changed. Where a match is in doubt, the process is the agent's.
package launches

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"panetalk/hub/naming"
	"panetalk/hub/store/directory"
	"panetalk/hub/store/disk"
	"panetalk/place"
)

const (
	// startsWithin is how long a server may take to start what it was asked for.
	startsWithin = 30 * time.Second
	// guessedWithin is the same for a job or popup that nothing but its time matches with a note.
	guessedWithin = 5 * time.Second
	// period is the span of the notes in one file. A process's note is in its own period or the one before.
	period = time.Minute
)

// A Claim says whose a process is, and since when.
type Claim struct {
	Agent string `json:"agent"` // "" is the person
	At    uint64 `json:"at"`    // as [place.Now] counts
}

// A Launch describes one call that starts programs.
type Launch struct {
	Claim
	Server   string   `json:"server"`             // how the name of the server's process begins
	Guards   string   `json:"guards,omitempty"`   // the guards' folder, if it is on the PATH that tmux gives a new pane
	Commands []string `json:"commands,omitempty"` // from [Command]
	Job      bool     `json:"job,omitempty"`
	Popup    bool     `json:"popup,omitempty"`
}

// A Store is the notes in one folder.
type Store struct{ Dir string }

// file returns a path in the folder of this boot and pid namespace, outside which pids and times mean nothing.
func (s Store) file(name string) string {
	return filepath.Join(s.Dir, directory.SystemName(place.CurrentNamespace()), name)
}

func periodOf(at uint64) int { return int(place.Since(0, at) / period) }

func (s Store) notesFile(period int) string { return s.file("notes." + strconv.Itoa(period)) }

func processName(kind string, id place.ID) string {
	return fmt.Sprintf("%s.%d.%d", kind, id.PID, id.Start)
}

// Command returns the stored form of a command line, which does not give its words away.
func Command(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return naming.HashID(append([]string{filepath.Base(args[0])}, args[1:]...)...)
}

// commandsOf returns each command that may have started a process. The kernel puts
// a script's interpreter, and at most one flag, before it.
func commandsOf(p place.Process) []string {
	args := p.Args()
	commands := []string{Command(args)}
	if script := slices.Index(args, place.ScriptIn(args)); script > 0 {
		commands = append(commands, Command(args[script:]))
	}
	return commands
}

// Add stores a note. With later, its commands may also start at any time to come, as a hook's do.
func (s Store) Add(note Launch, later bool) error {
	file := s.notesFile(periodOf(note.At))
	if !disk.Exists(file) {
		s.prune()
	}
	if note.Guards != "" {
		if err := s.claimPath(note.Claim, note.Guards); err != nil {
			return err
		}
	}
	if later && len(note.Commands) > 0 {
		if err := s.addLater(note); err != nil {
			return err
		}
	}
	return disk.Append(file, disk.JSON(note))
}

// fromGuards returns the folders of a PATH from the guards' on, or none.
func fromGuards(path, guards string) []string {
	dirs := filepath.SplitList(path)
	if at := slices.Index(dirs, guards); at >= 0 && guards != "" {
		return dirs[at:]
	}
	return nil
}

// claimPath records whose the caller's PATH is. One that two agents share tells neither from the other.
func (s Store) claimPath(claim Claim, guards string) error {
	name := "path." + naming.HashID(fromGuards(os.Getenv("PATH"), guards)...)
	if earlier := s.claimed(name).Agent; earlier != "" && earlier != claim.Agent {
		claim.Agent = Unknown
	}
	return s.claim(name, claim)
}

// addLater keeps a note that only its commands can match. It replaces the last one with the same commands.
func (s Store) addLater(note Launch) error {
	note.Guards, note.Job, note.Popup = "", false, false
	return disk.Replace(filepath.Join(s.file("later"), naming.HashID(note.Commands...)), disk.JSON(note))
}

func (s Store) laterNotes() (notes []Launch) {
	for _, path := range disk.Paths(s.file("later")) {
		var note Launch
		if disk.ReadJSON(path, &note) == nil {
			notes = append(notes, note)
		}
	}
	return notes
}

// Typed records that an agent has submitted a line to a pane's first process.
func (s Store) Typed(pane place.ID, agent string) error {
	return s.claim(processName("typed", pane), Claim{agent, place.Now()})
}

// TakeOver records that what a shell starts from here on is the person's.
func (s Store) TakeOver(shell place.ID) error {
	return s.claim(processName("person", shell), Claim{At: place.Now()})
}

func (s Store) claim(name string, claim Claim) error {
	return disk.Replace(s.file(name), disk.JSON(claim))
}

func (s Store) claimed(name string) (claim Claim) {
	if err := disk.ReadJSON(s.file(name), &claim); err != nil && disk.Exists(s.file(name)) && !strings.HasPrefix(name, "person.") {
		return Claim{Agent: Unknown, At: 1}
	}
	return claim
}

// Unknown is the agent of a claim that cannot be read, or that may be one of several.
const Unknown = "?"

// Starter returns the latest claim on ancestry[0], or the zero one if there is none.
func (s Store) Starter(ancestry []place.Process) (latest Claim) {
	if len(ancestry) == 0 || !disk.Exists(s.file("")) {
		return latest
	}
	consider := func(claim Claim, before uint64) {
		if claim.At != 0 && claim.At <= before && (claim.At > latest.At || claim.At == latest.At && claim.Agent != "") {
			latest = claim
		}
	}
	later := s.laterNotes()
	for i, p := range ancestry {
		consider(s.claimed(processName("typed", p.ID)), ancestry[0].Start)
		if i > 0 { // a job that was already running stays the agent's
			consider(s.claimed(processName("person", p.ID)), ancestry[i-1].Start)
		}
		consider(s.launched(ancestry[:i+1], later), p.Start)
	}
	return latest
}

// launched returns the claim of the call that had a server start the last of a line of ancestors.
func (s Store) launched(line []place.Process, later []Launch) Claim {
	root := line[len(line)-1]
	notes := s.notesBefore(root.Start)
	if len(notes)+len(later) == 0 {
		return Claim{}
	}
	// A person may open a shell at any moment, and type the same commands in it. So only its PATH makes it an agent's.
	atPrompt := root.InteractiveShell()
	if !atPrompt {
		notes = slices.Concat(later, notes)
	}
	// A job whose shell has ended is still in its server's process group.
	parent, _ := place.Find(root.Parent)
	if !root.Terminal && parent.Group != root.Group {
		parent, _ = place.Find(root.Group)
	}
	var commands []string
	for _, p := range line {
		if !atPrompt || p.ID != root.ID && p.Group == root.Group { // not a job that was typed there
			commands = append(commands, commandsOf(p)...)
		}
	}
	environ, hidden := environOf(line)
	path := filepath.SplitList(place.Getenv(environ, "PATH"))
	if mark := place.Getenv(environ, naming.AgentEnvVar); mark != "" && mark != parent.Env(naming.AgentEnvVar) {
		path, hidden = nil, false // it became an agent with `run`, which gave it the guards whoever opened its pane
	}
	var best Claim
	bestRank := 0
	for _, note := range notes {
		if !strings.HasPrefix(parent.Name, note.Server) || note.At > root.Start {
			continue
		}
		// Where a shell's own PATH is hidden, its profile may have dropped the guards, and only its start is left to go by.
		note.Popup = note.Popup && !atPrompt || atPrompt && hidden
		rank := note.rank(root, commands, path)
		if rank > 0 && rank >= bestRank {
			best, bestRank = note.Claim, rank
		}
	}
	return best
}

// environOf returns the environment of the last of a line of ancestors. macOS hides that
// of its own shells, and then that of the nearest descendant stands in.
func environOf(line []place.Process) (environ []string, hidden bool) {
	for i, p := range slices.Backward(line) {
		environ = p.Environ()
		if len(environ) > 0 {
			return environ, i < len(line)-1
		}
	}
	return nil, true
}

// rank says how well a note fits a child of its server. 0 is not at all.
func (n Launch) rank(root place.Process, commands, path []string) int {
	switch {
	case slices.ContainsFunc(commands, func(command string) bool { return slices.Contains(n.Commands, command) }):
		return 3
	case n.Guards != "" && root.Terminal && slices.Contains(path, n.Guards):
		return 2
	case place.Since(n.At, root.Start) <= guessedWithin && (n.Job && !root.Terminal || n.Popup && root.Terminal):
		return 1
	}
	return 0
}

// notesBefore returns the notes that a process with this start may be the result of, oldest first.
func (s Store) notesBefore(start uint64) (notes []Launch) {
	for _, period := range [...]int{periodOf(start) - 1, periodOf(start)} {
		data, _ := os.ReadFile(s.notesFile(period))
		for line := range strings.Lines(string(data)) {
			var note Launch
			if json.Unmarshal([]byte(line), &note) == nil && note.At <= start && place.Since(note.At, start) <= startsWithin {
				notes = append(notes, note)
			}
		}
	}
	return notes
}

// ByPath returns the agent that gave a pane the PATH that a process or one of its
// ancestors has, or "". That is all that is left to go by once the pane has closed.
// Folders may have been added at either end, by a shell whose own PATH is hidden.
func (s Store) ByPath(ancestry []place.Process, guardsIn func(path string) string) string {
	if !disk.Exists(s.file("")) {
		return ""
	}
	for _, p := range ancestry {
		path := p.Env("PATH")
		for dirs := fromGuards(path, guardsIn(path)); len(dirs) > 0; dirs = dirs[:len(dirs)-1] {
			if claim := s.claimed("path." + naming.HashID(dirs...)); claim.Agent != "" {
				return claim.Agent
			}
		}
	}
	return ""
}

// prune removes the files that no live process can match.
func (s Store) prune() {
	needed := map[string]bool{}
	keep := func(period int) {
		needed[filepath.Base(s.notesFile(period))], needed[filepath.Base(s.notesFile(period-1))] = true, true
	}
	names, _ := disk.Names(s.file(""))
	keep(periodOf(place.Now()))
	processes := place.Processes()
	for _, p := range processes {
		keep(periodOf(p.Start))
		needed[processName("typed", p.ID)], needed[processName("person", p.ID)] = true, true
	}
	for _, name := range names {
		kind, _, _ := strings.Cut(name, ".")
		if len(processes) > 0 && !needed[name] && (kind == "notes" || kind == "typed" || kind == "person") {
			disk.Discard(s.file(name))
		}
	}
}

// ForgetEnded removes the notes of this computer's earlier boots.
func (s Store) ForgetEnded(agents directory.Directory) {
	systems, _ := disk.Names(s.Dir)
	for _, system := range systems {
		if system != directory.SystemName(place.CurrentNamespace()) && agents.HasEnded(system) {
			_ = os.RemoveAll(filepath.Join(s.Dir, system))
		}
	}
}
