package harnesstest

import "panetalk/internal/testkit/model"

// A Kind is a harness, by the name of its command.
type Kind string

// drivers is the one list of the harnesses that tests can run.
var drivers = map[Kind]driver{
	Claude:   claude{},
	Codex:    codex{},
	Copilot:  copilot{},
	OpenCode: opencode{},
	Pi:       pi{},
	Qwen:     qwen{},
	Gemini:   gemini{},
}

// A driver knows one harness's files, flags and screen.
type driver interface {
	// variants declares the ways to run the harness, and what each can do.
	variants() []Variant
	// settings is the harness's settings file, below HOME.
	settings() string
	// prepare makes the plain command work in the world, on the script named "".
	prepare(h *Hosts)
	// command readies a start, and returns its variables and arguments. With a file, it resumes that conversation.
	command(a *Agent, file string) (env, args []string)
	// ready reports whether a starting harness takes prompts.
	ready(a *Agent, screen string) bool
	busy(a *Agent) bool
	// file finds the agent's current conversation.
	file(a *Agent) string
	// entries reads one line of that file.
	entries(line []byte) ([]Entry, error)
}

// A driver has these where the usual way does not fit its harness.
type (
	// A conversationReader stores a conversation other than as appended JSON lines. Its file may be any key to one.
	conversationReader interface {
		conversation(a *Agent) Conversation
	}
	// A draftReader draws its prompt other than after ❯ or ›, or below a rule.
	draftReader interface {
		draft(lines []string, cursorX, cursorY int) string
	}
	// An escaper needs more than one press of Escape to stop a turn.
	escaper interface{ esc(a *Agent) }
	// A picker marks the selected line of a dialog with no sign. pick selects the line that holds some words.
	picker interface{ pick(a *Agent, words string) }
	// A daemonOwner runs its turns in a process outside the pane. daemon returns its pid, or 0.
	daemonOwner interface{ daemon(h *Hosts) int }
	// A slowReader misreads keys that come at once: a "?" as the first of its prompt, and an Enter right after text.
	slowReader interface{ beforeEnter(a *Agent) }
	// A cleaner leaves something outside the world.
	cleaner interface{ cleanUp(h *Hosts) }
)

// A Variant is one way to run a harness, and what panetalk can do in it. The conformance suite runs
// each, and holds both the live agent and the table in docs/harnesses.md to what is declared here.
type Variant struct {
	Name     string   // in the names of tests
	Title    string   // its row in docs/harnesses.md, without the link
	Kind     Kind     // filled in by [Kind.Variants]
	Args     []string // that start it so
	UnderRun bool     // it has the guards on its PATH only if panetalk run starts it
	Settings Settings // that the scenarios need, such as quick retries

	Can          []string // as the roster has it
	Longest      int      // the bytes of the longest message that is shown whole
	Talk         string   // what the person types for /talk
	Controls     bool     // /talk takes the person's controls, such as pause
	Chooser      bool     // /talk completes words, and opens a dialog on a tie or a first contact
	NoCompletion bool     // but the harness completes no command's words
	SendDialog   bool     // a first contact by the model opens a dialog
	ShowReceipts bool     // receipts appear unasked

	JoinsAtFirstPrompt bool   // and not when it starts or resumes
	MovesAtFirstTurn   bool   // it joins with no conversation, and gets another address with one
	WakePrompt         string // the fixed line that a wake stores as a prompt, if there is one
	MailRole           string // in which the model gets mail between two steps, if that is promised
	FetchesAtOnce      bool   // steering mail is fetched while a model call is still open
	ShowsMailAtOnce    bool   // and its id is on the screen as it goes to the harness
	CompactsOutOfTurn  bool   // but not during the person's compaction, which is no turn
	PlacesLate         bool   // mail is called placed only after the call that carries it
	AdvisoryStartsTurn bool   // and does not prolong the turn that ends, so info mail comes with it
	QueuedCountsAtOnce bool   // a prompt that is queued behind a turn begins a human turn before the model has it
	ModelSeesCommands  bool   // a /talk line that called no model is in its later input
	CompactsUnseen     bool   // it shows as idle during a compaction that the person began
	WaitsAfterEsc      bool   // no mail wakes it until the next prompt
	ToolsProveRead     bool   // mail in a talk tool's result is called read, and not only placed
	AnnouncesMail      bool   // a wake only names its mail, which the model then reads with talk_inbox
	Retries            bool   // a model call after a 503 or a cut stream

	NewConversation string   // the command that begins one
	Compact         string   // the command that compacts, if there is one
	FullContext     int      // the tokens that make it compact in the middle of a turn; 0 if none do
	Print           []string // the arguments before a prompt, to run it with no UI
	OpenSandbox     Settings // let its shell reach tmux, if by default it cannot
	TerminalShell   Settings // give its commands a terminal, if it does so by default and the other tests turn that off
	Approval        Approval // zero if it never asks
	Selected        string   // the sign before the selected line of a dialog
	ShowsMail       []string // on the screen for mail from "peer", with {id} and {body}
	ShowsQueued     string   // on the screen once a prompt is queued behind a turn
	QueueKey        string   // the key that queues a prompt for a turn of its own, where Enter does not add it to the running one
	ShowsEscWait    string   // on the screen while mail waits after Esc

	Write          func(path string) model.Step // makes a new file with the harness's own tool; nil if edits are not reported
	WritesAbsolute bool                         // that tool takes no relative path
	Rename         string                       // the command that names the conversation, if that is reported
	MailTitles     bool                         // a conversation that mail begins gets a title in the harness
}

// An Approval is a step that makes a harness ask its person. Once approved, it makes the file "asked".
type Approval struct {
	Step model.Step
	Yes  string // words of the dialog's line that approves
}
