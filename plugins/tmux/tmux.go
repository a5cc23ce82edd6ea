// Package tmux is the tmux plugin.
package tmux

import "panetalk/hub"

var errOutside = &hub.Error{Kind: hub.BadInput, Code: "not-in-tmux",
	Message: "this is not inside tmux: run it in a pane, or put this line in tmux.conf: run-shell 'panetalk tmux'"}
