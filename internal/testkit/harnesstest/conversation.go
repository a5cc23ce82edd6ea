package harnesstest

import (
	"bytes"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// A Source says whose words an entry holds, as the harness recorded it.
type Source string

// The sources of an entry.
const (
	Prompt Source = "prompt" // stored as the person's own words
	Answer Source = "answer" // the model's text and its tool calls
	Result Source = "result" // a tool's output; in Codex also what the app server was given as toolOutput
	Added  Source = "added"  // put before the model by a plugin, a hook or the harness
	Aside  Source = "aside"  // stored but not for the model, such as Pi's appendEntry
)

// An Entry is one item of a stored conversation. A harness's own
// second copies and bookkeeping are left out, so that texts can be counted.
type Entry struct {
	Source Source
	Type   string // the harness's own word for it
	Text   string
	Raw    string // the whole line
}

// A Conversation is the entries of a conversation file, in order.
type Conversation []Entry

// With returns the entries from a source that hold a text. The source "" is any.
func (c Conversation) With(source Source, text string) (found Conversation) {
	for _, e := range c {
		if (source == "" || e.Source == source) && strings.Contains(e.Text, text) {
			found = append(found, e)
		}
	}
	return found
}

// Prompts returns the texts that are stored as the person's.
func (c Conversation) Prompts() (texts []string) {
	for _, e := range c.With(Prompt, "") {
		texts = append(texts, e.Text)
	}
	return texts
}

// String lists the entries, each shortened, for a failing test to print.
func (c Conversation) String() string {
	var b strings.Builder
	for _, e := range c {
		text, _ := json.Marshal(e.Text[:min(len(e.Text), 300)])
		b.WriteString("\n  " + string(e.Source) + " (" + e.Type + "): " + string(text))
	}
	return b.String()
}

// File is the agent's current conversation file, or "" while it has none. After
// /new in Pi or Codex it is still the old one, until the new one has been written.
func (a *Agent) File() string {
	a.file = a.Kind.driver().file(a)
	return a.file
}

// ID is the harness's own id for the conversation in [Agent.File].
func (a *Agent) ID() string { return conversationID(a.File()) }

// conversationID reads the UUID that ends the file's name.
func conversationID(file string) string {
	const uuidLength = 36
	if file == "" {
		return ""
	}
	name := strings.TrimSuffix(filepath.Base(file), ".jsonl")
	return name[max(0, len(name)-uuidLength):]
}

// Conversation reads the agent's current conversation file.
// Tests poll it, so only the lines that are new since the last call are parsed.
func (a *Agent) Conversation() Conversation {
	if reader, ok := a.Kind.driver().(conversationReader); ok {
		return reader.conversation(a)
	}
	data, _ := os.ReadFile(a.File())
	text := string(data[:bytes.LastIndexByte(data, '\n')+1])
	if !strings.HasPrefix(text, a.parsed) {
		a.parsed, a.entries = "", nil
	}
	a.parsed, a.entries = text, append(a.entries, parse(a.Kind, text[len(a.parsed):])...)
	return slices.Clone(a.entries)
}

// ReadConversation reads a conversation file. Like the harnesses, it skips a torn line.
func ReadConversation(kind Kind, file string) Conversation {
	text, _ := os.ReadFile(file)
	return parse(kind, string(text))
}

func parse(kind Kind, text string) (c Conversation) {
	d := kind.driver()
	for line := range strings.Lines(text) {
		if !json.Valid([]byte(line)) {
			continue
		}
		entries, err := d.entries([]byte(line))
		if err != nil {
			entries = []Entry{{Source: Aside, Type: "unreadable: " + err.Error(), Text: line}}
		}
		for _, e := range entries {
			e.Raw = line
			c = append(c, e)
		}
	}
	return c
}

// words is the text of a JSON value that is a string, a block or a list of blocks.
type words string

func (w *words) UnmarshalJSON(data []byte) error {
	var value any
	err := json.Unmarshal(data, &value)
	*w = words(strings.Join(textsIn(value), "\n"))
	return err
}

func textsIn(value any) (texts []string) {
	switch v := value.(type) {
	case string:
		return []string{v}
	case []any:
		for _, item := range v {
			texts = append(texts, textsIn(item)...)
		}
	case map[string]any:
		texts = append(textsIn(v["text"]), textsIn(v["content"])...)
		for _, key := range []string{"input", "arguments"} {
			if v[key] != nil {
				args, _ := json.Marshal(v[key])
				texts = append(texts, string(args))
			}
		}
	}
	return texts
}

func one(source Source, kind string, text words) []Entry {
	return []Entry{{Source: source, Type: kind, Text: string(text)}}
}
