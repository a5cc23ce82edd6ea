package model

import "encoding/json"

// chat is OpenAI's chat completions API, as Pi uses it.
type chat struct{}

func (chat) shell(command string) call {
	return call{tool: tool{name: "bash"}, args: object{"command": command, "description": "A scripted command"}}
}

func (chat) parse(body []byte) (Request, error) {
	type function struct {
		Function struct{ Name, Arguments string }
	}
	var wire struct {
		Model    string
		Tools    []function
		Messages []struct {
			Role    string
			Content content
			Calls   []function `json:"tool_calls"`
		}
	}
	err := json.Unmarshal(body, &wire)
	r := Request{model: wire.Model}
	for _, t := range wire.Tools {
		r.offer(tool{name: t.Function.Name})
	}
	for _, m := range wire.Messages {
		if m.Role == "tool" {
			r.addResult(m.Content)
			continue
		}
		r.add(m.Role, m.Content)
		for _, c := range m.Calls {
			r.addCall(c.Function.Name, c.Function.Arguments)
		}
	}
	switch {
	case len(r.Tools) == 0 && r.freshly("You are a title generator"):
		r.Side = Chore
	case len(r.Tools) == 0, r.freshly("The history is being compacted"):
		r.Side = Compaction
	case r.announced() != "":
		r.Side = Announcement
	}
	return r, err
}

func (chat) write(out *stream, r reply) {
	chunk := func(delta object, finish, usage any) {
		choice := object{"index": 0, "delta": delta, "finish_reason": finish}
		out.data(encode(object{"id": r.id, "object": "chat.completion.chunk", "model": r.model, "choices": []object{choice}, "usage": usage}))
	}
	chunk(object{"role": "assistant", "content": r.text}, nil, nil)
	if r.cut {
		return
	}
	finish := "stop"
	for i, c := range r.calls {
		finish = "tool_calls"
		function := object{"name": c.name, "arguments": encode(c.args)}
		chunk(object{"tool_calls": []object{{"index": i, "id": c.id, "type": "function", "function": function}}}, nil, nil)
	}
	chunk(object{}, finish, object{"prompt_tokens": r.tokens, "completion_tokens": 1, "total_tokens": r.tokens + 1})
	out.data("[DONE]")
}
