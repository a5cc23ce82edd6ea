package waker

import (
	"context"

	"panetalk/hub/plugin"
)

// endWorkIfStopped ends the turn and the commands of an agent that `stop` has ended. The daemon would keep running them with no pane.
func (f *follower) endWorkIfStopped(ctx context.Context, c *plugin.Conversation) {
	if !c.Identity().Current().Stopped {
		return
	}
	// Each fails if there is nothing to end.
	_ = f.call(ctx, "turn/interrupt", object{"threadId": f.thread.ID, "turnId": f.lastTurn(ctx).ID}, nil)
	_ = f.call(ctx, "thread/backgroundTerminals/clean", object{"threadId": f.thread.ID}, nil)
}
