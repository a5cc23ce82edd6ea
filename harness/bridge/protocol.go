package bridge

import (
	"encoding/json"
	"strings"

	"panetalk/harness/engine"
	"panetalk/harness/talk"
	"panetalk/hub"
)

// Version is the protocol's version; client/protocol.ts is the other side. Adding fields, calls or notices does not change it.
const Version = 2

// A request is one line from the plugin. Each call uses a few of the fields.
type request struct {
	ID int    `json:"id"`
	Op string `json:"op"`

	Version      int                      `json:"version"`      // hello
	Harness      string                   `json:"harness"`      // hello
	Conversation string                   `json:"conversation"` // attach
	Cwd          string                   `json:"cwd"`          // attach
	Can          []string                 `json:"can"`          // attach
	Provisional  bool                     `json:"provisional"`  // attach
	Event        engine.Event             `json:"event"`        // report
	Text         string                   `json:"text"`         // typed, command, complete
	Typed        bool                     `json:"typed"`        // command
	Name         string                   `json:"name"`         // tool
	Arguments    json.RawMessage          `json:"arguments"`    // tool
	Call         int                      `json:"call"`         // cancel, answer, found: the id of the call concerned
	Choice       int                      `json:"choice"`       // answer; negative if the dialog was dismissed
	Statuses     map[string]engine.Status `json:"statuses"`     // found
}

// A response answers the call that has the same id.
type response struct {
	ID     int        `json:"id"`
	Result any        `json:"result,omitempty"`
	Error  *hub.Error `json:"error,omitempty"`
}

// A notice is a line that answers no call.
type notice struct {
	Notice  string               `json:"notice"`            // hint, receipt, warning, choose, find or ping
	Hint    engine.MailboxStatus `json:"hint"`              // hint
	Receipt *receipt             `json:"receipt,omitempty"` // receipt
	Call    int                  `json:"call,omitempty"`    // choose, find: the call that waits for the plugin's answer
	Text    string               `json:"text,omitempty"`    // choose, warning
	Options []string             `json:"options,omitempty"` // choose
	IDs     []string             `json:"ids,omitempty"`     // find
}

// A handshake is the result of hello: what a plugin needs even when the hub is broken.
type handshake struct {
	Env      map[string]string `json:"env"`
	Tools    []talk.Tool       `json:"tools"`
	Guidance string            `json:"guidance"`
}

// A message is mail as the plugin gets it. All of it is safe to show.
type message struct {
	ID       string `json:"id"`
	From     string `json:"from"`
	Place    string `json:"place"`
	Priority string `json:"priority"`
	Text     string `json:"text"` // for the model
}

func (b *bridge) messages(mail []hub.Message) []message {
	all := []message{}
	for _, m := range mail {
		all = append(all, message{m.ID, strings.TrimPrefix(m.FromName, "human://"), m.FromPlace, m.Priority, m.Text(b.plugin.Limit)})
	}
	return all
}

// An action is the result of a report.
type action struct {
	engine.Action
	Mail []message `json:"mail"`
	// Sent is for the person's eyes only: what the model has sent that they have not been shown.
	Sent string `json:"sent,omitempty"`
	// Problem is the hub's error, if any. The other fields are still valid.
	Problem string `json:"problem,omitempty"`
}

// An outcome is the result of a tool or a command, and the mail that its text holds.
type outcome struct {
	talk.Result
	Mail []message `json:"mail"`
}
