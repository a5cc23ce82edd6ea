package relay

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"unicode"

	"github.com/BurntSushi/toml"
)

// fence is the line above and below a charter's settings.
const fence = "+++"

// Settings are the part of a charter that panetalk acts on. The rest is for the runners.
type Settings struct {
	Name        string   `toml:"name" json:"name"`
	Dir         string   `toml:"dir" json:"dir"`
	Command     []string `toml:"command" json:"command"`
	Role        string   `toml:"role" json:"role"`
	MaxLegs     int      `toml:"max_legs" json:"max_legs"`
	Signal      string   `toml:"intervention_signal" json:"intervention_signal"`
	Done        string   `toml:"completion_signal" json:"completion_signal"`
	KeepWindows bool     `toml:"keep_windows" json:"keep_windows"`
}

// DefaultLegs is the limit of a charter that sets none.
const DefaultLegs = 10

func defaults(packet string) Settings {
	name := filepath.Base(packet)
	if name == defaultPacket { // every project's would be called that
		name = filepath.Base(filepath.Dir(packet)) + "-" + name
	}
	name = strings.Trim(strings.Map(func(r rune) rune {
		if !nameLetter(r) {
			return '-'
		}
		return r
	}, fmt.Sprintf("%.*s", maxName, name)), "-._")
	return Settings{Name: cmp.Or(name, defaultPacket), MaxLegs: DefaultLegs, Signal: "NEEDS-HUMAN", Done: "RELAY-COMPLETE"}
}

// maxName leaves room for a leg's number within the longest name of an agent.
const maxName = 48

func nameLetter(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune("-_.", r)
}

func plainName(name string) bool {
	return len([]rune(name)) <= maxName && !strings.HasPrefix(name, "-") && strings.TrimFunc(name, nameLetter) == ""
}

// parseSettings reads the TOML between the two fences that open a charter.
func parseSettings(packet, text string) (Settings, error) {
	head, err := frontMatter(text)
	if err != nil {
		return Settings{}, err
	}
	s := defaults(packet)
	meta, err := toml.Decode(head, &s)
	if err != nil {
		return s, errors.New(strings.ReplaceAll(strings.TrimPrefix(err.Error(), "toml: "), "\n", "; "))
	} else if unknown := meta.Undecoded(); len(unknown) > 0 {
		return s, fmt.Errorf("unknown setting %q: there are name, dir, command, role, max_legs, intervention_signal, "+
			"completion_signal and keep_windows", unknown[0].String())
	}
	if err := s.check(); err != nil {
		return s, err
	}
	if rest, below := strings.CutPrefix(s.Dir+"/", "~/"); below {
		s.Dir = filepath.Join(os.Getenv("HOME"), rest)
	} else if !filepath.IsAbs(s.Dir) {
		s.Dir = filepath.Join(packet, s.Dir)
	}
	return s, nil
}

// frontMatter returns the settings with the lines above them left blank, so that errors count lines as the file does.
func frontMatter(text string) (string, error) {
	var head strings.Builder
	inside := false
	for line := range strings.Lines(strings.ReplaceAll(strings.ReplaceAll(text, "\r\n", "\n"), "\r", "\n")) {
		switch bare := strings.TrimSpace(line); {
		case bare == fence && inside:
			return head.String(), nil
		case inside:
			head.WriteString(line)
		case bare == fence || bare == "":
			inside = bare == fence
			head.WriteString("\n")
		default:
			return "", fmt.Errorf("it must start with a line %s, then the settings, then another such line: "+
				"see what panetalk relay init writes", fence)
		}
	}
	return "", fmt.Errorf("its settings must stand between two lines %s: see what panetalk relay init writes", fence)
}

func (s Settings) check() error {
	switch {
	case s.Name == "" || !plainName(s.Name) || !plainName(s.Role):
		return fmt.Errorf("name and role take up to %d letters, digits and - _ . each", maxName)
	case s.Dir == "":
		return errors.New(`it does not say where the work is done: add dir = "/path/of/the/project"`)
	case len(s.Command) == 0 || s.Command[0] == "":
		return errors.New(`it does not say what runs a leg: add, say, command = ["pi"]`)
	case s.MaxLegs < 1:
		return errors.New("max_legs must be 1 or more")
	case stripMarkdown(s.Signal) == "" || stripMarkdown(s.Done) == "" || strings.ContainsAny(s.Signal+s.Done, "\r\n") ||
		stripMarkdown(s.Signal) == stripMarkdown(s.Done):
		return errors.New(`intervention_signal and completion_signal must be two different words, such as "NEEDS-HUMAN"`)
	}
	return nil
}
