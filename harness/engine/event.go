package engine

import (
	"slices"

	"panetalk/hub"
)

// A Kind is what has happened in the harness. The TypeScript plugins send these words as JSON.
type Kind string

// The events in the life of a conversation. Each may be repeated, and a plugin leaves out those that its harness lacks.
const (
	// Started: the conversation has been opened or resumed. Unread mail is worth a new wake.
	Started Kind = "started"
	// Prompt: the harness has taken a prompt (Text, Typed), other than a wake prompt. That turn sends no automatic reply.
	Prompt Kind = "prompt"
	// TurnStart: a turn is about to begin, and mail that goes in now is in its first model call. All mail is due.
	TurnStart Kind = "turn-start"
	// Working: the agent is busy, and cannot take mail at this point.
	Working Kind = "working"
	// Dialog: the agent waits for its person (Asks).
	Dialog Kind = "dialog"
	// ToolsFinished: a step's tools have ended, and another model call follows. Steering mail is due.
	ToolsFinished Kind = "tools-finished"
	// ModelResponded: the plugin has received the model's own output, such as a tool call, from a call
	// that began after the mail was put in. The call that makes a compaction's summary does not count.
	ModelResponded Kind = "model-responded"
	// Failed: a model call has failed and will not be retried (Error).
	Failed Kind = "failed"
	// Compacted: the context was replaced by a summary, and mail can go in. What was summarized unread is due again.
	Compacted Kind = "compacted"
	// TurnEnding: the model has finished, and the turn can still be made to go on. Advisory mail is due.
	TurnEnding Kind = "turn-ending"
	// TurnEnded: the turn is over (Text, Stopped). That ends a human turn. Text is the automatic reply, so a failed turn has none.
	TurnEnded Kind = "turn-ended"
	// ConversationClosed: the process keeps running, but has closed the conversation.
	ConversationClosed Kind = "conversation-closed"
)

// The events by which a plugin asks what is due, when [Session.Watch] or a timer tells it to.
const (
	// Update: a fact such as Event.Name is new, or the evidence may have changed, so that receipts may be due.
	Update Kind = "update"
	// MidTurn: a turn is running, and the plugin can interrupt it.
	MidTurn Kind = "mid-turn"
	// CanWake: the plugin could start a turn now.
	CanWake Kind = "can-wake"
)

// KindOf returns the event that puts an agent in the state hub.Idle, hub.Busy or hub.Waiting.
func KindOf(state string) Kind {
	return map[string]Kind{hub.Idle: TurnEnded, hub.Busy: Working, hub.Waiting: Dialog}[state]
}

// An Event is what a plugin reports.
type Event struct {
	Kind Kind `json:"kind"`
	// Text is the text of a Prompt, or for TurnEnded the model's last answer.
	Text string `json:"text"`
	// Typed says that, according to the harness, a Prompt came from its keyboard.
	Typed bool `json:"typed"`
	// Error is the provider's error message for a model call that Failed.
	Error string `json:"error"`
	// Stopped says that the person ended the turn. Mail that it left unread waits for the next.
	Stopped bool `json:"stopped"`
	// NoMailInTransit says that nothing is still on its way into the conversation, so mail that is [Absent] has been dropped.
	NoMailInTransit bool `json:"no_mail_in_transit"`
	// Held lists mail that the harness is known to have, however late it stores it. NoMailInTransit does not apply to it.
	Held []string `json:"held"`
	// InContext is for ModelResponded: the mail that the plugin has seen in the model's input. It counts where nothing is stored.
	InContext []string `json:"in_context"`
	// Refused lists mail of an earlier action that the harness is known not to have.
	Refused []string `json:"refused"`
	// IDs, unless nil, is the only mail that ModelResponded, Failed, Stopped and NoMailInTransit apply to.
	IDs []string `json:"ids"`
	// HarnessQueuesMail says that the harness takes mail at any moment, and keeps it for the next step. MidTurn then gives steering mail.
	// While a step's worth is unread, MidTurn gives only an interrupt, and TurnStart, ToolsFinished and TurnEnding give nothing.
	HarnessQueuesMail bool `json:"harness_queues_mail"`
	// WakeOnly is for CanWake: the wake cannot carry mail. The turn that it starts reports CanWake again.
	WakeOnly bool `json:"wake_only"`
	// Asks is for Dialog: what the person is asked, such as a tool's name and its command.
	Asks string `json:"asks"`

	// Any event may carry the facts below, and an empty one changes nothing. With nothing else to report, use Update.

	// Name is the name that the person gave the conversation in the harness.
	Name string `json:"name"`
	// Title is a title that the harness made by itself.
	Title string `json:"title"`
	// Topic is a person's prompt that cannot be proved typed, for the title alone. A typed Prompt needs none.
	Topic string `json:"topic"`
	// Files are those that tools have just edited, as the model wrote them. Report them with the ToolsFinished that follows.
	Files []string `json:"files"`
	// Cwd is where relative Files start from, if that is not the folder that the agent joined in.
	Cwd string `json:"cwd"`
}

func (e Event) appliesTo(id string) bool { return e.IDs == nil || slices.Contains(e.IDs, id) }

// An Action is what a plugin is to do, in the order of these fields.
type Action struct {
	// Mail is to be given to the model, and never as the person's prompt.
	Mail []hub.Message `json:"-"`
	// Text is that mail, as the model is given it.
	Text string `json:"-"`
	// Interrupt says to cancel the tools that are running.
	Interrupt bool `json:"interrupt"`
	// Wake says to start a turn, or at TurnEnding to go on with it. With no Mail, it is for mail that is there unread.
	Wake bool `json:"wake"`
	// Title is for the harness's own list of conversations, unless the person has named this one. It comes once.
	Title string `json:"title"`

	// Human reports whether a Prompt counts as a person's.
	Human bool `json:"human"`
	// Read is the mail that this event proved read.
	Read []hub.Message `json:"-"`
	// InFlight lists the mail that is handed over and not yet read. It is left out at Prompt, Working and Dialog.
	InFlight []string `json:"in_flight"`
}

// A Status is what the [Evidence] shows of one message.
type Status string

// The statuses. A message that the evidence leaves out is Pending.
const (
	Absent     Status = "absent"     // the stored conversation lacks it
	Unsaved    Status = "unsaved"    // there is no stored conversation, or not yet
	Unknown    Status = "unknown"    // the stored conversation cannot be read
	Pending    Status = "pending"    // the plugin or the harness holds it, and has yet to store it
	Stored     Status = "stored"     // it would outlive a crash
	Summarized Status = "summarized" // it is stored, and a compaction took it out of the context unread
	Read       Status = "read"       // it is stored, and one of the agent's own model calls included it
)

// Evidence is what receipts are based on: a [Transcript], or what a plugin can see of its conversation.
type Evidence interface {
	// Find returns the status of each message. With wait, it allows for a harness that stores things late.
	Find(ids []string, wait bool) map[string]Status
}
