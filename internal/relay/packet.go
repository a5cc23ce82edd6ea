package relay

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/BurntSushi/toml"

	"panetalk/harness"
	"panetalk/hub"
	"panetalk/hub/errs"
	"panetalk/internal/shellword"
	"panetalk/internal/spawn"
	"panetalk/internal/textfile"
)

// The files of a packet.
const (
	charterFile = "charter.md"
	statusFile  = "status.md"
	logFile     = "log.md"
)

const (
	packetVariable = "PANETALK_RELAY" // set for each runner
	defaultPacket  = "relay"
	noGoal         = "(Say what is to be achieved.)"
)

//go:embed charter.md
var charterTemplate string

// locate returns a packet's real path. With no path given it is the runner's
// own, else this folder if that is one, else ./relay.
func locate(path string) (string, error) {
	if harness.Conversation(os.Getenv) == "" { // a shared daemon gives every pane the variables of the first pane
		path = cmp.Or(path, os.Getenv(packetVariable))
	}
	if path == "" {
		if _, err := os.Stat(charterFile); err != nil {
			path = defaultPacket
		}
	} else if filepath.Base(path) == charterFile {
		path = filepath.Dir(path)
	}
	path, err := filepath.Abs(path)
	if err == nil {
		_, err = os.Stat(filepath.Join(path, charterFile))
	}
	if err != nil {
		return "", errs.NoRelay.New("there is no relay in %s (%v): name its folder, or make one with panetalk relay init",
			path, errors.Unwrap(err))
	}
	return filepath.EvalSymlinks(path)
}

// Init writes a new packet, and returns its relay. It overwrites nothing. Empty settings get their defaults.
func Init(caller *hub.Caller, path, goal string, given Settings) (*Relay, error) {
	path, err := filepath.Abs(cmp.Or(path, defaultPacket))
	if err != nil {
		return nil, err
	}
	for _, name := range []string{charterFile, statusFile, logFile} {
		if _, err := os.Lstat(filepath.Join(path, name)); err == nil {
			return nil, errs.AlreadyExists.New("%s exists, and was left as it is: edit it, or name another folder",
				filepath.Join(path, name))
		}
	}
	s := defaults(path)
	s.Name, s.Role, s.MaxLegs, s.Command = cmp.Or(given.Name, s.Name), given.Role, cmp.Or(given.MaxLegs, s.MaxLegs), given.Command
	if len(s.Command) == 0 {
		s.Command = []string{likelyHarness(caller)}
	}
	if s.Dir, err = filepath.Abs(given.Dir); cmp.Or(err, s.check(), isFolder(s.Dir)) != nil {
		return nil, errs.Usage.New("nothing was written: %v", cmp.Or(err, s.check(), isFolder(s.Dir)))
	}
	if err := writePacket(path, s, cmp.Or(strings.TrimSpace(goal), noGoal)); err != nil {
		return nil, errs.Unwritable.New("the packet cannot be written (%v): name another folder", err)
	}
	r, err := Open(caller, path)
	if err != nil {
		return nil, err
	}
	return r, r.store.reset() // an earlier relay's approval in this folder does not carry over
}

// likelyHarness always has an answer, since a person reads the charter before anything runs.
func likelyHarness(caller *hub.Caller) string {
	first := slices.IndexFunc(harness.Known, func(spec harness.Spec) bool { return spec.Plugin })
	return cmp.Or(spawn.DefaultHarness(caller), cmp.Or(spawn.Installed()...), harness.Known[first].Name)
}

func isFolder(dir string) error {
	if info, err := os.Stat(dir); err != nil || !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	return nil
}

func writePacket(path string, s Settings, goal string) error {
	value := func(v any) string {
		line, _ := toml.Marshal(map[string]any{"v": v}) // strings, and a list of them
		return strings.TrimSpace(strings.TrimPrefix(string(line), "v = "))
	}
	charter := strings.NewReplacer(
		"{name}", value(s.Name), "{dir}", value(s.Dir), "{command}", value(s.Command), "{role}", value(s.Role),
		"{max_legs}", strconv.Itoa(s.MaxLegs), "{signal}", value(s.Signal), "{done}", value(s.Done), "{goal}", goal,
	).Replace(charterTemplate)
	err := os.MkdirAll(path, 0o755)
	for _, file := range [][2]string{
		{statusFile, "# Status\n\nNo leg has run yet.\n\n## Next leg\n\nTake the first step towards the charter's goal.\n"},
		{logFile, "# Log\n"},
		{charterFile, charter}, // last, since it makes the folder a packet
	} {
		if err == nil {
			err = os.WriteFile(filepath.Join(path, file[0]), []byte(file[1]), 0o644)
		}
	}
	return err
}

func (r *Relay) file(name string) string { return filepath.Join(r.Packet, name) }

// read returns the text of the charter or the status, which each runner must be able to read whole.
func (r *Relay) read(name string) (string, error) {
	file, err := os.Open(r.file(name))
	if err != nil {
		return "", errs.BadPacket.New("%v: a packet holds %s, %s and %s", err, charterFile, statusFile, logFile)
	}
	defer file.Close()
	text, err := textfile.Read(file, hub.MaxBody)
	if err != nil {
		return "", errs.BadPacket.New("%s: %v", r.file(name), err)
	}
	return text, nil
}

// readLog takes the log as bytes, since it is only ever compared.
func (r *Relay) readLog() ([]byte, error) {
	log, err := os.ReadFile(r.file(logFile))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, errs.BadPacket.New("%v: make it readable", err)
	}
	return log, nil
}

// command returns the command line of one of the relay's commands for this packet.
func (r *Relay) command(verb string) string {
	return "panetalk relay " + verb + " " + shellword.Quote(r.Packet)
}

// task is a runner's first mail. It holds all that a runner must know, so that it works without an installed skill too.
func (r *Relay) task(number int, again bool) string {
	s := r.settings
	text := fmt.Sprintf("You run leg %d (of at most %d) of the relay %q. A person has approved its charter.\n",
		number, s.MaxLegs, s.Name)
	if again {
		text += "An earlier runner of this leg ended without handing off: look for work that it left half done.\n"
	}
	return text + fmt.Sprintf(`1. Read %s and %s. Do not read the log whole, and do not edit the charter.
2. Do one leg, as the charter sizes it.
3. Rewrite the status for a runner who knows nothing else. Append a short entry to %s (with >>).
   Only if the goal is reached, put this on a line of its own in the status: %s
   If the charter says that a person must step in, start a line of it with %s and say why.
4. In every case, run: %s
   If that fails, do as it says and run it again; a repeat is harmless. Once it succeeds, stop. This mail needs no reply.`,
		r.file(charterFile), r.file(statusFile), r.file(logFile), s.Done, s.Signal, r.command("next"))
}
