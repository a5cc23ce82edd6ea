package model

import "encoding/json"

// responses is OpenAI's responses API, as Codex uses it.
type responses struct{}

// shell asks Codex to wait as long as it will: by default it returns after 10 s with the command still running.
func (responses) shell(command string) call {
	return call{tool: tool{name: "exec_command"}, args: object{"cmd": command, "yield_time_ms": 30_000}}
}

func (responses) parse(body []byte) (Request, error) {
	var wire struct {
		Model        string
		Instructions content
		Text         struct{ Format any }
		Tools        []struct {
			Name  string
			Tools []struct{ Name string }
		}
		Input []struct {
			Type, Role, Namespace, Name, Arguments string
			Content, Output                        content
		}
	}
	err := json.Unmarshal(body, &wire)
	r := Request{model: wire.Model}
	for _, t := range wire.Tools {
		if t.Name != "" && t.Tools == nil {
			r.offer(tool{name: t.Name})
		}
		for _, inner := range t.Tools {
			r.offer(tool{namespace: t.Name, name: inner.Name})
		}
	}
	r.add("system", wire.Instructions)
	for _, item := range wire.Input {
		switch item.Type {
		case "function_call":
			r.addCall(tool{item.Namespace, item.Name}.String(), item.Arguments)
		case "function_call_output":
			r.addResult(item.Output)
		default:
			r.add(item.Role, item.Content)
		}
	}
	switch {
	case r.freshly("CONTEXT CHECKPOINT COMPACTION"):
		r.Side = Compaction
	case wire.Text.Format != nil:
		r.Side = Chore
	}
	return r, err
}

func (responses) write(out *stream, r reply) {
	out.event("response.created", object{"response": object{"id": r.id}})
	if r.text != "" {
		item := object{"type": "message", "id": r.id, "role": "assistant", "content": []object{}}
		out.event("response.output_item.added", object{"item": item})
		out.event("response.output_text.delta", object{"item_id": r.id, "delta": r.text})
		if !r.cut {
			item["content"] = []object{{"type": "output_text", "text": r.text}}
			out.event("response.output_item.done", object{"item": item})
		}
	}
	if r.cut {
		return
	}
	for _, c := range r.calls {
		item := object{"type": "function_call", "call_id": c.id, "name": c.name, "arguments": encode(c.args)}
		if c.namespace != "" {
			item["namespace"] = c.namespace
		}
		out.event("response.output_item.done", object{"item": item})
	}
	usage := object{"input_tokens": r.tokens, "output_tokens": 1, "total_tokens": r.tokens + 1}
	out.event("response.completed", object{"response": object{"id": r.id, "usage": usage}})
}
