// Package background lists the background tasks that plugins run inside `panetalk mcp`. It is separate
// from package plugins so that no other binary links their libraries.
package background

import (
	"context"

	"panetalk/harness/codex"
	"panetalk/harness/codex/waker"
	"panetalk/hub"
	"panetalk/hub/plugin"
)

// Each of these functions does nothing unless its own harness started this process.
var all = []struct {
	run         func(context.Context)
	interactive func(*hub.Caller) *plugin.Conversation
}{
	{waker.Run, codex.InteractiveConversation},
}

// Start runs the background tasks until ctx ends.
func Start(ctx context.Context) {
	for _, task := range all {
		go task.run(ctx)
	}
}

// InteractiveConversation returns the caller's conversation, if a plugin knows that a person answers its dialogs. Otherwise it is nil.
func InteractiveConversation(caller *hub.Caller) *plugin.Conversation {
	for _, task := range all {
		if conversation := task.interactive(caller); conversation != nil {
			return conversation
		}
	}
	return nil
}
