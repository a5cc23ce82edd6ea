#!/bin/sh
# What the tmux plugin manager runs. The plugin itself is part of panetalk.
PATH=$PATH:$HOME/.local/bin
if ! command -v panetalk >/dev/null; then
	tmux display-message 'panetalk is not installed: run install.sh in its plugin folder'
	echo "panetalk is not installed: run $(dirname "$0")/install.sh, then reload tmux.conf" >&2
	exit 1
fi
exec panetalk tmux
