package link_test

import (
	"testing"

	"panetalk/internal/rig/machines"
)

// A stream that has once failed to write takes nothing more, though the server seems well.
func TestMailCrossesAgainAfterTheServersDiskWasFull(t *testing.T) {
	t.Parallel()
	machines.New(t, "server").InNamespace(`
		mkdir -p "$PANETALK_HOME"; mount -t tmpfs -o size=16m tmpfs "$PANETALK_HOME"
		desk() { PANETALK_HOME="$HOME/desk" PANETALK_MACHINE=desk panetalk "$@"; }
		panetalk link serve --listen 127.0.0.1:0
		desk link join "$(panetalk link invite)"
		panetalk join --name reader
		until desk roster | grep -q reader; do sleep 0.1; done

		cat /dev/zero >"$PANETALK_HOME/filler" || true
		{ echo during; head -c 60000 /dev/urandom | base64; } | desk send reader -
		until grep -q down: "$HOME/desk/link/log"; do sleep 0.1; done
		rm "$PANETALK_HOME/filler"
		panetalk inbox --wait 45s | grep during`).OK().Says("> during")
}
