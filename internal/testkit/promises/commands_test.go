package promises

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"panetalk/hub"
	"panetalk/internal/testkit/rig"
)

var (
	subcommandLine = regexp.MustCompile(`(?m)^  ([a-z]+)  *[A-Z]`)
	flagLine       = regexp.MustCompile(`(?m)^ +(?:-\w, )?(--?[a-z][\w-]*)`)
	branchedOn     = regexp.MustCompile(`(error\.code|outcome|priority|(: |\.receipts\[\])\.state)$`) // fields whose values programs test
)

func fullWorld(t *testing.T) *rig.World {
	t.Helper()
	return rig.New(t, "panetalk-mcp", "panetalk-watch", "panetalk-link")
}

// commands lists a command, and all commands and flags below it, as --help shows them.
func commands(w *rig.World, command ...string) []string {
	result := w.Run(append(command, "--help")...).OK()
	help, name := result.Stdout+result.Stderr, strings.Join(command, " ")
	lines := []string{name}
	for _, flag := range flagLine.FindAllStringSubmatch(help, -1) {
		lines = append(lines, name+" "+flag[1])
	}
	if _, listing, found := strings.Cut(help, name+" [command]\n"); found && name != "panetalk completion" {
		for _, sub := range subcommandLine.FindAllStringSubmatch(listing, -1) {
			lines = append(lines, commands(w, append(strings.Fields(name), sub[1])...)...)
		}
	}
	return lines
}

func TestCommandsAndFlags(t *testing.T) {
	t.Parallel()
	w := fullWorld(t)
	holdTo(t, "commands.txt", append(commands(w, "panetalk"), commands(w, "resolve")...))
}

// fields lists each path into a JSON value, with its type.
func fields(path string, value any) (lines []string) {
	switch value := value.(type) {
	case map[string]any:
		for name, field := range value {
			lines = append(lines, fields(path+"."+name, field)...)
		}
	case []any:
		lines = []string{path + " array"}
		for _, element := range value {
			lines = append(lines, fields(path+"[]", element)...)
		}
	default:
		lines = []string{fmt.Sprintf("%s %T", path, value)}
		if branchedOn.MatchString(path) {
			lines = append(lines, fmt.Sprintf("%s = %v", path, value))
		}
	}
	return lines
}

func TestJSONFieldsAndExitCodes(t *testing.T) {
	rig.SkipIfShort(t, "it runs a great many commands")
	t.Parallel()
	w := fullWorld(t)
	w.Write(w.Hub+"/rules.toml", "tester = true")
	ann := w.Join("ann", "--role", "worker")
	w.Join("bob", "--role", "worker")
	var sent hub.Sent
	w.Person().Run("panetalk", "send", "--json", "ann", "first").OK().JSON(&sent)
	id, person := sent.Deliveries[0].ID, w.Person()
	var lines []string
	for _, c := range []struct {
		who  rig.Caller
		line string
	}{
		{ann.Caller, "panetalk where"}, {ann.Caller, "panetalk join"}, {person, "panetalk roster"},
		{ann.Caller, "panetalk send bob hello"}, {ann.Caller, "panetalk pending"}, {ann.Caller, "panetalk inbox"},
		{ann.Caller, "panetalk reply $ID hello"}, {person, "panetalk trace $ID"}, {person, "panetalk show $ID"},
		{person, "panetalk send worker hello"}, {person, "panetalk send nobody hello"}, {person, "panetalk send ann"},
		{person, "panetalk talk 'draft a note to ann: hello'"}, {person, "panetalk ask ann hello --timeout 1ms"},
		{person, "panetalk cancel $ID"}, {person, "panetalk log"}, {person, "panetalk status"},
		{person, "panetalk allow ann"}, {ann.Caller, "panetalk pause --all"},
		{person, "panetalk rules check"}, {person, "panetalk rules explain ann bob"},
		{person, "panetalk thread create work --to ann"}, {person, "panetalk thread list"},
		{person, "panetalk relay init"}, {person, "panetalk relay approve"}, {person, "panetalk relay stop"}, {person, "panetalk doctor"},
		{person, "panetalk link serve --listen 127.0.0.1:0"}, {person, "panetalk link invite"}, {person, "panetalk link status"}, {person, "panetalk link stop"},
		{person, "panetalk version"}, {ann.Caller, "panetalk leave"},
		{person, "resolve bob"}, {person, "resolve 'the pi agent'"}, {person, "resolve nobody"},
	} {
		var value any
		result := c.who.Env("ID=" + id).Sh(c.line + " --json").JSON(&value)
		lines = append(append(lines, fmt.Sprintf("%s: exit %d", c.line, result.Code)), fields(c.line+": ", value)...)
	}
	holdTo(t, "json.txt", lines)
}
