// Package launches records the programs that agents had a multiplexer start, and traces a process back to the agent that asked for it.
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
	// guessedWithin is the same for a job or popup that matches a launch only by its start time.
	guessedWithin = 5 * time.Second
	// period is the time span of the launches in one file. A process's launch is in its own period or the one before.
	period = time.Minute
)

// A Claim says who owns a process, and since when.
type Claim struct {
	Agent string `json:"agent"` // "" is the person
	At    uint64 `json:"at"`    // as [place.Now] counts
}

// A Launch describes one call that starts programs.
type Launch struct {
	Claim
	Server         string   `json:"server"`             // how the name of the server's process begins
	Guards         string   `json:"guards,omitempty"`   // the guards' folder, if it is on the PATH that tmux gives a new pane
	Commands       []string `json:"commands,omitempty"` // from [Command]
	Job            bool     `json:"job,omitempty"`
	UsesServerPATH bool     `json:"popup,omitempty"`
}

// A Store is the launch records in one folder.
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

// Command returns the stored form of a command line: a hash, which does not reveal its arguments.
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

// Add stores a launch. With later, its commands may also start at any later time, as a hook's do.
func (s Store) Add(launch Launch, later bool) error {
	file := s.notesFile(periodOf(launch.At))
	if !disk.Exists(file) {
		s.prune()
	}
	if launch.Guards != "" {
		if err := s.claimPath(launch.Claim, launch.Guards); err != nil {
			return err
		}
	}
	if later && len(launch.Commands) > 0 {
		if err := s.addLater(launch); err != nil {
			return err
		}
	}
	return disk.Append(file, disk.JSON(launch))
}

// fromGuards returns the folders of a PATH from the guards' on, or none.
func fromGuards(path, guards string) []string {
	dirs := filepath.SplitList(path)
	if at := slices.Index(dirs, guards); at >= 0 && guards != "" {
		return dirs[at:]
	}
	return nil
}

// claimPath records which agent the caller's PATH belongs to. A PATH that two agents share is recorded as [Unknown].
func (s Store) claimPath(claim Claim, guards string) error {
	name := "path." + naming.HashID(fromGuards(os.Getenv("PATH"), guards)...)
	if earlier := s.claimed(name).Agent; earlier != "" && earlier != claim.Agent {
		claim.Agent = Unknown
	}
	return s.claim(name, claim)
}

// addLater stores a launch that only its commands can match. It replaces the last one with the same commands.
func (s Store) addLater(launch Launch) error {
	launch.Guards, launch.Job, launch.UsesServerPATH = "", false, false
	return disk.Replace(filepath.Join(s.file("later"), naming.HashID(launch.Commands...)), disk.JSON(launch))
}

func (s Store) laterNotes() (launches []Launch) {
	for _, path := range disk.Paths(s.file("later")) {
		var launch Launch
		if disk.ReadJSON(path, &launch) == nil {
			launches = append(launches, launch)
		}
	}
	return launches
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

// Starter returns the latest [Claim] on ancestry[0], or the zero value if there is none.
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

// launched returns the [Claim] of the call that had a server start the last of a line of ancestors.
func (s Store) launched(line []place.Process, later []Launch) Claim {
	root := line[len(line)-1]
	launches := s.notesBefore(root.Start)
	if len(launches)+len(later) == 0 {
		return Claim{}
	}
	// A person may open a shell at any moment, and type the same commands in it. So only its PATH makes it an agent's.
	atPrompt := root.InteractiveShell()
	if !atPrompt {
		launches = slices.Concat(later, launches)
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
	if envAddress := place.Getenv(environ, naming.AgentEnvVar); envAddress != "" && envAddress != parent.Env(naming.AgentEnvVar) {
		path, hidden = nil, false // it became an agent with `run`, which gave it the guards whoever opened its pane
	}
	var best Claim
	bestRank := 0
	for _, launch := range launches {
		if !strings.HasPrefix(parent.Name, launch.Server) || launch.At > root.Start {
			continue
		}
		// Where a shell's own PATH is hidden, its profile may have dropped the guards, and only its start is left to go by.
		launch.UsesServerPATH = launch.UsesServerPATH && !atPrompt || atPrompt && hidden
		rank := launch.rank(root, commands, path)
		if rank > 0 && rank >= bestRank {
			best, bestRank = launch.Claim, rank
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

// rank says how well a launch matches a child of its server. 0 is not at all.
func (n Launch) rank(root place.Process, commands, path []string) int {
	switch {
	case slices.ContainsFunc(commands, func(command string) bool { return slices.Contains(n.Commands, command) }):
		return 3
	case n.Guards != "" && root.Terminal && slices.Contains(path, n.Guards):
		return 2
	case place.Since(n.At, root.Start) <= guessedWithin && (n.Job && !root.Terminal || n.UsesServerPATH && root.Terminal):
		return 1
	}
	return 0
}

// notesBefore returns the launches that may have started a process at this time, oldest first.
func (s Store) notesBefore(start uint64) (launches []Launch) {
	for _, period := range [...]int{periodOf(start) - 1, periodOf(start)} {
		data, _ := os.ReadFile(s.notesFile(period))
		for line := range strings.Lines(string(data)) {
			var launch Launch
			if json.Unmarshal([]byte(line), &launch) == nil && launch.At <= start && place.Since(launch.At, start) <= startsWithin {
				launches = append(launches, launch)
			}
		}
	}
	return launches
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

// ForgetEnded removes the launch records of this computer's earlier boots.
func (s Store) ForgetEnded(agents directory.Directory) {
	systems, _ := disk.Names(s.Dir)
	for _, system := range systems {
		if system != directory.SystemName(place.CurrentNamespace()) && agents.HasEnded(system) {
			_ = os.RemoveAll(filepath.Join(s.Dir, system))
		}
	}
}
