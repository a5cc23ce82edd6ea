package model

import (
	"encoding/json"
	"regexp"
	"slices"
)

// anthropic is Anthropic's messages API, as Claude Code uses it.
type anthropic struct{}

// deferredTool finds the MCP tools that Claude Code lists in a message instead of declaring them.
var deferredTool = regexp.MustCompile(`(?m)^mcp__[\w-]+$`)

func (anthropic) shell(command string) call {
	return call{tool: tool{name: "Bash"}, args: object{"command": command}}
}

func (anthropic) parse(body []byte) (Request, error) {
	var wire struct {
		Model    string
		Stream   bool
		System   content
		Tools    []struct{ Name string }
		Messages []struct {
			Role    string
			Content content
		}
	}
	err := json.Unmarshal(body, &wire)
	r := Request{model: wire.Model, streamed: wire.Stream}
	r.add("system", wire.System)
	for _, m := range wire.Messages {
		r.add(m.Role, m.Content)
	}
	for _, t := range wire.Tools {
		r.offer(tool{name: t.Name})
	}
	r.Side = claudeSide(r)
	for _, m := range r.Find("\nmcp__") {
		for _, name := range deferredTool.FindAllString(m.Text, -1) {
			if !slices.Contains(r.Tools, name) {
				r.offer(tool{name: name})
			}
		}
	}
	return r, err
}

// claudeSide knows a side request by its wording, since some repeat the conversation with all its tools.
func claudeSide(r Request) Side {
	switch {
	case r.freshly("create a detailed summary of"):
		return Compaction
	case len(r.Tools) == 0, r.freshly("[SUGGESTION MODE:"):
		return Chore
	}
	return ""
}

func (anthropic) write(out *stream, r reply) {
	var blocks []object
	if r.text != "" {
		blocks = append(blocks, object{"type": "text", "text": r.text})
	}
	stop := "end_turn"
	for _, c := range r.calls {
		stop = "tool_use"
		blocks = append(blocks, object{"type": "tool_use", "id": c.id, "name": c.name, "input": c.args})
	}
	usage := object{"input_tokens": r.tokens, "output_tokens": 1}
	message := object{"id": r.id, "type": "message", "role": "assistant", "model": r.model, "content": []object{}, "usage": usage}
	if !r.streamed {
		if !r.cut {
			message["content"], message["stop_reason"], message["safeguard_results"] = blocks, stop, verdicts(r.calls)
			out.send("application/json", encode(message))
		}
		return
	}
	out.event("message_start", object{"message": message})
	for i, b := range blocks {
		delta := emptyBlock(b)
		out.event("content_block_start", object{"index": i, "content_block": b})
		out.event("content_block_delta", object{"index": i, "delta": delta})
		if r.cut {
			return
		}
		out.event("content_block_stop", object{"index": i})
	}
	if !r.cut {
		out.event("message_delta", object{"delta": object{"stop_reason": stop, "safeguard_results": verdicts(r.calls)}, "usage": usage})
		out.event("message_stop", object{})
	}
}

// verdicts passes every scripted call. In auto mode, its default, Claude Code expects
// the provider to review each one, and opens a dialog when there is no verdict.
func verdicts(calls []call) []object {
	uses := object{}
	for _, c := range calls {
		uses[c.id] = object{"type": "evaluated", "outcome": "not_flagged"}
	}
	return []object{{"type": "dangerous_tool_use", "status": object{"type": "available", "tool_uses": uses}}}
}

// emptyBlock moves a block's payload into the delta that a stream sends after it.
func emptyBlock(b object) (delta object) {
	if b["type"] == "text" {
		delta, b["text"] = object{"type": "text_delta", "text": b["text"]}, ""
	} else {
		delta, b["input"] = object{"type": "input_json_delta", "partial_json": encode(b["input"])}, object{}
	}
	return delta
}
