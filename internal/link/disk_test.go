package link_test

import (
	"strings"
	"testing"

	"panetalk/internal/testkit/machines"
	"panetalk/internal/testkit/rig"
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

func TestAnAgentThatCouldNotBeNotedIsStillWithdrawn(t *testing.T) {
	t.Parallel()
	server, desk := machines.Linked(t, "server")[0], machines.New(t, "desk")
	agent := desk.Agent(rig.StandIn{Window: "short-lived"})
	desk.Mkdir(desk.Hub + "/link/told.json.new") // so the note cannot be written
	desk.Do("join", server.Invite()).OK()
	awaitOutput(t, server, "short-lived", "panetalk", "roster")

	server.Do("stop").OK()
	desk.Await("server", "unknown")
	agent.Kill()
	server.Do("start").OK()
	server.Await("desk", "online")
	rig.Wait(t, "the agent to leave the roster", func() bool {
		return !strings.Contains(server.Run("panetalk", "roster").OK().Stdout, "short-lived")
	})
}
