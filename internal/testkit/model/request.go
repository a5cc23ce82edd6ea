package model

import (
	"encoding/json"
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A Request is one call to the model, in the same shape for every API.
type Request struct {
	// Messages begins with the system prompt.
	Messages []Message
	// Tools are the names on offer. One in a namespace is "NAMESPACE__NAME".
	Tools []string
	// Side is empty for a step of the agent's conversation.
	Side    Side
	Outcome Outcome
	Raw     []byte

	model    string
	streamed bool
	offered  []tool
}

// A Message is one block of text, or one tool call. A message of several blocks becomes several.
type Message struct {
	// Role is as the harness sent it (system, developer, user, assistant), but "tool" for a tool's result.
	Role string
	// Text is the text, or a call's arguments as JSON.
	Text string
	// Call is the tool's name, if this is the model's call of one.
	Call string
}

// An Outcome says how a call ended. The model has read only what was in a completed one.
type Outcome string

// The outcomes of a call.
const (
	Pending   Outcome = "pending"
	Completed Outcome = "completed"
	Failed    Outcome = "failed"    // by Fail or Cut
	Abandoned Outcome = "abandoned" // the harness hung up first
)

// A Side is the purpose of a call that a harness makes for itself. It takes no step from the script.
type Side string

// The side requests that the harnesses make.
const (
	Compaction Side = "compaction"
	Chore      Side = "chore" // a title, a suggestion and the like
	// Announcement is the call of a wake that only names its mail. The model reads that mail, as it is asked to.
	Announcement Side = "announcement"
	// Stalled is a further call for a step that waits for its tool.
	Stalled Side = "stalled"
)

var readRequest = regexp.MustCompile(`Read it now: call talk_inbox with id (\w+)`)

// announced returns the id of the mail that the model has just been asked to read and does not have, or "".
func (r Request) announced() string {
	for _, m := range slices.Backward(r.Fresh()) {
		if match := readRequest.FindStringSubmatch(m.Text); match != nil && m.Role != "tool" {
			if r.Count(" · id "+match[1]) > 0 {
				return ""
			}
			return match[1]
		}
	}
	return ""
}

func (r Request) sideAnswer() Step {
	if _, err := r.find("talk_inbox"); r.Side == Announcement && err == nil { // a wake can come before the MCP server's tools
		return Tool("talk_inbox", object{"id": r.announced()})
	}
	if r.Side == Compaction && r.Count("<state_snapshot>") > 0 { // Qwen Code takes this call's size for what it has saved
		return Say("<state_snapshot>Scripted summary.</state_snapshot>").Using(200_000)
	}
	if r.Side == Compaction {
		return Say("<summary>Scripted summary.</summary>")
	}
	return Say(`{"title":"Scripted"}`)
}

// Find returns the messages that hold the text, leaving out the model's own.
func (r Request) Find(text string) []Message {
	var found []Message
	for _, m := range r.Messages {
		if m.Role != "assistant" && strings.Contains(m.Text, text) {
			found = append(found, m)
		}
	}
	return found
}

// Count says how often the text occurs, leaving out the model's own messages.
func (r Request) Count(text string) int {
	count := 0
	for _, m := range r.Find(text) {
		count += strings.Count(m.Text, text)
	}
	return count
}

// Fresh returns what has come since the model last answered.
func (r Request) Fresh() []Message {
	start := len(r.Messages)
	for start > 0 && r.Messages[start-1].Role != "assistant" {
		start--
	}
	return r.Messages[start:]
}

// Results returns the output of the tools that the model's last answer called.
func (r Request) Results() []string {
	var results []string
	for _, m := range r.Fresh() {
		if m.Role == "tool" {
			results = append(results, m.Text)
		}
	}
	return results
}

// String lists the messages, each shortened, for a failing test to print.
func (r Request) String() string {
	var b strings.Builder
	fmt.Fprintln(&b, r.Outcome, r.Side)
	for _, m := range r.Messages {
		fmt.Fprintf(&b, "  %s: %.300q\n", strings.TrimSpace(m.Role+" "+m.Call), m.Text)
	}
	return b.String()
}

func (r *Request) add(role string, c content) {
	for _, b := range c {
		switch b.Type {
		case "tool_use":
			r.addCall(b.Name, string(b.Input))
		case "tool_result":
			r.addResult(b.Content)
		default:
			if b.Text != "" {
				r.Messages = append(r.Messages, Message{Role: role, Text: b.Text})
			}
		}
	}
}

func (r *Request) addCall(name, args string) {
	r.Messages = append(r.Messages, Message{Role: "assistant", Call: name, Text: args})
}

func (r *Request) addResult(c content) {
	texts := make([]string, len(c))
	for i, b := range c {
		texts[i] = b.Text
	}
	r.Messages = append(r.Messages, Message{Role: "tool", Text: strings.Join(texts, "\n")})
}

// freshly reports whether a message since the model's last answer, other than a tool's, holds the text.
func (r Request) freshly(text string) bool {
	for _, m := range r.Fresh() {
		if m.Role != "tool" && strings.Contains(m.Text, text) {
			return true
		}
	}
	return false
}

type tool struct{ namespace, name string }

func (t tool) String() string {
	if t.namespace == "" {
		return t.name
	}
	return t.namespace + "__" + t.name
}

func (r *Request) offer(t tool) {
	r.offered = append(r.offered, t)
	r.Tools = append(r.Tools, t.String())
}

// find picks the tool of that name, or else the only one that ends in "__name", or as an MCP tool in "_name".
func (r Request) find(name string) (tool, error) {
	var found []tool
	for _, t := range r.offered {
		if t.String() == name {
			return t, nil
		}
		if strings.HasSuffix(t.String(), "__"+name) || strings.HasPrefix(t.name, "mcp_") && strings.HasSuffix(t.name, "_"+name) {
			found = append(found, t)
		}
	}
	if len(found) != 1 {
		return tool{}, fmt.Errorf("the script calls %q, which fits %d of the tools on offer: %v", name, len(found), r.Tools)
	}
	return found[0], nil
}

// content is a message's body, which every API gives as a string or as a list of blocks.
type content []block

type block struct {
	Type, Text, Name string
	Input            json.RawMessage
	Content          content
}

func (c *content) UnmarshalJSON(data []byte) error {
	switch data[0] {
	case '"':
		*c = content{{}}
		return json.Unmarshal(data, &(*c)[0].Text)
	case '[':
		return json.Unmarshal(data, (*[]block)(c))
	}
	return nil
}
