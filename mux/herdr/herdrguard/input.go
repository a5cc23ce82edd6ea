package herdrguard

import (
	"encoding/json"
	"strings"

	"panetalk/guard/typing"
)

// Input gives the keys in lines of the input of `terminal session control`.
// Lines that herdr ignores, and those that only resize or scroll, hold none.
func Input(lines string) typing.Keys {
	var keys strings.Builder
	for line := range strings.Lines(lines) {
		keys.WriteString(string(inputLine(line)))
	}
	return typing.Keys(keys.String())
}

func inputLine(line string) typing.Keys {
	// herdr's decoder also takes a command as an array of its fields.
	if hasUnknownText(line) || strings.HasPrefix(strings.TrimSpace(line), "[") {
		return typing.UnknownText
	}
	// A map, because Go would match a struct's fields in any case and herdr does not.
	var fields map[string]json.RawMessage
	var kind, text string
	var bytes []byte
	if json.Unmarshal([]byte(line), &fields) != nil || json.Unmarshal(fields["type"], &kind) != nil || kind != "terminal.input" {
		return ""
	}
	// Either may be absent. Bytes are in base64, as Go has them too.
	_ = json.Unmarshal(fields["text"], &text)
	_ = json.Unmarshal(fields["bytes"], &bytes)
	return typing.Keys(text) + typing.Keys(bytes)
}
