// Package companions lists the parts of plugins that run inside `panetalk mcp`.
// It is apart from package plugins so that no other binary links their libraries.
package companions

import (
	"context"

	"panetalk/harness/codex"
	"panetalk/harness/codex/waker"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

// Each function of a row does nothing unless its own harness started this process.
var all = []struct {
	run      func(context.Context)
	attended func(*hub.Caller) *plugin.Conversation
}{
	{waker.Run, codex.InteractiveConversation},
}

// Start runs the companions until ctx ends.
func Start(ctx context.Context) {
	for _, companion := range all {
		go companion.run(ctx)
	}
}

// InteractiveConversation returns the caller's conversation, if a companion knows that a person answers its dialogs. Otherwise it is nil.
func InteractiveConversation(caller *hub.Caller) *plugin.Conversation {
	for _, companion := range all {
		if conversation := companion.attended(caller); conversation != nil {
			return conversation
		}
	}
	return nil
}
