package bridge

import (
	"encoding/json"
	"strings"

	"panetalk/harness/talk"
	"panetalk/hub"
)

// Version numbers the protocol. New fields, calls and events keep it.
const Version = 1

// A request is one line from the plugin. Each call uses a few of the fields.
type request struct {
	ID int    `json:"id"`
	Op string `json:"op"`

	Version      int             `json:"version"`      // hello
	Conversation string          `json:"conversation"` // attach
	Cwd          string          `json:"cwd"`          // attach
	Can          []string        `json:"can"`          // attach
	State        string          `json:"state"`        // state
	Text         string          `json:"text"`         // typed, prompt, command, complete; failed: the reason
	Typed        bool            `json:"typed"`        // prompt, command
	Least        string          `json:"least"`        // take
	IDs          []string        `json:"ids"`          // placed, seen, failed
	Name         string          `json:"name"`         // tool
	Arguments    json.RawMessage `json:"arguments"`    // tool
	Call         int             `json:"call"`         // cancel, answer: the id of a tool or command call
	Choice       int             `json:"choice"`       // answer; negative if the dialog was dismissed
}

// A response ends the call that has its id.
type response struct {
	ID     int        `json:"id"`
	Result any        `json:"result,omitempty"`
	Error  *hub.Error `json:"error,omitempty"`
}

// An event is a line that answers no call.
type event struct {
	// Event is mail, receipt, choose, warning, or outdated: the installed program
	// has changed, so the plugin should start it again once no call is open.
	Event   string   `json:"event"`
	Urgency string   `json:"urgency,omitempty"` // mail: the most urgent priority that waits
	Receipt *receipt `json:"receipt,omitempty"`
	Call    int      `json:"call,omitempty"`    // choose: the call that waits for an answer
	Text    string   `json:"text,omitempty"`    // choose, warning
	Options []string `json:"options,omitempty"` // choose
}

// A greeting is what a plugin needs even when the hub is broken.
type greeting struct {
	Env      map[string]string `json:"env"`
	Tools    []talk.Tool       `json:"tools"`
	Guidance string            `json:"guidance"`
}

// A letter is mail as the plugin gets it. All of it is safe to show.
type letter struct {
	ID       string `json:"id"`
	From     string `json:"from"`
	Place    string `json:"place"`
	Priority string `json:"priority"`
	Text     string `json:"text"` // for the model
}

func letters(messages []hub.Message) []letter {
	all := []letter{}
	for _, m := range messages {
		all = append(all, letter{m.ID, strings.TrimPrefix(m.FromName, "human://"), m.FromPlace, m.Priority, m.Text(textLimit)})
	}
	return all
}

// An outcome is the result of a tool or a command, and the mail that its text holds.
type outcome struct {
	talk.Result
	Mail []letter `json:"mail"`
}
