package talk

import (
	"cmp"
	"io"
	"slices"
	"strings"

	"github.com/mattn/go-shellwords"
	"github.com/spf13/pflag"

	"panetalk/hub"
	"panetalk/hub/roster"
	"panetalk/internal/render"
	"panetalk/internal/textutil"
)

// A Completion is one way to go on typing after /talk. Its Value replaces all that is there.
type Completion struct {
	Value       string `json:"value"`
	Label       string `json:"label"`
	Description string `json:"description"`
}

// A verb is a word after /talk that begins a command, not a sentence.
type verb struct {
	name, arguments, help string
	agents                int // for a control (a command that only a person may use), the most agents that it takes
}

func verbs() []verb {
	return []verb{
		{"roster", "", "list the agents (--all: offline ones too)", 0},
		{"inbox", "", "read your mail, and see what waits for this agent", 0},
		{"status", "", "who this agent is, and what needs you", 0},
		{"pending", "", "list undelivered mail and unanswered requests", 0},
		{"trace", "ID", "a message's receipts", 0},
		{"cancel", "ID", "take back a message that is still waiting", 0},
		{"allow", "[FROM [TO]]", "let an agent send unasked (--count N, --for DUR); --typing TO lets this one type there", 2},
		{"pair", "[A] B", "let two agents write to each other unasked (--for DUR)", 2},
		{"approve", "[A] B", "approve a first contact (--remember)", 2},
		{"deny", "[A] B", "forbid contact", 2},
		{"revoke", "[A] B", "undo allow, pair, approve and deny", 2},
		{"pause", "[A]", "hold an agent's mail (--all)", 1},
		{"resume", "[A]", "release held mail (--all)", 1},
	}
}

func help() Result {
	text := "Say who and what in plain words:\n" +
		"  tell the billing review agent on server that the export is ready\n" +
		"  hand over to the reviewer\n  draft a note to lane-2 about the new schema\n" +
		"  --priority interrupt tell lane-2 to stop\nOr one of these; an agent that is left out is this one:\n"
	for _, v := range verbs() {
		text += "  " + strings.TrimSpace(v.name+" "+v.arguments) + ": " + v.help + "\n"
	}
	return Result{Text: text}
}

// Command runs what follows /talk. typed is the harness's proof that it came from the keyboard;
// without it the command has only the agent's own rights.
func (s Session) Command(line string, typed bool) Result {
	line = strings.TrimSpace(line)
	agent, person := s.Caller, s.Caller
	if typed && s.Conversation != nil {
		agent, person = s.Conversation.CallersForTypedInput(line)
	}
	words := strings.Fields(line)
	if len(words) == 0 || line == "help" || line == "--help" {
		return help()
	}
	name := strings.ToLower(words[0])
	switch {
	case name == "roster" && (len(words) == 1 || line == "roster --all"):
		return s.roster(len(words) == 2)
	case name == "inbox" && len(words) == 1:
		return s.personsInbox(person)
	case name == "status" && len(words) == 1:
		me, _ := agent.Agent()
		status := cmp.Or(render.Status(agent.Hub().Status()), "Nothing needs you.")
		return Result{Text: render.Who(me) + "\n" + textutil.Escape(me.Where) + "\n" + status + render.Stalls(agent.Hub().Stalls())}
	case name == "pending" && len(words) == 1:
		return Result{Text: render.Pending(agent.Pending())}
	case name == "trace" && s.isID(words[1:]):
		return s.trace(strings.Join(words[1:], ""))
	case name == "cancel" && s.isID(words[1:]):
		trace, err := person.Cancel(strings.Join(words[1:], ""))
		return said("cancelled "+trace.ID, err)
	}
	switch control, isControl, err := s.parseControl(line); {
	case isControl && err != nil:
		return usage("%s: %v; see help", control.Verb, err)
	case isControl:
		return said(person.Steer(s.withSelf(control)))
	}
	return s.sentence(agent, line, agent != s.Caller)
}

// isID reports whether words are empty, or one message id or a part of one, and so not a sentence.
func (s Session) isID(words []string) bool {
	if len(words) != 1 {
		return len(words) == 0
	}
	_, missing := s.Caller.Trace(words[0])
	return strings.ContainsAny(words[0], "_0123456789") || (len(words[0]) > len("all") && missing == nil)
}

// IsControl reports whether what follows /talk is one of the person's controls: its verb, then
// nothing but flags and as many agents as it takes. "pause the deploy and tell ops" is a sentence.
func (s Session) IsControl(line string) bool {
	_, isControl, _ := s.parseControl(line)
	return isControl
}

// parseControl also returns any mistake in the flags. That ends the parse, so only the words before it must be agents.
func (s Session) parseControl(line string) (control hub.Control, isControl bool, mistake error) {
	parser := shellwords.NewParser()
	words, err := parser.Parse(line)
	if err != nil || parser.Position >= 0 || len(words) == 0 { // Position is where a ; or the like ended the parse
		return control, false, nil
	}
	control.Verb = strings.ToLower(words[0])
	i := slices.IndexFunc(verbs(), func(v verb) bool { return v.name == control.Verb && v.agents > 0 })
	if i < 0 {
		return control, false, nil
	}
	flags := pflag.NewFlagSet(control.Verb, pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	check := ControlFlags(flags, &control)
	mistake = cmp.Or(flags.Parse(words[1:]), check())
	control.Agents = flags.Args()
	return control, len(control.Agents) <= verbs()[i].agents && !slices.ContainsFunc(control.Agents, s.isProse), mistake
}

// isProse reports whether a word is an ordinary one: not spelt like an address or a quoted phrase, and no word
// of an agent's name. A looser match would not do, since "resume work" must not find an agent in ~/work.
func (s Session) isProse(word string) bool {
	if strings.ContainsAny(word, " -_/@0123456789") {
		return false
	}
	agents, err := s.Caller.Hub().Roster(true)
	return err == nil && !slices.ContainsFunc(agents, func(a hub.Agent) bool {
		names := strings.NewReplacer("-", " ", "_", " ").Replace(strings.Join([]string{a.Name, a.Role, a.WindowName, a.Harness}, " "))
		return slices.Contains(strings.Fields(strings.ToLower(names)), strings.ToLower(word))
	})
}

func said(text string, err error) Result {
	if err != nil {
		return failure(err)
	}
	return Result{Text: text}
}

// personsInbox reads the human's mail, and only lists the agent's, which is the model's to read.
func (s Session) personsInbox(person *hub.Caller) Result {
	var text string
	if person != s.Caller {
		_, err := person.Read(0, func(messages []hub.Message) error {
			text = render.Messages(messages, 0)
			return nil
		})
		if err != nil {
			return failure(err)
		}
	}
	waiting, err := s.Caller.Peek()
	for _, m := range waiting {
		text += "waiting for this agent: " + m.ID + " from " + m.FromName + " · " + m.Priority + " · " + render.Gist(m) + "\n"
	}
	if text != "" {
		return Result{Text: text}
	}
	return said("No mail.", err)
}

// withSelf fills in this agent where a control leaves one out.
func (s Session) withSelf(control hub.Control) hub.Control {
	pair := slices.Contains([]string{"pair", "approve", "deny", "revoke"}, control.Verb)
	if n := len(control.Agents); ((pair || control.Typing) && n == 1) || (!pair && n == 0 && !control.All) {
		control.Agents = append([]string{s.Caller.Address()}, control.Agents...)
	}
	return control
}

// Complete offers the verbs and the live agents that match what is typed after /talk.
func (s Session) Complete(typed string) []Completion {
	const mostWords = 3 // after that it is the message
	cut := strings.LastIndexAny(typed, " \n") + 1
	before, word := typed[:cut], strings.ToLower(typed[cut:])
	completions := []Completion{}
	if len(strings.Fields(before)) >= mostWords || strings.Contains(before, ":") {
		return completions
	}
	agents, _ := roster.Recorded(s.Caller.Hub().Store(), false)
	for _, agent := range agents {
		if label := agent.Label(); agent.Address != s.Caller.Address() && extends(label, word) {
			value := before + label + " "
			if before == "" {
				value = label + ": "
			}
			completions = append(completions, Completion{value, label, textutil.Escape(agent.Where) + " · " + agent.State})
		}
	}
	for _, v := range verbs() {
		if before == "" && extends(v.name, word) {
			completions = append(completions, Completion{v.name + " ", v.name, v.help})
		}
	}
	return completions
}

// extends reports whether start is a shorter prefix of whole. A complete word is left out, so that Enter submits it and picks nothing.
func extends(whole, start string) bool {
	return len(whole) > len(start) && strings.HasPrefix(strings.ToLower(whole), start)
}
