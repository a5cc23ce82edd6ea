package talk

import (
	"encoding/json"
	"strings"
)

// A Tool is one of the model's tools, as harnesses declare it.
type Tool struct {
	Name        string          `json:"name"`
	Description string          `json:"description"`
	Schema      json.RawMessage `json:"schema"`
	ReadOnly    bool            `json:"read_only"`
	// Confirm marks a tool that starts a program. No installer may pre-approve it.
	Confirm bool `json:"confirm"`
}

const (
	whenPermitted = `Permitted only when your human asked for this message in the current turn, when the recipient is your lead, ` +
		`an agent that you spawned or one that your human paired you with, or when a rule or their "allow" lets you; ` +
		`a report to "human" is always permitted. If it is refused, tell your human: do not retry, and do not work around it. `
	outcomes = `The outcome is delivered, queued (stored, and will arrive), not-delivered, or unknown (it may have arrived: do not send it again).`

	toField       = `"to":{"type":"string","description":"An address, name or role, your human's own words for the agent, or \"human\""}`
	textField     = `"text":{"type":"string","description":"The message, complete in itself: the reader has none of your context"}`
	idField       = `"id":{"type":"string","description":"The message's id, such as m_3c9e…"}`
	priorityField = `"priority":{"type":"string","enum":["interrupt","steering","advisory","info"],` +
		`"description":"steering (default) arrives between two steps and wakes; ` +
		`advisory waits for the turn's end; info for the next turn"}`
	refField     = `"ref":{"type":"string","description":"The piece of work it belongs to; replies inherit it"}`
	timeoutField = `"timeout_seconds":{"type":"number","description":"How long to wait"}`
	keyField     = `"key":{"type":"string","description":"Makes a repeat of this call harmless"}`
)

func object(properties, required string) json.RawMessage {
	return json.RawMessage(`{"type":"object","properties":{` + properties + `},"required":[` + required + `],"additionalProperties":false}`)
}

// Tools lists the model's tools.
func Tools() []Tool {
	return []Tool{{
		Name: "talk_find", ReadOnly: true,
		Description: "Find other coding agents. With a phrase, says whom it means and why; without one, lists all live agents. " +
			"Sends nothing. On a tie, ask your human which one.",
		Schema: object(`"phrase":{"type":"string","description":"Such as: the billing review agent on server"}`, ""),
	}, {
		Name:        "talk_send",
		Description: "Send a message to another agent, attributed to you. " + whenPermitted + "To answer a message use talk_reply. " + outcomes,
		Schema: object(toField+","+textField+","+priorityField+","+refField+","+keyField+
			`,"subject":{"type":"string"},"all":{"type":"boolean","description":"Only when your human asked for a whole group"}`, `"to","text"`),
	}, {
		Name: "talk_reply",
		Description: "Answer a panetalk message; the reply goes to its sender. Permitted even when your human did not ask, and as often " +
			"as the work needs (progress, a question, the result, another round), until either side reports complete. " +
			"Never reply only to thank or acknowledge. " +
			"If you end your turn without replying to a request, your last answer is sent for you. " + outcomes,
		Schema: object(idField+","+textField+","+priorityField+","+keyField+
			`,"report":{"type":"string","enum":["needs-input","complete"],`+
			`"description":"needs-input asks for an answer; complete ends the exchange, for both sides"}`, `"id","text"`),
	}, {
		Name: "talk_ask",
		Description: "Send a question to one live agent, and wait for its answer. " + whenPermitted +
			"If the wait ends first, the question is kept and the answer comes as mail: do not ask again.",
		Schema: object(toField+","+textField+","+refField+","+timeoutField+
			`,"all":{"type":"boolean","description":"Ask a whole group, and get its answers together"}`, `"to","text"`),
	}, {
		Name: "talk_trace", ReadOnly: true,
		Description: "Show what has become of a message: accepted, fetched, placed, read, answered; or failed, stuck, expired, cancelled. " +
			"Do not poll: answers arrive by themselves.",
		Schema: object(idField, `"id"`),
	}, {
		Name:        "talk_inbox",
		Description: "Read your waiting panetalk mail. With an id, read that message again, or go on where it was cut.",
		Schema:      object(idField+`,"offset":{"type":"integer","description":"With id: the byte of the body to start at"}`, ""),
	}, {
		Name: "talk_spawn", Confirm: true,
		Description: "Start another coding agent in a new window, and hand it a task. Permitted when your human asked for it in this turn, " +
			"or one of your workers woke you; your human approves each call. You are then its lead: you may write to it, " +
			"wait for it, look at it and stop it unasked. Its result comes as mail.",
		Schema: object(`"name":{"type":"string","description":"A short name that no live agent has"},`+
			`"task":{"type":"string","description":"What to do, complete in itself: it has none of your context"},`+
			`"harness":{"type":"string","enum":["`+strings.Join(harnessNames(), `","`)+`"],"description":"By default, your own"},`+
			`"dir":{"type":"string","description":"A project folder or worktree that exists; by default, yours"},`+
			`"role":{"type":"string"}`, `"name","task"`),
	}, {
		Name: "talk_wait", ReadOnly: true,
		Description: "Wait until agents are idle, or messages are answered. It ends early, saying why, if one exits or " +
			"shows a dialog. The answers themselves come as mail. If the time runs out, call it again.",
		Schema: object(`"what":{"type":"array","items":{"type":"string"},"description":"Agents, roles or message ids"},`+
			`"any":{"type":"boolean","description":"Return once the first is done"},`+timeoutField, `"what"`),
	}, {
		Name: "talk_peek", ReadOnly: true,
		Description: "Look at an agent without disturbing it: its title, state, edited files, last answer and the end of its screen. " +
			"Permitted for your team and your pair, or when your human asked in this turn.",
		Schema: object(`"agent":{"type":"string","description":"An address or name, or your human's own words for it"}`, `"agent"`),
	}, {
		Name:        "talk_stop",
		Description: "End agents that you spawned, and close their windows. Their conversations and their edits are kept.",
		Schema:      object(`"agents":{"type":"array","items":{"type":"string"},"description":"Their names or addresses"}`, `"agents"`),
	}}
}

// Unconfirmed names the tools that an installer may pre-approve.
func Unconfirmed() (names []string) {
	for _, tool := range Tools() {
		if !tool.Confirm {
			names = append(names, tool.Name)
		}
	}
	return names
}
