package model

import (
	"encoding/json"
	"slices"
	"strings"
)

// gemini is Google's generateContent API, as Gemini CLI uses it.
type gemini struct{}

func (gemini) shell(command string) call {
	return call{tool: tool{name: geminiShell}, args: object{"command": command}}
}

// geminiShell is also the shell of Qwen Code, which is a fork.
const geminiShell = "run_shell_command"

// unescape undoes what those two harnesses do to the angle brackets in a hook's text. Raw keeps them.
func (r *Request) unescape() {
	if slices.Contains(r.Tools, geminiShell) {
		brackets := strings.NewReplacer("&lt;", "<", "&gt;", ">")
		for i, m := range r.Messages {
			r.Messages[i].Text = brackets.Replace(m.Text)
		}
	}
}

func (gemini) parse(body []byte) (Request, error) {
	type message struct {
		Role  string
		Parts []struct {
			Text         string
			FunctionCall *struct {
				Name string
				Args json.RawMessage
			}
			FunctionResponse *struct {
				Response struct{ Output, Error string }
			}
		}
	}
	var wire struct {
		SystemInstruction message
		Contents          []message
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
	}
	err := json.Unmarshal(body, &wire)
	var r Request
	for _, group := range wire.Tools {
		for _, t := range group.FunctionDeclarations {
			r.offer(tool{name: t.Name})
		}
	}
	wire.SystemInstruction.Role = "system"
	for _, m := range append([]message{wire.SystemInstruction}, wire.Contents...) {
		for _, part := range m.Parts {
			switch {
			case part.FunctionCall != nil:
				r.addCall(part.FunctionCall.Name, string(part.FunctionCall.Args))
			case part.FunctionResponse != nil:
				r.addResult(content{{Text: part.FunctionResponse.Response.Output + part.FunctionResponse.Response.Error}})
			default:
				r.add(strings.Replace(m.Role, "model", "assistant", 1), content{{Text: part.Text}})
			}
		}
	}
	if len(r.Tools) == 0 {
		r.Side = Chore
		if r.Count("<state_snapshot>") > 0 {
			r.Side = Compaction
		}
	}
	return r, err
}

func (gemini) write(out *stream, r reply) {
	var parts []object
	if r.text != "" {
		parts = append(parts, object{"text": r.text})
	}
	for _, c := range r.calls {
		parts = append(parts, object{"functionCall": object{"id": c.id, "name": c.name, "args": c.args}})
	}
	candidate := object{"content": object{"role": "model", "parts": parts}}
	if !r.cut {
		candidate["finishReason"] = "STOP"
	}
	usage := object{"promptTokenCount": r.tokens, "candidatesTokenCount": 1, "totalTokenCount": r.tokens + 1}
	answer := encode(object{"candidates": []object{candidate}, "usageMetadata": usage})
	if r.streamed {
		out.data(answer)
	} else {
		out.send("application/json", answer)
	}
}
